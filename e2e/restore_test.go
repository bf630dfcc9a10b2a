package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cmux/e2e/rig"
)

const restoredLine = "restored "

// buildWorld makes 2 windows, 5 workspaces and 15 terminals with uneven splits,
// tabs, zoom, colours and a custom order. Each terminal has its own directory
// and has printed a styled marker, all of which is on disk.
func buildWorld(s *rig.Session) {
	s.Run("start")
	for _, name := range []string{"api", "web"} {
		s.Run("new-workspace", "--name", name)
	}
	s.Run("new-window")
	s.Run("new-workspace", "--window", "window:2", "--name", "döcs 文書")
	for i := 1; i <= 5; i++ {
		workspace := fmt.Sprint("workspace:", i)
		split := create(s, "surface.split", map[string]any{"workspace_id": workspace, "direction": "right", "focus": i%2 == 0})
		s.MustCall("pane.resize", map[string]any{"surface_id": split, "direction": "left", "amount": 7 * i}, nil)
		if i%2 == 0 {
			create(s, "surface.create", map[string]any{"surface_id": split, "focus": true})
		} else {
			create(s, "surface.split", map[string]any{"surface_id": split, "direction": "up"})
		}
	}
	s.Run("zoom-pane", "--workspace", "workspace:3")
	s.Run("workspace-action", "--workspace", "workspace:2", "--action", "set-color", "--color", "#2E7D32")
	s.Run("reorder-workspace", "--workspace", "workspace:1", "--index", "2")
	s.Run("workspace-action", "--workspace", "workspace:5", "--action", "pin")
	s.Run("rename-tab", "--surface", "surface:7", "tests")
	s.Run("select-workspace", "--workspace", "workspace:3")

	surfaces := readTree(s).surfaces()
	if len(surfaces) != 15 {
		s.T.Fatalf("%d terminals", len(surfaces))
	}
	for i, surface := range surfaces {
		s.Mkdir(fmt.Sprint("dir ", i))
		waitPrompt(s, surface.ID)
		s.SendLine(surface.ID, fmt.Sprintf(`cd 'dir %d'; seq 60; printf '\033[1;38;2;9;8;%dmmark-%%d\033[0m\n' %[1]d`, i, i))
	}
	for i, surface := range surfaces {
		waitSaved(s, surface.ID, fmt.Sprintf("\nmark-%d\n", i))
		waitSnapshot(s, s.Path(fmt.Sprint("dir ", i))+`"`)
	}
}

// histories returns each terminal's styled text, up to its marker.
func histories(s *rig.Session) map[string]string {
	texts := map[string]string{}
	for _, surface := range readTree(s).surfaces() {
		text := readText(s, surface.ID, true)
		end := regexp.MustCompile(`38;2;9;8;\d+mmark-\d+`).FindStringIndex(text)
		if end == nil {
			s.T.Fatalf("no styled marker in %q", text)
		}
		texts[surface.ID] = text[:end[1]]
	}
	return texts
}

func TestEverythingComesBackAndNothingPilesUp(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	client := s.Attach(rig.Size(160, 50))
	buildWorld(s)
	want, wantHistories := shape(s), histories(s)

	for round := range 10 {
		if round%2 == 0 {
			s.PowerCut()
		} else {
			s.Run("quit")
			if left := s.Processes(); len(left) > 1 {
				t.Fatalf("quit left %v", left)
			}
		}
		client.WaitExit()
		size := rig.Size(160, 50)
		if round == 4 {
			size = rig.Size(30, 8)
		}
		client = s.Attach(size)
		wantShape(s, want)
		for id, got := range histories(s) {
			if got != wantHistories[id] {
				t.Fatalf("round %d: the history was\n%q\nand now is\n%q", round, wantHistories[id], got)
			}
			waitPrompt(s, id)
			_, after, _ := strings.Cut(readText(s, id, false), "\nmark-")
			if lines := strings.Split(after, "\n"); len(lines) != 3 || !strings.Contains(lines[1], restoredLine) {
				t.Fatalf("round %d: want one separator and one prompt after the marker, got %q", round, lines)
			}
		}
	}
	for _, surface := range readTree(s).surfaces() {
		s.SendLine(surface.ID, `echo "in $PWD."`)
		s.WaitScreen(surface.ID, "in "+surface.Cwd+".")
	}
}

func TestShutdownRaceLosesNoPane(t *testing.T) {
	t.Parallel()
	for name, trap := range map[string]string{"plain": ":", "exit 1": `trap 'exit 1' HUP`, "exit 0": `trap 'exit 0' HUP`} {
		for _, serverNotices := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " noticed=", serverNotices), func(t *testing.T) {
				t.Parallel()
				s := rig.New(t)
				s.Run("start")
				for i := range 5 {
					first := firstSurface(s)
					if i > 0 {
						first = create(s, "workspace.create", nil)
					}
					create(s, "surface.split", map[string]any{"surface_id": first, "direction": "right"})
					create(s, "surface.split", map[string]any{"surface_id": first, "direction": "down"})
				}
				s.Run("close-surface", "--surface", create(s, "surface.split", map[string]any{"direction": "up"}))
				want := shape(s)

				// Keys have just reached every shell, which makes the exits look deliberate.
				surfaces := readTree(s).surfaces()
				for _, surface := range surfaces {
					s.SendLine(surface.ID, trap+"; echo armed-$((1+1))")
				}
				for _, surface := range surfaces {
					s.WaitScreen(surface.ID, "armed-2\n$")
				}
				server := s.Status().ServerPID
				for _, surface := range surfaces {
					s.Signal(surface.PID, syscall.SIGHUP)
				}
				if serverNotices {
					rig.Until(t, "every shell to end", func() bool {
						for _, surface := range readTree(s).surfaces() {
							if !surface.Ended {
								return false
							}
						}
						return true
					})
				}
				s.Signal(server, syscall.SIGTERM)
				rig.Until(t, "the server to end", func() bool { return !alive(s, server) })
				s.PowerCut()

				s.Run("start")
				wantShape(s, want)
			})
		}
	}
}

func alive(s *rig.Session, pid int) bool {
	for _, process := range s.Processes() {
		if process.PID == pid {
			return true
		}
	}
	return false
}

func TestTypedExitIsFinalOnlyIfTheSessionOutlivesIt(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	split := create(s, "surface.split", map[string]any{"direction": "down"})
	want := shape(s)
	leave := func() {
		waitPrompt(s, split)
		s.SendLine(split, "exit")
		rig.Until(t, "the pane to close", func() bool { return len(readTree(s).surfaces()) == 1 })
	}

	leave()
	waitSnapshot(s, "provisional")
	s.PowerCut()
	s.Run("start")
	wantShape(s, want)

	leave()
	s.Run("quit")
	s.Run("start")
	if n := len(readTree(s).surfaces()); n != 1 {
		t.Fatalf("%d surfaces after quit", n)
	}
	s.Run("reopen")
	s.WaitScreen(split, "$ exit")
}

func TestKilledShellKeepsItsPlaceAndEnterRestartsIt(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	id := firstSurface(s)
	s.SendLine(id, "cd "+s.Mkdir("deep")+"; echo before-$((1+1))")
	s.WaitScreen(id, "before-2")
	waitDirectory(s, id, s.Path("deep"))
	s.Signal(surfaceByID(s, id).PID, syscall.SIGKILL)
	s.WaitScreen(id, "ended by SIGKILL")

	if refusal := s.Fail("send", "ls"); !strings.Contains(refusal, "cmux resume") {
		t.Errorf("send said %q", refusal)
	}
	s.Run("send-key", "Enter")
	s.SendLine(id, `echo "in $PWD."`)
	s.WaitScreen(id, "before-2", "in "+s.Path("deep")+".")
}

func TestAcknowledgedChangesSurviveAnImmediateKill(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	for _, change := range [][]string{
		{"new-split", "right"}, {"rename-workspace", "kept"}, {"new-surface", "--focus", "true"},
		{"resize-pane", "-R", "--amount", "9"}, {"close-surface"}, {"reopen"}, {"new-window", "--focus", "true"},
	} {
		s.Run(change...)
		want := shape(s)
		s.PowerCut()
		s.Run("start")
		wantShape(s, want)
	}
}

func TestEachPaneReturnsToItsOwnShellsDirectory(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.UseShell("dash")
	s.Run("start")
	first, second := firstSurface(s), create(s, "surface.split", map[string]any{"direction": "right"})
	for _, round := range []string{"one", "two"} {
		a, b, childs := s.Mkdir(round+"/a"), s.Mkdir(round+"/b b"), s.Mkdir("child")
		s.SendLine(first, "cd "+a)
		s.SendLine(second, fmt.Sprintf(`cd '%s'; dash -c 'cd %s; echo %s-$((1+1)); read line'`, b, childs, round))
		s.WaitScreen(second, round+"-2")
		waitSnapshot(s, a, b)
		s.PowerCut()
		s.Run("start")
		for id, want := range map[string]string{first: a, second: b} {
			s.SendLine(id, `echo "in $PWD."`)
			s.WaitScreen(id, "in "+want+".")
		}
	}
}

func TestMissingDirectoryBlocksOnlyItsPaneAndIsRemembered(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	project, worktree := s.Mkdir("project"), s.Mkdir("worktree")
	fine := firstSurface(s)
	away := create(s, "surface.split", map[string]any{"direction": "right", "cwd": project})
	deleted := create(s, "surface.split", map[string]any{"direction": "down", "cwd": worktree})
	s.Run("quit")
	must(t, os.Rename(project, s.Path("unmounted")))
	must(t, os.Remove(worktree))

	for range 2 {
		s.Run("start")
		waitPrompt(s, fine)
		if text := s.WaitScreen(away, project+" is missing"); strings.Count(text, "is missing") != 1 {
			t.Errorf("the message piles up:\n%s", text)
		}
		if got := surfaceByID(s, away); got.PID != 0 || got.Cwd != project {
			t.Fatalf("the pane is %+v", got)
		}
		s.Run("rename-workspace", "saved again")
		s.Run("quit")
	}

	s.Run("start")
	if refusal := s.Fail("resume", "--surface", deleted); !strings.Contains(refusal, worktree+" is missing") {
		t.Errorf("resume said %q", refusal)
	}
	must(t, rig.Contains(s.Fail("resume", "--surface", deleted, "--cwd", s.Path("typo")), "give --cwd another"))
	s.Run("resume", "--surface", deleted, "--cwd", s.Mkdir("relocated"))
	s.Run("quit")
	must(t, os.Rename(s.Path("unmounted"), project))
	s.Run("start")
	for id, want := range map[string]string{away: project, deleted: s.Path("relocated")} {
		s.SendLine(id, `echo "in $PWD."`)
		s.WaitScreen(id, "in "+want+".")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTerminalInVimComesBackAsAShellWithEarlierHistory(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Need("vim")
	s.WriteFile("notes.txt", "only-in-the-editor\n")
	client := s.Attach()
	id := firstSurface(s)
	waitPrompt(s, id)
	client.Line("echo before-$((1+1)); vim -n notes.txt")
	client.WaitText("only-in-the-editor")
	waitSaved(s, id, "before-2")
	s.PowerCut()

	client = s.Attach()
	client.WaitText("before-2", restoredLine)
	waitPrompt(s, id)
	client.Line("echo after-$((1+1))")
	client.WaitText("after-2")
	if text := readText(s, id, false); strings.Contains(text, "only-in-the-editor") {
		t.Errorf("the editor's screen is in the history:\n%s", text)
	}
}

func TestLongHistoryComesBackOnceAtEveryWidth(t *testing.T) {
	t.Parallel()
	const lines = 50_000
	var output, want strings.Builder
	for i := range lines {
		text := fmt.Sprintf("line-%05d 漢字é", i)
		if i%100 == 0 {
			text += strings.Repeat(" wrapped広", 30)
		}
		fmt.Fprintf(&output, "\x1b[3%dm%s\x1b[0m\n", 1+i%7, text)
		want.WriteString(text + "\n")
	}
	s := rig.New(t)
	s.WriteFile("output", output.String())
	s.WriteFile(filepath.Join(s.Home, ".bashrc"), "PS1='$ '; PROMPT_COMMAND=true\n")
	s.Run("start")
	id := firstSurface(s)
	s.SendLine(id, "(cat output); echo done-$((1+1)); cat")
	waitSaved(s, id, "done-2")

	for round, cols := range []int{200, 61, 97, 40, 160, 83, 120, 55, 240, 100} {
		s.PowerCut()
		client := s.Attach(rig.Size(cols, 30))
		client.WaitText("done-2")
		waitPrompt(s, id)
		if round != 0 && round != 9 {
			continue
		}
		text := readText(s, id, false)
		if !strings.Contains(text, "\n"+want.String()+"done-2\n") || strings.Count(text, "line-") != lines || strings.Count(text, restoredLine) != 1 {
			t.Fatalf("at %d columns: %d lines, %d separators, ending\n%s", cols, strings.Count(text, "line-"), strings.Count(text, restoredLine), text[len(text)-500:])
		}
		if styled := readText(s, id, true); !regexp.MustCompile(`31mline-00007 `).MatchString(styled) {
			t.Fatalf("the colours are gone: %q", styled[:500])
		}
	}
}
