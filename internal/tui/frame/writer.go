package frame

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"cmux/internal/vt"
)

const (
	// minErase is the run of blanks from which erasing is shorter than spaces.
	minErase = 8
	// spill is how far a host that draws a cluster's parts apart may overrun it.
	spill = 8
)

// Writer turns frames into output. It assumes that the host does not wrap.
// Call Reset before the first frame.
type Writer struct {
	recolor func(vt.Style) vt.Style
	painted bool // the default background is recoloured, so erasing does not give it
	known   bool // the host's screen is as shown
	shown   Frame
	out     []byte
	x, y    int // the host's cursor; x is negative when unknown
	style   vt.Style
	link    string
	shape   int // of the cursor, as DECSCUSR numbers it
	changed []int
}

// Reset makes the next frame start by clearing the screen. From then on every
// style passes through recolor on its way out.
func (w *Writer) Reset(recolor func(vt.Style) vt.Style) {
	w.recolor, w.painted, w.known = recolor, recolor(vt.Style{}).Bg != 0, false
}

// Reshaped reports whether the host's cursor has a shape other than its own.
func (w *Writer) Reshaped() bool { return w.shape != 0 }

// Append appends what changes the last frame into f. A change to several rows
// is one synchronized update; a change to one is as few bytes as can be.
func (w *Writer) Append(dst []byte, f *Frame) []byte {
	w.out = dst
	restart := !w.known || w.shown.cols != f.cols || w.shown.rows != f.rows
	if restart {
		w.known = true
		w.shown.Reset(f.cols, f.rows)
		if w.painted {
			clear(w.shown.cells)
		}
		w.shown.cursor.Visible = true
	}
	w.changed = w.changed[:0]
	for y, touched := range f.touched {
		if (touched || restart) && !slices.Equal(f.row(y), w.shown.row(y)) {
			w.changed = append(w.changed, y)
		}
	}
	clear(f.touched)

	whole := restart || len(w.changed) > 1
	if whole {
		w.out = append(w.out, ansi.SetModeSynchronizedOutput...)
		w.showCursor(false)
	}
	if restart {
		w.x, w.style = -1, vt.Style{}
		w.out = append(w.recolor(w.style).AppendSGR(w.out), ansi.EraseEntireScreen...)
	}
	for _, y := range w.changed {
		w.writeRow(y, f.row(y), w.shown.row(y))
	}
	w.setLink("")
	w.placeCursor(f.cursor)
	if whole {
		w.out = append(w.out, ansi.ResetModeSynchronizedOutput...)
	}
	dst, w.out = w.out, nil
	return dst
}

// Disturb says that other output has moved the host's cursor.
func (w *Writer) Disturb() { w.x = -1 }

func (w *Writer) writeRow(y int, row, shown []cell) {
	mend(row)
	rewriteTo := 0
	for x := 0; x < len(row); {
		c := row[x]
		if c.width == 0 || (c == shown[x] && x >= rewriteTo) {
			x++
			continue
		}
		w.moveTo(x, y)
		w.setStyle(c.style)
		extras := c.extras()
		w.setLink(extras.link)
		if n := w.erasable(row[x:]); n > 0 {
			w.csi(n, 'X')
			x += n
			continue
		}
		x += int(c.width)
		w.x = x
		// Hosts differ on the width of clusters and emoji. Whatever this one
		// thinks, the cells around such a glyph stay where they belong.
		if extras.cluster != "" || (c.width == 2 && !settledWide(c.char)) {
			w.csi(int(c.width), 'X')
			w.x, rewriteTo = -1, x+spill
		}
		if extras.cluster != "" {
			w.out = append(w.out, extras.cluster...)
		} else {
			w.out = utf8.AppendRune(w.out, c.char)
		}
	}
	copy(shown, row)
}

// mend blanks the halves of wide characters that drawing has cut in two.
func mend(row []cell) {
	for x, c := range row {
		widow := c.width == 2 && (x+1 == len(row) || row[x+1].width != 0)
		orphan := c.width == 0 && (x == 0 || row[x-1].width != 2)
		if widow || orphan {
			row[x] = blank(c.style)
		}
	}
}

// settledWide reports whether every terminal gives char two columns.
func settledWide(char rune) bool { return char >= 0x3040 && char < 0xFF61 }

// erasable counts the leading cells that are best sent as an erase. Only the
// default background is, since not every host erases in colour.
func (w *Writer) erasable(cells []cell) int {
	n := 0
	for !w.painted && n < len(cells) && cells[n] == blank(vt.Style{}) {
		n++
	}
	if n < minErase {
		return 0
	}
	return n
}

func (w *Writer) csi(n int, final byte) {
	w.out = append(strconv.AppendInt(append(w.out, "\x1b["...), int64(n), 10), final)
}

func (w *Writer) moveTo(x, y int) {
	switch {
	case w.x < 0 || w.y != y:
		w.csi(y+1, ';')
		w.out = append(strconv.AppendInt(w.out, int64(x+1), 10), 'H')
	case w.x != x:
		w.csi(x+1, 'G')
	}
	w.x, w.y = x, y
}

func (w *Writer) setStyle(style vt.Style) {
	if style != w.style {
		w.style, w.out = style, w.recolor(style).AppendSGR(w.out)
	}
}

func (w *Writer) setLink(link string) {
	if link != w.link {
		w.link, w.out = link, append(w.out, "\x1b]8;;"+link+"\x1b\\"...)
	}
}

func (w *Writer) showCursor(visible bool) {
	switch {
	case visible == w.shown.cursor.Visible:
	case visible:
		w.out = append(w.out, ansi.ShowCursor...)
	default:
		w.out = append(w.out, ansi.HideCursor...)
	}
	w.shown.cursor.Visible = visible
}

// placeCursor also moves a hidden cursor, where input methods put their window.
func (w *Writer) placeCursor(cursor vt.Cursor) {
	w.moveTo(cursor.X, cursor.Y)
	shape := 2 * int(cursor.Shape)
	if cursor.Blink && shape > 0 {
		shape--
	}
	if cursor.Visible && shape != w.shape {
		w.shape, w.out = shape, append(w.out, ansi.SetCursorStyle(shape)...)
	}
	w.showCursor(cursor.Visible)
}
