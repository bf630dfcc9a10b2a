package vt

// CursorShape is the form of the cursor.
type CursorShape uint8

// The cursor shapes.
const (
	DefaultCursor CursorShape = iota // the program chose none
	BlockCursor
	UnderlineCursor
	BarCursor
)

// Cursor is the cursor on the screen, counted from 0.
type Cursor struct {
	X, Y           int
	Shape          CursorShape
	Blink, Visible bool
}

// Cursor returns the cursor.
func (t *Terminal) Cursor() Cursor {
	if t.frozen != nil {
		return t.frozen.cursor
	}
	return Cursor{t.cursor.X, t.cursor.Y, t.settings.CursorShape, t.settings.CursorBlink, t.settings.CursorVisible}
}

// cursor is all that DECSC saves.
type cursor struct {
	X, Y        int
	PendingWrap bool // the last column was just written: the next character wraps
	Origin      bool // positions count from the margins
	Pen         pen
	Charsets    [4]charset
	Shift       uint8 // which of Charsets is in use
}

func (c *cursor) clamp(cols, rows int) {
	c.X, c.Y = min(max(c.X, 0), cols-1), min(max(c.Y, 0), rows-1)
}

// margins is the scrolling region: Top <= y < Bottom, Left <= x < Right.
type margins struct{ Top, Bottom, Left, Right int }

func (t *Terminal) resetMargins() { t.margins = margins{0, t.rows, 0, t.cols} }

func (t *Terminal) fullWidth() bool { return t.margins.Left == 0 && t.margins.Right == t.cols }

func (t *Terminal) withinSides() bool {
	return t.cursor.X >= t.margins.Left && t.cursor.X < t.margins.Right
}

func (t *Terminal) withinMargins() bool {
	return t.withinSides() && t.cursor.Y >= t.margins.Top && t.cursor.Y < t.margins.Bottom
}

// leftEdge and rightEdge return the margin, or the screen's edge if the cursor is beyond the margin.
func (t *Terminal) leftEdge() int {
	if t.cursor.X < t.margins.Left {
		return 0
	}
	return t.margins.Left
}

func (t *Terminal) rightEdge() int {
	if t.cursor.X >= t.margins.Right {
		return t.cols
	}
	return t.margins.Right
}

// origin returns the region that addresses refer to.
func (t *Terminal) origin() margins {
	if t.cursor.Origin {
		return t.margins
	}
	return margins{0, t.rows, 0, t.cols}
}

// address returns the cursor's place as a program counts it, but from 0.
func (t *Terminal) address() (x, y int) {
	o := t.origin()
	return max(t.cursor.X-o.Left, 0), max(t.cursor.Y-o.Top, 0)
}

// moveTo is the inverse of address.
func (t *Terminal) moveTo(x, y int) {
	o := t.origin()
	t.cursor.X, t.cursor.Y, t.cursor.PendingWrap = min(o.Left+x, o.Right-1), min(o.Top+y, o.Bottom-1), false
}

func (t *Terminal) moveUp(n int) {
	top := t.margins.Top
	if t.cursor.Y < top {
		top = 0
	}
	t.cursor.Y, t.cursor.PendingWrap = max(t.cursor.Y-n, top), false
}

func (t *Terminal) moveDown(n int) {
	bottom := t.margins.Bottom
	if t.cursor.Y >= bottom {
		bottom = t.rows
	}
	t.cursor.Y, t.cursor.PendingWrap = min(t.cursor.Y+n, bottom-1), false
}

func (t *Terminal) moveRight(n int) {
	t.cursor.X, t.cursor.PendingWrap = min(t.cursor.X+n, t.rightEdge()-1), false
}

func (t *Terminal) moveLeft(n int) {
	c, left := &t.cursor, t.leftEdge()
	if t.settings.ReverseWrap && t.settings.Autowrap {
		if c.PendingWrap {
			n--
		}
		for n > c.X-left && c.Y > t.margins.Top && t.screen.lines[c.Y-1].flags&Wrapped != 0 {
			n -= c.X - left + 1
			c.X, c.Y = t.margins.Right-1, c.Y-1
		}
	}
	c.X, c.PendingWrap = max(c.X-n, left), false
}

func (t *Terminal) carriageReturn() { t.cursor.X, t.cursor.PendingWrap = t.leftEdge(), false }

// index moves down a row, scrolling at the bottom margin.
func (t *Terminal) index() {
	t.cursor.PendingWrap = false
	if t.cursor.Y != t.margins.Bottom-1 {
		t.cursor.Y = min(t.cursor.Y+1, t.rows-1)
	} else if t.withinSides() {
		t.scrollUp(1)
	}
}

func (t *Terminal) reverseIndex() {
	t.cursor.PendingWrap = false
	if t.cursor.Y != t.margins.Top {
		t.moveUp(1)
	} else if t.withinSides() {
		t.insertRows(t.margins.Top, 1)
	}
}

func (t *Terminal) saveCursor() { t.screen.Saved = t.cursor }

func (t *Terminal) restoreCursor() {
	t.cursor = t.screen.Saved
	t.cursor.clamp(t.cols, t.rows)
}

// tabStops has a bit for each column.
type tabStops [MaxCols / 64]uint64

func (s *tabStops) has(x int) bool { return s[x/64]&(1<<(x%64)) != 0 }
func (s *tabStops) set(x int)      { s[x/64] |= 1 << (x % 64) }
func (s *tabStops) unset(x int)    { s[x/64] &^= 1 << (x % 64) }

// resize gives new columns the default stops.
func (s *tabStops) resize(from, to int) {
	for x := (from + 7) &^ 7; x < to; x += 8 {
		s.set(x)
	}
}

func (t *Terminal) tabForward(n int) {
	for last := t.rightEdge() - 1; n > 0 && t.cursor.X < last; {
		if t.cursor.X++; t.tabs.has(t.cursor.X) {
			n--
		}
	}
}

// tabBack keeps a pending wrap, as xterm does.
func (t *Terminal) tabBack(n int) {
	for first := t.origin().Left; n > 0 && t.cursor.X > first; {
		if t.cursor.X--; t.tabs.has(t.cursor.X) {
			n--
		}
	}
}
