package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"cmux/e2e/rig"
)

// The host terminal, and the history that every subject is told to keep.
const (
	hostCols, hostRows = 160, 50
	historyLines       = 100_000
)

// subject is a program under test, and how a person drives it.
type subject struct {
	name    string
	prepare func(*trial)
	attach  []string // starts a session, with a client
	list    []string // the cheapest CLI call that reaches the server

	// Keys, in their legacy bytes, which all of them read.
	newTerminal, nextTerminal, split string
}

var (
	cmux = &subject{
		name: "cmux", attach: []string{"cmux"}, list: []string{"cmux", "list-workspaces"},
		newTerminal: "\x02c", nextTerminal: "\x02n", split: "\x02%",
	}
	tmux = &subject{
		name: "tmux", prepare: prepareTmux, attach: []string{"tmux"}, list: []string{"tmux", "list-windows"},
		newTerminal: "\x02c", nextTerminal: "\x02n", split: "\x02%",
	}
	zellij = &subject{
		name: "zellij", prepare: prepareZellij, attach: []string{"zellij", "--session", "bench"},
		list:        []string{"zellij", "--session", "bench", "action", "query-tab-names"},
		newTerminal: "\x1bt", nextTerminal: "\x1bw", split: "\x1bn",
	}
	// bare is a shell straight in the PTY: the limit for the others.
	bare = &subject{name: "bare", attach: []string{"bash"}}
)

func prepareTmux(t *trial) {
	t.usePeer("tmux")
	t.world.Setenv("TMUX_TMPDIR", t.world.Root+"/run")
	t.world.WriteFile(t.world.Home+"/.tmux.conf", fmt.Sprintf(`set -g history-limit %d
set -g default-command 'exec bash'
set -g default-shell %s/sh
set -g default-terminal xterm-256color
set -g mode-keys vi
set -g assume-paste-time 0
set -as terminal-features ',*:RGB'
`, historyLines, t.world.Bin))
}

func prepareZellij(t *trial) {
	t.usePeer("zellij")
	t.world.WriteFile(t.world.Home+"/.config/zellij/config.kdl", fmt.Sprintf(`default_shell "bash"
scroll_buffer_size %d
session_serialization true
serialize_pane_viewport true
scrollback_lines_to_serialize 0
serialization_interval 10
show_startup_tips false
show_release_notes false
keybinds {
    normal {
        bind "Alt t" { NewTab; }
        bind "Alt w" { GoToNextTab; }
    }
}
`, historyLines))
}

func (t *trial) command(argv ...string) *exec.Cmd { return t.world.Program(argv[0], argv[1:]...) }

// client is a subject's client in a host terminal.
type client struct {
	*rig.Client
	commands int
}

func (t *trial) startClient(options ...rig.Option) *client {
	return &client{Client: t.world.InPTY(t.command(t.attach...), append(options, rig.Size(hostCols, hostRows))...)}
}

// attached starts the subject, and returns once its shell takes commands.
func (t *trial) attached() *client {
	c := t.startClient()
	c.WaitText("$")
	time.Sleep(settleTime) // zellij draws before it listens
	c.run("true")
	return c
}

// settleTime lets the work that one step left behind end before the next is timed.
const settleTime = 300 * time.Millisecond

func shows(text string) func(string) bool {
	return func(screen string) bool { return strings.Contains(screen, text) }
}

// time returns how long it takes from sending input until the screen meets a condition.
func (c *client) time(input string, condition func(screen string) bool) time.Duration {
	return c.timeAfter(func() { c.Send(input) }, condition)
}

func (c *client) timeAfter(act func(), condition func(screen string) bool) time.Duration {
	var start time.Time
	end := c.When(func() { start = time.Now(); act() }, condition)
	return end.Sub(start)
}

// marker returns what the last run printed at its end.
func (c *client) marker() string { return fmt.Sprintf("done-%d.", c.commands) }

// run enters a shell command, and returns how long it takes until its end is on the screen.
func (c *client) run(command string) time.Duration {
	c.commands++
	return c.time(fmt.Sprintf("%s; echo; echo done-$((%d)).\r", command, c.commands), shows(c.marker()))
}

// addTerminal opens a terminal in place of the one on view.
func (t *trial) addTerminal(c *client) time.Duration {
	return c.time(t.newTerminal, func(screen string) bool {
		return !strings.Contains(screen, c.marker()) && strings.Contains(screen, "$")
	})
}

// timeCommand returns how long a program takes, with its output thrown away.
func (t *trial) timeCommand(argv ...string) time.Duration {
	cmd := t.command(argv...)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		t.Fatalf("%q: %v\n%v", argv, err, t.world.Exec(t.command(argv...)))
	}
	return time.Since(start)
}

func (t *trial) recordCommand(work string, n int, goal func(figures) float64, argv ...string) {
	t.recordMedian(work, n, goal, func(int) time.Duration { return t.timeCommand(argv...) })
}

// timeCall returns how long a method of cmux's socket takes, on a new connection.
func (t *trial) timeCall(method string, params rig.Params) time.Duration {
	start := time.Now()
	t.world.MustCall(method, params, nil)
	return time.Since(start)
}
