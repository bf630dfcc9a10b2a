package tui

import (
	"sync/atomic"
	"time"

	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/view"
	"cmux/internal/vt"
)

// content is what a pane shows under its tabs: a terminal or a page. It lives
// while its surface is on show. Every method runs under the client's lock.
type content interface {
	// draw paints the pane's body and, if the pane has the focus, sets the
	// cursor. When fresh, the canvas is blank; otherwise it holds the last
	// drawing, with nothing over it.
	draw(body frame.Canvas, fresh bool)
	// key gets the keys that cmux does not take, releases among them.
	key(vt.Key)
	paste(text string)
	// mouse counts from the body's corner. After a press it gets the motion and
	// the release, also outside the body.
	mouse(vt.Mouse)
	// isLive reports whether the server still has the very terminal or page that is shown.
	isLive() bool
	close()
}

// pane is a surface on show.
type pane struct {
	client  *client
	model   *session.Pane
	surface *session.Surface
	state   view.SurfaceState
	content content
	// The pane's rect is its tabs on one row, the body, then the banner if any.
	rect, body, banner frame.Rect
	// wants is set by the content's draw.
	wants struct {
		keyFlags  int  // of the kitty keyboard protocol
		allMotion bool // mouse reports with no button held
	}

	typedAt time.Time // when a character was last typed in vain, with no process to read it

	changed atomic.Bool
	echoes  atomic.Int32
}

// redraw asks for the content's draw to be called, within a frame. It may be
// called from any goroutine, and never blocks.
func (p *pane) redraw() {
	if !p.changed.Swap(true) || p.echoes.Load() > 0 {
		p.client.wakeUp()
	}
}

// expectEcho lets the next few changes be drawn without waiting for a frame.
func (p *pane) expectEcho() { p.echoes.Store(echoPaints) }

func (p *pane) takeEcho() bool { return p.echoes.Load() > 0 && p.echoes.Add(-1) >= 0 }

func (p *pane) focused() bool { return p.client.layout.focused == p }

func (c *client) newContent(p *pane) content {
	if term := c.server.Terminal(p.surface.ID); term != nil {
		return newTerminalView(p, term)
	}
	if page := c.server.Page(p.surface.ID); page != nil {
		return newPageView(p, page)
	}
	return nothing{}
}

// nothing stands in for a surface that closed after the scene was made.
type nothing struct{}

func (nothing) draw(frame.Canvas, bool) {}
func (nothing) key(vt.Key)              {}
func (nothing) paste(string)            {}
func (nothing) mouse(vt.Mouse)          {}
func (nothing) isLive() bool            { return false }
func (nothing) close()                  {}

func (c *client) drawPane(screen frame.Canvas, p *pane) {
	c.drawTabs(screen.At(p.rect).Line(0), p)
	c.drawContent(p, true)
	c.addSpot(p.body, func(event vt.Mouse) { c.pressBody(p, event) })
	if p.state.Banner != nil {
		c.drawBanner(screen.At(p.banner), *p.state.Banner, p.state.Stopped, p.surface.ID)
	}
}

// pressBody focuses a pane and hands it the mouse until the button is released.
func (c *client) pressBody(p *pane, event vt.Mouse) {
	forward := func(event vt.Mouse) {
		if c.panes[p.surface.ID] == p {
			event.X, event.Y = event.X-p.body.X, event.Y-p.body.Y
			p.expectEcho()
			p.content.mouse(event)
		}
	}
	if !isWheel(event.Button) {
		if !p.focused() {
			c.run("focus-pane", "--pane", p.model.ID)
		}
		c.pointer.drag = forward
	}
	forward(event)
}
