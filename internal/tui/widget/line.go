package widget

import (
	"strings"

	"github.com/clipperhouse/displaywidth"

	"cmux/internal/tui/frame"
	"cmux/internal/vt"
)

// maxLine bounds a line's text, in bytes.
const maxLine = 16 << 10

// Line edits one line of text with readline's keys. The zero value is empty.
type Line struct {
	// Placeholder shows while the line is empty.
	Placeholder string
	// Masked draws dots in place of the text.
	Masked        bool
	before, after string // the text on each side of the cursor
}

// Text returns the line.
func (l *Line) Text() string { return l.before + l.after }

// Set replaces the line and puts the cursor at its end.
func (l *Line) Set(text string) { l.before, l.after = vt.Printable(text), "" }

// Paste inserts text, with its line ends as spaces.
func (l *Line) Paste(text string) {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }), " ")
	if len(l.before)+len(l.after)+len(text) <= maxLine {
		l.before += vt.Printable(text)
	}
}

// Key edits the line, and reports whether the key is one that does.
func (l *Line) Key(key vt.Key) bool {
	word := len(strings.TrimRight(l.before, " "))
	word = strings.LastIndexAny(l.before[:max(word-1, 0)], " /") + 1
	nextWord := len(l.after) - len(strings.TrimLeft(l.after, " /"))
	nextWord += strings.IndexAny(l.after[nextWord:]+" ", " /")
	switch key.String() {
	case "left", "ctrl+b":
		l.moveTo(lastCluster(l.before))
	case "right", "ctrl+f":
		l.moveTo(len(l.before) + firstCluster(l.after))
	case "alt+b", "ctrl+left", "alt+left":
		l.moveTo(word)
	case "alt+f", "ctrl+right", "alt+right":
		l.moveTo(len(l.before) + nextWord)
	case "home", "ctrl+a":
		l.moveTo(0)
	case "end", "ctrl+e":
		l.moveTo(len(l.Text()))
	case "backspace", "shift+backspace", "ctrl+h":
		l.before = l.before[:lastCluster(l.before)]
	case "delete", "ctrl+d":
		l.after = l.after[firstCluster(l.after):]
	case "ctrl+w", "alt+backspace", "ctrl+backspace":
		l.before = l.before[:word]
	case "ctrl+u":
		l.before = ""
	case "ctrl+k":
		l.after = ""
	default:
		if key.Typed() == "" {
			return false
		}
		l.Paste(key.Typed())
	}
	return true
}

func (l *Line) moveTo(offset int) {
	text := l.Text()
	l.before, l.after = text[:offset], text[offset:]
}

// firstCluster returns the length of text's first grapheme cluster.
func firstCluster(text string) int {
	if clusters := displaywidth.StringGraphemes(text); clusters.Next() {
		return len(clusters.Value())
	}
	return 0
}

// lastCluster returns the offset of text's last grapheme cluster.
func lastCluster(text string) (offset int) {
	for clusters := displaywidth.StringGraphemes(text); clusters.Next(); {
		offset = len(clusters.Value())
	}
	return len(text) - offset
}

// Draw shows the line and its cursor on the canvas's first row.
func (l *Line) Draw(c frame.Canvas, theme *Theme) {
	before, after := l.before, l.after
	if l.Masked {
		dot := func(rune) rune { return '•' }
		before, after = strings.Map(dot, before), strings.Map(dot, after)
	}
	for excess := frame.Width(before) - c.Width + 1; excess > 0 && before != ""; {
		n := firstCluster(before)
		before, excess = before[n:], excess-frame.Width(before[:n])
	}
	x := c.Text(0, 0, before, theme.Text)
	c.Text(x, 0, after, theme.Text)
	if l.Text() == "" {
		c.Text(0, 0, l.Placeholder, theme.Muted)
	}
	c.SetCursor(vt.Cursor{X: x, Visible: true})
}
