// Package frame is the picture on the host terminal: a grid of cells to draw
// on, and a writer that sends only what has changed.
package frame

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unique"

	"github.com/clipperhouse/displaywidth"

	"cmux/internal/session"
	"cmux/internal/vt"
)

// Rect is an area in cells.
type Rect = session.Rect

// cell is comparable and small, so that comparing frames is cheap.
type cell struct {
	char  rune
	width uint8 // 0 for the right half of a wide character
	style vt.Style
	extra unique.Handle[extra] // zero for most cells
}

type extra struct{ cluster, link string }

func blank(style vt.Style) cell { return cell{char: ' ', width: 1, style: style} }

func (c cell) extras() extra {
	if c.extra == (unique.Handle[extra]{}) {
		return extra{}
	}
	return c.extra.Value()
}

// Frame is one whole picture.
type Frame struct {
	cols, rows int
	cells      []cell
	touched    []bool // by row, since the writer last looked
	cursor     vt.Cursor
}

// New returns a blank frame.
func New(cols, rows int) *Frame {
	f := new(Frame)
	f.Reset(cols, rows)
	return f
}

// Reset makes the frame a blank one of that size, in the same memory if it fits.
func (f *Frame) Reset(cols, rows int) {
	*f = Frame{cols: cols, rows: rows, cells: slices.Grow(f.cells[:0], cols*rows)[:cols*rows], touched: make([]bool, rows)}
	f.Canvas().Fill(vt.Style{})
}

// Canvas returns the whole frame to draw on.
func (f *Frame) Canvas() Canvas { return Canvas{f, Rect{Width: f.cols, Height: f.rows}} }

func (f *Frame) row(y int) []cell { return f.cells[y*f.cols : (y+1)*f.cols] }

// Canvas is a part of a frame. Its methods count from its own top left corner
// and clip to it; its Rect is in the frame's coordinates.
type Canvas struct {
	frame *Frame
	Rect
}

// Sub returns a part of the canvas.
func (c Canvas) Sub(x, y, width, height int) Canvas {
	left, top := min(max(x, 0), c.Width), min(max(y, 0), c.Height)
	right, bottom := min(max(x+width, left), c.Width), min(max(y+height, top), c.Height)
	return Canvas{c.frame, Rect{X: c.X + left, Y: c.Y + top, Width: right - left, Height: bottom - top}}
}

// At is Sub for a rectangle.
func (c Canvas) At(r Rect) Canvas { return c.Sub(r.X, r.Y, r.Width, r.Height) }

// Line returns row y.
func (c Canvas) Line(y int) Canvas { return c.Sub(0, y, c.Width, 1) }

// Inset returns the canvas without a margin of columns on each side.
func (c Canvas) Inset(margin int) Canvas { return c.Sub(margin, 0, c.Width-2*margin, c.Height) }

// edit returns row y of the canvas, or nil if there is none.
func (c Canvas) edit(y int) []cell {
	if y < 0 || y >= c.Height {
		return nil
	}
	c.frame.touched[c.Y+y] = true
	return c.frame.row(c.Y + y)[c.X : c.X+c.Width]
}

// Fill blanks the canvas.
func (c Canvas) Fill(style vt.Style) { c.Tile(' ', style) }

// Tile covers the canvas with one narrow character.
func (c Canvas) Tile(char rune, style vt.Style) {
	for y := range c.Height {
		row := c.edit(y)
		for x := range row {
			row[x] = cell{char: char, width: 1, style: style}
		}
	}
}

// Tiled returns rectangles, in the frame's coordinates, that make up what is
// left of a Tile with no background after all that was drawn over it.
func (c Canvas) Tiled(char rune) (rects []Rect) {
	for y := c.Y; y < c.Y+c.Height; y++ {
		row, end := c.frame.row(y), c.X+c.Width
		for x := c.X; x < end; x++ {
			start := x
			for x < end && row[x].char == char && row[x].style.Bg == 0 {
				x++
			}
			above := slices.IndexFunc(rects, func(r Rect) bool { return r.X == start && r.Width == x-start && r.Y+r.Height == y })
			if above >= 0 {
				rects[above].Height++
			} else if x > start {
				rects = append(rects, Rect{X: start, Y: y, Width: x - start, Height: 1})
			}
		}
	}
	return rects
}

// Restyle changes the style of every cell.
func (c Canvas) Restyle(change func(*vt.Style)) {
	for y := range c.Height {
		row := c.edit(y)
		for x := range row {
			change(&row[x].style)
		}
	}
}

// Text draws untrusted text on one row, with an ellipsis if it does not fit,
// and returns the column after it. A style with no background keeps the one
// that is there.
func (c Canvas) Text(x, y int, text string, style vt.Style) int {
	row := c.edit(y)
	if x < 0 || x >= len(row) {
		return x
	}
	if under := row[x].style; style.Bg == 0 && under.Attrs&vt.Inverse != 0 {
		style = vt.Style{Attrs: style.Attrs&^vt.Faint | vt.Inverse}
	} else if style.Bg == 0 {
		style.Bg = under.Bg
	}
	for clusters := displaywidth.StringGraphemes(Fit(text, len(row)-x)); clusters.Next(); {
		x = put(row, x, clusters.Value(), clusters.Width(), style, "")
	}
	return x
}

// TextRight draws text so that it ends before column end, and returns the
// column where it starts.
func (c Canvas) TextRight(end, y int, text string, style vt.Style) int {
	x := max(0, end-Width(text))
	c.Sub(0, 0, end, c.Height).Text(x, y, text, style)
	return x
}

// Runs replaces row y with runs of a terminal, or any others that are known to
// hold no control character.
func (c Canvas) Runs(y int, runs []vt.Run) {
	row, x := c.edit(y), 0
	for _, run := range runs {
		if run.Shape == vt.Narrow && run.Link == "" {
			for _, char := range run.Text {
				if x >= len(row) {
					return
				}
				row[x] = cell{char: char, width: 1, style: run.Style}
				x++
			}
			continue
		}
		for cluster, width := range run.Clusters() {
			x = put(row, x, cluster, width, run.Style, run.Link)
		}
	}
	for ; x < len(row); x++ {
		row[x] = blank(vt.Style{})
	}
}

func put(row []cell, x int, cluster string, width int, style vt.Style, link string) int {
	if width == 0 || x >= len(row) {
		return x
	}
	if x+width > len(row) {
		row[x] = blank(style)
		return len(row)
	}
	char, size := utf8.DecodeRuneInString(cluster)
	if size == len(cluster) {
		cluster = ""
	}
	row[x] = cell{char: char, width: uint8(width), style: style}
	if cluster != "" || link != "" {
		row[x].extra = unique.Make(extra{cluster, link})
	}
	if width == 2 {
		row[x+1] = cell{style: style}
	}
	return x + width
}

// Cursor returns the frame's cursor, in the frame's coordinates.
func (c Canvas) Cursor() vt.Cursor { return c.frame.cursor }

// SetCursor places the frame's one cursor. Outside the canvas it is hidden.
func (c Canvas) SetCursor(cursor vt.Cursor) {
	cursor.X, cursor.Y = cursor.X+c.X, cursor.Y+c.Y
	if !c.Contains(cursor.X, cursor.Y) {
		cursor = vt.Cursor{}
	}
	c.frame.cursor = cursor
}

// Width returns the columns that Text takes for text.
func Width(text string) int { return displaywidth.String(vt.Printable(text)) }

// Fit makes text printable and cuts its end to fit in width columns.
func Fit(text string, width int) string {
	if width <= 0 {
		return ""
	}
	return displaywidth.TruncateString(vt.Printable(text), width, "…")
}

// Wrap breaks text into lines of at most width columns, at spaces where it can.
func Wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		for rest, more := vt.Printable(paragraph), true; more; more = rest != "" {
			head := displaywidth.TruncateString(rest, max(width, 2), "")
			if space := strings.LastIndexByte(head, ' '); space > 0 && len(head) < len(rest) && rest[len(head)] != ' ' {
				head = head[:space]
			}
			lines, rest = append(lines, head), strings.TrimLeft(rest[len(head):], " ")
		}
	}
	return lines
}
