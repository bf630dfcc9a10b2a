package vt

import (
	"cmp"
	"iter"
	"strings"
	"unicode/utf8"
)

// Position names a cell by the absolute number of its stored row and its column
// there. It stays on its text while output arrives. Get one from [Row.At].
type Position struct {
	Row int64
	Col int
}

// Compare orders positions from oldest to newest, like [cmp.Compare].
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Row, q.Row), cmp.Compare(p.Col, q.Col))
}

// RowFlags says what kind of row a row is.
type RowFlags uint8

// The row flags. Their values are part of the page format.
const (
	Wrapped    RowFlags = 1 << iota // the line goes on in the next row
	NoticeRow                       // written by [Terminal.Notice], not by a program
	PromptRow                       // a shell prompt starts here (OSC 133 A)
	CommandRow                      // a PromptRow from which a command was run (OSC 133 C)
	MarkedRow                       // by [Terminal.Mark]

	allRowFlags RowFlags = 1<<iota - 1
)

// Shape says how the text of a [Run] falls into cells.
type Shape uint8

// The shapes. Their values are part of the page format.
const (
	Narrow  Shape = iota // every rune is one cell
	Wide                 // every rune is two cells
	Cluster              // the whole text is one grapheme cluster, Cols wide
)

// Run is a stretch of a row with one style, link and shape. Its text is valid
// UTF-8 and holds no control character.
type Run struct {
	Text  string
	Link  string // an OSC 8 target in printable ASCII, of any scheme
	Style Style
	Cols  int
	Shape Shape

	protected bool // from selective erase
}

// Clusters yields the text and the width of each grapheme cluster.
func (r Run) Clusters() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		if r.Shape == Cluster {
			yield(r.Text, r.Cols)
			return
		}
		for text := r.Text; text != ""; {
			_, size := utf8.DecodeRuneInString(text)
			if !yield(text[:size], 1+int(r.Shape)) {
				return
			}
			text = text[size:]
		}
	}
}

// split cuts r after the last cluster that fits in cols cells.
func (r Run) split(cols int) (head, rest Run) {
	head, rest = r, r
	size, width := 0, 0
	for text, w := range r.Clusters() {
		if width+w > cols {
			break
		}
		size, width = size+len(text), width+w
	}
	head.Text, head.Cols = r.Text[:size], width
	rest.Text, rest.Cols = r.Text[size:], r.Cols-width
	return head, rest
}

// Row is one row as it is drawn. Its runs start at column 0 and leave no gaps;
// the cells after them are blank, in the default style.
type Row struct {
	Runs  []Run
	Flags RowFlags
	Start Position // of its first cell

	// Version is equal for two rows only if their runs are, in any terminal of
	// this process. A screen row keeps its version when it merely moves. It is never 0.
	Version uint64

	joins []int // the columns at which further stored rows begin
}

// Cols returns how many cells the runs cover.
func (r Row) Cols() int {
	cols := 0
	for _, run := range r.Runs {
		cols += run.Cols
	}
	return cols
}

// Text returns the row without its styles.
func (r Row) Text() string {
	var text strings.Builder
	for _, run := range r.Runs {
		text.WriteString(run.Text)
	}
	return text.String()
}

// clusters yields the text and the width of each grapheme cluster.
func (r Row) clusters() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, run := range r.Runs {
			for text, width := range run.Clusters() {
				if !yield(text, width) {
					return
				}
			}
		}
	}
}

// At returns the position of column x, which may lie past the text.
func (r Row) At(x int) Position {
	p := Position{r.Start.Row, r.Start.Col + x}
	for i, join := range r.joins {
		if x >= join {
			p = Position{r.Start.Row + int64(i) + 1, x - join}
		}
	}
	return p
}

// Span returns the columns x0 <= x < x1 of a row that is cols wide whose
// positions lie in from <= p < to: what to highlight of a selection or a match.
// They are equal if there are none.
func (r Row) Span(from, to Position, cols int) (x0, x1 int) {
	x0 = r.column(from, cols)
	return x0, max(x0, r.column(to, cols))
}

// column is the inverse of At, clamped to 0..cols.
func (r Row) column(p Position, cols int) int {
	switch i := p.Row - r.Start.Row; {
	case i < 0:
		return 0
	case i == 0:
		return min(max(p.Col-r.Start.Col, 0), cols)
	case i <= int64(len(r.joins)):
		return min(r.joins[i-1]+min(p.Col, cols), cols)
	}
	return cols
}
