package widget

import (
	"cmux/internal/tui/frame"
	"cmux/internal/vt"
)

const dialogWidth = 60

// Overlay is something that lies over the panes and takes all input.
// Key and Mouse report whether it has finished.
type Overlay interface {
	Draw(screen frame.Canvas, theme *Theme)
	Key(key vt.Key) (done bool)
	Mouse(event vt.Mouse) (done bool)
	Paste(text string)
}

// Hint names a key and what it does.
type Hint struct{ Key, Label string }

// DrawHint draws a hint on the canvas's first row, and returns the column after it.
func DrawHint(c frame.Canvas, x int, hint Hint, theme *Theme) int {
	if hint.Key != "" {
		x = c.Text(x, 0, hint.Key, theme.Accent) + 1
	}
	return c.Text(x, 0, hint.Label, theme.Muted)
}

// drawBox draws a titled panel with hints in its lower edge. It returns the
// room inside, and where each hint is.
func drawBox(c frame.Canvas, title string, hints []Hint, theme *Theme) (inside frame.Canvas, placed []frame.Rect) {
	right, bottom := c.Width-1, c.Height-1
	edge := theme.Dim
	edge.Bg = theme.Panel.Bg
	c.Tile('─', edge)
	c.Sub(0, 1, c.Width, c.Height-2).Tile('│', edge)
	c.Text(0, 0, "╭", edge)
	c.Text(right, 0, "╮", edge)
	c.Text(0, bottom, "╰", edge)
	c.Text(right, bottom, "╯", edge)
	if title != "" {
		c.Inset(1).Text(0, 0, " "+title+" ", theme.Strong)
	}
	footer, x := c.Line(bottom).Inset(1), 0
	for _, hint := range hints {
		room := footer.Sub(x, 0, frame.Width(hint.Key+hint.Label)+3, 1)
		room.Fill(theme.Panel)
		DrawHint(room, 1, hint, theme)
		placed, x = append(placed, room.Rect), x+room.Width
	}
	c.SetCursor(vt.Cursor{})
	inside = c.Sub(1, 1, c.Width-2, c.Height-2)
	inside.Fill(theme.Panel)
	return inside, placed
}

// centred returns a box a little above the middle of the screen, as if it were
// tallest rows high, so that it does not jump when its height changes.
func centred(screen frame.Canvas, width, height, tallest int) frame.Canvas {
	width, tallest = min(width, screen.Width), min(tallest, screen.Height)
	return screen.Sub((screen.Width-width)/2, (screen.Height-tallest)/3, width, min(height, tallest))
}

func isCancel(key string) bool { return key == "escape" || key == "ctrl+c" || key == "ctrl+g" }

// Dialog asks one question: for a line of text if it has an Input, else yes or no.
type Dialog struct {
	Title, Text string
	Input       *Line
	// Verb names what accepting does.
	Verb string
	// Accept gets the input. An error keeps the dialog open and is shown in it.
	Accept func(input string) error

	problem string
	box     frame.Rect
	buttons []frame.Rect
}

// Draw implements Overlay.
func (d *Dialog) Draw(screen frame.Canvas, theme *Theme) {
	width := min(dialogWidth, screen.Width)
	var text, problem []string
	if d.Text != "" {
		text = frame.Wrap(d.Text, width-4)
	}
	if d.problem != "" {
		problem = frame.Wrap(d.problem, width-4)
	}
	height, key := 4+len(text), "y"
	if d.Input != nil {
		height, key = height+1+min(len(text), 1), "enter"
	}
	if cut := min(height+len(problem)-screen.Height, len(text)-1); cut > 0 {
		text, height = text[:len(text)-cut], height-cut
		text[len(text)-1] += " …"
	}
	box := centred(screen, width, height+len(problem), height+3+len(problem))
	inside, buttons := drawBox(box, d.Title, []Hint{{key, d.Verb}, {"esc", "cancel"}}, theme)
	d.box, d.buttons, inside = box.Rect, buttons, inside.Inset(1)
	for i, line := range text {
		inside.Text(0, 1+i, line, theme.Text)
	}
	if d.Input != nil {
		field := inside.Line(height - 4)
		field.Text(0, 0, "›", theme.Accent)
		d.Input.Draw(field.Sub(2, 0, field.Width, 1), theme)
	}
	for i, line := range problem {
		inside.Text(0, height-3+i, line, theme.Error)
	}
}

// Key implements Overlay.
func (d *Dialog) Key(key vt.Key) (done bool) {
	switch name := key.String(); {
	case d.Input != nil && name == "enter", d.Input == nil && (name == "y" || name == "shift+y"):
		return d.accept()
	case isCancel(name), d.Input == nil && (name == "n" || name == "shift+n"):
		return true
	case d.Input != nil:
		d.Input.Key(key)
	}
	return false
}

func (d *Dialog) accept() (done bool) {
	input := ""
	if d.Input != nil {
		input = d.Input.Text()
	}
	if err := d.Accept(input); err != nil {
		d.problem = err.Error()
		return false
	}
	return true
}

// Mouse implements Overlay.
func (d *Dialog) Mouse(event vt.Mouse) (done bool) {
	if event.Action != vt.MousePress || event.Button != vt.LeftButton || d.buttons == nil {
		return false
	}
	if d.buttons[0].Contains(event.X, event.Y) {
		return d.accept()
	}
	return d.buttons[1].Contains(event.X, event.Y) || !d.box.Contains(event.X, event.Y)
}

// Covers reports whether a cell is part of the dialog.
func (d *Dialog) Covers(x, y int) bool { return d.box.Contains(x, y) }

// Paste implements Overlay.
func (d *Dialog) Paste(text string) {
	if d.Input != nil {
		d.Input.Paste(text)
	}
}
