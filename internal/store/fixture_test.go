package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"cmux/internal/session"
	"cmux/internal/vt"
)

// Each testdata/versionN has a state directory as format N wrote it, and the
// styled text that its first terminal must show. Neither is ever written
// again: a new format adds a fixture of its own, with CMUX_WRITE_FIXTURE=1.

func TestFixtureOfEveryVersionOpensWhole(t *testing.T) {
	t.Parallel()
	for version := 1; version <= Version; version++ {
		fixture := fmt.Sprint("testdata/version", version)
		if _, err := os.Stat(fixture); err != nil && version == Version && os.Getenv("CMUX_WRITE_FIXTURE") != "" {
			writeFixture(t, fixture)
		}
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(fixture+"/state")))
		s, err := Open(dir, Disk)
		must(t, err)
		loaded, err := s.Load()
		if err != nil || loaded.Session == nil || len(loaded.Warnings) > 0 {
			t.Fatalf("%s: %v, %q", fixture, err, loaded.Warnings)
		}

		var written, saved map[string]any
		readJSON(t, filepath.Join(fixture, "state", snapshotName), &written)
		save(t, s, loaded.Session)
		readJSON(t, filepath.Join(dir, snapshotName), &saved)
		if lost := firstLoss(written["session"], saved["session"], "session"); lost != "" {
			t.Errorf("%s: loading and saving loses %s", fixture, lost)
		}

		want, err := os.ReadFile(fixture + "/scrollback.txt")
		must(t, err)
		generations := history(t, s)
		if len(generations) != 2 || generations[1].Workspaces[0] != "earlier" {
			t.Fatalf("%s: the generations are %+v", fixture, generations)
		}
		terminal := reopen(t, s.Log(surfaceID(1)))
		if textOf(terminal) != respelled(string(want)) || savedText(t, s, generations[1].ID, 1) != respelled("\x1b[1mearlier\x1b[m output\n") {
			t.Errorf("%s: the scrollback differs", fixture)
		}
		if _, found := terminal.PromptBefore(terminal.ScreenTop()); !found {
			t.Errorf("%s: the prompt mark has gone", fixture)
		}
	}
}

// respelled returns styled text with the escape sequences that this version would choose.
func respelled(text string) string {
	terminal := vt.New(testCols, testRows, longHistory)
	printText(terminal, text)
	return textOf(terminal)
}

func readJSON(t *testing.T, path string, into any) {
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, json.Unmarshal(data, into))
}

// firstLoss returns the path of a value of old that is not in current, or "".
func firstLoss(old, current any, path string) (lost string) {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := current.(map[string]any)
		for key, value := range old {
			lost = max(lost, firstLoss(value, fields[key], path+"."+key))
		}
	case []any:
		items, _ := current.([]any)
		if len(items) != len(old) {
			return path
		}
		for i, value := range old {
			lost = max(lost, firstLoss(value, items[i], fmt.Sprintf("%s[%d]", path, i)))
		}
	default:
		if !reflect.DeepEqual(old, current) {
			return path
		}
	}
	return lost
}

func writeFixture(t *testing.T, fixture string) {
	must(t, os.MkdirAll(fixture+"/state", 0o755))
	s, err := Open(fixture+"/state", Disk)
	must(t, err)
	at := &clock{}
	s.now, s.archivedAt = at.now, at.now()
	log, terminal := s.Log(surfaceID(1)), vt.New(testCols, testRows, longHistory)
	save(t, s, sessionOf("earlier", 1))
	printText(terminal, "\x1b[1mearlier\x1b[m output\n")
	must(t, log.Save(terminal.Snapshot()))
	at.advance(generationInterval)
	save(t, s, fixtureSession(at.now()))

	printText(terminal, "\x1b]133;A\a$ \x1b]133;B\amake\n\x1b]133;C\a")
	for n := range 2200 {
		if n%500 == 0 {
			printText(terminal, fmt.Sprintf("line %d \x1b[3;4:3;38;2;1;2;3;48;5;200;58;5;9mstyled\x1b[m 字 e\u0301 👩‍💻 ", n)+
				"\x1b]8;;https://example.com/\x1b\\link\x1b]8;;\x1b\\ "+strings.Repeat("wrapped ", 20))
			must(t, log.Save(terminal.Snapshot()))
		}
		printText(terminal, fmt.Sprintln(n))
	}
	printText(terminal, "the last line\n")
	must(t, log.Save(terminal.Snapshot()))
	must(t, os.WriteFile(fixture+"/scrollback.txt", []byte(textOf(terminal)), 0o644))
}

func fixtureSession(at time.Time) *session.Session {
	state := sessionOf("fixture", 1, 2, 3, 4)
	window := state.Windows[0]
	window.SidebarHidden, window.Frame = true, session.Rect{X: 10, Y: 20, Width: 1200, Height: 800}
	first, second := window.Workspaces[0], window.Workspaces[1]
	first.Description, first.Color, first.Pinned, first.Env = "every field", "#1565C0", true, map[string]string{"STAGE": "test"}
	first.SetStatus(session.Status{Key: "tide", Value: "high", Icon: "wave", Color: "#1565C0", Priority: 2})
	first.AddLog(session.LogEntry{Level: "info", Source: "make", Message: "built", At: at})
	first.Progress = &session.Progress{Value: 0.5, Label: "half"}
	build := first.FocusedPane().SelectedSurface()
	build.Title, build.CustomTitle, build.Terminal.Directory = "make", "build", "/"
	build.Binding = &session.Binding{Args: []string{"tmux", "attach"}, Dir: "/", Name: "notes", Kind: "tmux", Checkpoint: "1", Source: "cli", UpdatedAt: at}
	page := &session.Surface{ID: surfaceID(5), Title: "Next", Browser: &session.Browser{Index: 1, Zoom: 1.5, Entries: []session.Entry{
		{URL: "http://localhost:9/", Title: "Home"}, {URL: "http://localhost:9/next", Title: "Next", ScrollX: 1, ScrollY: 300},
	}}}
	first.Split(first.FocusedPane(), session.Down, session.NewPane(page))
	first.Layout.SetRatio(0.7)
	first.Zoomed, second.Private = true, true

	conversation := session.Conversation{
		Kind: "claude", ID: "3c9f0b7e-1111-4222-8333-444455556666", Resumable: true, Transcript: "/src/transcript.jsonl", Dir: "/src", Mode: "plan", ModeChanged: true,
		Launch: session.Launch{Dir: "/src", Options: []string{"--model", "opus"}, Dropped: []string{"--unknown"}, Doubt: "a flag was dropped",
			Env: map[string]string{"CLAUDE_CONFIG_DIR": "/src/config"}, Keys: map[string]string{"ANTHROPIC_API_KEY": "0123abcd"}},
	}
	second.FocusedPane().SelectedSurface().Agent = &session.Agent{Conversation: conversation, Earlier: &conversation, Held: "imported", LeftAt: at, Left: true}
	state.Notify(session.Notification{ID: surfaceID(6), Workspace: first.ID, Surface: build.ID, Title: "Built", Subtitle: "make", Body: "in 3 s", At: at, Read: true})

	third, _ := state.Find(surfaceID(3))
	third.Workspace.Split(third.Pane, session.Left, session.NewPane(session.NewTerminal("/src", session.Size{Cols: 80, Rows: 24})))
	state.CloseSurface(third, at, true)
	fourth, _ := state.Find(surfaceID(4))
	state.CloseWorkspace(fourth, at)
	return state
}
