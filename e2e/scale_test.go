package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"cmux/e2e/rig"
)

// CMUX_TEST_TERMINALS=500 gives the full run.
func TestManyTerminalsRestoreAndWork(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	surfaces := []string{firstSurface(s)}
	for len(surfaces) < scale("CMUX_TEST_TERMINALS", 40) {
		surfaces = append(surfaces, s.NewTerminal(s.Work))
	}
	exercise := func(life string) {
		for i, surface := range surfaces {
			s.SendLine(surface, fmt.Sprintf("echo %s-$((%d))", life, i))
		}
		for i, surface := range surfaces {
			s.WaitScreen(surface, fmt.Sprint("first-", i, "\n"), fmt.Sprint(life, "-", i, "\n"))
		}
	}
	exercise("first")
	for i, surface := range surfaces {
		waitSaved(s, surface, fmt.Sprint("first-", i))
	}
	before := shape(s)

	s.PowerCut()
	began := time.Now()
	s.Run("start")
	for _, surface := range surfaces {
		waitPrompt(s, surface)
	}
	restored := time.Since(began)
	exercise("restored")
	replaced := killAndAwait(s, true)
	killAndAwait(s, false)
	exercise("adopted")
	wantShape(s, before)
	t.Logf("%d terminals: every prompt %v after the start; a killed server replaced after %v", len(surfaces), restored, replaced)
}

// usage is what a session holds at one moment.
type usage struct{ memoryKB, descriptors, diskKB int }

func measure(s *rig.Session) (u usage) {
	status := s.Status()
	for _, pid := range []int{status.ServerPID, status.KeeperPID} {
		dir := "/proc/" + strconv.Itoa(pid)
		_, after, _ := strings.Cut(s.ReadFile(dir+"/smaps_rollup"), "\nPss:")
		var kb int
		_, _ = fmt.Sscan(after, &kb)
		descriptors, _ := os.ReadDir(dir + "/fd")
		u.memoryKB, u.descriptors = u.memoryKB+kb, u.descriptors+len(descriptors)
	}
	// Generations have a budget of their own.
	_ = filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "generations" {
			return fs.SkipDir
		}
		if info, err := os.Lstat(path); err == nil {
			u.diskKB += int(info.Size() >> 10)
		}
		return nil
	})
	return u
}

func peak(samples []usage) (most usage) {
	for _, u := range samples {
		most = usage{max(most.memoryKB, u.memoryKB), max(most.descriptors, u.descriptors), max(most.diskKB, u.diskKB)}
	}
	return most
}

// CMUX_TEST_SOAK=30m runs it.
func TestSoakKeepsMemoryDescriptorsAndDiskFlat(t *testing.T) {
	duration, err := time.ParseDuration(os.Getenv("CMUX_TEST_SOAK"))
	if _, noProc := os.Stat("/proc/self/smaps_rollup"); err != nil || noProc != nil {
		t.Skip("set CMUX_TEST_SOAK to a duration, on Linux")
	}
	s := rig.New(t)
	var flood strings.Builder
	for i := range 110_000 { // more than a history holds
		fmt.Fprintf(&flood, "\x1b[3%dm%d é漢 %s\x1b[m\n", i%8, i, strings.Repeat("x", i%150))
	}
	s.WriteFile("flood", flood.String())
	s.Run("start")
	surfaces := []string{firstSurface(s)}
	for _, direction := range []string{"right", "down", "left"} {
		surfaces = append(surfaces, create(s, "surface.split", map[string]any{"direction": direction}))
	}

	var samples []usage
	for round, end := 0, time.Now().Add(duration); time.Now().Before(end) || round < 4; round++ {
		c := s.Attach(rig.Size(160, 50))
		brief := s.NewTerminal(s.Work)
		for _, surface := range surfaces {
			s.SendLine(surface, fmt.Sprintf("cat flood; echo round-$((%d))", round))
		}
		for step := range 10 {
			c.Resize(80+(round*7+step*13)%120, 24+(round+step*5)%40)
			s.SendLine(brief, fmt.Sprintf("echo step-$((%d))", step))
			s.WaitScreen(brief, fmt.Sprint("step-", step))
		}
		for _, surface := range surfaces {
			rig.Eventually(t, func() error {
				return rig.Contains(s.Run("read-screen", "--surface", surface, "--lines", "5"), fmt.Sprint("round-", round))
			})
		}
		s.Run("close-surface", "--surface", brief)
		c.Hangup()
		waitClients(s, 0)
		samples = append(samples, measure(s))
	}

	// The first quarter fills the histories and the list of closed surfaces.
	quarter := len(samples) / 4
	early, late := peak(samples[quarter:2*quarter]), peak(samples[3*quarter:])
	t.Logf("%d rounds, %d MB of output; peaks in the second quarter %+v, in the last %+v", len(samples), len(samples)*len(surfaces)*flood.Len()>>20, early, late)
	if late.memoryKB > early.memoryKB*5/4 || late.descriptors > early.descriptors+4 || late.diskKB > early.diskKB*5/4 {
		t.Error("usage grows")
	}
}
