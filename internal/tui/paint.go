package tui

import (
	"fmt"
	"image/color"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cmux/internal/tui/host"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// maxKeptOutput is the largest output buffer that is kept between frames.
const maxKeptOutput = 256 << 10

// paintLoop draws whenever it is woken. The first change after a quiet spell
// and the answer to input go out at once; the rest wait for the next frame.
func (c *client) paintLoop() {
	var (
		lastFrame time.Time
		waiting   bool
		nextFrame = time.NewTimer(frameInterval)
	)
	nextFrame.Stop()
	for {
		select {
		case <-c.done:
			return
		case <-c.wake:
		case <-nextFrame.C:
			waiting = false
		}
		now := time.Now()
		early := frameInterval - now.Sub(lastFrame)
		if early > 0 && !waiting {
			waiting = true
			nextFrame.Reset(early)
		}
		if c.paint(early <= 0) && early <= 0 {
			lastFrame = now
		}
	}
}

// paint reports whether there was anything to send.
func (c *client) paint(frameDue bool) bool {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.render(frameDue); len(c.output) == 0 {
		return false
	}
	if _, err := c.tty.Write(c.output); err != nil {
		c.end(ending{verb: verbDetach, text: "the terminal closed"})
	}
	if c.output = c.output[:0]; cap(c.output) > maxKeptOutput {
		c.output = nil
	}
	return true
}

// render adds to the output what brings the host up to date. Between frames
// that is only what the user's own input has changed.
func (c *client) render(frameDue bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if frameDue && !c.sync() || c.scene == nil {
		return
	}
	for _, p := range c.layout.panes {
		if !p.changed.Load() || !p.takeEcho() && !frameDue {
			continue
		}
		if c.stale = c.stale || c.covered(); !c.stale {
			c.drawContent(p, false)
		}
	}
	if c.stale {
		c.stale = false
		c.drawAll()
	}
	c.output = c.appendImages(c.appendChanges(c.output))
}

// covered reports whether something lies over the panes, and so has to be
// drawn again with any of them.
func (c *client) covered() bool {
	return c.overlay != nil || c.toast.text != "" || c.pointer.drop != nil
}

func (c *client) appendChanges(output []byte) []byte {
	if c.tellHost(); len(c.out) > 0 {
		output, c.out = append(output, c.out...), nil
		c.writer.Disturb()
	}
	output = c.writer.Append(output, c.frame)
	if c.writer.Reshaped() && !c.reshaped {
		c.reshaped = true
		c.tell(verbReshaped, "")
	}
	return output
}

// repaint forgets what is on the host's screen.
func (c *client) repaint() {
	c.frame.Reset(min(c.size.Cols, 2*vt.MaxCols), min(c.size.Rows, 2*vt.MaxRows))
	c.writer.Reset(c.theme.Recolor)
	c.stale = true
}

func (c *client) drawAll() {
	screen := c.frame.Canvas()
	screen.Fill(vt.Style{})
	screen.SetCursor(vt.Cursor{})
	c.spots = c.spots[:0]
	c.drawSidebar(screen.At(c.layout.sidebar))
	c.drawDividers(screen)
	for _, p := range c.layout.panes {
		c.drawPane(screen, p)
	}
	c.drawSessionBanners(screen.At(c.layout.banners))
	c.drawDrop(screen)
	if c.overlay != nil {
		if menu, ok := c.overlay.(*widget.Picker); !ok || menu.Anchor == nil {
			screen.Restyle(c.theme.Recede)
		}
		c.overlay.Draw(screen, c.theme)
	}
	c.drawToast(screen.At(c.layout.area))
}

func (c *client) drawContent(p *pane, fresh bool) {
	p.changed.Store(false)
	p.content.draw(c.frame.Canvas().At(p.body), fresh)
}

// hostState is what the host terminal does on behalf of the panes on show.
type hostState struct {
	title       string
	keyFlags    int // beyond host.BaseKeyFlags
	allMotion   bool
	pixelMouse  bool
	cursorColor color.RGBA // zero for the host's own
}

// tellHost passes on what the programs on show have asked of their terminal.
func (c *client) tellHost() {
	want := hostState{title: c.layout.title}
	for _, p := range c.layout.panes {
		want.allMotion = want.allMotion || p.wants.allMotion
		want.pixelMouse = want.pixelMouse || pixelsOf(p) != nil
	}
	if c.caps.KittyKeys && c.overlay == nil {
		want.keyFlags = host.ExtraKeyFlags(c.layout.focused.wants.keyFlags)
	}
	if c.theme.OwnsBackground() {
		want.cursorColor = c.theme.Foreground
	}
	told := c.host
	c.host = want
	send := func(sequence string) { c.out = append(c.out, sequence...) }
	if want.title != told.title {
		send(ansi.SetWindowTitle(want.title))
	}
	if want.keyFlags != told.keyFlags {
		send(ansi.KittyKeyboard(host.BaseKeyFlags|want.keyFlags, 1))
	}
	if want.allMotion && !told.allMotion {
		send(ansi.SetModeMouseAnyEvent)
	} else if told.allMotion && !want.allMotion {
		send(ansi.ResetModeMouseAnyEvent + ansi.SetModeMouseButtonEvent)
	}
	if want.pixelMouse != told.pixelMouse {
		send(host.PixelMouse(want.pixelMouse))
	}
	if fg := want.cursorColor; fg != told.cursorColor && fg.A != 0 {
		send(ansi.SetCursorColor(fmt.Sprintf("#%02x%02x%02x", fg.R, fg.G, fg.B)))
	} else if want.cursorColor != told.cursorColor {
		send(ansi.ResetCursorColor)
	}
}
