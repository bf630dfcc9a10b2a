package vt

import (
	"encoding/binary"
	"math/bits"
)

// A cell's byte is its character if that is ASCII, and otherwise one of these.
// The first four are in the order of the run kinds of a page.
const (
	narrowGlyph byte = 0x80 + iota
	wideGlyph
	narrowCluster
	wideCluster
	wideTail // the second half of a wide cell
)

// line is one row of a screen. It starts as a draft, and is expanded to cells
// when it is edited. The cells are parallel arrays, each allocated when first
// needed, so plain text costs one byte a cell.
type line struct {
	version  uint64 // 0 if changed since it was last read
	flags    RowFlags
	expanded bool
	draft    draft // valid unless expanded

	styled  bool
	unicode bool       // some cell may not be ASCII
	cells   []byte     // those past its length are blank
	styles  []styleID  // valid if styled
	glyphs  []glyph    // valid for narrowGlyph and wideGlyph cells
	rare    []rareCell // valid for cluster cells, and for styles with hasExtra
}

type rareCell struct {
	cluster string
	extra   *extra
}

// glyph is a rune as UTF-8, first byte lowest, so that storing it needs no encoding.
type glyph uint32

func (g glyph) size() int { return (bits.Len32(uint32(g)) + 7) >> 3 }

func (g glyph) appendTo(dst []byte) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(g))[:len(dst)+g.size()]
}

func (l *line) reset() {
	l.version, l.flags, l.expanded = 0, 0, false
	l.draft.reset()
}

// used returns the column from which the line is blank without having been written.
func (l *line) used() int { return pick(l.expanded, len(l.cells), l.draft.cols) }

// grown returns s with length n, or nil if s is not in use.
func grown[T any](s []T, n int) []T {
	if s == nil {
		return nil
	}
	bigger := make([]T, n)
	copy(bigger, s)
	return bigger
}

// grow makes room for n cells.
func (l *line) grow(n int) {
	n = (n + 31) &^ 31
	l.cells = append(make([]byte, 0, n), l.cells...)
	l.styles, l.glyphs, l.rare = grown(l.styles, n), grown(l.glyphs, n), grown(l.rare, n)
}

// extend makes the blanks before column n real cells.
func (l *line) extend(n int) {
	used := l.used()
	if n <= used {
		return
	}
	if !l.expanded {
		l.draft.extend(n)
		return
	}
	if n > cap(l.cells) {
		l.grow(n)
	}
	l.cells = l.cells[:n]
	fill(l.cells[used:], ' ')
	if l.styled {
		clear(l.styles[used:n])
	}
}

func (l *line) needStyles() {
	if l.styled {
		return
	}
	if l.styles == nil {
		l.styles = make([]styleID, cap(l.cells))
	}
	clear(l.styles[:len(l.cells)])
	l.styled = true
}

func (l *line) needGlyphs() {
	if l.glyphs == nil {
		l.glyphs = make([]glyph, cap(l.cells))
	}
	l.unicode = true
}

func (l *line) needRare() {
	if l.rare == nil {
		l.rare = make([]rareCell, cap(l.cells))
	}
}

// split blanks a wide character that lies across the boundary before column x.
func (l *line) split(x int) {
	if x == 0 || x >= l.used() {
		return
	}
	if l.expand(); l.cells[x] == wideTail {
		l.cells[x-1], l.cells[x] = ' ', ' '
		l.version = 0
	}
}

// paint gives columns x..end the pen's style and returns their cells, for the caller to fill.
func (l *line) paint(x, end int, p pen) []byte {
	l.expand()
	l.version = 0
	if end > len(l.cells) {
		if end > cap(l.cells) {
			l.grow(end)
		}
		if x > len(l.cells) {
			l.extend(x)
		}
		l.cells = l.cells[:end]
	}
	if p.ID != 0 || l.styled {
		l.needStyles()
		fill(l.styles[x:end], p.ID)
		if p.Extra != nil {
			l.needRare()
			fill(l.rare[x:end], rareCell{extra: p.Extra})
		}
	}
	return l.cells[x:end]
}

// erase blanks columns x..end with a background.
func (l *line) erase(x, end int, background styleID) {
	l.split(x)
	l.split(end)
	l.blank(x, end, background)
}

// blank is erase for columns whose boundaries have been split.
func (l *line) blank(x, end int, background styleID) {
	switch {
	case background != 0 || end < l.used():
		fill(l.paint(x, end, pen{ID: background}), ' ')
	case x == 0:
		l.version, l.expanded = 0, false
		l.draft.reset()
	case x < l.used():
		l.expand()
		l.cells, l.version = l.cells[:x], 0
	}
}

// copyFrom copies n cells from column from of src, which may be l, to column x.
// The boundaries of both ranges must have been split.
func (l *line) copyFrom(x int, src *line, from, n int) {
	if n <= 0 {
		return
	}
	l.version = 0
	l.expand()
	src.expand()
	src.extend(from + n)
	l.extend(x + n)
	copy(l.cells[x:], src.cells[from:from+n])
	if src.styled {
		l.needStyles()
		copy(l.styles[x:], src.styles[from:from+n])
	} else if l.styled {
		clear(l.styles[x : x+n])
	}
	if src.glyphs != nil && src.unicode {
		l.needGlyphs()
		copy(l.glyphs[x:], src.glyphs[from:from+n])
	}
	if src.rare != nil {
		l.needRare()
		copy(l.rare[x:], src.rare[from:from+n])
	}
}

// write puts a run of text, cols wide, at column x.
func (l *line) write(x int, text []byte, kind runKind, cols int, p pen) {
	if d := &l.draft; !l.expanded && x >= d.cols && p.Extra == nil {
		if x > d.cols {
			d.extend(x)
		}
		d.add(text, kind, cols, p.ID)
		l.version = 0
		return
	}
	if l.expand(); l.unicode {
		l.split(x)
		l.split(x + cols)
	}
	cells := l.paint(x, x+cols, p)
	if kind == narrowRun && len(text) == cols {
		copy(cells, text)
		return
	}
	l.needGlyphs()
	if kind.width() == 2 {
		fill(cells, wideTail)
	}
	if kind >= narrowClusterRun {
		l.needRare()
		cells[0], l.rare[x].cluster = narrowGlyph+byte(kind), string(text)
		return
	}
	for i := 0; i < cols; i += kind.width() {
		size := max(bits.LeadingZeros8(^text[0]), 1)
		var g glyph
		for j, b := range text[:size] {
			g |= glyph(b) << (8 * j)
		}
		cells[i], l.glyphs[x+i] = pick(size == 1 && kind == narrowRun, text[0], narrowGlyph+byte(kind)), g
		text = text[size:]
	}
}

// cellBefore returns the cell that ends at column end: its text, appended to buffer, its width and its style.
func (l *line) cellBefore(end int, buffer []byte) (text []byte, width int, p pen) {
	if d := &l.draft; !l.expanded && end == d.cols {
		return append(buffer, d.lastCluster()...), d.kind.width(), pen{ID: d.style}
	}
	l.expand()
	l.extend(end)
	l.split(end)
	x := pick(l.cells[end-1] == wideTail, end-2, end-1)
	switch c := l.cells[x]; {
	case c < narrowGlyph:
		text = append(buffer, c)
	case c < narrowCluster:
		text = l.glyphs[x].appendTo(buffer)
	default:
		text = append(buffer, l.rare[x].cluster...)
	}
	return text, end - x, l.penAt(x)
}

// penAt returns the style of a cell of an expanded line.
func (l *line) penAt(x int) pen {
	if !l.styled || x >= len(l.cells) {
		return pen{}
	}
	if id := l.styles[x]; id&hasExtra != 0 {
		return pen{id, l.rare[x].extra}
	}
	return pen{ID: l.styles[x]}
}

func (l *line) isBlank() bool {
	if l.expanded {
		return l.length() == 0
	}
	return len(l.draft.trimmed()) == 0
}

// length returns the number of cells worth storing: trailing blanks count only
// if they are styled, or the line goes on after them.
func (l *line) length() int {
	n := len(l.cells)
	if l.flags&Wrapped == 0 {
		for n > 0 && l.cells[n-1] == ' ' && (!l.styled || l.styles[n-1] == 0) {
			n--
		}
	}
	return n
}

// load replaces the line with as much of row as fits in cols.
func (l *line) load(row Row, cols int) {
	l.reset()
	l.flags = row.Flags
	x := 0
	for _, run := range row.Runs {
		head := run
		if x+run.Cols > cols {
			head, _ = run.split(cols - x)
		}
		if head.Cols > 0 {
			l.write(x, []byte(head.Text), head.kind(), head.Cols, head.pen())
		}
		if x += run.Cols; x >= cols {
			return
		}
	}
}
