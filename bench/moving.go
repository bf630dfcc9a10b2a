package main

import (
	"fmt"
	"strings"
	"time"

	"cmux/bench/workload"
	"cmux/e2e/rig"
)

const moveRuns = 50

// pause is a person's gap between two actions, so that none waits for the frame before it.
func pause() { time.Sleep(50 * time.Millisecond) }

func measureSwitch(t *trial) {
	const terminals = 10
	t.world.WriteFile("output", string(workload.Coloured.Lines(sessionLines, 0)))
	c := t.attached()
	c.run("cat output")
	markers := []string{c.marker()}
	t.recordMedian("New workspace or window, key to prompt", terminals-1, nil, func(int) time.Duration {
		time.Sleep(settleTime)
		took := t.addTerminal(c)
		c.run("cat output")
		markers = append(markers, c.marker())
		return took
	})
	next := 0
	recordSwitch := func(through string, act func()) {
		t.recordMedian("Switch workspace or window, "+through+" to paint", scaled(moveRuns), nil, func(int) time.Duration {
			pause()
			next++
			return c.timeAfter(act, shows(markers[(next-1)%terminals]))
		})
	}
	recordSwitch("key", func() { c.Send(t.nextTerminal) })
	switch t.subject {
	case cmux:
		recordSwitch("CLI call", func() { t.timeCommand("cmux", "next-workspace") })
		recordSwitch("socket call", func() { t.timeCall("workspace.next", nil) })
	case tmux:
		recordSwitch("CLI call", func() { t.timeCommand("tmux", "next-window") })
	}
}

// measureHistory times what a long history could slow down, with a short and a full one.
func measureHistory(t *trial) {
	c := t.attached()
	for _, lines := range []int{historyLines / 100, scaled(historyLines)} {
		t.addTerminal(c)
		t.world.WriteFile("output", string(workload.Coloured.Lines(lines-100, 0)))
		c.run("cat output")
		time.Sleep(saveTime)
		of := fmt.Sprintf(", %d lines of history", lines)
		t.measureReading(of)
		t.measureScrolling(c, of)
		t.measureResizing(c, of)
	}
}

func (t *trial) measureReading(of string) {
	screen, all := []string{"cmux", "read-screen"}, []string{"cmux", "read-screen", "--scrollback"}
	styled := append(all[:3:3], "--ansi")
	if t.subject == tmux {
		screen, all = []string{"tmux", "capture-pane", "-p"}, []string{"tmux", "capture-pane", "-p", "-J", "-S", "-"}
		styled = append(all[:6:6], "-e")
	}
	t.recordCommand("Read the screen by CLI"+of, scaled(moveRuns), nil, screen...)
	t.recordCommand("Read all history by CLI"+of, 5, nil, all...)
	t.recordCommand("Read all history with styles by CLI"+of, 5, nil, styled...)
	if t.subject == cmux {
		t.recordMedian("Read the screen on the socket"+of, scaled(moveRuns), nil, func(int) time.Duration {
			return t.timeCall("surface.read_text", rig.Params{})
		})
	}
}

// measureScrolling uses the copy mode keys that cmux and tmux share.
func (t *trial) measureScrolling(c *client, of string) {
	const copyMode, pageUp, pages = "\x02[", "\x1b[5~", 10
	leave := func() {
		c.time("q", shows(c.marker()))
		time.Sleep(settleTime)
	}
	// A page has been drawn when a row near the bottom has changed.
	lowRow := func(screen string) string {
		return strings.Split(screen+strings.Repeat("\n", hostRows), "\n")[hostRows-5]
	}
	pageChange := func(keys string) time.Duration {
		pause()
		before := lowRow(c.Screen())
		return c.time(keys, func(screen string) bool { return lowRow(screen) != before })
	}
	t.recordMedian("Enter copy mode and scroll a page"+of, 5, nil, func(int) time.Duration {
		defer leave()
		return pageChange(copyMode + pageUp)
	})
	pageChange(copyMode + pageUp)
	t.recordMedian("Scroll a page"+of, pages, nil, func(int) time.Duration { return pageChange(pageUp) })
	leave()
	t.recordMedian("Search up to the oldest line"+of, 3, nil, func(int) time.Duration {
		defer leave()
		pageChange(copyMode + pageUp)
		c.Send("?")
		pause()
		return c.time("0000001 \r", shows("0000002 "))
	})
}

func (t *trial) measureResizing(c *client, of string) {
	t.world.WriteFile(t.world.Bin+"/count-resizes", "#!/bin/bash\ntrap 'echo resized-$((++n)).' WINCH\necho resized-0.\nwhile :; do sleep 1000 & wait; done\n")
	c.time("count-resizes\r", shows("resized-0."))
	t.recordMedian("Resize until the program's answer is drawn"+of, 10, nil, func(i int) time.Duration {
		time.Sleep(2 * settleTime) // tmux passes on at most four a second
		cols := []int{hostCols / 2, hostCols}[i%2]
		return c.timeAfter(func() { c.Resize(cols, hostRows) }, shows(fmt.Sprintf("resized-%d.", i+1)))
	})
	c.Send("\x03")
	time.Sleep(settleTime)
	c.run("true")
}
