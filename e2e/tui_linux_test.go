package e2e

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestClientThatStopsReadingSlowsNobody(t *testing.T) {
	s, c := attached(t)
	stuck := s.Attach()
	// Stopping output, as Ctrl+S does, blocks every write to that terminal.
	flow := func(action int) {
		raw, _ := stuck.TTY.SyscallConn()
		must(t, raw.Control(func(fd uintptr) { must(t, unix.IoctlSetInt(int(fd), unix.TCXONC, action)) }))
	}
	flow(unix.TCOOFF)
	c.Line("seq 200000; echo through-$((1+1))")
	c.WaitText("through-2")
	s.Run("rename-workspace", "renamed")
	c.WaitText("renamed")
	if strings.Contains(stuck.Screen(), "through-2") {
		t.Fatal("the client was not stopped")
	}
	flow(unix.TCOON)
	stuck.WaitText("through-2", "renamed")
	flow(unix.TCOOFF)
	s.Run("quit")
}
