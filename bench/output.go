package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"github.com/creack/pty"

	"cmux/bench/workload"
	"cmux/e2e/rig"
)

const (
	catBytes   = 50_000_000
	oddBytes   = 10_000_000
	pasteBytes = 10_000_000
	catRuns    = 5
)

// outputGoal is twice the faster peer, or nine tenths of a bare PTY if that is lower.
func outputGoal(f figures) float64 { return min(2*max(f.of(tmux), f.of(zellij)), 0.9*f.of(bare)) }

func measureOutput(t *trial) {
	cat := t.catTimer()
	for _, kind := range workload.Kinds {
		cat("`cat`, "+kind.Name, kind.Bytes(scaled(catBytes)), outputGoal)
	}
}

// measureOddOutput uses output that is unlike the generated kinds.
func measureOddOutput(t *trial) {
	cat := t.catTimer()
	// Their answers would be typed at the prompt.
	queries := regexp.MustCompile(`\x1b\[[>?]?[0-9;]*(\$p|[cnqt])|\x1b\[\?4m|\x1b\]1[01];\?\a|\x1bP[^\x1b]*\x1b\\`)
	for _, name := range []string{"vim", "less", "htop", "fzf"} {
		recording, err := os.ReadFile(rig.ModuleRoot(t) + "/internal/vt/testdata/" + name + ".in")
		t.must(err)
		recording = queries.ReplaceAll(recording, nil)
		const leave = "\x1b[r\x1b[m\x1b[?1049l\x1b[?7h\x1b[?1000;1002;1004;1006l\x1b[>4m"
		cat("`cat`, a recording of "+name, append(bytes.Repeat(recording, scaled(oddBytes)/len(recording)), leave...), nil)
	}
	cat("`cat`, one very long line", bytes.ReplaceAll(workload.Plain.Bytes(scaled(oddBytes)), []byte("\n"), []byte(" ")), nil)
}

// catTimer returns a function that records how fast the subject shows some output.
func (t *trial) catTimer() func(work string, output []byte, goal func(figures) float64) {
	once := t.catInBarePTY
	if t.subject != bare {
		c := t.attached()
		once = func() time.Duration { return c.run("cat output") }
	}
	return func(work string, output []byte, goal func(figures) float64) {
		t.writeSynced("output", output)
		t.recordRate(work, len(output), goal, once)
	}
}

// writeSynced writes an input file now, so that its write-back does not run during a measurement.
func (t *trial) writeSynced(name string, data []byte) {
	file, err := os.Open(t.world.WriteFile(name, string(data)))
	t.must(err)
	defer file.Close()
	t.must(file.Sync())
}

func (t *trial) recordRate(work string, size int, goal func(figures) float64, once func() time.Duration) {
	samples := sample(scaled(catRuns), func(int) time.Duration {
		time.Sleep(settleTime)
		return once()
	})
	t.record(work, rate, float64(size)/1000/percentile(samples, 50), goal)
}

// catInBarePTY reads the output and does nothing with it.
func (t *trial) catInBarePTY() time.Duration {
	cmd, start := t.command("cat", "output"), time.Now()
	master, err := pty.Start(cmd)
	t.must(err)
	defer master.Close()
	buffer := make([]byte, 64<<10)
	_, _ = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{master}, buffer) // it ends in EIO
	t.must(cmd.Wait())
	return time.Since(start)
}

func measurePaste(t *trial) {
	c := t.attached()
	text := string(workload.Plain.Bytes(scaled(pasteBytes)))
	t.recordRate(fmt.Sprintf("Paste %d MB", len(text)/1e6), len(text), nil, func() time.Duration {
		c.commands++
		ready := fmt.Sprintf("ready-%d.", c.commands)
		c.time(fmt.Sprintf("stty raw -echo; echo ready-$((%d)).; head -c %d >/dev/null; stty sane; echo done-$((%[1]d)).\r", c.commands, len(text)), shows(ready))
		return c.time(string(c.Modes().EncodePaste(text)), shows(c.marker()))
	})
}
