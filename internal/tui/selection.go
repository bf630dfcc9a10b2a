package tui

import (
	"image"

	"cmux/internal/browser"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// unit is what a selection grows by.
type unit int

const (
	byCell unit = iota
	byWord
	byLine
	byBlock
)

// selection runs between two cells, both included, in either order.
type selection struct {
	anchor, head vt.Position
	unit         unit
}

// columns returns what tells the selected columns of any row in view.
func (s *selection) columns(t *vt.Terminal, width int) func(vt.Row) (x0, x1 int) {
	if s.unit == byBlock {
		return t.BlockBetween(s.anchor, s.head).Span
	}
	from, to := s.span(t)
	return func(row vt.Row) (x0, x1 int) { return row.Span(from, to, width) }
}

// span returns the selected positions as from <= p < to.
func (s *selection) span(t *vt.Terminal) (from, to vt.Position) {
	from, to = s.anchor, s.head
	if from.Compare(to) > 0 {
		from, to = to, from
	}
	switch s.unit {
	case byWord:
		from, _ = t.WordAt(from)
		_, to = t.WordAt(to)
	case byLine:
		from, _ = t.LineAt(from)
		_, to = t.LineAt(to)
	default:
		to.Col++
	}
	return from, to
}

// gesture is a press of the left button that the program does not get.
type gesture struct {
	active    bool
	start     vt.Position
	last      vt.Mouse
	scrolling bool
}

func (v *terminalView) mouse(event vt.Mouse) {
	if v.gesture.active && !isWheel(event.Button) && event.Action != vt.MousePress {
		v.dragSelection(event)
		return
	}
	var modes vt.Modes
	var link string
	v.term.Read(func(t *vt.Terminal) {
		if modes = t.Modes(); event.Action == vt.MousePress && event.Button == vt.LeftButton && event.Mods&(vt.Ctrl|vt.Alt) != 0 {
			link, _, _ = t.LinkAt(v.at(t, event.X, event.Y))
		}
	})
	c := v.pane.client
	wanted := modes.Mouse != vt.MouseOff || (isWheel(event.Button) && modes.AltScreen)
	switch {
	case link != "":
		c.pointer.drag = nil
		c.openLink(link)
	case wanted && !v.scrolled && event.Mods&vt.Shift == 0 && !v.pane.state.Stopped:
		event.X = min(max(event.X, 0), v.pane.body.Width-1)
		event.Y = min(max(event.Y, 0), v.pane.body.Height-1) + v.shift
		v.term.SendMouse(event)
	case event.Action != vt.MousePress:
	case event.Button == vt.WheelUp:
		v.change(func(t *vt.Terminal) { v.scroll(t, -widget.WheelRows); v.followCursor(t) })
	case event.Button == vt.WheelDown:
		v.change(func(t *vt.Terminal) { v.scroll(t, widget.WheelRows); v.followCursor(t) })
	case event.Button == vt.MiddleButton:
		v.goLive()
		c.run("paste-buffer")
	case event.Button == vt.RightButton:
		c.pointer.drag = nil
		c.openPaneMenu(&image.Point{v.pane.body.X + event.X, v.pane.body.Y + event.Y})
	case event.Button == vt.LeftButton:
		v.change(func(t *vt.Terminal) {
			v.gesture, v.selection = gesture{active: true, start: v.at(t, event.X, event.Y), last: event}, nil
			if by := unit((c.pointer.clicks - 1) % 3); by != byCell {
				v.selection = &selection{v.gesture.start, v.gesture.start, by}
			}
			if v.copy != nil {
				v.copy.x, v.copy.y = event.X, event.Y
			}
		})
	}
}

// dragSelection follows the pointer. The release copies what is selected; if
// that is nothing, it is a click, which opens a link that a program has marked.
func (v *terminalView) dragSelection(event vt.Mouse) {
	moved := event.X != v.gesture.last.X || event.Y != v.gesture.last.Y
	v.gesture.last, v.gesture.active = event, event.Action != vt.MouseRelease
	var link string
	v.change(func(t *vt.Terminal) {
		if v.selection == nil && moved {
			v.selection = &selection{anchor: v.gesture.start}
			if event.Mods&vt.Alt != 0 {
				v.selection.unit = byBlock
			}
		}
		if v.selection != nil {
			v.selection.head = v.at(t, event.X, event.Y)
		} else if rows := v.rows(t); event.Y < len(rows) {
			link = markedLink(rows[event.Y], event.X)
		}
	})
	switch {
	case v.gesture.active:
		v.scrollPastEdge()
	case v.selection != nil:
		v.copySelection()
	case browser.IsWebAddress(link):
		v.pane.client.openLink(link)
	}
}

// scrollPastEdge keeps the view moving while the pointer is above or below it.
// A pane at the bottom of the screen has no row below, so its last one counts.
func (v *terminalView) scrollPastEdge() {
	rows := min(v.gesture.last.Y, 0) + max(v.gesture.last.Y-v.pane.body.Height+2, 0)
	if rows == 0 || !v.gesture.active || v.gesture.scrolling || v.selection == nil {
		return
	}
	v.change(func(t *vt.Terminal) {
		v.gesture.scrolling = v.scroll(t, rows)
		v.selection.head = v.at(t, v.gesture.last.X, v.gesture.last.Y)
	})
	if v.gesture.scrolling {
		v.pane.client.after(autoScrollEvery, func() {
			v.gesture.scrolling = false
			v.scrollPastEdge()
		})
	}
}

func (v *terminalView) copySelection() {
	if s := v.selection; s.unit == byBlock {
		var text string
		v.term.Read(func(t *vt.Terminal) { text = t.BlockText(t.BlockBetween(s.anchor, s.head)) })
		v.pane.client.copyText(text)
		return
	}
	var snapshot *vt.Snapshot
	var from, to vt.Position
	v.term.Read(func(t *vt.Terminal) {
		from, to = v.selection.span(t)
		snapshot = t.Snapshot()
	})
	v.pane.client.copyText(snapshot.TextBetween(from, to))
}

func markedLink(row vt.Row, x int) string {
	for _, run := range row.Runs {
		if x -= run.Cols; x < 0 {
			return run.Link
		}
	}
	return ""
}

// openLink shows a web page beside the terminal. Any program can print a link,
// so one of another scheme is only copied.
func (c *client) openLink(link string) {
	if browser.IsWebAddress(link) {
		c.run("open-link", link)
	} else {
		c.copyText(link)
	}
}
