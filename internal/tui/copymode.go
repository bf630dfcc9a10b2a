package tui

import (
	"context"
	"strings"
	"unicode/utf8"

	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// maxCount bounds the number that may be typed before a motion.
const maxCount = 9999

// copyMode is a cursor in history, moved with vi's keys.
type copyMode struct {
	x, y  int // in the view
	count int

	// jumping is "f", "t" or their capitals until the character follows.
	jumping  string
	lastJump jump

	prompt     *widget.Line // not nil while a search is being typed
	origin     vt.Position  // where that search began
	query      string
	backward   bool
	match      vt.Match
	marked     string // the query whose every match in view is marked
	missing    bool   // the query has no match
	stopSearch context.CancelFunc
}

// copyKeys lists copy mode's keys for the help screen and the manual.
var copyKeys = [...]widget.Hint{
	{Key: "h j k l, arrows", Label: "Move; a number first repeats any motion"},
	{Key: "w b e, W B E", Label: "Move by words, or by runs of non-blanks"},
	{Key: "f t, F T", Label: "Go to or next to a character of the row, right or left"},
	{Key: "; ,", Label: "Do that again, the same or the other way"},
	{Key: "0 ^ $", Label: "Go to the start, the first word or the end of the row"},
	{Key: "H M L", Label: "Go to the top, middle or bottom of the view"},
	{Key: "g G", Label: "Go to the oldest or the newest line"},
	{Key: "ctrl+u ctrl+d", Label: "Scroll half a page"},
	{Key: "pageup pagedown", Label: "Scroll a page"},
	{Key: "ctrl+y ctrl+e", Label: "Scroll a row"},
	{Key: "[ ]", Label: "Jump to the previous or the next prompt"},
	{Key: "? /", Label: "Search up or down"},
	{Key: "n N", Label: "Search again, the same or the other way"},
	{Key: "v space, V, ctrl+v", Label: "Select characters, lines or a rectangle"},
	{Key: "o", Label: "Go to the other end of the selection"},
	{Key: "y enter", Label: "Copy the selection and leave"},
	{Key: "Y", Label: "Copy the line and leave"},
	{Key: "O", Label: "Open the link under the cursor"},
	{Key: "q esc", Label: "Leave"},
}

func (v *terminalView) enterCopyMode() {
	if v.copy != nil {
		return
	}
	v.change(func(t *vt.Terminal) {
		cursor := t.Cursor()
		v.copy, v.selection = &copyMode{x: cursor.X, y: cursor.Y}, nil
		if v.scrolled {
			v.copy.x, v.copy.y = 0, v.pane.body.Height-1
		}
		v.scrollTo(t, v.viewTop(t))
	})
}

func (v *terminalView) copyKey(key vt.Key) {
	m, name := v.copy, bindingName(key)
	if m.prompt != nil {
		v.searchKey(key, name)
		return
	}
	if m.jumping != "" {
		if char, size := utf8.DecodeRuneInString(key.Typed()); size > 0 {
			m.lastJump = jump{char: char, backward: strings.HasPrefix(m.jumping, "shift+"), short: strings.HasSuffix(m.jumping, "t")}
			v.repeat(max(m.count, 1), func(t *vt.Terminal, i int) { v.jump(t, m.lastJump, i > 0) })
		}
		m.jumping, m.count = "", 0
		return
	}
	if len(name) == 1 && name[0] >= '0' && name[0] <= '9' && (name != "0" || m.count > 0) {
		m.count = min(m.count*10+int(name[0]-'0'), maxCount)
		return
	}
	times := max(m.count, 1)
	m.count = 0
	switch name {
	case "escape":
		if v.selection == nil {
			v.goLive()
		}
		v.selection = nil
	case "q", "ctrl+c":
		v.goLive()
	case "v", "space":
		v.toggleSelection(byCell)
	case "shift+v":
		v.toggleSelection(byLine)
	case "ctrl+v":
		v.toggleSelection(byBlock)
	case "f", "t", "shift+f", "shift+t":
		m.jumping, m.count = name, times
	case "shift+y":
		v.selection = nil
		v.toggleSelection(byLine)
		fallthrough
	case "y", "enter":
		if v.selection != nil {
			v.copySelection()
		}
		v.goLive()
	case "shift+o":
		var link string
		v.term.Read(func(t *vt.Terminal) { link, _, _ = t.LinkAt(v.cursor(t)) })
		v.pane.client.openLink(link)
	case "/", "?":
		v.beginSearch(name == "?")
	case "n", "shift+n":
		v.searchAgain(m.backward == (name == "n"))
	default:
		v.repeat(times, func(t *vt.Terminal, _ int) { v.move(t, name) })
	}
	v.pane.redraw()
}

func (v *terminalView) repeat(times int, motion func(t *vt.Terminal, round int)) {
	v.change(func(t *vt.Terminal) {
		for round := range times {
			motion(t, round)
		}
		v.followCursor(t)
	})
}

func (v *terminalView) cursor(t *vt.Terminal) vt.Position { return v.at(t, v.copy.x, v.copy.y) }

func (v *terminalView) toggleSelection(by unit) {
	v.term.Read(func(t *vt.Terminal) {
		switch at := v.cursor(t); {
		case v.selection == nil:
			v.selection = &selection{at, at, by}
		case v.selection.unit == by:
			v.selection = nil
		default:
			v.selection.unit = by
		}
	})
}

// followCursor keeps the copy cursor in the view, and the selection's head on it.
func (v *terminalView) followCursor(t *vt.Terminal) {
	m := v.copy
	if m == nil {
		return
	}
	m.x, m.y = max(0, min(m.x, v.pane.body.Width-1)), max(0, min(m.y, len(v.rows(t))-1))
	if v.selection != nil {
		v.selection.head = v.cursor(t)
	}
}
