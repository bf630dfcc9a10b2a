package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"cmux/bench/workload"
)

const (
	echoKeys     = 1000
	floodRounds  = 10
	keysPerRound = 300
	keyPause     = 5 * time.Millisecond
)

// timeEcho types a character at the prompt and erases it again. It returns how
// long the character took to show.
func (c *client) timeEcho() time.Duration {
	took := c.time("@", shows("$ @"))
	time.Sleep(keyPause)
	c.time("\x7f", func(screen string) bool { return !strings.Contains(screen, "$ @") })
	time.Sleep(keyPause)
	return took
}

func (c *client) echoTimes() []float64 {
	return sample(scaled(echoKeys), func(int) time.Duration { return c.timeEcho() })
}

// echoTimesWhile is echoTimes with some other work done again and again meanwhile.
func (c *client) echoTimesWhile(work func(i int)) []float64 {
	var typed atomic.Bool
	working := inBackground(func() {
		for i := 0; !typed.Load(); i++ {
			work(i)
		}
	})
	defer func() { typed.Store(true); <-working }()
	return c.echoTimes()
}

func measureEcho(t *trial) {
	subjects := t.withRivals()
	samples := takeTurns(subjects, scaled(echoKeys), func(t *trial) func() time.Duration { return t.attached().timeEcho })
	for i, t := range subjects {
		t.record("Key to echo, median", "ms", percentile(samples[i], 50), times(1, tmux))
		t.record("Key to echo, 99th percentile", "ms", percentile(samples[i], 99), nil)
	}
}

// measureEchoBesideFlood takes turns in rounds, since only one subject may flood at a time.
func measureEchoBesideFlood(t *trial) {
	t.writeSynced("output", workload.Coloured.Bytes(oddBytes))
	subjects := slices.DeleteFunc(t.withRivals(), func(t *trial) bool { return t.subject == bare })
	var rounds []func() []float64
	for _, t := range subjects {
		rounds = append(rounds, t.floodRound())
	}
	samples := make([][]float64, len(subjects))
	for range scaled(floodRounds) {
		for i, round := range rounds {
			samples[i] = append(samples[i], round()...)
		}
	}
	for i, t := range subjects {
		t.record("Key to echo beside a flood, median", "ms", percentile(samples[i], 50), nil)
		t.record("Key to echo beside a flood, 99th percentile", "ms", percentile(samples[i], 99), times(0.5, tmux))
	}
}

// floodRound opens two panes. What it returns times echoes in one while the other floods.
func (t *trial) floodRound() func() []float64 {
	start, flooding, stopped := t.name+".start", t.name+".flooding", t.name+".stopped"
	t.must(syscall.Mkfifo(t.world.Path(start), 0o600))
	c := t.attached()
	c.Send(fmt.Sprintf("while read -r <%s; do while [ -e %s ]; do cat output; done; : >%s; done\r", start, flooding, stopped))
	c.WaitText("while read")
	c.time(t.split, func(screen string) bool { return strings.Count(screen, "$") >= 3 })
	return func() []float64 {
		time.Sleep(saveTime) // for what the last round left to do
		t.world.WriteFile(flooding, "")
		t.world.WriteFile(start, "\n")
		c.WaitGone("while read")
		time.Sleep(settleTime)
		samples := sample(keysPerRound, func(int) time.Duration { return c.timeEcho() })
		t.must(os.Remove(t.world.Path(flooding)))
		t.world.WaitFile(stopped)
		t.must(os.Remove(t.world.Path(stopped)))
		return samples
	}
}
