package browser

import (
	"context"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"cmux/internal/browser/devtools"
	"cmux/internal/vt"
)

const (
	doubleClickTime = 400 * time.Millisecond
	doubleClickSlop = 4 // pixels
)

// Mouse is a mouse event, at a pixel of the Viewport.
type Mouse struct {
	X, Y   float64
	Button vt.Button // left, middle, right or none; the wheel has SendWheel
	Action vt.MouseAction
	Mods   vt.Mods
}

// pointer is what earlier mouse events leave behind.
type pointer struct {
	lastPress Mouse
	pressedAt time.Time
	clicks    int64
}

// inputQueue keeps a person's input in order, although some of it (a click on
// a link of the text view) takes a round trip.
type inputQueue struct {
	mu      sync.Mutex
	waiting []func()
}

func (q *inputQueue) add(event func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) >= maxQueuedInput {
		return
	}
	if q.waiting = append(q.waiting, event); len(q.waiting) == 1 {
		go q.drain(event)
	}
}

func (q *inputQueue) drain(event func()) {
	for event != nil {
		event()
		q.mu.Lock()
		if event, q.waiting = nil, q.waiting[1:]; len(q.waiting) > 0 {
			event = q.waiting[0]
		}
		q.mu.Unlock()
	}
}

// queueInput drops input for a page that is not on show or waits on a dialog.
func (p *Page) queueInput(send func(context.Context, *tab)) (taken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tab; t != nil && t.dialog == nil {
		p.inputs.add(func() {
			ctx, cancel := context.WithTimeout(t.Context(), hungTimeout)
			defer cancel()
			ctx, stop := t.unblocked(ctx)
			defer stop()
			send(ctx, t)
		})
		return true
	}
	return false
}

// SendMouse sends a press, release or move. It works out double clicks itself.
func (p *Page) SendMouse(m Mouse) {
	p.queueInput(func(_ context.Context, t *tab) {
		event := mouseEvent(m)
		p.mu.Lock()
		if m.Action == vt.MousePress {
			t.pointer.press(m)
		}
		if m.Action != vt.MouseMotion {
			event.ClickCount = t.pointer.clicks
			defer t.chromium.touch(p)
		}
		p.mu.Unlock()
		devtools.Send(t.Session, input.DispatchMouseEvent, event)
	})
}

func (s *pointer) press(m Mouse) {
	dx, dy := m.X-s.lastPress.X, m.Y-s.lastPress.Y
	if m.Button != s.lastPress.Button || time.Since(s.pressedAt) > doubleClickTime || max(dx, -dx, dy, -dy) > doubleClickSlop {
		s.clicks = 0
	}
	s.lastPress, s.pressedAt, s.clicks = m, time.Now(), s.clicks%3+1
}

// SendWheel scrolls what is under the pointer by dx and dy CSS pixels.
func (p *Page) SendWheel(at Mouse, dx, dy float64) {
	// cdproto's type leaves out a zero delta, which Chromium requires.
	command := cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchMouseEvent}
	p.queueInput(func(_ context.Context, t *tab) {
		devtools.Send(t.Session, command, map[string]any{
			"type": "mouseWheel", "x": at.X, "y": at.Y, "modifiers": modifiers(at.Mods), "deltaX": dx, "deltaY": dy,
		})
	})
}

// SendKey sends the press, repeat or release of a key.
func (p *Page) SendKey(key vt.Key) {
	p.queueInput(func(ctx context.Context, t *tab) {
		t.chromium.touch(p)
		// Each waits, or a script that moves the focus could overtake it.
		if key.Code != 0 {
			_, _ = devtools.Call(ctx, t.Session, input.DispatchKeyEvent, keyEvent(key))
		} else if key.Action != vt.KeyRelease {
			_, _ = devtools.Call(ctx, t.Session, input.InsertText, input.InsertTextParams{Text: key.Text})
		}
	})
}

// TapKey presses and releases a key, for a client that sees no releases.
func (p *Page) TapKey(key vt.Key) {
	p.SendKey(key)
	key.Action = vt.KeyRelease
	p.SendKey(key)
}

// Paste inserts text at the page's caret.
func (p *Page) Paste(text string) { p.SendKey(vt.Key{Text: text}) }

// Selection returns the selected text, to be copied. It loads nothing.
func (p *Page) Selection(ctx context.Context) (string, error) { return p.StartSelection()(ctx) }

// StartSelection reads the selection in order with the input: after a key that
// selects, and before one that cuts. The function that it returns waits for the text.
func (p *Page) StartSelection() func(context.Context) (string, error) {
	var text string
	read := make(chan error, 1)
	if !p.queueInput(func(ctx context.Context, t *tab) { read <- t.run(ctx, &text, "selectedText") }) {
		read <- nil
	}
	return func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, hungTimeout, ErrTimeout)
		defer cancel()
		select {
		case err := <-read:
			return text, err
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

func mouseEvent(m Mouse) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: m.X, Y: m.Y, Modifiers: modifiers(m.Mods)}
	switch m.Button {
	case vt.LeftButton:
		event.Button, event.Buttons = input.MouseButtonLeft, 1
	case vt.RightButton:
		event.Button, event.Buttons = input.MouseButtonRight, 2
	case vt.MiddleButton:
		event.Button, event.Buttons = input.MouseButtonMiddle, 4
	}
	switch m.Action {
	case vt.MousePress:
		event.Type, event.ClickCount = input.DispatchMouseEventTypeMousePressed, 1
	case vt.MouseRelease:
		event.Type, event.ClickCount, event.Buttons = input.DispatchMouseEventTypeMouseReleased, 1, 0
	}
	return event
}
