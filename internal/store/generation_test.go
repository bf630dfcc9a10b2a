package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cmux/internal/session"
)

func titlesOf(t *testing.T, s *Store) (titles []string) {
	t.Helper()
	for _, generation := range history(t, s) {
		state, err := s.Generation(generation.ID)
		must(t, err)
		titles = append(titles, titleOf(state))
	}
	return titles
}

func TestWhatAStartFoundStaysAsItWasAndSharesItsScrollback(t *testing.T) {
	t.Parallel()
	disk := newFakeDisk()
	s, _ := start(t, disk, nil)
	save(t, s, sessionOf("found", 1, 2))
	found := textOf(saveLines(t, s, 1, 5000))
	used := disk.usage("/")

	s, _ = start(t, disk, nil)
	log := s.Log(surfaceID(1))
	terminal := reopen(t, log)
	printText(terminal, "new output\n")
	must(t, log.Save(terminal.Snapshot()))
	generations := history(t, s)
	if len(generations) != 1 || !generations[0].AtStart || len(generations[0].Workspaces) != 2 || len(generations[0].Surfaces) != 2 {
		t.Fatalf("history: %+v", generations)
	}
	if grown := disk.usage("/") - used; grown > 40<<10 {
		t.Errorf("the generation of a log of %d bytes takes %d", used, grown)
	}
	terminal.ClearHistory()
	must(t, log.Save(terminal.Snapshot()))
	if savedText(t, s, generations[0].ID, 1) != found {
		t.Error("the generation changed with the live log")
	}
}

func TestClosingKeepsAGenerationThatCanBringTheScrollbackBack(t *testing.T) {
	t.Parallel()
	disk := newFakeDisk()
	s, _ := start(t, disk, &clock{})
	save(t, s, sessionOf("three", 1, 2, 3))
	text := textOf(saveLines(t, s, 2, 1000))
	save(t, s, sessionOf("two", 1, 2))
	save(t, s, sessionOf("one", 1))
	if titles := titlesOf(t, s); !slices.Equal(titles, []string{"three"}) {
		t.Fatalf("generations: %q", titles)
	}
	if left := disk.contents("/" + scrollbackDir); len(left) > 0 {
		t.Errorf("%d files are left of a log that no snapshot names", len(left))
	}

	must(t, s.Revive(history(t, s)[0].ID, []session.ID{surfaceID(2), surfaceID(3)}))
	save(t, s, sessionOf("not named yet", 4))
	if textOf(reopen(t, s.Log(surfaceID(2)))) != text {
		t.Error("the scrollback did not come back")
	}
}

func TestClosedSurfaceKeepsItsLogWhileItCanBeReopened(t *testing.T) {
	s, _ := start(t, newFakeDisk(), nil)
	state := sessionOf("work", 1, 2, 3)
	save(t, s, state)
	text := textOf(saveLines(t, s, 1, 20))
	state.CloseSurface(state.Active(), time.Now(), false)
	if save(t, s, state); savedText(t, s, "", 1) != text {
		t.Error("the log has gone")
	}
}

func TestGenerationsThinWithAgeAndKeepTheFullest(t *testing.T) {
	t.Parallel()
	disk, at := newFakeDisk(), &clock{}
	s, _ := start(t, disk, at)
	const step = 50 * time.Minute
	for i := range 300 {
		at.advance(step)
		if save(t, s, sessionOf(fmt.Sprint(i), 1)); i == 200 {
			save(t, s, sessionOf("fullest", 1, 2, 3))
		}
	}
	for range 3 * keepStarts { // a crash loop
		s, _ = start(t, disk, at)
		save(t, s, sessionOf("crashing", 1))
	}
	generations, titles := history(t, s), titlesOf(t, s)
	oldest := at.now().Sub(generations[len(generations)-1].SavedAt)
	if len(titles) > keepNewest+keepHours+keepDays || oldest < (keepDays-2)*24*time.Hour || oldest > keepDays*24*time.Hour {
		t.Errorf("%d generations, the oldest of %v", len(titles), oldest)
	}
	if !slices.Contains(titles, "fullest") || !slices.Contains(titles, "295") {
		t.Errorf("generations: %q", titles)
	}
}

func TestLastStartsOutliveNewerGenerations(t *testing.T) {
	disk, at := newFakeDisk(), &clock{}
	s, _ := start(t, disk, at)
	save(t, s, sessionOf("found", 1))
	s, _ = start(t, disk, at)
	for i := range 100 {
		at.advance(generationInterval)
		save(t, s, sessionOf(fmt.Sprint(i), 1, 2))
	}
	if titles := titlesOf(t, s); !slices.Contains(titles, "found") {
		t.Errorf("generations: %q", titles)
	}
}

func TestGenerationsKeepTheirOrderWhenTheClockGoesBack(t *testing.T) {
	disk, at := newFakeDisk(), &clock{}
	for _, title := range []string{"first", "second", "third"} {
		s, _ := start(t, disk, at)
		save(t, s, sessionOf(title, 1))
		at.advance(-time.Hour)
	}
	s, _ := start(t, disk, at)
	if titles := titlesOf(t, s); !slices.Equal(titles, []string{"third", "second", "first"}) {
		t.Errorf("generations: %q", titles)
	}
}

func TestOverBudgetOldScrollbackGoesAndLayoutsStay(t *testing.T) {
	t.Parallel()
	disk, at := newFakeDisk(), &clock{}
	s, _ := start(t, disk, at)
	save(t, s, sessionOf("0", 1))
	saveLines(t, s, 1, 2000)
	logSize := disk.usage("/" + scrollbackDir)
	s.budget = int64(logSize * 5 / 2)
	for i := 1; i <= keepNewest; i++ {
		saveLines(t, s, 1, 2000)
		at.advance(generationInterval)
		save(t, s, sessionOf(fmt.Sprint(i), 1))
	}
	var hasScrollback []bool
	for _, generation := range history(t, s) {
		hasScrollback = append(hasScrollback, savedText(t, s, generation.ID, 1) != "")
	}
	// The newest shares the live log, which is not charged.
	if !slices.Equal(hasScrollback, []bool{true, true, true, false, false}) {
		t.Errorf("with scrollback, newest first: %v", hasScrollback)
	}
}

func TestPurgeReachesEveryGenerationAndSparesTheTerminal(t *testing.T) {
	t.Parallel()
	disk, at := newFakeDisk(), &clock{}
	s, _ := start(t, disk, at)
	save(t, s, sessionOf("work", 1, 2))
	terminal, other := saveLines(t, s, 1, 2000), textOf(saveLines(t, s, 2, 2000))
	text := textOf(terminal)
	for i := range 3 {
		at.advance(generationInterval)
		save(t, s, sessionOf(fmt.Sprint(i), 1, 2))
	}
	must(t, s.Log(surfaceID(1)).Purge())
	if left := pathsWith(disk.afterPowerCut(nil), surfaceID(1)); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
	if textOf(terminal) != text || savedText(t, s, history(t, s)[2].ID, 2) != other {
		t.Error("the purge took the live history, or another terminal's")
	}
}

func TestStartSweepsWhatACrashLeftBehind(t *testing.T) {
	t.Parallel()
	disk := newFakeDisk()
	s, _ := start(t, disk, nil)
	save(t, s, sessionOf("work", 1))
	saveLines(t, s, 9, 1000) // of a surface that was never acknowledged
	terminal := saveLines(t, s, 1, 2000)
	text, files := textOf(terminal), len(pathsWith(disk, surfaceID(1)))
	printLines(terminal, 2000, 1000)
	disk.intercept = func(operation, _ string) error {
		if operation == "rename" || operation == "remove" {
			return syscall.EIO
		}
		return nil
	}
	if s.Log(surfaceID(1)).Save(terminal.Snapshot()) == nil {
		t.Fatal("the save was not cut short")
	}
	disk.intercept = nil

	s, _ = start(t, disk, nil)
	save(t, s, sessionOf("work", 1))
	if left := disk.contents("/" + scrollbackDir); len(left) != files || savedText(t, s, "", 1) != text {
		t.Errorf("%d files are left of %d, or the log is not whole", len(left), files)
	}
}

func TestFileSystemWithoutHardLinksKeepsTheLayouts(t *testing.T) {
	disk := newFakeDisk()
	disk.intercept = func(operation, _ string) error {
		if operation == "link" {
			return syscall.EPERM
		}
		return nil
	}
	s, _ := start(t, disk, nil)
	save(t, s, sessionOf("work", 1))
	saveLines(t, s, 1, 10)
	if s, _ = start(t, disk, nil); !slices.Equal(titlesOf(t, s), []string{"work"}) {
		t.Error("no generation was kept")
	}
}

func TestGenerationIDCannotLeaveItsDirectory(t *testing.T) {
	s, _ := start(t, newFakeDisk(), nil)
	save(t, s, sessionOf("work", 1))
	for _, id := range []string{"..", "", "20260301-090000.000", strings.Repeat("../", 9)} {
		if _, err := s.Generation(id); !errors.Is(err, ErrNoGeneration) {
			t.Errorf("Generation(%q): %v", id, err)
		}
	}
}
