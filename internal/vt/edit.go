package vt

import "slices"

// background returns the style that erased cells get.
func (t *Terminal) background() styleID { return t.cursor.Pen.ID & bgMask }

func (t *Terminal) cursorLine() *line { return t.screen.lines[t.cursor.Y] }

// eraseRows erases whole rows, with their marks.
func (t *Terminal) eraseRows(from, to int) {
	background := t.background()
	for _, l := range t.screen.lines[from:to] {
		l.reset()
		if background != 0 {
			l.blank(0, t.cols, background)
		}
	}
}

// endLineAbove ends the line of the row above y, whose continuation is gone.
func (t *Terminal) endLineAbove(y int) {
	if y > 0 {
		t.screen.lines[y-1].unwrap()
	} else if !t.modes.AltScreen {
		t.history.open.endLine()
	}
}

func (l *line) unwrap() {
	if l.flags&Wrapped != 0 {
		l.flags, l.version = l.flags&^Wrapped, 0
	}
}

// eraseCells erases columns x..end of the cursor's row. Its marks stay, for a
// shell announces its prompt before it clears the row for it.
func (t *Terminal) eraseCells(x, end int) {
	l := t.cursorLine()
	l.erase(x, end, t.background())
	if end == t.cols {
		l.unwrap()
		if x == 0 {
			l.flags &^= NoticeRow
		}
	}
}

// eraseUnprotected is the selective erase of columns x..end of row y.
func (t *Terminal) eraseUnprotected(y, x, end int) {
	for l := t.screen.lines[y]; x < end; x++ {
		if l.expand(); l.penAt(x).ID&protected == 0 {
			l.erase(x, x+1, t.background())
		}
	}
}

// eraseInLine is EL, or DECSEL if selective.
func (t *Terminal) eraseInLine(mode int, selective bool) {
	x, end := 0, t.cols
	switch mode {
	case 0:
		x = t.cursor.X
	case 1:
		end = t.cursor.X + 1
	case 2:
	default:
		return
	}
	t.cursor.PendingWrap = false
	if selective {
		t.eraseUnprotected(t.cursor.Y, x, end)
	} else {
		t.eraseCells(x, end)
	}
}

// eraseInDisplay is ED, or DECSED if selective.
func (t *Terminal) eraseInDisplay(mode int, selective bool) {
	from, to := 0, t.rows
	switch mode {
	case 0:
		from = t.cursor.Y + 1
	case 1:
		to = t.cursor.Y
	case 2:
		if !selective {
			t.keepOutputAbovePrompt()
		}
	case 3:
		t.ClearHistory()
		return
	default:
		return
	}
	t.eraseInLine(mode, selective)
	if !selective {
		t.eraseRows(from, to)
		if mode == 2 {
			t.endLineAbove(0)
		}
		return
	}
	for y := from; y < to; y++ {
		t.eraseUnprotected(y, 0, t.cols)
	}
}

// keepOutputAbovePrompt moves to history what Ctrl+L at a prompt is about to
// erase. A program that clears the screen to redraw it leaves nothing there.
func (t *Terminal) keepOutputAbovePrompt() {
	if !t.prompt.Editing || t.modes.AltScreen {
		return
	}
	for y, l := range slices.Backward(t.primary.lines) {
		if l.flags&PromptRow != 0 {
			for _, above := range t.primary.lines[:y] {
				t.history.push(above)
			}
			return
		}
	}
}

// scrollUp scrolls the region. Rows that leave the top of the primary screen go to history.
func (t *Terminal) scrollUp(n int) {
	m := &t.margins
	if m.Top > 0 || t.modes.AltScreen || !t.fullWidth() {
		t.deleteRows(m.Top, n)
		return
	}
	s := t.screen
	for range min(n, m.Bottom) {
		t.history.push(s.lines[0])
		t.eraseRows(0, 1)
		if m.Bottom == t.rows {
			s.lines = append(s.lines[1:], s.lines[0]) // moves one pointer, not all
		} else {
			rotateLeft(s.lines[:m.Bottom], 1)
		}
	}
}

// deleteRows removes n rows at y; the rest of the region moves up.
func (t *Terminal) deleteRows(y, n int) {
	bottom := t.margins.Bottom
	rows := t.screen.lines[y:bottom]
	n = min(n, len(rows))
	if !t.fullWidth() {
		for i, l := range rows {
			t.copyBetweenSides(l, rows, i+n)
		}
		return
	}
	rotateLeft(rows, n)
	t.eraseRows(bottom-n, bottom)
	t.endLineAbove(y)
}

// insertRows adds n blank rows at y; the rest of the region moves down.
func (t *Terminal) insertRows(y, n int) {
	rows := t.screen.lines[y:t.margins.Bottom]
	n = min(n, len(rows))
	if !t.fullWidth() {
		for i, l := range slices.Backward(rows) {
			t.copyBetweenSides(l, rows, i-n)
		}
		return
	}
	rotateLeft(rows, len(rows)-n)
	t.eraseRows(y, y+n)
	t.endLineAbove(y)
	t.endLineAbove(t.margins.Bottom)
}

func rotateLeft(rows []*line, n int) {
	if n == 1 {
		first := rows[0]
		copy(rows, rows[1:])
		rows[len(rows)-1] = first
		return
	}
	slices.Reverse(rows[:n])
	slices.Reverse(rows[n:])
	slices.Reverse(rows)
}

// copyBetweenSides gives dst the cells of rows[i] between the side margins, or blanks if there is no such row.
func (t *Terminal) copyBetweenSides(dst *line, rows []*line, i int) {
	left, right := t.margins.Left, t.margins.Right
	dst.erase(left, right, t.background())
	dst.unwrap()
	if i >= 0 && i < len(rows) {
		rows[i].split(left)
		rows[i].split(right)
		dst.copyFrom(left, rows[i], left, right-left)
	}
}

// shiftCells moves columns x..right of a line by n cells, rightward if n is
// positive, within those columns, and blanks what it uncovers.
func (t *Terminal) shiftCells(l *line, x, right, n int) {
	n = min(max(n, x-right), right-x)
	l.split(x)
	l.split(right)
	if n > 0 {
		l.split(right - n)
		l.copyFrom(x+n, l, x, right-x-n)
		l.blank(x, x+n, t.background())
	} else {
		l.split(x - n)
		l.copyFrom(x, l, x-n, right-x+n)
		l.blank(right+n, right, t.background())
	}
}

// shiftAtCursor is ICH, or DCH for a negative n.
func (t *Terminal) shiftAtCursor(n int) {
	if t.withinSides() {
		t.cursor.PendingWrap = false
		t.shiftCells(t.cursorLine(), t.cursor.X, t.margins.Right, n)
	}
}

// shiftColumns shifts every row of the region from column x: SL, SR, DECIC and DECDC.
func (t *Terminal) shiftColumns(x, n int) {
	if !t.withinMargins() {
		return
	}
	for _, l := range t.screen.lines[t.margins.Top:t.margins.Bottom] {
		t.shiftCells(l, x, t.margins.Right, n)
		l.unwrap()
	}
}

// alignmentPattern is DECALN.
func (t *Terminal) alignmentPattern() {
	t.resetMargins()
	t.moveTo(0, 0)
	for _, l := range t.screen.lines {
		l.reset()
		fill(l.paint(0, t.cols, pen{}), 'E')
	}
}
