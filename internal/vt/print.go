package vt

import (
	"encoding/binary"
	"unicode/utf8"
)

// printer is what printing remembers from one character to the next.
type printer struct {
	Last        rune  // for REP; 0 after a control
	AfterJoiner bool  // the last rune was a joiner, so the next may belong to it
	SingleShift uint8 // the character set for the next character only, if not 0
}

// room wraps if that is due, and returns how many cells are left in the row.
func (t *Terminal) room() int {
	if t.cursor.PendingWrap && t.settings.Autowrap {
		t.wrap(t.cols)
	}
	return t.rightEdge() - t.cursor.X
}

// wrap continues the line on the next row; this one holds used cells of it.
func (t *Terminal) wrap(used int) {
	if t.fullWidth() {
		l := t.cursorLine()
		l.extend(used)
		l.flags, l.version = l.flags|Wrapped, 0
	}
	t.index()
	t.cursor.X = t.margins.Left
}

// advance moves the cursor over n cells that are about to be written, of the
// room that is left, and returns where they start.
func (t *Terminal) advance(n, room int) (*line, int) {
	l, x := t.cursorLine(), t.cursor.X
	if t.settings.Insert {
		t.shiftCells(l, x, x+room, n)
	}
	t.cursor.X, t.cursor.PendingWrap = x+min(n, room-1), n == room
	return l, x
}

func (t *Terminal) translating() bool {
	return t.cursor.Charsets[t.cursor.Shift&3] != 0 || t.printer.SingleShift != 0
}

// appendable returns the cursor's draft, and how many cells can be added to it
// with nothing else to do: no wrap, no edit, no mode to honour.
func (t *Terminal) appendable() (*line, int) {
	l, c := t.cursorLine(), &t.cursor
	if l.expanded || c.X != l.draft.cols || c.PendingWrap || c.Pen.Extra != nil || t.translating() {
		return l, 0
	}
	return l, t.margins.Right - 1 - c.X
}

// printASCII writes printable ASCII, a row at a time.
func (t *Terminal) printASCII(text []byte) {
	t.printer.Last, t.printer.AfterJoiner = rune(text[len(text)-1]), false
	if l, room := t.appendable(); len(text) <= room {
		l.draft.add(text, narrowRun, len(text), t.cursor.Pen.ID)
		l.version, t.cursor.X = 0, l.draft.cols
		return
	}
	if t.translating() {
		for _, b := range text {
			shift := t.cursor.Shift
			if t.printer.SingleShift != 0 {
				shift, t.printer.SingleShift = t.printer.SingleShift, 0
			}
			t.printer.Last = t.cursor.Charsets[shift&3].translate(b)
			t.printAlone(t.printer.Last, 1)
		}
		return
	}
	for len(text) > 0 {
		room := t.room()
		n := min(len(text), room)
		l, x := t.advance(n, room)
		l.write(x, text[:n], narrowRun, n, t.cursor.Pen)
		text = text[n:]
	}
}

// printUnicode writes text that starts beyond ASCII, and returns how many bytes
// it took: none only if p is the start of a rune.
func (t *Terminal) printUnicode(p []byte) int {
	if n := t.printSimpleRunes(p); n > 0 {
		return n
	}
	if !utf8.FullRune(p) {
		return 0
	}
	r, size := utf8.DecodeRune(p)
	t.printRune(r)
	return size
}

// printSimpleRunes is the fast path for text in which each rune is a cell of its
// own. It stops at anything else, at the end of the row, and near the end of p.
func (t *Terminal) printSimpleRunes(p []byte) int {
	if t.printer.AfterJoiner || t.cursor.PendingWrap || t.translating() {
		return 0
	}
	l, free := t.appendable()
	rest, kind := p, wideRun
	for room := t.room(); ; kind ^= wideRun {
		var size, cols int
		if kind == wideRun {
			size, cols = widePrefix(rest, room)
		} else {
			size, cols = narrowPrefix(rest, room)
		}
		if size == 0 {
			if kind == wideRun && len(rest) == len(p) {
				continue
			}
			break
		}
		if free -= cols; free >= 0 {
			l.draft.add(rest[:size], kind, cols, t.cursor.Pen.ID)
			l.version, t.cursor.X = 0, l.draft.cols
		} else {
			l, x := t.advance(cols, room)
			l.write(x, rest[:size], kind, cols, t.cursor.Pen)
		}
		rest, room = rest[size:], room-cols
	}
	if len(rest) < len(p) {
		t.printer.Last, _ = utf8.DecodeLastRune(p[:len(p)-len(rest)])
	}
	return len(p) - len(rest)
}

// threeByteRune decodes three bytes of the right form, or returns 0 if they are overlong. A surrogate passes, but has no class.
func threeByteRune(w uint32) rune {
	if r := rune(w&0x0f<<12 | w>>2&0xfc0 | w>>16&0x3f); r >= 0x800 {
		return r
	}
	return 0
}

// fourByteRune is threeByteRune for four bytes that start with 0xF0, as emoji do.
func fourByteRune(w uint32) rune {
	if r := rune(w&0x3f00<<4 | w>>10&0xfc0 | w>>24&0x3f); r >= 0x10000 {
		return r
	}
	return 0
}

// widePrefix measures the simple wide runes at the start of p that fit in room cells.
func widePrefix(p []byte, room int) (size, cols int) {
	for ; size+4 <= len(p) && cols+1 < room; cols += 2 {
		w := binary.LittleEndian.Uint32(p[size : size+4])
		if w&0xc0c0f0 == 0x8080e0 && knownClass(threeByteRune(w)) == 2 {
			size += 3
		} else if w&0xc0c0c0ff == 0x808080f0 && knownClass(fourByteRune(w)) == 2 {
			size += 4
		} else {
			break
		}
	}
	return size, cols
}

// narrowPrefix is widePrefix for narrow runes, ASCII among them.
func narrowPrefix(p []byte, room int) (size, cols int) {
	for ; size+4 <= len(p) && cols < room; cols++ {
		w := binary.LittleEndian.Uint32(p[size : size+4])
		if byte(w)-' ' < del-' ' {
			size++
		} else if w&0xc0e0 == 0x80c0 {
			const letters uint32 = 0x3cff8 // first bytes with only simple runes: U+00C0 to U+02FF, U+0380 to U+047F
			if letters>>(w&0x1f)&1 == 0 && (w&0x1e == 0 || knownClass(rune(w&0x1f<<6|w>>8&0x3f)) != 1) {
				break
			}
			size += 2
		} else if w&0xc0c0f0 == 0x8080e0 && knownClass(threeByteRune(w)) == 1 {
			size += 3
		} else {
			break
		}
	}
	return size, cols
}

// printRune writes any rune beyond ASCII. One that has no width and joins nothing is dropped.
func (t *Terminal) printRune(r rune) {
	class := classOf(r)
	mayJoin := class&joiner != 0 || t.printer.AfterJoiner && class != 0
	t.printer.AfterJoiner = class&joiner != 0
	if mayJoin && t.joinPrevious(r) {
		return
	}
	if width := int(class &^ joiner); width > 0 {
		t.printer.Last = r
		t.printAlone(r, width)
	}
}

func (t *Terminal) printAlone(r rune, width int) {
	var buffer [utf8.UTFMax]byte
	t.printCluster(utf8.AppendRune(buffer[:0], r), width, t.cursor.Pen)
}

func (t *Terminal) printCluster(text []byte, width int, p pen) {
	room := t.room()
	if width > room {
		if !t.settings.Autowrap || t.margins.Right-t.margins.Left < width {
			return
		}
		t.cursorLine().erase(t.cursor.X, t.cursor.X+1, 0)
		t.wrap(t.cursor.X)
		room = t.room()
	}
	l, x := t.advance(width, room)
	l.write(x, text, clusterKind(text, width), width, p)
}

func clusterKind(text []byte, width int) runKind {
	_, size := utf8.DecodeRune(text)
	return pick(size == len(text), narrowRun, narrowClusterRun) + runKind(width-1)
}

// joinPrevious adds r to the cell before the cursor, if they are one grapheme cluster.
func (t *Terminal) joinPrevious(r rune) bool {
	l, end := t.cursorLine(), t.cursor.X
	if t.cursor.PendingWrap {
		end++
	}
	if end == 0 {
		return false
	}
	var buffer [maxClusterBytes + utf8.UTFMax]byte
	text, width, p := l.cellBefore(end, buffer[:0])
	text = utf8.AppendRune(text, r)
	joinedWidth := t.cachedClusterWidth(text)
	if joinedWidth < 0 || len(text) > maxClusterBytes {
		return joinedWidth >= 0
	}
	if joinedWidth > width && (end >= t.rightEdge() || t.settings.Insert) {
		l.expand()
	}
	if !l.expanded {
		l.draft.removeLast()
	}
	x := end - width
	if joinedWidth > width && (end < t.rightEdge() || t.settings.Autowrap && t.margins.Right-t.margins.Left > 1) {
		t.cursor.X, t.cursor.PendingWrap = x, false
		if t.settings.Insert {
			t.shiftAtCursor(-1)
		}
		t.printCluster(text, 2, p)
	} else {
		l.write(x, text, clusterKind(text, width), width, p)
	}
	return true
}

func (t *Terminal) cachedClusterWidth(text []byte) int {
	width, ok := t.clusterWidths[string(text)]
	if !ok {
		if t.clusterWidths == nil || len(t.clusterWidths) >= maxCachedClusters {
			t.clusterWidths = map[string]int{}
		}
		key := string(text)
		width = clusterWidth(key)
		t.clusterWidths[key] = width
	}
	return width
}

// repeatLast is REP.
func (t *Terminal) repeatLast(n int) {
	r := t.printer.Last
	if width := int(classOf(r) &^ joiner); width > 0 {
		for range min(n, maxRepeat) {
			t.printAlone(r, width)
		}
	}
}
