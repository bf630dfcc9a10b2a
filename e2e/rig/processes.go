package rig

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"syscall"

	"cmux/internal/proc"
)

// markerVariable holds the session's Root in each of its processes.
const markerVariable = "RIG_WORLD"

// Processes returns the live processes of this world: those that carry its
// marker, and their descendants.
func (s *Session) Processes() []proc.Process {
	table, err := proc.ReadTable()
	must(s.T, err)
	var found []proc.Process
	seen := map[int]bool{}
	for _, p := range table.Processes {
		if seen[p.PID] {
			continue
		}
		if env, _ := proc.Environment(p.PID); !slices.Contains(env, markerVariable+"="+s.Root) {
			continue
		}
		for _, member := range append([]proc.Process{p}, table.Descendants(p.PID)...) {
			if !seen[member.PID] {
				seen[member.PID] = true
				found = append(found, member)
			}
		}
	}
	return found
}

// PowerCut ends every process of the session at one instant, with no chance to
// save or to revive another, and returns when all are gone.
func (s *Session) PowerCut() {
	s.T.Helper()
	must(s.T, s.killAll())
}

func (s *Session) killAll() error {
	// A stopped process starts no other, so this reaches a fixed point.
	stopped := map[proc.Identity]bool{}
	for before := -1; before != len(stopped); {
		before = len(stopped)
		for _, p := range s.Processes() {
			_ = syscall.Kill(p.PID, syscall.SIGSTOP) // it may have just ended
			stopped[p.Identity()] = true
		}
	}
	// The youngest go first: the death of a parent would wake its children with SIGHUP.
	victims := make([]proc.Process, 0, len(stopped))
	for id := range stopped {
		if p, err := proc.Lookup(id.PID); err == nil && p.Identity() == id {
			victims = append(victims, p)
		}
	}
	slices.SortFunc(victims, func(a, b proc.Process) int { return cmp.Or(cmp.Compare(b.Started, a.Started), b.PID-a.PID) })
	for _, p := range victims {
		_ = syscall.Kill(p.PID, syscall.SIGKILL)
	}
	return retry(func() error {
		left := s.Processes()
		for _, p := range left {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
		left = append(left, slices.DeleteFunc(slices.Clone(victims), isGone)...)
		if len(left) > 0 {
			return fmt.Errorf("processes outlived SIGKILL: %+v", left)
		}
		return nil
	})
}

// Signal sends a signal to one process, which must belong to the session.
func (s *Session) Signal(pid int, signal syscall.Signal) {
	s.T.Helper()
	if !slices.ContainsFunc(s.Processes(), func(p proc.Process) bool { return p.PID == pid }) {
		s.T.Fatalf("process %d is not one of this session's", pid)
	}
	must(s.T, syscall.Kill(pid, signal))
}

// isGone also waits for the threads of a zombie, which still hold its locks.
func isGone(p proc.Process) bool {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p.PID))
	now, err := proc.Lookup(p.PID)
	return err != nil || now.Identity() != p.Identity() || now.Zombie && len(threads) <= 1
}
