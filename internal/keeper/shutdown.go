package keeper

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"cmux/internal/proc"
)

// How long processes get to end after each step of a shutdown.
const (
	afterHangUp    = 1500 * time.Millisecond
	afterTerminate = time.Second
	afterKill      = 5 * time.Second
	shutdownPoll   = 2 * time.Millisecond
)

// Shutdown ends every process in and below the terminals, and the keeper, and
// returns when they are gone. What has made itself a daemon, such as a tmux
// server, is no longer part of the session.
func (c *Client) Shutdown() error {
	children := c.Children()
	sessions := make(map[int]bool)
	for _, child := range children {
		// A pid is not reused while a session bears it.
		if leader, err := proc.Lookup(child.Process.PID); err != nil || leader.Identity() == child.Process {
			sessions[child.Process.PID] = true
		}
	}
	running := c.sessionProcesses(sessions, nil)
	for _, child := range children {
		c.Drop(child)
	}
	// A shell passes the hang-up on to its jobs, but not every shell, and not to all.
	running = end(running, afterHangUp, syscall.SIGHUP, syscall.SIGCONT)
	running = end(c.sessionProcesses(sessions, running), afterTerminate, syscall.SIGTERM)
	running = end(c.sessionProcesses(sessions, running), afterKill, syscall.SIGKILL)

	c.Release()
	running = append(running, end([]proc.Identity{*c.process.Load()}, afterKill, syscall.SIGKILL)...)
	_ = os.Remove(c.socket)
	if len(running) > 0 {
		return fmt.Errorf("process %d cannot be ended; it is another user's, or waits for a device", running[0].PID)
	}
	return nil
}

// sessionProcesses adds to known the members of those sessions, the keeper's
// children (closed terminals may linger there), and all that is below them.
func (c *Client) sessionProcesses(sessions map[int]bool, known []proc.Identity) []proc.Identity {
	table, err := proc.ReadTable()
	if err != nil {
		return known
	}
	keeper := c.PID()
	seen := map[int]bool{os.Getpid(): true, keeper: true}
	for _, process := range known {
		seen[process.PID] = true
	}
	for _, root := range table.Processes {
		if seen[root.PID] || !sessions[root.Session] && root.Parent != keeper {
			continue
		}
		for _, p := range append(table.Descendants(root.PID), root) {
			if !seen[p.PID] {
				seen[p.PID] = true
				known = append(known, p.Identity())
			}
		}
	}
	return known
}

// end signals the processes and returns those that are left when patience runs out.
func end(processes []proc.Identity, patience time.Duration, signals ...syscall.Signal) []proc.Identity {
	for _, process := range processes {
		for _, sig := range signals {
			signalIfAlive(process, sig)
		}
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(shutdownPoll) {
		processes = slices.DeleteFunc(processes, func(p proc.Identity) bool { return !p.Alive() })
		if len(processes) == 0 || time.Now().After(deadline) {
			return processes
		}
	}
}
