package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cmux/internal/agent"
	"cmux/internal/dirs"
)

// home is a throw-away HOME for one agent.
type home struct {
	*testing.T
	Installer
	def *agent.Definition
}

func newHome(t *testing.T, name string) home {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "Ann O'Neil")
	def, err := agent.Catalog{}.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return home{t, Installer{dirs.Paths{Home: dir, AgentDir: filepath.Join(dir, ".cmuxterm")}, agent.Environ{"HOME=" + dir}}, def}
}

func (h home) path(file string) string { return filepath.Join(h.def.HomeDir(h.Env), file) }

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) write(file, text string) {
	h.Helper()
	h.must(os.MkdirAll(filepath.Dir(h.path(file)), 0o700))
	h.must(os.WriteFile(h.path(file), []byte(text), 0o644))
}

func (h home) read(file string) string {
	data, _ := os.ReadFile(h.path(file))
	return string(data)
}

func (h home) apply(plan Plan, err error) {
	h.Helper()
	h.must(err)
	h.must(plan.Apply())
}

// install also checks that a second run would change nothing.
func (h home) install() {
	h.Helper()
	h.apply(h.Install(h.def))
	if again, err := h.Install(h.def); err != nil || len(again) > 0 {
		h.Fatalf("a second install: %v\n%s", err, again.Diff())
	}
}

func (h home) uninstall() { h.Helper(); h.apply(h.Uninstall(h.def)) }

func (h home) wantOneHookPerEvent(file string) {
	h.Helper()
	text := h.read(file)
	if got, want := strings.Count(text, "agent-hook"), len(h.def.EventNames()); got != want {
		h.Errorf("%d hooks, want %d:\n%s", got, want, text)
	}
}

func (h home) wantState(want State) {
	h.Helper()
	if got, err := h.State(h.def); got != want || err != nil {
		h.Errorf("state %q (%v), want %q", got, err, want)
	}
}

func TestEveryAgentInstallsAndUninstalls(t *testing.T) {
	for _, name := range (agent.Catalog{}).Names() {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, name)
			if name == "claude" {
				h.wantState(NotNeeded)
				return
			}
			h.wantState(Missing)
			h.install()
			if name == "codex" {
				h.wantState(Untrusted)
				h.write("config.toml", `[hooks.state."`+h.path("hooks.json")+`:session_start:0:0"]`)
			}
			h.wantState(Installed)
			h.uninstall()
			h.wantState(Missing)
			for _, step := range h.def.Install {
				if _, err := os.Stat(h.path(step.File)); err == nil && (step.Own || step.Kind == "plugin") {
					t.Errorf("%s is left", step.File)
				}
				if left := strings.TrimSpace(h.read(step.File)); strings.Contains(left, "cmux") {
					t.Errorf("%s still has:\n%s", step.File, left)
				}
			}
		})
	}
}

// Files that an install followed by an uninstall must give back byte for byte.
func TestUninstallGivesBackTheUsersFile(t *testing.T) {
	const foreign = `{"matcher": "x", "hooks": [{"type": "command", "command": "cmux hooks gemini stop"}]}`
	for _, c := range []struct{ name, agent, file, text string }{
		{"comments and order", "gemini", "settings.json", "// mine\n{\n\t\"z\": 1, // last\n\t\"hooks\": {\n\t\t\"AfterAgent\": [" + foreign + "]\n\t},\n\t\"a\": [1,2,],\n}\n"},
		{"hooks commented out", "gemini", "settings.json", "{\n  \"hooks\": {\n    // \"Stop\": []\n  }\n}\n"},
		{"a hook commented out", "cursor", "hooks.json", "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      // {\"command\": \"x\"}\n    ]\n  }\n}\n"},
		{"no hooks yet", "codebuddy", "settings.json", "{\n    \"model\": \"x\"\n}\n"},
		{"one line", "cursor", "hooks.json", `{"version":1,"hooks":{"stop":[{"command":"say done"}]}}`},
		{"another group", "antigravity", "hooks.json", "{\n  \"other\": {\"Stop\": [{\"command\": \"x\"}]}\n}\n"},
		{"events on top", "factory", "hooks.json", "{\n  \"hooksDisabled\": false,\n  \"Stop\": [" + foreign + "]\n}\n"},
		{"plugin list", "opencode", "tui.json", "{\n  \"plugin\": [[\"./a.js\", {}]] // mine\n}\n"},
		{"yaml without hooks", "rovodev", "config.yml", "# top\nagent:\n  note: |\n    é: one\n\n    two\n  modelId: x # why\n"},
		{"yaml with the event", "rovodev", "config.yml", "eventHooks:\n    logFile: x\n    events:\n    # mine\n    -   name: on_complete\n        commands:\n        -   command: say done\nother: 1\n"},
		{"yaml flow", "rovodev", "config.yml", "eventHooks: {events: [{name: on_error, commands: [{command: \"é\"}]}]} # c\n"},
		{"yaml list", "hermes-agent", "config.yaml", "---\nplugins:\n  enabled:\n  - a\n  disabled: []\nmodel: x\n"},
		{"yaml flow list", "hermes-agent", "config.yaml", "plugins:\n  enabled: [é, 'b'] # mine\n"},
		{"yaml comments only", "hermes-agent", "config.yaml", "# nothing yet\n"},
		{"yaml anchors elsewhere", "hermes-agent", "config.yaml", "a: &x {b: 1}\nc: *x\n"},
		{"toml", "kimi", "config.toml", "model = \"x\" # mine\n\n[[hooks]]\nevent = \"Stop\"\ncommand = \"say done\"\n\n[providers.a]\nurl = \"u\"\n"},
		{"toml empty", "kimi", "config.toml", ""},
		{"empty hooks", "gemini", "settings.json", "{\n  \"hooks\": {},\n  \"a\": 1\n}\n"},
		{"null hooks", "gemini", "settings.json", `{"hooks": null, "a": 1}`},
		{"empty events", "gemini", "settings.json", `{"hooks": {"AfterAgent": [], "SessionEnd": null}}`},
		{"empty plugin list", "opencode", "tui.json", `{"plugin": []}`},
		{"yaml empty mapping", "rovodev", "config.yml", "eventHooks: {} # mine\nb: 1\n"},
		{"yaml bare key", "rovodev", "config.yml", "eventHooks:\nb: 1\n"},
		{"yaml null", "rovodev", "config.yml", "eventHooks: null\nb: 1\n"},
		{"yaml no events", "rovodev", "config.yml", "eventHooks:\n  events: []\n  logFile: x\n"},
		{"yaml no commands", "rovodev", "config.yml", "eventHooks:\n  events:\n  - name: on_error\n    commands: []\nb: 1\n"},
		{"yaml events commented out", "rovodev", "config.yml", "eventHooks:\n  # one\n  events:\n    # two\nb: 1\n"},
		{"yaml empty flow list", "hermes-agent", "config.yaml", "plugins: {enabled: []}\n"},
		{"toml empty list", "kimi", "config.toml", "a = 1\nhooks = []\n\n[b]\nc = 1\n"},
		{"toml empty list with a comment", "kimi", "config.toml", "hooks = [] # mine\n[b]\nc = 1\n"},
	} {
		for form, text := range map[string]string{
			"as is": c.text, "CRLF": strings.ReplaceAll(c.text, "\n", "\r\n"), "BOM": "\uFEFF" + c.text, "no last newline": strings.TrimSuffix(c.text, "\n"),
		} {
			t.Run(c.name+"/"+form, func(t *testing.T) {
				h := newHome(t, c.agent)
				h.write(c.file, text)
				h.install()
				h.wantOneHookPerEvent(c.file)
				if edited := h.read(c.file); edited == text || strings.Contains(text, "\r\n") && strings.Count(edited, "\n") != strings.Count(edited, "\r\n") {
					t.Errorf("unchanged, or with mixed line ends: %q", edited)
				}
				h.uninstall()
				if got := h.read(c.file); got != text {
					t.Errorf("got  %q\nwant %q", got, text)
				}
			})
		}
	}
}

func TestEmptyFilesAreFilled(t *testing.T) {
	for _, c := range []struct{ agent, file, text string }{{"gemini", "settings.json", ""}, {"rovodev", "config.yml", "{}\n"}} {
		h := newHome(t, c.agent)
		h.write(c.file, c.text)
		h.install()
		h.wantOneHookPerEvent(c.file)
		h.uninstall()
		if got := h.read(c.file); got != "{}\n" {
			t.Errorf("%q is left as %q", c.text, got)
		}
	}
}

func TestAPlaceholderOutlivesEditsButNotItsUninstall(t *testing.T) {
	h := newHome(t, "gemini")
	h.write("settings.json", `{"a": 1, "hooks": {}}`)
	h.install()
	h.write("settings.json", strings.NewReplacer(`"a": 1`, `"a": 2`, "5000", "1").Replace(h.read("settings.json")))
	h.wantState(Outdated)
	h.install()
	h.uninstall()
	if got := h.read("settings.json"); got != `{"a": 2, "hooks": {}}` {
		t.Errorf("left with %s", got)
	}
	h.write("settings.json", `{"a": 3}`)
	h.install()
	h.uninstall()
	if got := h.read("settings.json"); got != `{"a": 3}` {
		t.Errorf("then left with %s", got)
	}
}

func TestHandEditedHooksAreCorrected(t *testing.T) {
	const old = "/old/.cmuxterm/bin/agent-hook x y"
	for _, c := range []struct{ agent, file, text string }{
		{"codex", "hooks.json", `{"hooks": {
			"Stop": [{"hooks": [{"command": "` + old + `"}, {"command": "theirs"}]}, {"hooks": [{"command": "` + old + `"}]}],
			"SessionStart": [{"matcher": "resume", "hooks": [{"command": "` + old + `"}]}],
			"Retired": [{"command": "` + old + `"}]}}`},
		{"rovodev", "config.yml", "eventHooks:\n  events:\n  - name: on_error\n    commands:\n    - command: " + old + "\n    - command: theirs\n  - name: retired\n    commands:\n    - command: " + old + "\n"},
		{"kimi", "config.toml", "[[hooks]]\n# note\nevent = 'Stop'\ncommand = '" + old + "'\n[[hooks]]\ncommand = 'theirs'\n"},
	} {
		t.Run(c.agent, func(t *testing.T) {
			h := newHome(t, c.agent)
			h.write(c.file, c.text)
			h.wantState(Outdated)
			h.install()
			h.wantOneHookPerEvent(c.file)
			if got := h.read(c.file); strings.Contains(got, "/old/") || strings.Contains(got, "etired") || strings.Contains(got, "matcher") || !strings.Contains(got, "theirs") {
				t.Errorf("after install:\n%s", got)
			}
			h.uninstall()
			if got := h.read(c.file); strings.Contains(got, "agent-hook") || !strings.Contains(got, "theirs") {
				t.Errorf("after uninstall:\n%s", got)
			}
		})
	}
}

func TestHooksThatTheAgentRewroteAreLeftAlone(t *testing.T) {
	h := newHome(t, "gemini")
	h.install()
	h.write("settings.json", "// rewritten\n"+strings.ReplaceAll(h.read("settings.json"), "\n", ""))
	h.wantState(Installed)
}

func TestMalformedFilesAreRefusedByLine(t *testing.T) {
	for _, c := range []struct{ agent, file, text, want string }{
		{"codex", "hooks.json", "{\n\"hooks\": {\n oops }}", "line 3 is not valid JSON"},
		{"codex", "hooks.json", "{\n\"hooks\": []}", `line 2: "hooks" must be an object`},
		{"codex", "hooks.json", "{\"hooks\": {\n\n\"Stop\": {}}}", `line 3: "hooks.Stop" must be a list`},
		{"codex", "hooks.json", "[]", "line 1: the file must be an object"},
		{"opencode", "tui.json", `{"plugin": "a"}`, `"plugin" must be a list`},
		{"rovodev", "config.yml", "a: 1\nb: [\n", "line 2 is not valid YAML"},
		{"rovodev", "config.yml", "a: 1\neventHooks: off\n", "line 2 holds something other"},
		{"rovodev", "config.yml", "a: 1\rb: 2\r", "carriage return"},
		{"rovodev", "config.yml", "a: 1\n---\nb: 2\n", "cannot edit safely"},
		{"hermes-agent", "config.yaml", "a: &x {enabled: [b]}\nplugins: *x\n", "line 2"},
		{"kimi", "config.toml", "a = 1\nb = \n", "line 2 is not valid TOML"},
		{"kimi", "config.toml", "hooks = [{event = 'Stop'}]\n", "[[hooks]] table"},
	} {
		h := newHome(t, c.agent)
		h.write(c.file, c.text)
		if plan, err := h.Install(h.def); err == nil || plan != nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), h.path(c.file)) {
			t.Errorf("%q: error %v, want %q", c.text, err, c.want)
		}
	}
}

func TestLinksAndModesStay(t *testing.T) {
	h := newHome(t, "gemini")
	h.write("dotfiles/gemini.json", "{}")
	h.must(os.Chmod(h.path("dotfiles/gemini.json"), 0o640))
	h.must(os.Symlink("dotfiles/gemini.json", h.path("settings.json")))
	h.install()
	h.wantOneHookPerEvent("dotfiles/gemini.json")
	if info, err := os.Stat(h.path("settings.json")); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("mode %v, %v", info.Mode(), err)
	}
}

func TestAReadOnlyFileStopsTheWholeInstall(t *testing.T) {
	h := newHome(t, "opencode")
	h.write("tui.json", "{}")
	h.must(os.Chmod(h.path("tui.json"), 0o444))
	plan, err := h.Install(h.def)
	h.must(err)
	if err := plan.Apply(); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("error %v", err)
	}
	if h.read("tui.json") != "{}" || h.read("plugins/cmux-restore.js") != "" {
		t.Error("something was written")
	}
}

func TestFactoryGetsHooksOnlyInTheFileInForce(t *testing.T) {
	h := newHome(t, "factory")
	h.install()
	h.wantOneHookPerEvent("settings.json")
	h.write("hooks.json", "{}")
	h.wantState(Outdated)
	h.install()
	h.wantOneHookPerEvent("hooks.json")
	if strings.Contains(h.read("settings.json"), "agent-hook") {
		t.Error("settings.json still has hooks")
	}
}

func TestVariablesMoveTheConfiguration(t *testing.T) {
	h := newHome(t, "gemini")
	other := t.TempDir()
	h.Env = h.Env.With("GEMINI_CLI_HOME", other)
	h.install()
	if _, err := os.Stat(filepath.Join(other, ".gemini", "settings.json")); err != nil {
		t.Error(err)
	}
}

// Whatever a file holds, an edit is refused, or is done once and for all.
func FuzzEdits(f *testing.F) {
	f.Add("eventHooks:\n  events:\n  - name: on_error # c\n    commands: [{command: x}]\nplugins: {enabled: [a]}\n")
	f.Add("a = 1\n[[hooks]]\ncommand = 'x'\n")
	f.Add(`{"hooks": {"AfterAgent": [{"hooks": [{"command": "~/.cmuxterm/bin/agent-hook"}]}]}}`)
	var jobs []job
	for _, name := range []string{"rovodev", "hermes-agent", "kimi", "gemini"} {
		def, _ := agent.Catalog{}.Load(name)
		jobs = append(jobs, job{Step: def.Install[len(def.Install)-1], def: def, paths: dirs.Paths{AgentDir: "/h/.cmuxterm"}})
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, j := range jobs {
			j.filled.text = map[string]string{}
			once, err := j.edit([]byte(text))
			if err != nil {
				continue
			}
			if twice, err := j.edit(once); err != nil || string(twice) != string(once) {
				t.Errorf("%s: %q, then %q, %v", j.Kind, once, twice, err)
			}
			j.remove = true
			_, _ = j.edit(once) // it may refuse, but not panic
		}
	})
}
