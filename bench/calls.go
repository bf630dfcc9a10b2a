package main

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"time"

	"cmux/e2e/rig"
)

const callRuns = 300

func measureCall(t *trial) {
	subjects := t.withRivals()
	samples := takeTurns(subjects, scaled(callRuns), func(t *trial) func() time.Duration {
		argv := t.list
		if t.subject == bare {
			argv = []string{rig.Build(t, "./bench/empty")}
		} else {
			t.attached()
		}
		return func() time.Duration { return t.timeCommand(argv...) }
	})
	for i, t := range subjects {
		t.record("One CLI call (limit: an empty Go program)", "ms", percentile(samples[i], 50), times(1.5, tmux))
	}
	if t.subject == cmux {
		t.recordMedian("One socket call", scaled(callRuns), nil, func(int) time.Duration { return t.timeCall("workspace.list", nil) })
	}
}

// hookScript stands in for an agent. It alternates two events, so that every
// hook call has a change to write, and takes turns with the tmux call that it is
// compared with. It writes the microseconds of each pair as a line.
const hookScript = `#!/bin/bash
echo '{"session_id":"0b0e1f5c-6d5e-4c0a-9d53-6f1d0c3a7b21"}' >payload
events=(BeforeAgent AfterAgent)
: >"$1.started"
until [ -e "$1.go" ]; do sleep 0.1; done
for ((i = 0; i < $2; i++)); do
	a=$EPOCHREALTIME
	~/.cmuxterm/bin/agent-hook gemini "${events[i %% 2]}" <payload >/dev/null
	b=$EPOCHREALTIME
	tmux -S %s list-windows <payload >/dev/null || exit
	c=$EPOCHREALTIME
	echo $((${b/./} - ${a/./})) $((${c/./} - ${b/./}))
done >"$1"
echo end >>"$1"
read -r
`

func measureHook(t *trial) {
	peer := t.beside(tmux)
	socket := t.world.Root + "/run/tmux"
	t.timeCommand("tmux", "-S", socket, "new-session", "-d")
	t.world.WriteFile(t.world.Bin+"/gemini", fmt.Sprintf(hookScript, socket))
	t.attached()
	server := t.world.Status().ServerPID
	for i, work := range []string{"One hook call (tmux: `list-windows`)", "One hook call while the server is stopped"} {
		surface, name := t.world.NewTerminal(t.world.Work), fmt.Sprint("times", i)
		t.world.SendLine(surface, fmt.Sprint("gemini ", name, " ", scaled(callRuns)))
		t.world.WaitFile(name + ".started")
		if i == 1 {
			t.world.Signal(server, syscall.SIGSTOP)
		}
		t.world.WriteFile(name+".go", "")
		fields := strings.Fields(t.world.WaitFile(name, "end"))
		t.world.Signal(server, syscall.SIGCONT)
		t.world.WaitAgent(surface, "the hooks to have counted", func(a rig.Agent) bool { return a.SessionID != "" })

		var samples [2][]float64
		for j, field := range fields[:len(fields)-1] {
			microseconds, err := strconv.ParseFloat(field, 64)
			t.must(err)
			samples[j%2] = append(samples[j%2], microseconds/1000)
		}
		t.record(work, "ms", percentile(samples[0], 50), times(3, tmux))
		peer.record(work, "ms", percentile(samples[1], 50), nil)
	}
}
