package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// leaveTimeout bounds the clean-up of a terminal that has stopped reading.
const leaveTimeout = time.Second

const defaultCursor = "\x1b[0 q"

// TTY is the user's terminal, in raw mode and on the alternate screen.
type TTY struct {
	// File is non-blocking.
	File   *os.File
	cooked *term.State
}

// Check says why this process has no terminal to draw on, if it has none.
func Check() error {
	if !term.IsTerminal(unix.Stdin) || !term.IsTerminal(unix.Stdout) {
		return errors.New(`this is not a terminal; run cmux in one, or use "cmux start" to run without a client`)
	}
	if os.Getenv("TERM") == "dumb" {
		return errors.New(`TERM is "dumb"; run cmux in a terminal that can move its cursor, or use "cmux gui"`)
	}
	return nil
}

// Open takes over the terminal on standard input.
func Open() (*TTY, error) {
	// Non-blocking mode belongs to the open file, which standard input shares
	// with the user's shell, so the device is opened afresh. After su it
	// belongs to another user; Close then puts the shared file's mode back.
	fd, err := reopen(unix.Stdin)
	if err != nil {
		fd, err = unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the terminal: %w", err)
	}
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("cannot put the terminal in raw mode: %w", err)
	}
	_ = unix.SetNonblock(fd, true)
	t := &TTY{File: os.NewFile(uintptr(fd), "tty"), cooked: cooked}
	send(t.File, Enter)
	return t, nil
}

// Close gives the terminal back as Open found it.
func (t *TTY) Close() {
	send(t.File, Leave)
	control(t.File, func(fd int) {
		// Late answers and mouse reports must not reach the shell as typing.
		discardInput(fd)
		_ = term.Restore(fd, t.cooked)
		_ = unix.SetNonblock(fd, false)
	})
	t.File.Close()
}

// ResetCursor undoes a change of the cursor's shape. It is not part of Leave,
// because in some terminals the default is not what the user has configured.
func (t *TTY) ResetCursor() { send(t.File, abandon+defaultCursor) }

// Say shows a line at the bottom while no server draws.
func (t *TTY) Say(text string) {
	send(t.File, fmt.Sprintf("%s\x1b[%dH\x1b[7m %s \x1b[m", abandon, SizeOf(t.File).Rows, text))
}

// Rescue cleans a terminal whose client was killed before it could.
func Rescue(tty *os.File) {
	send(tty, abandon+defaultCursor+Leave)
	control(tty, func(fd int) {
		_ = unix.SetNonblock(fd, false)
		// Most shells have set their own modes by now, and none of those
		// turns output processing off as raw mode does.
		modes, err := unix.IoctlGetTermios(fd, getTermios)
		if err != nil || modes.Oflag&unix.OPOST != 0 {
			return
		}
		modes.Iflag |= unix.ICRNL | unix.IXON
		modes.Oflag |= unix.OPOST
		modes.Lflag |= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
		_ = unix.IoctlSetTermios(fd, setTermios, modes)
	})
}

// Size is a terminal's size in cells and, where it says, in pixels.
type Size struct{ Cols, Rows, PixelWidth, PixelHeight int }

// SizeOf returns tty's size. One that has none, as on a serial line, is 80x24.
func SizeOf(tty *os.File) Size {
	size := Size{Cols: 80, Rows: 24}
	control(tty, func(fd int) {
		if s, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err == nil && s.Col > 0 && s.Row > 0 {
			size = Size{int(s.Col), int(s.Row), int(s.Xpixel), int(s.Ypixel)}
		}
	})
	return size
}

func send(tty *os.File, sequence string) {
	_ = tty.SetWriteDeadline(time.Now().Add(leaveTimeout))
	_, _ = io.WriteString(tty, sequence)
}

// control lends tty's descriptor without File.Fd, which may make it blocking.
func control(tty *os.File, use func(fd int)) {
	if raw, err := tty.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

const reopenFlags = unix.O_RDWR | unix.O_NOCTTY | unix.O_NONBLOCK | unix.O_CLOEXEC
