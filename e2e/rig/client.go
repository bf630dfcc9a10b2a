package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/clipperhouse/displaywidth"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"cmux/internal/vt"
)

const (
	hostHistoryRows = 1000
	maxRawBytes     = 64 << 20
)

// Client is a program in a PTY, with an emulator as its host terminal. The
// host answers queries, and encodes input in the modes that the program set.
type Client struct {
	// PTY is the master side, and TTY the program's, open until the test ends
	// so that its settings can be checked after the program has gone.
	PTY, TTY *os.File

	t     T
	cmd   *exec.Cmd
	ended chan struct{}

	mu     sync.Mutex
	host   *vt.Terminal
	raw    []byte
	events []vt.Event
	// graphics is nil unless the host has the kitty graphics protocol.
	graphics *graphics
	onRead   func(at time.Time)
}

// Option adjusts a client before it starts.
type Option func(*Client)

// Size sets the host terminal's size, which is otherwise 120x40.
func Size(cols, rows int) Option { return func(c *Client) { c.host.Resize(cols, rows) } }

// Env adds NAME=value variables.
func Env(variables ...string) Option {
	return func(c *Client) { c.cmd.Env = append(c.cmd.Env, variables...) }
}

// Args adds arguments.
func Args(args ...string) Option { return func(c *Client) { c.cmd.Args = append(c.cmd.Args, args...) } }

// Host sets the colours and cell size that the host terminal reports.
func Host(host vt.Host) Option { return func(c *Client) { c.host.SetHost(host) } }

// Attach runs "cmux" in a PTY, and returns once it has drawn something.
func (s *Session) Attach(options ...Option) *Client {
	s.T.Helper()
	c := s.InPTY(s.Command(), options...)
	c.Wait("a first frame", func(screen string) bool { return strings.TrimSpace(screen) != "" })
	return c
}

// InPTY starts any prepared command in a PTY.
func (s *Session) InPTY(cmd *exec.Cmd, options ...Option) *Client {
	s.T.Helper()
	c := &Client{t: s.T, cmd: cmd, ended: make(chan struct{}), host: vt.New(120, 40, hostHistoryRows)}
	for _, option := range options {
		option(c)
	}
	master, tty, err := pty.Open()
	must(s.T, err)
	c.PTY, c.TTY = pollable(s.T, master), tty
	s.T.Cleanup(func() { c.PTY.Close(); c.TTY.Close() })
	c.Resize(c.host.Size())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(s.T, cmd.Start())
	go c.feedHost()
	go func() {
		_ = cmd.Wait() // WaitExit reports the status
		close(c.ended)
	}()
	return c
}

// pollable reopens a master so that deadlines and Close interrupt its I/O.
func pollable(t T, master *os.File) *os.File {
	defer master.Close()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	must(t, err)
	must(t, unix.SetNonblock(fd, true))
	return os.NewFile(uintptr(fd), master.Name())
}

func (c *Client) feedHost() {
	var replies []byte
	c.mu.Lock()
	c.host.OnReply = func(reply []byte) { replies = append(replies, reply...) }
	c.host.OnEvent = func(event vt.Event) { c.events = append(c.events, event) }
	c.mu.Unlock()
	buffer := make([]byte, 64<<10)
	for {
		n, err := c.PTY.Read(buffer)
		if err != nil {
			return
		}
		at := time.Now()
		c.mu.Lock()
		if len(c.raw) < maxRawBytes {
			c.raw = append(c.raw, buffer[:n]...)
		}
		_, _ = c.host.Write(buffer[:n])
		answer := replies
		if c.graphics != nil {
			answer = append(answer, c.graphics.feed(buffer[:n])...)
		}
		if c.onRead != nil {
			c.onRead(at)
		}
		replies = nil
		c.mu.Unlock()
		if len(answer) > 0 {
			_, _ = c.PTY.Write(answer) // the program may have gone
		}
	}
}

// PID returns the program's process id.
func (c *Client) PID() int { return c.cmd.Process.Pid }

// Hangup closes the host terminal, as a dropped SSH connection does.
func (c *Client) Hangup() { c.PTY.Close() }

// Exited reports whether the program has ended.
func (c *Client) Exited() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// WaitExit returns the program's exit code, or -1 if a signal ended it. Its
// last output may still be on its way to the screen.
func (c *Client) WaitExit() int {
	c.t.Helper()
	c.Wait("the program to end", func(string) bool { return c.Exited() })
	return c.cmd.ProcessState.ExitCode()
}

// Resize changes the size of the host terminal.
func (c *Client) Resize(cols, rows int) {
	c.t.Helper()
	raw, err := c.PTY.SyscallConn()
	must(c.t, err)
	c.Read(func(host *vt.Terminal) { host.Resize(cols, rows) })
	must(c.t, raw.Control(func(fd uintptr) {
		err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	}))
	must(c.t, err)
}

// Read gives access to the host terminal: cells, cursor, modes, title.
func (c *Client) Read(read func(host *vt.Terminal)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	read(c.host)
}

// Screen returns the host terminal's rows, without trailing spaces.
func (c *Client) Screen() (text string) {
	c.Read(func(host *vt.Terminal) { text = host.Text(vt.TextOptions{}) })
	return text
}

// Modes returns the modes that the program has set in the host terminal.
func (c *Client) Modes() (modes vt.Modes) {
	c.Read(func(host *vt.Terminal) { modes = host.Modes() })
	return modes
}

// Raw returns the bytes that the program has written, up to 64 MB.
func (c *Client) Raw() (raw []byte) {
	c.Read(func(*vt.Terminal) { raw = bytes.Clone(c.raw) })
	return raw
}

// Events returns the bells, clipboard writes and so on that the host has had.
func (c *Client) Events() (events []vt.Event) {
	c.Read(func(*vt.Terminal) { events = append(events, c.events...) })
	return events
}

// Wait waits for a condition on the screen; what completes "waiting for".
func (c *Client) Wait(what string, condition func(screen string) bool) {
	c.t.Helper()
	Eventually(c.t, func() error {
		if screen := c.Screen(); !condition(screen) {
			return fmt.Errorf("still waiting for %s; the screen is:\n%s", what, screen)
		}
		return nil
	})
}

// When is Wait for benchmarks. It calls act, looks at the screen after every
// read, and returns the time of the read that made the condition true.
func (c *Client) When(act func(), condition func(screen string) bool) time.Time {
	c.t.Helper()
	met := make(chan time.Time, 1)
	c.Read(func(host *vt.Terminal) {
		c.onRead = func(at time.Time) {
			if !host.Modes().Synchronized && condition(host.Text(vt.TextOptions{})) {
				c.onRead = nil
				met <- at
			}
		}
		c.onRead(time.Now())
	})
	act()
	select {
	case at := <-met:
		return at
	case <-time.After(Deadline):
		c.t.Fatalf("after %v the screen is still:\n%s", Deadline, c.Screen())
		return time.Time{}
	}
}

// WaitText waits until the screen shows every one of wants.
func (c *Client) WaitText(wants ...string) {
	c.t.Helper()
	Eventually(c.t, func() error { return Contains(c.Screen(), wants...) })
}

// WaitGone waits until the screen does not show text.
func (c *Client) WaitGone(text string) {
	c.t.Helper()
	c.Wait(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// Find waits for text, and returns the cell at which it first starts.
func (c *Client) Find(text string) (x, y int) {
	c.t.Helper()
	c.Wait(fmt.Sprintf("%q", text), func(screen string) bool {
		before, _, found := strings.Cut(screen, text)
		y = strings.Count(before, "\n")
		x = displaywidth.String(before[strings.LastIndexByte(before, '\n')+1:])
		return found
	})
	return x, y
}

// Send writes bytes to the program as they are.
func (c *Client) Send(data string) {
	c.t.Helper()
	must(c.t, c.PTY.SetWriteDeadline(time.Now().Add(Deadline)))
	_, err := c.PTY.WriteString(data)
	must(c.t, err)
}

// Type presses the key of each character.
func (c *Client) Type(text string) {
	c.t.Helper()
	modes := c.Modes()
	var data []byte
	for _, r := range text {
		data = append(data, modes.EncodeKey(vt.Key{Code: r, Text: string(r)})...)
	}
	c.Send(string(data))
}

// Line types text and presses Enter.
func (c *Client) Line(text string) {
	c.t.Helper()
	c.Type(text)
	c.Press("enter")
}

// Press presses keys such as "ctrl+b", "%" and "shift+enter", in turn.
func (c *Client) Press(keys ...string) {
	c.t.Helper()
	for _, spelling := range keys {
		key, err := vt.ParseKey(spelling)
		must(c.t, err)
		c.Send(string(c.Modes().EncodeKey(key)))
	}
}

// Paste pastes text into the host terminal.
func (c *Client) Paste(text string) {
	c.t.Helper()
	c.Send(string(c.Modes().EncodePaste(text)))
}

// Mouse sends mouse events, at cells counted from 0.
func (c *Client) Mouse(events ...vt.Mouse) {
	c.t.Helper()
	for _, event := range events {
		c.Send(string(c.Modes().EncodeMouse(event)))
	}
}

// Click presses and releases the left button.
func (c *Client) Click(x, y int) {
	c.t.Helper()
	c.Mouse(vt.Mouse{X: x, Y: y, Button: vt.LeftButton}, vt.Mouse{X: x, Y: y, Button: vt.LeftButton, Action: vt.MouseRelease})
}

// Drag moves the mouse between two cells with the left button down.
func (c *Client) Drag(fromX, fromY, toX, toY int) {
	c.t.Helper()
	c.Mouse(vt.Mouse{X: fromX, Y: fromY, Button: vt.LeftButton},
		vt.Mouse{X: toX, Y: toY, Button: vt.LeftButton, Action: vt.MouseMotion},
		vt.Mouse{X: toX, Y: toY, Button: vt.LeftButton, Action: vt.MouseRelease})
}
