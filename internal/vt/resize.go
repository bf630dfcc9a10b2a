package vt

import "slices"

// Resize changes the size. The primary screen is rewrapped, and trades rows with
// history; the alternate screen is cropped, for its program redraws it.
func (t *Terminal) Resize(cols, rows int) {
	cols, rows = clampSize(cols, rows)
	if cols == t.cols && rows == t.rows {
		return
	}
	t.EndFrame()
	cursor := t.primaryCursor()
	used := max(t.primary.usedRows(), cursor.Y+1)
	plan := layout{
		top:    t.top(),
		cursor: Position{t.top() + int64(cursor.Y), cursor.X},
		fill:   used == t.rows,
		keep:   t.top() + int64(used),
	}
	if cursor.PendingWrap {
		plan.cursor.Col++
	}
	if y, ok := t.redrawnPrompt(); ok {
		plan.keep = t.top() + int64(y)
	}
	t.primary.appendTo(&t.history.open, used)

	t.tabs.resize(t.cols, cols)
	t.cols, t.rows = cols, rows
	t.resetMargins()
	t.layOut(plan)
	if t.modes.AltScreen {
		t.cropAlternate()
	} else {
		t.alternate.lines = nil
	}
	t.reportSize()
}

// redrawnPrompt returns the row from which a waiting shell will redraw. When
// the size changes the shell moves up by the rows that it last drew, and draws
// them again: had they been rewrapped, it would leave some behind or erase output.
func (t *Terminal) redrawnPrompt() (int, bool) {
	if !t.prompt.Editing || t.modes.AltScreen {
		return 0, false
	}
	y, ok := t.promptRow()
	if !ok {
		return 0, false
	}
	lines, lastLine := 0, y
	for i := y; i < t.cursor.Y; i++ {
		if t.primary.lines[i].flags&Wrapped == 0 {
			lines, lastLine = lines+1, i+1
		}
	}
	return pick(t.prompt.RedrawsLastLine, lastLine, y), lines < maxPromptLines
}

// layout says how to fill the primary screen from the end of the open page.
type layout struct {
	top    int64 // the first row that belongs on the screen
	cursor Position
	fill   bool  // take older rows too, if there is room
	keep   int64 // rows from here on are cropped, not rewrapped
}

// layOut moves the last rows of the open page to the primary screen.
func (t *Terminal) layOut(plan layout) {
	open := &t.history.open
	r := document{first: min(max(open.first, t.history.first()), plan.top), tail: []*Lines{open}}.reader()
	rewrapped := func(start, end int64) (rows []viewRow) {
		for start < end {
			line := r.line(start, end)
			rows, start = append(rows, rewrap(line, t.cols)...), start+int64(len(line))
		}
		return rows
	}
	start := r.lineStart(plan.top, r.first)
	rows := rewrapped(start, plan.keep)
	for p := range r.below(plan.keep) {
		rows = append(rows, viewRow{Row: p.row()})
	}
	for plan.fill && len(rows) < t.rows && start > r.first {
		end := start
		start = r.lineStart(end-1, r.first)
		rows = slices.Insert(rows, 0, rewrapped(start, end)...)
	}

	y := rowHolding(rows, plan.cursor)
	x := rows[y].column(plan.cursor, t.cols)
	overflow := min(max(len(rows)-t.rows, 0), y)
	open.truncate(int(start - open.first))
	for _, row := range rows[:overflow] {
		open.appendRow(row.Row)
	}
	t.primary.resize(t.rows)
	for i, l := range t.primary.lines {
		if overflow+i < len(rows) {
			l.load(rows[overflow+i].Row, t.cols)
		} else {
			l.reset()
		}
	}

	cursor, saved := t.primaryCursor(), &t.primary.Saved
	follows := saved.X == cursor.X && saved.Y == cursor.Y
	cursor.X, cursor.Y, cursor.PendingWrap = min(x, t.cols-1), y-overflow, x == t.cols
	if follows {
		saved.X, saved.Y, saved.PendingWrap = cursor.X, cursor.Y, cursor.PendingWrap
	}
}

func (t *Terminal) cropAlternate() {
	s := &t.alternate
	s.lines = s.lines[max(t.cursor.Y+1-t.rows, 0):]
	s.resize(t.rows)
	for _, l := range s.lines {
		l.erase(t.cols, MaxCols, 0)
		l.flags = 0
	}
	t.cursor.clamp(t.cols, t.rows)
}

// Restore returns a terminal with default modes whose history is pages (oldest
// first; none is loaded) and tail, which may be nil and is the terminal's
// from then on. The saved screen is on the screen, with the cursor at the start of the row below it.
func Restore(cols, rows, historyRows int, pages []*Page, tail *Lines) *Terminal {
	t := New(cols, rows, historyRows)
	t.history.addSaved(pages)
	top := t.top()
	if tail != nil {
		if t.history.open = *tail; tail.first < top {
			t.history.open = *tail.from(top) // an older tail repeats rows that were sealed since
		}
		t.history.open.screenRows = 0
		top = max(t.top()-int64(tail.screenRows), t.history.open.first)
	}
	t.layOutBelow(top, false)
	t.history.trim()
	return t
}

// layOutBelow puts the rows from top on the primary screen, and the cursor on a new row below them.
func (t *Terminal) layOutBelow(top int64, fill bool) {
	open := &t.history.open
	open.endLine()
	end := open.end()
	open.appendRow(Row{})
	t.layOut(layout{top: top, cursor: Position{Row: end}, fill: fill, keep: end})
}

// Cut forgets row n and all below it, in history and on the primary screen, and
// puts the cursor at the start of a row below what is left.
func (t *Terminal) Cut(n int64) {
	t.EndFrame()
	top := t.top()
	t.primary.appendTo(&t.history.open, int(min(max(n-top, 0), int64(t.rows))))
	t.history.cut(n)
	if n < top {
		t.layOutBelow(t.top(), true)
	} else {
		t.layOutBelow(top, false)
	}
}
