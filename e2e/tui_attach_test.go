package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"cmux/e2e/rig"
	"cmux/internal/vt"
)

// waitCleanHost waits until the host is as a new terminal is.
func waitCleanHost(t *testing.T, c *rig.Client) {
	t.Helper()
	fresh := vt.New(1, 1, 0)
	master, tty, err := pty.Open()
	must(t, err)
	defer master.Close()
	defer tty.Close()
	cooked, err := term.GetState(int(tty.Fd()))
	must(t, err)
	rig.Eventually(t, func() (err error) {
		c.Read(func(host *vt.Terminal) {
			if cursor := host.Cursor(); host.Modes() != fresh.Modes() || !cursor.Visible || cursor.Shape != vt.DefaultCursor {
				err = fmt.Errorf("the host has modes %+v and cursor %+v", host.Modes(), cursor)
			}
		})
		raw, _ := c.TTY.SyscallConn()
		_ = raw.Control(func(fd uintptr) {
			state, _ := term.GetState(int(fd))
			if flags, _ := unix.FcntlInt(fd, unix.F_GETFL, 0); flags&unix.O_NONBLOCK != 0 || *state != *cooked {
				err = fmt.Errorf("the tty has flags %o and settings %+v, want %+v", flags, state, cooked)
			}
		})
		return err
	})
}

func TestHostIsLeftCleanHoweverTheClientEnds(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	s.SendLine(firstSurface(s), `printf '\e[?1003h\e[>15u\e[5 q'; echo busy-$((1+1)); cat >/dev/null`)
	signal := func(sig syscall.Signal) func(*rig.Client) {
		return func(c *rig.Client) { s.Signal(readPID(s, "client.pid"), sig) }
	}
	for _, end := range []struct {
		says string
		act  func(*rig.Client)
	}{
		{"status 0", func(c *rig.Client) { shortcut(c, "d") }},
		{"terminated", signal(syscall.SIGTERM)},
		{"hangup", signal(syscall.SIGHUP)},
		{"interrupt", signal(syscall.SIGINT)},
		{"quit", signal(syscall.SIGQUIT)},
		{"", signal(syscall.SIGKILL)},
		{"status 0", func(*rig.Client) { s.Run("quit") }},
	} {
		// The outer shell keeps the terminal's session alive, as the user's does.
		script := `echo before; sh -c 'echo $$ >client.pid; exec "$0"' "$0"; echo status $?; exec sleep 1000`
		c := s.InPTY(s.Program("sh", "-c", script, rig.Binary(t)))
		c.WaitText("busy-2")
		rig.Until(t, "the program's modes on the host", func() bool { return c.Modes().Mouse == vt.MouseAny && c.Modes().KeyFlags == 15 })
		end.act(c)
		waitCleanHost(t, c)
		c.WaitText("before", end.says)
	}
}

func readPID(s *rig.Session, file string) (pid int) {
	_, _ = fmt.Sscan(s.WaitFile(file, "\n"), &pid)
	return pid
}

func TestClientNeedsATerminalAndRefusesToNest(t *testing.T) {
	s, c := attached(t)
	must(t, rig.Contains(s.Fail(), "not a terminal"))
	c.Line("cmux")
	c.WaitText("already in that session")
	wrong := s.InPTY(s.Command("--window", "window:9"))
	wrong.WaitText("window:9")
	waitCleanHost(t, wrong)
}

func TestClientReconnectsToItsWindow(t *testing.T) {
	s, c := attached(t)
	shortcut(c, "C")
	c.Line("kept=$((20+1)); echo ready-$kept")
	c.WaitText("window 2/2", "ready-21")
	other := s.Attach(rig.Args("--window", "0"))
	other.WaitText("window 1/2")
	for i, replace := range []func(){
		func() { s.Signal(s.Status().ServerPID, syscall.SIGKILL) },
		func() { s.Run("restart") },
	} {
		replace()
		// Keys typed meanwhile wait in the terminal.
		c.Line(fmt.Sprintf("echo round-%d-$kept", i))
		c.WaitText("window 2/2", fmt.Sprintf("round-%d-21", i))
		other.Line(fmt.Sprintf("echo other-$((%d+10))", i))
		other.WaitText("window 1/2", fmt.Sprint("other-", i+10))
	}
	shortcut(c, "d")
	waitCleanHost(t, c)
}

func TestClientsDoNotFightOverViewOrSize(t *testing.T) {
	s, large := attached(t, rig.Size(160, 40))
	long := strings.Repeat("wide ", 24) + "end"
	s.WriteFile("watch.sh", "echo "+long+"\ntrap 'stty size >>sizes' WINCH\nseq 100\necho watching\ncat </dev/tty >>sizes &\nwhile :; do sleep 0.05; done\n")
	large.Line("sh watch.sh")
	large.WaitText("watching")

	small := s.Attach(rig.Size(40, 20))
	s.WaitFile("sizes", "19 40\n")
	shortcut(small, "t")
	small.Line("echo own-$((2+2))")
	small.WaitText("own-4")
	large.Line("typed")
	s.WaitFile("sizes", "39 131\n", "typed")
	large.WaitText("watching", "typed")
	small.WaitText("own-4")

	// Back on the first tab the small one decides, until the large one has input.
	shortcut(small, "tab")
	rig.Until(t, "the small size again", func() bool { return strings.HasSuffix(s.ReadFile("sizes"), "19 40\n") })
	large.Line("again")
	s.WaitFile("sizes", "again")
	rig.Until(t, "the large size again", func() bool { return strings.Count(s.ReadFile("sizes"), "39 131") == 2 })
	small.Resize(50, 10)
	small.Wait("the cursor's rows, cut to fit", func(screen string) bool {
		return strings.Count(screen, "\n") <= 10 && strings.Contains(screen, "again")
	})
	s.Signal(small.PID(), syscall.SIGKILL)
	small.WaitExit()
	large.Line("last")
	if sizes := s.WaitFile("sizes", "last"); strings.Count(sizes, " ") != 4 {
		t.Errorf("the idle client resized the terminal:\n%s", sizes)
	}

	small = s.Attach(rig.Size(40, 20))
	rig.Until(t, "the small size", func() bool { return strings.HasSuffix(s.ReadFile("sizes"), "19 40\n") })
	small.Hangup()
	rig.Until(t, "the size to recover", func() bool { return strings.HasSuffix(s.ReadFile("sizes"), "39 131\n") })
	shortcut(large, "[", "g")
	large.WaitText(long)
}
