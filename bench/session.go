package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"cmux/bench/workload"
	"cmux/e2e/rig"
	"cmux/internal/proc"
)

// The standard session, and the times that its rows take.
const (
	sessionTerminals = 50
	sessionLines     = 10_000
	restoreRuns      = 15
	saveTime         = 2 * time.Second // more than cmux takes to save output
	restTime         = 40              // seconds, before memory and idleness are measured
	idleTime         = 30              // seconds
)

// shape is the size of a session.
type shape struct{ terminals, lines int }

func standardShape() shape { return shape{scaled(sessionTerminals), sessionLines} }

func (s shape) String() string { return fmt.Sprintf("%d terminals of %d lines", s.terminals, s.lines) }

// populate opens terminals through the client, and prints different coloured lines in each.
func (t *trial) populate(s shape) *client {
	c := t.attached()
	for i := range s.terminals {
		if i > 0 {
			t.addTerminal(c)
		}
		t.world.WriteFile("output", fmt.Sprintf("oldest-of-%d. (%[1]d)\n%[2]snewest-of-%[1]d. (%[1]d)\n", i, workload.Coloured.Lines(s.lines-10, uint64(i))))
		c.run("cat output")
	}
	time.Sleep(saveTime)
	return c
}

// countPrompts makes each new shell report its first prompt, and returns a
// function that waits for so many of them.
func (t *trial) countPrompts() (wait func(shells int)) {
	path := t.world.Path("prompts")
	t.must(syscall.Mkfifo(path, 0o600))
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	t.must(err)
	t.Cleanup(func() { fifo.Close() })
	t.world.WriteFile(t.world.Home+"/.bashrc", fmt.Sprintf("PS1='$ '\nPROMPT_COMMAND='[ \"$told\" ] || echo >%s; told=1'\n", path))
	return func(shells int) {
		t.must(fifo.SetReadDeadline(time.Now().Add(rig.Deadline)))
		_, err := io.ReadFull(fifo, make([]byte, shells))
		t.must(err)
	}
}

func firstPaintWork(s shape) string {
	return fmt.Sprintf("First paint after a power cut, %v (tmux: of an empty start)", s)
}

func shellsReadyWork(s shape) string { return fmt.Sprintf("Restore until every shell is ready, %v", s) }

func measureRestore(t *trial) {
	s := standardShape()
	if t.subject == cmux {
		t.restore(s, t.populate(s).marker(), scaled(restoreRuns))
		return
	}
	t.recordMedian(firstPaintWork(s), scaled(restoreRuns), nil, func(int) time.Duration {
		defer t.world.PowerCut()
		time.Sleep(settleTime)
		start := time.Now()
		return t.startClient().When(func() {}, shows("[0]")).Sub(start)
	})
}

// restore kills and restores cmux's session, whose terminal on view ends in
// lastOutput. That takes turns with starting as many bare shells.
func (t *trial) restore(s shape, lastOutput string, runs int) {
	waitForPrompts := t.countPrompts()
	timeStart := func(act func(start time.Time)) float64 {
		t.world.PowerCut()
		time.Sleep(settleTime)
		start := time.Now()
		act(start)
		waitForPrompts(s.terminals)
		return milliseconds(time.Since(start))
	}
	var limit, ready, painted []float64
	for range runs {
		var masters []*os.File
		limit = append(limit, timeStart(func(time.Time) { masters = t.startBareShells(s.terminals) }))
		t.world.PowerCut()
		for _, master := range masters {
			master.Close()
		}
		ready = append(ready, timeStart(func(start time.Time) {
			painted = append(painted, milliseconds(t.startClient().When(func() {}, shows(lastOutput)).Sub(start)))
		}))
		time.Sleep(saveTime)
	}
	t.record(shellsReadyWork(s), "ms", percentile(ready, 50), times(2, bare))
	t.beside(bare).record(shellsReadyWork(s), "ms", percentile(limit, 50), nil)
	t.record(firstPaintWork(s), "ms", percentile(painted, 50), times(3, tmux))
}

func (t *trial) startBareShells(count int) (masters []*os.File) {
	for range count {
		master, err := pty.Start(t.command("bash"))
		t.must(err)
		masters = append(masters, master)
	}
	return masters
}

// usage is what a subject's own processes, its shells aside, hold and have used.
type usage struct {
	pssKB, cpuNanoseconds, diskBytes float64
}

func (t *trial) usage() (u usage) {
	for _, p := range t.world.Processes() {
		if program, _ := proc.Executable(p.PID); filepath.Base(program) != t.name {
			continue
		}
		dir := "/proc/" + strconv.Itoa(p.PID)
		u.pssKB += t.numberAfter(dir+"/smaps_rollup", "\nPss:")
		u.diskBytes += t.numberAfter(dir+"/io", "\nwrite_bytes:")
		threads, _ := filepath.Glob(dir + "/task/*/schedstat")
		for _, path := range threads {
			u.cpuNanoseconds += t.numberAfter(path, "")
		}
	}
	if u.pssKB == 0 {
		t.Fatalf("no process of %s was found", t.name)
	}
	return u
}

func (t *trial) numberAfter(path, label string) (n float64) {
	_, rest, _ := strings.Cut(t.world.ReadFile(path), label)
	if _, err := fmt.Sscan(rest, &n); err != nil && rest != "" {
		t.Fatalf("%s: %v", path, err)
	}
	return n
}

// recordMemory waits for the subject to come to rest first.
func (t *trial) recordMemory(s shape, goal func(figures) float64) {
	time.Sleep(time.Duration(scaled(restTime)) * time.Second)
	t.record(fmt.Sprintf("Memory (PSS), %v", s), "MB", t.usage().pssKB*1024/1e6, goal)
}

func measureRest(t *trial) {
	s := standardShape()
	t.populate(s)
	t.recordMemory(s, times(0.2, tmux))
	idle := time.Duration(scaled(idleTime)) * time.Second
	before := t.usage()
	time.Sleep(idle)
	after := t.usage()
	t.record("Idle CPU", "% of a core", 100*(after.cpuNanoseconds-before.cpuNanoseconds)/float64(idle), fixed(0.1))
	t.record(fmt.Sprintf("Idle writes to disk in %v", idle), "kB", (after.diskBytes-before.diskBytes)/1000, fixed(0))
}

func measureSave(t *trial) {
	s := standardShape()
	c := t.populate(s)
	rename := func(i int) time.Duration {
		return t.timeCall("workspace.rename", rig.Params{"title": fmt.Sprint("name ", i)})
	}
	t.recordMedian(fmt.Sprintf("One save: a rename until it is on disk, %v", s), scaled(100), nil, rename)
	for _, lines := range []int{1, 1000, sessionLines} {
		t.writeSynced("output", workload.Coloured.Lines(lines, 0))
		time.Sleep(saveTime)
		before := t.usage()
		c.run("cat output")
		time.Sleep(saveTime)
		t.record(fmt.Sprintf("Written to disk for %d new lines", lines), "kB", (t.usage().diskBytes-before.diskBytes)/1000, nil)
	}

	echoes := c.echoTimesWhile(func(i int) {
		rename(i)
		time.Sleep(50 * time.Millisecond)
	})
	t.record("Key to echo during 20 saves a second, median", "ms", percentile(echoes, 50), nil)
	t.record("Key to echo during 20 saves a second, 99th percentile", "ms", percentile(echoes, 99), nil)
}

func measureManyTerminals(t *trial) {
	t.measureLarge(shape{scaled(10 * sessionTerminals), sessionLines})
}
func measureLongHistories(t *trial) { t.measureLarge(shape{scaled(sessionTerminals), historyLines}) }

// measureLarge times all that depends on the size of the whole session.
func (t *trial) measureLarge(s shape) {
	c := t.populate(s)
	t.recordMemory(s, nil)
	t.restore(s, c.marker(), scaled(restoreRuns))
	of := ", " + s.String()
	t.recordCommand("`cmux tree --all --json`"+of, scaled(50), nil, "cmux", "tree", "--all", "--json")
	t.recordMedian("`system.tree` on the socket"+of, scaled(50), nil, func(int) time.Duration {
		return t.timeCall("system.tree", rig.Params{"all_windows": true})
	})

	search := func(work, query string, goal func(figures) float64) {
		if out := t.world.Run("search", "--limit", "1", query); !strings.Contains(out, query) {
			t.Fatalf("the search for %s gave %q", query, out)
		}
		t.recordCommand(work+of, 5, goal, "cmux", "search", "--limit", "1", query)
	}
	search("Search, first hit of a line that each has near its end", fmt.Sprintf("%07d", s.lines-500), fixed(100))
	search("Search, first hit of each terminal's oldest line", "oldest-of-", fixed(100))
	search("Search, one hit in all, in an oldest line", fmt.Sprintf("oldest-of-%d.", s.terminals/2), fixed(100))
	c = t.attached()
	t.recordMedian("Search in the terminal client, one hit in all, in an oldest line"+of, 5, fixed(100), func(int) time.Duration {
		c.time("\x02f", shows("Search all terminals"))
		defer time.Sleep(saveTime)
		defer c.Press("escape")
		return c.time(string(c.Modes().EncodePaste("oldest-of-0.")), shows("oldest-of-0. (0)"))
	})
	echoes := c.echoTimesWhile(func(int) { t.timeCall("surface.search", rig.Params{"query": "nowhere at all"}) })
	t.record("Key to echo during a search, 99th percentile"+of, "ms", percentile(echoes, 99), nil)

	export := t.world.Path("export.json")
	t.recordCommand("Export"+of, 1, nil, "cmux", "restore-session", "--export", export)
	t.world.PowerCut()
	t.must(os.RemoveAll(t.world.Dir))
	t.world.Run("start")
	t.recordCommand("Import"+of, 1, nil, "cmux", "restore-session", "--from", export)
}
