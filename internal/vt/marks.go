package vt

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

var noticeStyle = Style{Attrs: Faint}

// promptState is what OSC 133 has said since the last command started.
type promptState struct {
	Open            bool // A
	Editing         bool // B: a line editor waits, and redraws when it needs to
	RedrawsLastLine bool // and not the whole prompt, as bash does
}

// shellMark handles OSC 133.
func (t *Terminal) shellMark(payload string) {
	fields := strings.Split(payload, ";")
	switch fields[0] {
	case "A":
		if slices.ContainsFunc(fields, func(f string) bool { return f == "k=s" || f == "k=c" || f == "k=r" }) {
			return // a continuation prompt, or one on the right
		}
		if !t.modes.AltScreen {
			t.freshLine()
			t.cursorLine().flags = t.cursorLine().flags&^CommandRow | PromptRow
			t.prompt = promptState{Open: true, RedrawsLastLine: slices.Contains(fields, "redraw=last")}
		}
		t.emit(Event{Kind: Prompt})
	case "B":
		t.prompt.Editing = t.prompt.Open
		t.emit(Event{Kind: PromptEnded})
	case "C":
		if y, ok := t.promptRow(); ok && t.prompt.Open {
			t.primary.lines[y].flags |= CommandRow
		}
		t.prompt = promptState{}
		t.emit(Event{Kind: CommandStarted})
	case "D":
		status := -1
		if len(fields) > 1 {
			if n, ok := parseNumber(fields[1]); ok {
				status = n
			}
		}
		t.emit(Event{Kind: CommandEnded, Number: status})
	}
}

// promptRow returns the nearest row of the primary screen, from the cursor up, where a prompt starts.
func (t *Terminal) promptRow() (int, bool) {
	for y := t.primaryCursor().Y; y >= 0; y-- {
		if t.primary.lines[y].flags&PromptRow != 0 {
			return y, true
		}
	}
	return 0, false
}

// freshLine puts the cursor at the start of a line.
func (t *Terminal) freshLine() {
	if t.cursor.X > t.leftEdge() || t.cursor.PendingWrap {
		t.carriageReturn()
		t.index()
	}
	t.endLineAbove(t.cursor.Y)
}

// Notice writes one dim line, flagged NoticeRow, below all that is on the
// screen, and leaves the cursor below it. It does not disturb a sequence that is half read.
func (t *Terminal) Notice(text string) {
	t.EndFrame()
	margins, settings := t.margins, t.settings
	t.resetMargins()
	t.settings.Autowrap, t.settings.Insert = true, false
	if last := t.screen.lastText(); last >= t.cursor.Y {
		t.cursor.Y, t.cursor.PendingWrap = last, true
	}
	t.freshLine()
	for clusters := displaywidth.StringGraphemes(Printable(text)); clusters.Next(); {
		if clusters.Width() > 0 && len(clusters.Value()) <= maxClusterBytes {
			t.printCluster([]byte(clusters.Value()), clusters.Width(), pen{ID: noticeStyle.id()})
			t.cursorLine().flags |= NoticeRow
		}
	}
	t.freshLine()
	t.margins, t.settings = margins, settings
}

// lastText returns the last row that is not blank, or -1.
func (s *screen) lastText() int {
	y := len(s.lines) - 1
	for y >= 0 && s.lines[y].isBlank() {
		y--
	}
	return y
}

// Mark flags the row above the cursor on the primary screen, which the next
// program will not erase, as a MarkedRow. The flag is saved with the row and
// follows it through rewrapping, which a number would not.
func (t *Terminal) Mark() {
	if y := t.primaryCursor().Y; y > 0 {
		t.primary.lines[y-1].flags |= MarkedRow
	}
}

// LastMark returns the newest row that Mark flagged. It may load every page.
func (t *Terminal) LastMark() (row int64, ok bool) {
	p, ok := firstWith(t.document(&t.primary).reader().above(maxRowNumber), MarkedRow)
	if !ok {
		return 0, false
	}
	return p.number(), true
}

// IdlePrompt returns the row of the newest prompt, if no command was run from it
// and it is among the last few lines.
func (t *Terminal) IdlePrompt() (row int64, ok bool) {
	d := t.document(&t.primary)
	d.first = max(d.first, t.history.open.first)
	lines := 0
	for p := range d.reader().above(t.top() + int64(t.primary.usedRows())) {
		if p.flags()&PromptRow != 0 {
			return p.number(), p.flags()&CommandRow == 0
		}
		if p.flags()&Wrapped == 0 {
			if lines++; lines >= maxPromptLines {
				break
			}
		}
	}
	return 0, false
}

// PromptBefore returns the nearest prompt on a row above p.
func (t *Terminal) PromptBefore(p Position) (Position, bool) {
	if at, ok := firstWith(t.document(t.screen).reader().above(p.Row), PromptRow); ok {
		return Position{Row: at.number()}, true
	}
	return p, false
}

// PromptAfter returns the nearest prompt on a row below p.
func (t *Terminal) PromptAfter(p Position) (Position, bool) {
	if at, ok := firstWith(t.document(t.screen).reader().below(p.Row+1), PromptRow); ok {
		return Position{Row: at.number()}, true
	}
	return p, false
}

// StoredRow returns row n as it is stored, not rewrapped; a blank row if there is none.
func (t *Terminal) StoredRow(n int64) Row {
	row := Row{Start: Position{Row: n}}
	for p := range t.document(t.screen).reader().below(n) {
		if p.number() == n {
			row = p.row()
		}
		break
	}
	row.Version = contentVersion(row.Runs)
	return row
}
