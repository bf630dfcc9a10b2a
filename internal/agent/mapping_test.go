package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"cmux/internal/proc"
	"cmux/internal/session"
)

func runOf(pid int, args ...string) Run {
	id := proc.Identity{PID: pid, Start: "1"}
	return Run{Owner: id, Reporter: id, Args: args, Launch: func() session.Launch { return session.Launch{Dir: "/launch"} }}
}

// play applies steps such as "start a clear"; "exec ARGS" starts a new process.
func play(def *Definition, steps string) Mapping {
	var m Mapping
	run := runOf(1)
	for step := range strings.SplitSeq(steps, ",") {
		w := append(strings.Fields(step), "", "")
		if w[0] == "exec" {
			run = runOf(run.Owner.PID+1, w[1:]...)
			continue
		}
		m = def.Apply(m, run, Report{Means: Meaning(w[0]), ID: w[1], Source: w[2], Reason: w[2]})
	}
	return m
}

func describe(m Mapping) string {
	text := m.ID
	if !m.Resumable {
		text += " unprompted"
	}
	if m.Earlier != nil {
		text += " after " + m.Earlier.ID
	}
	if m.Stray != "" {
		text += " stray " + m.Stray
	}
	if m.EndReason != "" {
		text += " ended " + m.EndReason
	}
	return text
}

func TestWhichConversationIsOnRecord(t *testing.T) {
	for _, c := range []struct{ name, agent, steps, want string }{
		{"no prompt yet", "claude", "start a startup", "a unprompted"},
		{"clear", "claude", "prompt a, end a clear, start b clear", "b unprompted after a"},
		{"clear twice", "claude", "prompt a, start b clear, start c clear", "c unprompted after a"},
		{"end after start", "claude", "prompt a, start b clear, prompt b, end a clear, end a clear", "b after a"},
		{"late duplicate start", "claude", "prompt a, start b clear, start c clear, prompt c, start b clear", "c after a"},
		{"late turn end", "copilot", "prompt a, prompt b, done a", "b after a"},
		{"back by resume", "claude", "prompt a, start b clear, prompt b, start a resume", "a after b"},
		{"back by a prompt", "gemini", "prompt a, prompt b, prompt a", "a after b"},
		{"compaction", "claude", "prompt a, start a compact", "a"},
		{"compaction to a new id", "factory", "prompt a, start b compact", "b after a"},
		{"quit", "claude", "prompt a, end a prompt_input_exit", "a ended prompt_input_exit"},
		{"end at every turn", "grok", "prompt a, end a shutdown, prompt a", "a"},
		{"end of a process that never reported", "copilot", "prompt a, exec, end b user_exit", "a"},
		{"a new process", "claude", "prompt a, exec, start b startup", "b unprompted after a"},
		{"resumed", "claude", "prompt a, exec --resume a, start a startup", "a"},
		{"resumed, but opens another", "claude", "prompt a, exec --resume a, start b resume, idle b", "a stray b"},
		{"the user goes on in that other", "claude", "prompt a, exec --resume a, start b startup, prompt b", "b after a"},
		{"resumed, then cleared", "claude", "prompt a, exec --resume a, start a resume, start b clear", "b unprompted after a"},
		{"resumed, then a late-reported switch", "codex", "prompt a, exec resume a, start b startup, prompt b", "b after a"},
		{"the home screen", "opencode", "prompt a, start", " unprompted after a"},
	} {
		if got := describe(play(load(t, c.agent), c.steps)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStateSettlesWithOneEndPerTurn(t *testing.T) {
	for steps, want := range map[string]string{
		"prompt a":                                    "working 0",
		"prompt a, input a, input a":                  "needs_input 0",
		"prompt a, input a, working a":                "working 0",
		"prompt a, prompt a, start a compact, done a": "idle 1",
		"prompt a, done a, done a, working a, idle a": "idle 1",
		"prompt a, idle a":                            "idle 0",
		"prompt a, done a, prompt a, done a":          "idle 2",
	} {
		if m := play(load(t, "claude"), steps); fmt.Sprint(m.State, " ", m.Turns) != want {
			t.Errorf("%s: %s after %d turns, want %s", steps, m.State, m.Turns, want)
		}
	}
}

func TestTheDirectoryFollowsTheTranscriptOnly(t *testing.T) {
	def := load(t, "claude")
	var m Mapping
	for _, step := range []struct{ cwd, folder, want string }{
		{"/repo", "-repo", "/repo"}, {"/repo/sub", "-repo", "/repo"}, {"/repo/文档", "-repo", "/repo"},
		{"/repo/.trees/x", "-repo--trees-x", "/repo/.trees/x"},
	} {
		m = def.Apply(m, runOf(1), Report{Means: Prompted, ID: "a", Dir: step.cwd, Transcript: "/p/" + step.folder + "/a.jsonl"})
		if m.Dir != step.want {
			t.Errorf("in %s: directory %s", step.cwd, m.Dir)
		}
	}
}

func TestPayloadsThatSayNothing(t *testing.T) {
	for _, c := range []struct{ agent, event, payload string }{
		{"claude", "Stop", ``}, {"claude", "Stop", `[]`}, {"claude", "Stop", `null`}, {"claude", "Stop", `{"session_id": {"a": 1}}`},
		{"claude", "Stop", `{"session_id": "--evil"}`}, {"claude", "Novel", `{"session_id": "abc"}`},
		{"claude", "Stop", `{"session_id": "abc", "agent_id": "x"}`}, {"claude", "Stop", `{"session_id": "abc", "cursor_version": "1"}`},
		{"grok", "Stop", `{"session_id": "abc", "reason": "shutdown"}`}, {"rovodev", "on_complete", `{}`},
	} {
		if report, ok := load(t, c.agent).Read(c.event, strings.NewReader(c.payload)); ok {
			t.Errorf("%+v gives %+v", c, report)
		}
	}
	if _, ok := load(t, "rovodev").Read("on_complete", strings.NewReader("{\"session_id\": \"abc\", \"text\": \"raw\nline\"}")); !ok {
		t.Error("a raw newline in a string loses the event")
	}
}

func TestTheMacOSAppsEventNames(t *testing.T) {
	for event, want := range map[string]Meaning{"session-start": Started, "prompt-submit": Prompted, "notification": Asked, "stop": Finished} {
		payload := strings.NewReader(`{"session_id": "abc", "notification_type": "permission_prompt"}`)
		if report, _ := load(t, "claude").Read(event, payload); report.Means != want {
			t.Errorf("%s means %q", event, report.Means)
		}
	}
}

func TestConcurrentHooksLoseNoUpdate(t *testing.T) {
	site, surface := Site{Mappings: t.TempDir()}, session.NewID()
	var hooks sync.WaitGroup
	for range 50 {
		hooks.Go(func() {
			if _, err := site.update(surface, func(m Mapping) Mapping { m.ID = "a"; m.Turns++; return m }); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	if m := site.Mapping(surface); m.Turns != 50 {
		t.Errorf("%d turns", m.Turns)
	}
	// As a power cut may leave it.
	if err := os.Truncate(site.Mappings+"/"+surface+statusSuffix, 0); err != nil || site.Mapping(surface).ID != "a" {
		t.Errorf("the id went with the status: %v", err)
	}
}

// The captures are not part of the project, and are read where they lie.
func TestCapturedPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"claude": "b74836fb fa6cbdc6 965a9216 aaaaaaaa", "codex": "01a2d6f3 01a2d6f6 01a2d6f6 01a2d6ff", "gemini": "18400594 e9be7641", "copilot": "cad3d8a4",
		"codebuddy": "01a2d6f3 01a2d6f5 01a2d6f3 01a2d6f9", "grok": "01a2d6f3 01a2d6f5 01a2d6f3 01a2d6f5 01a2d6f8",
	} {
		data, err := os.ReadFile("../../../shared/agents/payloads/" + name + ".jsonl")
		if err != nil && os.Getenv("CI") == "" {
			t.Skip("no captured payloads beside the checkout")
		} else if err != nil {
			t.Fatal(err)
		}
		def := load(t, name)
		var m Mapping
		var ids []string
		for lines := bufio.NewScanner(bytes.NewReader(data)); lines.Scan(); {
			line := struct {
				Event   string
				Name    string `json:"hook_event_name"`
				Payload json.RawMessage
			}{Payload: slices.Clone(lines.Bytes())}
			if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
				t.Fatal(err)
			}
			if report, ok := def.Read(cmp.Or(line.Event, line.Name), bytes.NewReader(line.Payload)); ok {
				before := m.ID
				if m = def.Apply(m, runOf(1), report); m.ID != before {
					ids = append(ids, m.ID[:8])
				}
			}
		}
		if got := strings.Join(ids, " "); got != want || m.Turns == 0 {
			t.Errorf("%s: conversations %s after %d turns, want %s", name, got, m.Turns, want)
		}
	}
}
