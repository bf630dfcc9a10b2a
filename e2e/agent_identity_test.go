package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cmux/e2e/rig"
	"cmux/internal/agent"
)

func TestEveryAgentResumesItsOwnConversation(t *testing.T) {
	agents := []struct{ name, launch, resume string }{
		{"claude", "claude --model m", "--resume ID --model m"},
		{"codex", "codex -m m", "--no-daemon resume ID -m m"},
		{"grok", "grok --always-approve", "--resume ID --always-approve"},
		{"opencode", "opencode --agent plan", "--session ID --agent plan"},
		{"pi", "pi -nt", "--session ID -nt"},
		{"amp", "amp -m smart", "threads continue ID -m smart"},
		{"cursor", "cursor-agent --model m", "--resume ID --model m"},
		{"gemini", "gemini -y", "--resume ID -y"},
		{"antigravity", "agy --sandbox", "--conversation ID --sandbox"},
		{"rovodev", "acli rovodev run --yolo", "rovodev run --restore ID --yolo"},
		{"hermes-agent", "hermes -p work", "--resume ID -p work"},
		{"copilot", "copilot --model m", "--resume=ID --model m"},
		{"codebuddy", "codebuddy --model m", "--resume ID --model m"},
		{"factory", "droid --auto low", "--resume ID --auto low"},
		{"qoder", "qodercli -m m", "--resume ID -m m"},
		{"kiro", "kiro-cli chat --agent cmux-restore", "chat --resume-id ID --agent cmux-restore"},
		{"kimi", "kimi -m m", "--session ID -m m"},
		{"omp", "omp --model m", "--resume=ID --model m"},
		{"qwen", "qwen -m m", "--resume ID -m m"},
	}
	if defined := (agent.Catalog{}).Names(); len(defined) != len(agents) {
		t.Fatalf("the definitions are %q", defined)
	}
	var binaries []string
	for _, a := range agents {
		binaries = append(binaries, strings.Fields(a.launch)[0])
	}
	w := newAgentWorld(t, binaries...)
	w.Need("node")
	w.needPython()
	w.boot()
	surfaces, ids := make([]string, len(agents)), make([]string, len(agents))
	for i, a := range agents {
		surfaces[i], ids[i] = w.converse("project", a.launch, "/slow "+a.name)
		w.waitState(surfaces[i], "working")
		notices := 1
		if !strings.Contains("cursor antigravity kiro", a.name) { // they have no such event
			w.say(surfaces[i], "/ask")
			w.waitState(surfaces[i], "needs_input")
			w.say(surfaces[i], "/allow")
			w.waitState(surfaces[i], "working")
			notices++
		}
		w.say(surfaces[i], "/done")
		w.waitState(surfaces[i], "idle")
		if got := w.notices(surfaces[i]); got != notices || w.Agent(surfaces[i]).Name != a.name {
			t.Errorf("%s: %d notifications from %+v, want %d", a.name, got, w.Agent(surfaces[i]), notices)
		}
	}
	// A signal just after a key is still no quit.
	for _, surface := range surfaces {
		w.say(surface, "/mode")
		w.Signal(w.waitLaunch(surface).PID, syscall.SIGTERM)
		w.waitExit(surface)
	}
	w.Run("quit")
	w.boot()
	for i, a := range agents {
		w.waitLaunch(surfaces[i])
		w.say(surfaces[i], "again") // which also makes way for the next
		w.wantResume(surfaces[i], strings.Fields(strings.ReplaceAll(a.resume, "ID", ids[i]))...)
		w.WaitScreen(surfaces[i], "resumed:\nturn: /slow "+a.name+"\n")
		w.SendLine(surfaces[i], "/quit")
		w.waitExit(surfaces[i])
		w.wantShell(surfaces[i])
	}
	w.Run("quit")
	w.boot()
	for _, surface := range surfaces {
		w.WaitOutcome(surface, "restored")
	}
}

// needPython puts the interpreter itself on PATH, and not a version manager's shim.
func (w agentWorld) needPython() {
	if _, err := os.Stat("/usr/bin/python3"); err == nil {
		w.Need("/usr/bin/python3")
	} else {
		w.Need("python3")
	}
}

func TestAUsersOwnAgentNeedsOneFile(t *testing.T) {
	w := newAgentWorld(t)
	// The stand-in reads Qwen's settings, but cmux knows it only by this file.
	w.installAgent(w.Bin + "/qwen")
	w.WriteFile(filepath.Join(filepath.Dir(w.SettingsFile), "agents", "mine.json"), `{
		"binaries": ["qwen"], "home": ["~/.qwen"], "resume": ["--resume", "{id}"], "flags": {"keep": ["--colour VALUE"]},
		"install": [{"kind": "json", "file": "settings.json", "at": ["hooks"], "entry": {"command": "{command}"}}],
		"events": [{"name": "Stop", "means": "done"}], // and no other
	}`)
	w.Run("hooks", "setup", "mine")
	w.boot()
	surface, id := w.converse("project", "qwen --colour red", "one")
	w.reboot()
	w.wantResume(surface, "--resume", id, "--colour", "red")
}

func TestCrossedSessions(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.boot()
	ids := map[string]string{}
	var surfaces []string
	for i := range 7 {
		surface, id := w.converse("shared", "claude", fmt.Sprint("prompt ", i))
		ids[surface], surfaces = id, append(surfaces, surface)
	}
	w.MustCall("surface.close", map[string]any{"surface_id": surfaces[0]}, nil)
	w.MustCall("surface.move", map[string]any{"surface_id": surfaces[1], "after_surface_id": surfaces[5]}, nil)
	reuser := w.NewTerminal("shared")
	for range 2 {
		w.reboot()
		for _, surface := range surfaces[1:] {
			w.wantResume(surface, "--resume", ids[surface])
		}
		w.wantShell(reuser)
		if all := w.launches(""); len(all) != 6 {
			t.Errorf("%d launches", len(all))
		}
	}
}

func TestIDChangesInProcess(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.boot()
	switched, old := w.converse("a", "claude", "one")
	end := `/fire SessionEnd {"session_id": "` + old + `", "reason": "clear"}`
	w.say(switched, "/clear", end, "two", end, `/fire SessionStart {"source": "compact"}`, `/fire Stop {"session_id": "`+old+`"}`)
	id := w.WaitAgent(switched, "the new id", func(a rig.Agent) bool { return a.Resumable && a.SessionID != old }).SessionID
	cleared, earlier := w.converse("b", "claude --model m", "one")
	w.say(cleared, "/clear")

	w.reboot()
	w.wantResume(switched, "--resume", id)
	w.wantResume(cleared, "--model", "m")
	w.WaitOutcome(cleared, "restored", "new conversation", earlier)

	w.WriteFile(w.Home+"/launches", "")
	w.Run("resume", "--earlier", "--surface", cleared)
	w.wantResume(cleared, "--resume", earlier, "--model", "m")
}

func TestNestedAgentsNeverTakeThePane(t *testing.T) {
	w := newAgentWorld(t, "claude", "gemini")
	w.boot()
	for _, parent := range []string{"claude", "gemini"} {
		surface, id := w.converse(parent, parent, "/slow work")
		w.say(surface,
			"/run claude -p hi", "/run gemini -p hi",
			`/run printf 'child\n/quit\n' | gemini`,
			`/run printf 'child\n/quit\n' > in; exec gemini < in`,
			`/run exec "$CMUX_SESSION_DIR/bin/claude" < in`,
			`/fire Stop {"agent_id": "sub"}`, `/fire UserPromptSubmit {"agent_id": "sub", "session_id": "subagent"}`)
		w.tell(surface, "/run echo last | gemini", "did last")
		if got := w.Agent(surface); got.SessionID != id || got.State != "working" || w.notices(surface) != 0 {
			t.Errorf("under %s the pane has %+v, and %d notifications", parent, got, w.notices(surface))
		}
		w.reboot()
		w.wantResume(surface, "--resume", id)
		w.WaitOutcome(surface, "resumed", "cut off")
	}
}

func TestHooksFromASharedDaemon(t *testing.T) {
	w := newAgentWorld(t, "codex")
	w.Run("config", "set", "automation.codexWrapper", "false")
	w.boot()
	first := w.launch("a", "codex")
	second := w.launch("a", "codex")
	w.say(second, "while the daemon is the first pane's child")
	w.SendLine(first, "/quit")
	waitPrompt(w.Session, first)
	w.tell(first, "codex --no-daemon", "ready ")
	w.say(first, "mine")
	id := w.WaitAgent(first, "its own id", func(a rig.Agent) bool { return a.Resumable }).SessionID
	w.say(second, "and as an orphan")
	w.WaitAgent(second, "to be untracked", func(a rig.Agent) bool { return strings.Contains(a.Problem, "--no-daemon") })

	w.reboot()
	w.wantResume(first, "resume", id, "--no-daemon")
	w.WaitScreen(first, "resumed:\nturn: mine\n")
	w.WaitOutcome(second, "restored")
}

func TestGhostIDs(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.boot()
	unprompted := w.launch("a", "claude --model m")
	deleted, deletedID := w.converse("b", "claude", "one")
	stray, strayID := w.converse("c", "claude", "one")
	w.must(os.Remove(w.transcript(deletedID)))
	w.setFaults("strays")

	w.reboot()
	w.wantResume(unprompted, "--model", "m")
	w.WaitOutcome(unprompted, "restored")
	w.WaitOutcome(stray, "failed", "new conversation")
	w.setFaults("")
	w.reboot()
	w.wantResume(stray, "--resume", strayID)
	if line := w.WaitOutcome(deleted, "failed", "transcript", "is missing"); line.SessionID != deletedID {
		t.Errorf("the report says %+v", line)
	}
	w.wantNoLaunch(deleted)
}

func TestQuitVersusKilled(t *testing.T) {
	w := newAgentWorld(t, "claude", "grok")
	w.boot()
	quit, quitID := w.converse("a", "claude", "one")
	w.SendLine(quit, "/quit")
	w.waitExit(quit)

	ids := map[string]string{}
	for _, c := range [][]string{
		{"claude", "idle"}, {"claude", "/slow turn"}, {"claude", "suspended"}, {"claude", "editor"}, {"grok", "chatty"},
	} {
		surface, id := w.converse("a", c[0], c[1])
		ids[surface] = id
		pid := w.waitLaunch(surface).PID
		switch c[1] {
		case "suspended":
			w.MustCall("surface.send_key", map[string]any{"surface_id": surface, "key": "ctrl+z"}, nil)
			w.WaitScreen(surface, "Stopped")
			w.wantShell(surface)
		case "editor":
			w.tell(surface, "/run echo edit' 'ing; sleep 600", "edit ing")
		case "chatty":
			w.say(surface, `/fire SessionEnd {"reason": "shutdown"}`)
		}
		w.Signal(pid, syscall.SIGTERM)
		if c[1] == "suspended" {
			w.Signal(pid, syscall.SIGCONT)
		}
		if c[1] != "editor" {
			w.waitExit(surface)
		}
	}
	w.Run("quit")
	w.boot()
	for surface, id := range ids {
		w.wantResume(surface, "--resume", id)
	}
	w.wantShell(quit)
	w.wantNoLaunch(quit)
	w.Run("resume", "--surface", quit)
	w.wantResume(quit, "--resume", quitID)
}

func TestAQuitJustBeforeAPowerCutDoesNotCount(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.boot()
	surface, id := w.converse("a", "claude", "one")
	w.SendLine(surface, "/quit")
	w.WaitAgent(surface, "the quit", func(a rig.Agent) bool { return !a.Resumable })
	w.WaitFile(w.Dir+"/session.json", "left_at")
	w.reboot()
	w.wantResume(surface, "--resume", id)
}

func TestAgentsOutliveAShutdownRace(t *testing.T) {
	w := newAgentWorld(t, "claude", "gemini", "codebuddy")
	w.boot()
	ids := map[string]string{}
	for _, name := range []string{"claude", "gemini", "codebuddy", "exec codebuddy"} {
		surface, id := w.converse("a", name, "one")
		ids[surface] = id
	}
	status := w.Status()
	for _, p := range w.Processes() {
		if p.TTY != 0 && p.PID != status.ServerPID && p.PID != status.KeeperPID {
			_ = syscall.Kill(p.PID, syscall.SIGHUP) // it may have gone with its shell
		}
	}
	for surface := range ids {
		w.waitExit(surface)
	}
	w.stopServer()
	w.reboot()
	for surface, id := range ids {
		w.wantResume(surface, "--resume", id)
	}
}

func TestOneConversationGetsOneProcess(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.boot()
	elsewhere, elsewhereID := w.converse("a", "claude", "one")
	first, id := w.converse("a", "claude", "one")
	twin, _ := w.converse("a", "claude --resume "+id, "two")
	w.PowerCut()

	// An unrelated process now has the pid on record.
	bystander := w.InPTY(w.Program("sleep", "600"))
	files, _ := filepath.Glob(w.Home + "/.cmuxterm/surfaces/*/" + first + ".json")
	w.WriteFile(files[0], strings.Replace(w.ReadFile(files[0]), fmt.Sprint(`"pid": `, w.waitLaunch(first).PID), fmt.Sprint(`"pid": `, bystander.PID()), 1))
	other := w.Program("claude", "--resume", elsewhereID)
	other.Dir = w.Path("a")
	terminal := w.InPTY(other)
	terminal.WaitText("ready")

	w.boot()
	w.wantResume(first, "--resume", id)
	w.WaitOutcome(twin, "waiting", "another pane")
	w.WaitOutcome(elsewhere, "waiting", fmt.Sprint("process ", terminal.PID()))
	if message := w.Fail("resume", "--surface", elsewhere); !strings.Contains(message, "end that first") || bystander.Exited() {
		t.Errorf("resume says %q", message)
	}
	terminal.Line("/quit")
	terminal.WaitExit()
	w.Run("resume", "--surface", elsewhere)
	w.wantResume(elsewhere, "--resume", elsewhereID)
}

func TestAnAgentThatOutlivesCmuxIsNotStartedTwice(t *testing.T) {
	w := newAgentWorld(t, "claude")
	w.setFaults("survives")
	w.boot()
	surface, _ := w.converse("a", "claude", "one")
	pid := w.waitLaunch(surface).PID
	status := w.Status()
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		w.Signal(status.ServerPID, signal)
		w.Signal(status.KeeperPID, signal)
	}
	rig.Until(t, "only the agent to be left", func() bool { return len(w.Processes()) == 1 })
	w.boot()
	w.WaitOutcome(surface, "waiting", fmt.Sprint("process ", pid))
	w.wantNoLaunch(surface)
}
