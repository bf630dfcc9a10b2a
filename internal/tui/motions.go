package tui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"cmux/internal/vt"
)

// move does one of copy mode's motions, by the name of its key.
func (v *terminalView) move(t *vt.Terminal, key string) {
	m, height := v.copy, v.pane.body.Height
	// page scrolls, or at the end of history moves the cursor instead.
	page := func(rows int) {
		if !v.scroll(t, rows) {
			m.y += rows
		}
	}
	switch key {
	case "h", "left":
		for cells := v.cursorRow(t); m.x > 0; {
			if m.x--; m.x >= len(cells) || cells[m.x] != 0 {
				break
			}
		}
	case "l", "right":
		for cells := v.cursorRow(t); ; {
			if m.x++; m.x >= len(cells) || cells[m.x] != 0 {
				break
			}
		}
	case "k", "up":
		v.stepRow(t, -1)
	case "j", "down":
		v.stepRow(t, 1)
	case "0", "home":
		m.x = 0
	case "^":
		cells := v.cursorRow(t)
		for m.x = 0; m.x < len(cells)-1 && cells[m.x] == ' '; m.x++ {
		}
	case "$", "end":
		m.x = max(0, len(v.cursorRow(t))-1)
	case "w", "b", "e", "shift+w", "shift+b", "shift+e":
		v.moveByWord(t, key)
	case ";", ",":
		again := m.lastJump
		again.backward = again.backward != (key == ",")
		v.jump(t, again, true)
	case "shift+h":
		m.y = 0
	case "shift+m":
		m.y = height / 2
	case "shift+l":
		m.y = height - 1
	case "g":
		v.scrollTo(t, t.First())
		m.x, m.y = 0, 0
	case "shift+g":
		v.scrollTo(t, t.ScreenTop())
		m.x, m.y = 0, t.Cursor().Y
	case "ctrl+y":
		v.scroll(t, -1)
	case "ctrl+e":
		v.scroll(t, 1)
	case "ctrl+u":
		page(-height / 2)
	case "ctrl+d":
		page(height / 2)
	case "pageup", "ctrl+b":
		page(1 - height)
	case "pagedown", "ctrl+f":
		page(height - 1)
	case "[", "{":
		if prompt, ok := t.PromptBefore(v.cursor(t)); ok {
			v.reveal(t, prompt, 0)
		}
	case "]", "}":
		if prompt, ok := t.PromptAfter(v.cursor(t)); ok {
			v.reveal(t, prompt, 0)
		}
	case "o":
		if s := v.selection; s != nil {
			s.anchor, s.head = s.head, s.anchor
			v.reveal(t, s.head, height/2)
		}
	}
}

// stepRow moves the cursor one row up or down, and reports whether it could.
func (v *terminalView) stepRow(t *vt.Terminal, step int) bool {
	if y := v.copy.y + step; y >= 0 && y < v.pane.body.Height {
		v.copy.y = y
		return true
	}
	return v.scroll(t, step)
}

// reveal puts the cursor on a position. If that is out of view, the view moves
// to show it with some rows above.
func (v *terminalView) reveal(t *vt.Terminal, p vt.Position, above int) {
	find := func() bool {
		for y, row := range v.rows(t) {
			if x0, x1 := row.Span(p, vt.Position{Row: p.Row, Col: p.Col + 1}, v.pane.body.Width); x0 < x1 {
				v.copy.x, v.copy.y = x0, y
				return true
			}
		}
		return false
	}
	if !find() {
		v.scrollTo(t, t.Scroll(p, -above))
		find()
	}
}

// cursorRow returns the first rune of each cell of the cursor's row, without
// the blanks at its end. The right half of a wide character is 0.
func (v *terminalView) cursorRow(t *vt.Terminal) (cells []rune) {
	rows := v.rows(t)
	for _, run := range rows[max(0, min(v.copy.y, len(rows)-1))].Runs {
		for cluster, width := range run.Clusters() {
			char, _ := utf8.DecodeRuneInString(cluster)
			if cells = append(cells, char); width == 2 {
				cells = append(cells, 0)
			}
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == ' ' {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// jump is a motion to a character of the cursor's row.
type jump struct {
	char     rune
	backward bool
	short    bool // stop just before it
}

// jump stays put if there is no such character. Done again, a short one passes
// the character that it has stopped at.
func (v *terminalView) jump(t *vt.Terminal, j jump, again bool) {
	m, cells, step := v.copy, v.cursorRow(t), 1
	if j.backward {
		step = -1
	}
	before := m.x
	for x := min(m.x, len(cells)) + step; x >= 0 && x < len(cells); x += step {
		switch {
		case cells[x] == 0:
			continue
		case cells[x] != j.char:
		case !j.short:
			m.x = x
			return
		case before != m.x || !again:
			m.x = before
			return
		}
		before = x
	}
}

// moveByWord goes to the next start ("w"), the previous start ("b") or the next
// end ("e") of a word. As in vi, a run of punctuation is a word too, and with
// Shift only blanks part words.
func (v *terminalView) moveByWord(t *vt.Terminal, motion string) {
	m, cells := v.copy, v.cursorRow(t)
	motion, big := strings.CutPrefix(motion, "shift+")
	class := func(x int) int {
		if big {
			return min(wordClass(cells, x), 1)
		}
		return wordClass(cells, x)
	}
	step, beside := 1, -1
	switch motion {
	case "b":
		step, m.x = -1, min(m.x, len(cells))
	case "e":
		beside = 1
	}
	for {
		if m.x += step; m.x < 0 || m.x >= len(cells) {
			if !v.stepRow(t, step) {
				m.x = max(0, min(m.x, len(cells)-1))
				return
			}
			if cells, m.x = v.cursorRow(t), 0; step < 0 {
				m.x = max(0, len(cells)-1)
			}
		}
		if class(m.x) != 0 && class(m.x) != class(m.x+beside) {
			return
		}
	}
}

// wordClass is 0 for a blank, 1 for punctuation and 2 for a word's own characters.
func wordClass(cells []rune, x int) int {
	switch {
	case x < 0 || x >= len(cells) || cells[x] == ' ':
		return 0
	case cells[x] == 0:
		return wordClass(cells, x-1)
	case cells[x] == '_' || unicode.IsLetter(cells[x]) || unicode.IsDigit(cells[x]):
		return 2
	}
	return 1
}
