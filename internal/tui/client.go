// Package tui is the terminal client. It has two halves: Attach, in the cmux
// process, lends the user's terminal to the server, and Serve draws on it there.
//
//	input loop  --keys-->  terminals, pages;  --commands-->  server
//	server, terminals, pages  --wake-->  paint loop  --changed cells-->  tty
//	a terminal's answer to a key  --------------------changed cells-->  tty
//
// Both loops hold client.mu while they work, and neither while it waits on the
// tty. Nothing outside the client ever waits for it, so a host that stops
// reading stalls only its own picture.
package tui

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"cmux/internal/config"
	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/host"
	"cmux/internal/tui/widget"
	"cmux/internal/view"
	"cmux/internal/vt"
)

const (
	// frameInterval paces everything but the answer to the user's own input.
	frameInterval = time.Second / 60
	// echoPaints is how many changes after a key are drawn without that pacing.
	echoPaints = 4
	// openingPaints is the same for a new size or a new shell, which answer in more pieces.
	openingPaints = 16
	// commandWait is how long input waits for a command, so that what is typed
	// after a split goes to the new pane. A slower one finishes by itself.
	commandWait = 500 * time.Millisecond
	// repeatWindow is how long a resize key repeats without the prefix.
	repeatWindow = 600 * time.Millisecond
	// typingPause parts a choice on a banner from typing that was meant for a shell.
	typingPause = 700 * time.Millisecond
	doubleClick = 400 * time.Millisecond
	// autoScrollEvery paces a selection that is dragged past its pane's edge.
	autoScrollEvery = 40 * time.Millisecond
	toastTime       = 4 * time.Second
	helperTimeout   = 3 * time.Second
	// maxEvents bounds what waits for a host that has stopped reading.
	maxEvents = 256
)

// client is the server's half of one attached terminal.
type client struct {
	server view.Client
	tty    *os.File
	rawTTY syscall.RawConn
	conn   io.Writer
	env    []string

	wake    chan struct{}
	events  chan view.Event
	done    chan struct{}
	endOnce sync.Once
	ending  ending

	writing sync.Mutex // taken before mu
	output  []byte     // what has yet to be written to the tty

	mu       sync.Mutex
	scene    *view.Scene
	settings *config.Settings
	size     host.Size
	caps     host.Capabilities
	theme    *widget.Theme
	keymap   keymap
	layout   layout
	panes    map[session.ID]*pane // by the surface on show
	readings map[session.ID]reading
	overlay  widget.Overlay
	beneath  widget.Overlay // comes back when overlay finishes
	toast    toast
	copier   copier
	keyboard keyboard
	pointer  pointer
	sidebar  sidebar

	frame    *frame.Frame
	writer   frame.Writer
	stale    bool      // everything must be drawn again
	spots    []spot    // what the last drawing made clickable
	out      []byte    // sequences to send with the next frame
	host     hostState // what the host has been told
	reshaped bool      // the outer half knows that the cursor's shape was changed
}

// ending says how a client ends. Without a verb, the outer half reconnects.
type ending struct {
	verb, text string
	orphaned   bool // the outer half is dead and cannot clean the terminal
}

// Serve draws a window on a lent terminal until the client ends. conn leads to
// the process that lent it. Serve closes both.
func Serve(server view.Server, options view.Options, tty *os.File, conn io.ReadWriteCloser) {
	defer conn.Close()
	c := &client{
		tty: tty, conn: conn, env: options.Environment,
		wake: make(chan struct{}, 1), events: make(chan view.Event, maxEvents), done: make(chan struct{}),
		size: host.SizeOf(tty), caps: host.Guess(options.Environment),
		frame: new(frame.Frame), readings: map[session.ID]reading{}, out: []byte(host.Modes + host.Queries),
	}
	options.Changed, options.Event = c.wakeUp, c.receive
	var err error
	if c.rawTTY, err = tty.SyscallConn(); err == nil {
		c.server, err = server.Connect(options)
	}
	if err != nil {
		c.end(ending{verb: verbFailed, text: err.Error()})
	} else {
		// The tty closes first, so that keys wait in it for the next server.
		defer c.leave()
		c.serve(conn)
	}
	if c.ending.orphaned {
		host.Rescue(tty)
	}
	tty.Close()
	if c.ending.verb != "" {
		c.tell(c.ending.verb, c.ending.text)
	}
}

func (c *client) serve(conn io.Reader) {
	c.wakeUp()
	painted := make(chan struct{})
	c.spawn(func() { defer close(painted); c.paintLoop() })
	c.spawn(func() { c.followOuterHalf(conn) })
	c.spawn(func() {
		_ = host.ReadEvents(c.tty, c.handleInput)
		c.end(ending{verb: verbDetach, text: "the terminal closed"})
	})
	<-c.done
	_ = c.tty.SetWriteDeadline(time.Now().Add(stopWait / 2))
	<-painted
}

func (c *client) leave() {
	defer c.server.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.panes {
		p.content.close()
	}
}

// spawn starts a goroutine whose panic ends this client and not the server.
func (c *client) spawn(run func()) {
	go func() {
		defer c.contain()
		run()
	}()
}

// contain, when deferred, turns a panic into the end of this client.
func (c *client) contain() {
	if cause := recover(); cause != nil {
		log.Printf("terminal client: %v\n%s", cause, debug.Stack())
		c.end(ending{verb: verbFailed, text: fmt.Sprintf(`the client failed (%v); the session goes on, and "cmux" attaches again`, cause)})
	}
}

func (c *client) end(how ending) {
	c.endOnce.Do(func() {
		c.ending = how
		close(c.done)
	})
}

func (c *client) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *client) tell(verb, text string) { fmt.Fprintln(c.conn, verb, vt.Printable(text)) }

func (c *client) followOuterHalf(conn io.Reader) {
	for notices := bufio.NewReader(conn); ; {
		notice, err := notices.ReadByte()
		if err != nil || notice == noticeStop {
			c.end(ending{orphaned: err != nil})
			return
		}
		c.update(c.resize)
	}
}

func (c *client) resize() {
	c.size = host.SizeOf(c.tty)
	c.repaint()
	c.arrange()
}

// wakeUp has the paint loop look for changes. It never blocks.
func (c *client) wakeUp() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// receive is called by the server, which must not wait for this client.
func (c *client) receive(event view.Event) {
	switch event.Kind {
	case view.Detach:
		c.end(ending{verb: verbDetach, text: event.Text})
	case view.Reconnect:
		c.end(ending{})
	default:
		select {
		case c.events <- event:
		default:
		}
		c.wakeUp()
	}
}

// locked runs act with the client's state up to date, unless it has ended.
func (c *client) locked(act func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sync() {
		return
	}
	if act(); c.stale || len(c.out) > 0 {
		c.wakeUp()
	}
}

// update changes what is on screen from outside the two loops.
func (c *client) update(change func()) {
	c.locked(func() {
		change()
		c.stale = true
	})
}

// after calls update once a delay has passed.
func (c *client) after(delay time.Duration, change func()) {
	time.AfterFunc(delay, func() { c.spawn(func() { c.update(change) }) })
}

// sync takes in the newest scene and events. It reports whether the client lives.
func (c *client) sync() bool {
	if c.ended() {
		return false
	}
	if scene := c.server.Scene(); scene != c.scene {
		if scene.Window == nil {
			return false
		}
		c.setScene(scene)
	}
	for len(c.events) > 0 {
		c.handleEvent(<-c.events)
	}
	return true
}

func (c *client) setScene(scene *view.Scene) {
	if c.scene == nil || c.scene.Window.ID != scene.Window.ID {
		c.tell(verbWindow, scene.Window.ID)
		c.layout.sizes = nil // the server forgets them with the old window
	}
	c.scene = scene
	if scene.Settings != c.settings {
		c.settings = scene.Settings
		c.applyTheme()
		var problems []string
		if c.keymap, problems = newKeymap(c.settings, c.server.Commands()); len(problems) > 0 {
			c.fail(problems[0])
		}
	}
	c.arrange()
	for _, overlay := range []widget.Overlay{c.overlay, c.beneath} {
		if live, ok := overlay.(livePicker); ok {
			live.Reload()
		}
	}
}

func (c *client) applyTheme() {
	theme := widget.NewTheme(c.settings.Theme, c.caps)
	if c.theme != nil && *theme == *c.theme {
		return
	}
	c.theme = theme
	c.server.SetColors(theme.Foreground, theme.Background)
	c.repaint()
}

func (c *client) handleEvent(event view.Event) {
	switch event.Kind {
	case view.Clipboard:
		c.setClipboard(event.Text, nil)
	case view.Bell:
		c.out = append(c.out, '\a')
	case view.Notification:
		c.passOnNotification(event.Surface, event.Title, event.Text)
	case view.Message:
		c.say(event.Text)
	case view.OpenUI:
		c.openScreen(event.Args)
	}
}
