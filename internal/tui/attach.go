package tui

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"cmux/internal/api"
	"cmux/internal/tui/host"
)

const (
	// reconnectFor is how long a client looks for the server that replaces its own.
	reconnectFor   = 8 * time.Second
	reconnectEvery = 10 * time.Millisecond
	// reconnectNotice is how long the screen may stand still without saying why.
	reconnectNotice = 400 * time.Millisecond
	// stopWait is how long a signalled client lets the server finish its frame.
	stopWait = 500 * time.Millisecond
)

// The two halves talk over the attached connection. The outer one sends single
// bytes; the server's half sends lines of a verb and a text.
const (
	noticeResize = 'r'
	noticeStop   = 's' // the outer half is leaving, and cleans the terminal itself

	verbWindow   = "window"   // the window to come back to
	verbReshaped = "reshaped" // the cursor's shape has been changed
	verbDetach   = "detach"   // with the reason
	verbFailed   = "failed"   // with the error
)

// Attach lends this process's terminal to the server, which draws a window on
// it, and returns when the client ends. It reconnects when the server is
// replaced, and however it ends it leaves the terminal as it found it.
func Attach(dial func() (*api.Conn, error), window string) error {
	if err := host.Check(); err != nil {
		return err
	}
	conn, err := dial()
	if err != nil {
		return err
	}
	a := &attachment{dial: dial, window: window, signals: make(chan os.Signal, 8)}
	signal.Notify(a.signals, syscall.SIGWINCH, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT,
		syscall.SIGTERM, syscall.SIGTSTP, syscall.SIGALRM, syscall.SIGUSR1, syscall.SIGUSR2)
	defer signal.Stop(a.signals)
	reason, err := a.run(conn)
	if reason != "" {
		fmt.Printf("[%s]\n", reason)
	}
	return err
}

// attachment is the outer half of a client.
type attachment struct {
	dial     func() (*api.Conn, error)
	window   string
	tty      *host.TTY
	signals  chan os.Signal
	reshaped bool
}

var errServerGone = errors.New(`the server ended and did not come back; run "cmux" to restore the session`)

func (a *attachment) run(conn *api.Conn) (reason string, err error) {
	if a.tty, err = host.Open(); err != nil {
		return "", err
	}
	defer a.tty.Close()
	var refusal *api.Error
	if err = conn.Attach(a.tty.File, os.Environ(), a.window); errors.As(err, &refusal) && !refusal.Retry {
		return "", err
	}
	for {
		if reason, err = a.follow(conn); !errors.Is(err, errServerGone) {
			return reason, err
		}
		if conn, err = a.reconnect(); err != nil {
			return "", err
		}
	}
}

// follow passes on resizes until the server's half ends or a signal comes.
func (a *attachment) follow(conn *api.Conn) (reason string, err error) {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(conn); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	defer func() {
		// The server closes its end once it has stopped drawing.
		_, _ = conn.Write([]byte{noticeStop})
		_ = conn.SetReadDeadline(time.Now().Add(stopWait))
		for range lines {
		}
		conn.Close()
		if a.reshaped {
			a.reshaped = false
			a.tty.ResetCursor()
		}
	}()
	for {
		select {
		case received := <-a.signals:
			if received != syscall.SIGWINCH {
				return "", signalled(received)
			}
			_ = conn.SetWriteDeadline(time.Now().Add(stopWait))
			_, _ = conn.Write([]byte{noticeResize})
			_ = conn.SetWriteDeadline(time.Time{})
		case line, open := <-lines:
			if !open {
				return "", errServerGone
			}
			switch verb, text, _ := strings.Cut(line, " "); verb {
			case verbWindow:
				a.window = text
			case verbReshaped:
				a.reshaped = true
			case verbDetach:
				return text, nil
			case verbFailed:
				return "", errors.New(text)
			}
		}
	}
}

func (a *attachment) reconnect() (*api.Conn, error) {
	notice, giveUp := time.After(reconnectNotice), time.After(reconnectFor)
	for {
		if conn, err := a.dial(); err == nil {
			_ = conn.SetDeadline(time.Now().Add(reconnectFor))
			if err = conn.Attach(a.tty.File, os.Environ(), a.window); err == nil {
				_ = conn.SetDeadline(time.Time{})
				return conn, nil
			}
			conn.Close()
			if api.AsError(err).Code == api.NotFound {
				a.window = ""
			}
		}
		select {
		case <-time.After(reconnectEvery):
		case <-notice:
			a.tty.Say("Reconnecting…")
		case <-giveUp:
			return nil, errServerGone
		case received := <-a.signals:
			if received != syscall.SIGWINCH {
				return nil, signalled(received)
			}
		}
	}
}

func signalled(by os.Signal) error {
	return fmt.Errorf(`detached by a signal (%v); the session goes on, and "cmux" attaches again`, by)
}
