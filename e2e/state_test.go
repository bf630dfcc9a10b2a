package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cmux/e2e/rig"
)

// printSaved has a terminal print a line that is not in the command, and waits until that is on disk.
func printSaved(s *rig.Session, surface, line string) {
	s.T.Helper()
	waitPrompt(s, surface)
	s.SendLine(surface, fmt.Sprintf("echo '%s''%s'", line[:1], line[1:]))
	waitSaved(s, surface, "\n"+line+"\n")
}

// startWork starts a session of two workspaces, and returns a surface of the second.
func startWork(s *rig.Session) string {
	s.Run("start")
	surface := create(s, "workspace.create", map[string]any{"title": "precious"})
	create(s, "surface.split", map[string]any{"surface_id": surface, "direction": "down"})
	printSaved(s, surface, "hours of work")
	return surface
}

// stateFiles returns the size and time of each file in the session's folder.
func stateFiles(s *rig.Session) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	_ = filepath.Walk(s.Dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			files[path] = info
		}
		return nil // a file may go while it is listed
	})
	return files
}

func sameFiles(a, b map[string]fs.FileInfo) bool {
	return maps.EqualFunc(a, b, func(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) })
}

func TestFailedLoadOverwritesNothing(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(good string) string{
		"truncated":  func(good string) string { return good[:len(good)/2] },
		"garbage":    func(string) string { return "\x00\xffgarbage" },
		"unreadable": nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t)
			surface, path := startWork(s), filepath.Join(s.Dir, "session.json")
			want := shape(s)
			s.Run("quit")
			original := s.ReadFile(path)
			if damage != nil {
				s.WriteFile(path, damage(original))
			} else { // a mode would not stop root
				must(t, os.Remove(path))
				s.WriteFile(path+"/inside", original)
			}

			s.Run("start")
			wantShape(s, want)
			s.WaitScreen(surface, "hours of work")
			aside, _ := filepath.Glob(path + ".unreadable-*")
			if status := s.Run("status"); len(aside) != 1 || rig.Contains(status, "could not be read", aside[0]) != nil {
				t.Fatalf("set aside %q, and the status is\n%s", aside, status)
			}
			for range 3 {
				s.Run("new-workspace")
			}
			s.Run("quit")
			if damage != nil && s.ReadFile(aside[0]) != damage(original) || damage == nil && s.ReadFile(aside[0]+"/inside") != original {
				t.Error("the original bytes have gone")
			}

			s.WriteFile(path, original)
			s.Run("start")
			wantShape(s, want)
			s.WaitScreen(surface, "hours of work")
		})
	}
}

func TestFailedLoadWithNoOtherCopyIsNotAFirstRun(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	surface, path := startWork(s), filepath.Join(s.Dir, "session.json")
	want := shape(s)
	s.Run("quit")
	original := s.ReadFile(path)
	s.WriteFile(path, "")
	s.WriteFile(filepath.Join(s.Dir, "session.spare.json"), "")

	s.Attach().WaitText("could not be read")
	s.Run("close-surface", "--surface", create(s, "workspace.create", nil))
	s.Run("quit")
	s.WriteFile(path, original)
	s.Run("start")
	wantShape(s, want)
	s.WaitScreen(surface, "hours of work")
}

func TestOlderVersionLeavesANewerStateUntouched(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	surface, path := startWork(s), filepath.Join(s.Dir, "session.json")
	want := shape(s)
	s.Run("quit")
	original := s.ReadFile(path)
	s.WriteFile(path, strings.Replace(original, `"version": 1`, `"version": 999`, 1))
	saved := func() map[string]fs.FileInfo {
		files := stateFiles(s)
		maps.DeleteFunc(files, func(path string, _ fs.FileInfo) bool { return strings.HasPrefix(filepath.Base(path), "server.") })
		return files
	}
	before := saved()

	must(t, rig.Contains(s.Fail("start"), path, "version 999", "upgrade cmux"))
	if !sameFiles(before, saved()) {
		t.Error("the refused start changed the state")
	}
	s.WriteFile(path, original)
	must(t, os.RemoveAll(filepath.Join(s.Home, ".cache")))
	s.Run("start")
	wantShape(s, want)
	s.WaitScreen(surface, "hours of work")
}

func TestStateOfEveryFormatVersionOpens(t *testing.T) {
	t.Parallel()
	fixtures, _ := filepath.Glob("../internal/store/testdata/version*")
	if len(fixtures) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, fixture := range fixtures {
		s := rig.New(t)
		must(t, os.CopyFS(s.Mkdir(s.Dir), os.DirFS(fixture+"/state")))
		s.Run("start")
		must(t, rig.Contains(s.Run("tree", "--all"), `"fixture"`, `"build"`, "[browser]"))
		s.WaitScreen(firstSurface(s), "line 0 ", "字", "the last line")
		must(t, rig.Contains(s.Run("history"), "earlier"))
		if warnings := statusWarnings(s); len(warnings) > 0 {
			t.Errorf("%s: %q", fixture, warnings)
		}
	}
}

func waitSaveError(s *rig.Session, want string) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		var status rig.Status
		s.MustCall("system.status", nil, &status)
		switch {
		case status.SaveError == nil && want == "":
			return nil
		case status.SaveError == nil || want == "":
			return fmt.Errorf("want the save error %q; the warnings are %q", want, statusWarnings(s))
		}
		return rig.Contains(*status.SaveError, want)
	})
}

func TestFailingSaveWarnsUntilItRecoversUnaided(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	surface := startWork(s)
	client := s.Attach(rig.Size(160, 40))
	// A folder where a temporary file goes fails the write, for root too.
	snapshotBlock, tailBlock := filepath.Join(s.Dir, "session.json.tmp"), filepath.Join(s.Dir, "scrollback", surface+".tail.tmp")
	for _, block := range []string{snapshotBlock, tailBlock} {
		rig.Eventually(t, func() error { return os.MkdirAll(block+"/full", 0o700) })
	}

	must(t, rig.Contains(s.Fail("rename-workspace", "during the fault"), "not saved"))
	s.SendLine(surface, "echo still' 'typing")
	s.WaitScreen(surface, "still typing")
	client.WaitText("Cannot save", "Last good save: ")
	s.Run("restore-session", "--export", "rescue.json")
	s.WaitFile("rescue.json", "during the fault", "still typing")

	must(t, os.RemoveAll(snapshotBlock))
	waitSaveError(s, ".tail")
	must(t, os.RemoveAll(tailBlock))
	waitSaveError(s, "")
	client.WaitGone("Cannot save")
	s.PowerCut()
	s.Run("start")
	must(t, rig.Contains(s.Run("list-workspaces"), "during the fault"))
	s.WaitScreen(surface, "hours of work", "still typing")
}

func TestStalledDiskDoesNotFreezeInput(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	client := s.Attach()
	surface := firstSurface(s)
	printSaved(s, surface, "before")
	// Opening a named pipe to write waits until there is a reader.
	pipes := []string{filepath.Join(s.Dir, "session.json.tmp"), filepath.Join(s.Dir, "scrollback", surface+".tail.tmp")}
	for _, pipe := range pipes {
		rig.Eventually(t, func() error { return syscall.Mkfifo(pipe, 0o600) })
	}

	client.Line("cd " + s.Mkdir("elsewhere"))
	waitSaveError(s, "not answering")
	client.Line("echo still' 'typing")
	client.WaitText("still typing", "Cannot save")
	client.Press("ctrl+b", "%")
	rig.Until(t, "the split", func() bool { return len(readTree(s).surfaces()) == 2 })

	for _, pipe := range pipes {
		reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		must(t, err)
		defer reader.Close()
	}
	waitSaved(s, surface, "still typing")
	waitSnapshot(s, "elsewhere", `"ratio"`)
	waitSaveError(s, "")
}

// waitForIdleDisk waits until no file has changed for longer than a save can be delayed.
func waitForIdleDisk(s *rig.Session) (files map[string]fs.FileInfo) {
	s.T.Helper()
	rig.Until(s.T, "the writes to stop", func() bool {
		files = stateFiles(s)
		<-time.After(lossWindow)
		return sameFiles(files, stateFiles(s))
	})
	return files
}

func TestWritesFollowOutputAndStopWhenIdle(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	busy, quiet := firstSurface(s), create(s, "workspace.create", nil)
	for _, surface := range []string{busy, quiet} {
		s.SendLine(surface, "seq 30000")
		waitSaved(s, surface, "\n30000\n")
	}
	before := waitForIdleDisk(s)

	printSaved(s, busy, "one more line")
	for path, now := range stateFiles(s) {
		old := before[path]
		if (strings.Contains(path, quiet) || strings.HasSuffix(path, ".segment")) && (old == nil || !old.ModTime().Equal(now.ModTime())) {
			t.Errorf("one line elsewhere rewrote %s", path)
		}
	}
}

func surfaceIDs(s *rig.Session) (ids []string) {
	for _, surface := range readTree(s).surfaces() {
		ids = append(ids, surface.ID)
	}
	return ids
}

func TestFailedRestoreDoesNotBecomeTheTruth(t *testing.T) {
	w, site := newAgentWorld(t, "claude"), newWebsite(t, nil)
	w.NeedChromium()
	w.boot()
	conversations := map[string]string{}
	for _, dir := range []string{"a", "b"} {
		surface, id := w.converse(dir, "claude", "one")
		conversations[surface] = id
	}
	w.Run("browser", "open", site.url("a"))
	for len(readTree(w.Session).surfaces()) < 10 {
		w.NewTerminal("plain")
	}
	w.Run("rename-tab", "--surface", firstSurface(w.Session), "before the faults")
	want, working := surfaceIDs(w.Session), w.Run("config", "get", "browser.executable")
	w.Run("quit")

	w.setFaults("fails")
	w.Run("config", "set", "browser.executable", w.Path("no-browser"))
	for range 3 {
		w.reboot()
		for surface := range conversations {
			w.WaitOutcome(surface, "failed", "status 1")
		}
		must(t, rig.Contains(w.Fail("browser", "reload"), "install Chromium"))
		w.Run("rename-tab", "--surface", firstSurface(w.Session), "saved while broken")
	}
	w.PowerCut()
	crashWhileStarting(w.Session, 20*time.Millisecond)

	w.setFaults("")
	w.Run("config", "set", "browser.executable", working)
	w.boot()
	if got := surfaceIDs(w.Session); !slices.Equal(got, want) {
		t.Errorf("the session was\n%+v\nand now is\n%+v", want, got)
	}
	for surface, id := range conversations {
		w.wantResume(surface, "--resume", id)
	}
	w.Run("browser", "reload")
	wantPageHistory(w.Session, "[a]")
	found := generations(w.Session)
	must(t, rig.Contains(w.Run("history", found[len(found)-1].ID), "10 surfaces", "before the faults"))
}
