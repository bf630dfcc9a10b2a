package vt

import (
	"hash/maphash"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
)

// versions numbers the states of screen rows, across all terminals.
var versions atomic.Uint64

var versionSeed = sync.OnceValue(maphash.MakeSeed)

// RowVersion returns the Version of screen row y without building the row.
func (t *Terminal) RowVersion(y int) uint64 {
	switch {
	case y < 0 || y >= t.rows:
		return contentVersion(nil)
	case t.frozen != nil:
		return t.frozen.versions[y]
	}
	l := t.screen.lines[y]
	if l.version == 0 {
		l.version = versions.Add(1)
	}
	return l.version
}

// contentVersion is the version of a row of history: a hash, with the top bit
// set to keep it apart from those of screen rows.
func contentVersion(runs []Run) uint64 {
	var h maphash.Hash
	h.SetSeed(versionSeed())
	for _, run := range runs {
		maphash.WriteComparable(&h, run)
	}
	return h.Sum64() | 1<<63
}

// Row returns screen row y. Outside the screen it is blank.
func (t *Terminal) Row(y int) Row {
	var row Row
	switch {
	case y < 0 || y >= t.rows:
	case t.frozen != nil:
		row = t.frozen.lines.row(y)
	default:
		t.scratch.truncate(0)
		t.scratch.appendLine(t.screen.lines[y])
		row = t.scratch.row(0)
	}
	row.Start, row.Version = Position{Row: t.top() + int64(y)}, t.RowVersion(y)
	return row
}

// top returns the number of the screen's first row.
func (t *Terminal) top() int64 { return t.history.open.end() }

// First returns the oldest position of history.
func (t *Terminal) First() Position { return Position{Row: t.history.first()} }

// ScreenTop returns the position of the screen's first cell. A view from there is the live view.
func (t *Terminal) ScreenTop() Position { return Position{Row: t.top()} }

// historyDocument is valid until the terminal next changes.
func (t *Terminal) historyDocument() document {
	return document{t.history.first(), t.history.pages, []*Lines{&t.history.open}}
}

// View returns up to n rows from the one that holds top, with history rewrapped
// to the terminal's width. top is clamped to First..ScreenTop.
func (t *Terminal) View(top Position, n int) []Row {
	rows := make([]Row, 0, min(max(n, 0), t.rows))
	for row := range t.rowsFrom(top) {
		if len(rows) >= n {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

// rowsFrom yields the rows of a View that has no end.
func (t *Terminal) rowsFrom(top Position) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r := t.historyDocument().reader()
		for span, i := r.spanAt(top, t.cols); len(span) > 0; span, i = r.spanAfter(span, t.cols), 0 {
			for _, row := range span[i:] {
				if row.Version = contentVersion(row.Runs); !yield(row.Row) {
					return
				}
			}
		}
		for y := 0; y < t.rows && yield(t.Row(y)); y++ {
		}
	}
}

// Scroll returns the start of the row delta rows below (negative: above) the
// one that holds top, clamped to First..ScreenTop.
func (t *Terminal) Scroll(top Position, delta int) Position {
	r := t.historyDocument().reader()
	span, i := r.spanAt(top, t.cols)
	start := t.ScreenTop()
	if len(span) > 0 {
		start = span[0].Start
	}
	for i += min(delta, maxRowNumber); i < 0; i += len(span) {
		if span = r.spanBefore(start.Row, t.cols); len(span) == 0 {
			return start
		}
		start = span[0].Start
	}
	for ; i >= len(span); span = r.spanAfter(span, t.cols) {
		if len(span) == 0 {
			return t.ScreenTop()
		}
		i -= len(span)
	}
	return span[i].Start
}

// Offset returns about how many rows top lies above the screen, and how many
// there are in history: a scrollbar. Its inverse is
// Position{Row: ScreenTop().Row - above}.
func (t *Terminal) Offset(top Position) (above, total int) {
	total = int(t.top() - t.history.first())
	return int(min(max(t.top()-top.Row, 0), int64(total))), total
}

// A span is the rewrapped rows of one line. So that its cost has a bound, a line
// that has gone on for rewrapSpan stored rows starts a new span at each multiple
// of that number.

// spanAt returns the span that holds p, or else the next, and p's row in it.
func (r *reader) spanAt(p Position, cols int) ([]viewRow, int) {
	for at := range r.below(p.Row) {
		span := r.span(at.number(), cols)
		return span, rowHolding(span, p)
	}
	return nil, 0
}

func (r *reader) spanAfter(span []viewRow, cols int) []viewRow {
	next, _ := r.spanAt(Position{Row: span[len(span)-1].lastStored + 1}, cols)
	return next
}

func (r *reader) spanBefore(n int64, cols int) []viewRow {
	for at := range r.above(n) {
		return r.span(at.number(), cols)
	}
	return nil
}

// span returns the span that holds stored row n.
func (r *reader) span(n int64, cols int) []viewRow {
	anchor := n - n%rewrapSpan
	start := r.lineStart(n, anchor-rewrapSpan)
	if start <= anchor-rewrapSpan {
		start = anchor
	}
	return rewrap(r.line(start, (start+2*rewrapSpan-1)/rewrapSpan*rewrapSpan), cols)
}

// viewRow is a rewrapped row, and the last stored row that it stands for.
type viewRow struct {
	Row
	lastStored int64
}

// rowHolding returns the last of rows that starts at or before p, or the first.
func rowHolding(rows []viewRow, p Position) int {
	i := len(rows) - 1
	for i > 0 && rows[i].Start.Compare(p) > 0 {
		i--
	}
	return i
}

// rewrap lays the consecutive stored rows of one line out at a width.
func rewrap(stored []Row, cols int) []viewRow {
	last := stored[len(stored)-1]
	if len(stored) == 1 && last.Cols() <= cols {
		return []viewRow{{last, last.Start.Row}}
	}
	var rows []viewRow
	current, x := Row{Start: stored[0].Start}, 0
	for i, src := range stored {
		at := src.Start
		if i > 0 {
			current.joins = append(current.joins, x)
		}
		for _, run := range src.Runs {
			for run.Cols > 0 {
				head, rest := run, Run{}
				if x+run.Cols > cols {
					head, rest = run.split(cols - x)
				}
				if head.Cols == 0 && x == 0 { // a wide character in one column
					head, rest = run.split(2)
					head.Text, head.Cols, head.Shape = "\ufffd", 1, Narrow
					at.Col++
				}
				if head.Cols == 0 {
					current.Flags |= Wrapped
					if at.Col == 0 {
						current.joins = current.joins[:len(current.joins)-1]
					}
					rows = append(rows, viewRow{Row: current})
					current, x = Row{Start: at}, 0
					continue
				}
				current.Runs = append(current.Runs, head)
				current.Flags |= src.Flags & NoticeRow
				if at.Col == 0 {
					current.Flags |= src.Flags &^ Wrapped
				}
				run, x, at.Col = rest, x+head.Cols, at.Col+head.Cols
			}
		}
		if len(src.Runs) == 0 {
			current.Flags |= src.Flags &^ Wrapped
		}
	}
	rows = append(rows, viewRow{Row: current})
	// A background painted to the right edge must not add rows in a narrower view.
	for last.Flags&Wrapped == 0 && len(rows) > 1 && strings.TrimLeft(rows[len(rows)-1].Text(), " ") == "" {
		rows = rows[:len(rows)-1]
	}
	end := &rows[len(rows)-1]
	end.Flags, end.lastStored = end.Flags&^Wrapped|last.Flags&Wrapped, last.Start.Row
	return rows
}
