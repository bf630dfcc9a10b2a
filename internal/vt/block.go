package vt

import "strings"

// Block is a rectangle of rows as they are viewed.
type Block struct {
	first, last Position // where its first and last rows start
	left, right int      // columns, left <= x < right
}

// BlockBetween returns the block that has two cells at opposite corners.
func (t *Terminal) BlockBetween(a, b Position) Block {
	if a.Compare(b) > 0 {
		a, b = b, a
	}
	first, last := t.rowAt(a), t.rowAt(b)
	x0, x1 := first.column(a, t.cols), last.column(b, t.cols)
	return Block{first.Start, last.Start, min(x0, x1), max(x0, x1) + 1}
}

func (t *Terminal) rowAt(p Position) Row {
	if p.Row >= t.top() {
		return t.Row(int(p.Row - t.top()))
	}
	return t.View(p, 1)[0]
}

// Span is [Row.Span] for a block.
func (b Block) Span(row Row) (x0, x1 int) {
	if row.Start.Compare(b.first) < 0 || row.Start.Compare(b.last) > 0 {
		return 0, 0
	}
	return b.left, b.right
}

// BlockText returns a line for each row of b, without trailing spaces. A wide
// character that is half inside counts.
func (t *Terminal) BlockText(b Block) string {
	var lines []string
	for row := range t.rowsFrom(b.first) {
		if row.Start.Compare(b.last) > 0 {
			break
		}
		if left, right := b.Span(row); left < right {
			var line strings.Builder
			x := 0
			for cluster, width := range row.clusters() {
				if x < right && x+width > left {
					line.WriteString(cluster)
				}
				x += width
			}
			lines = append(lines, strings.TrimRight(line.String(), " "))
		}
	}
	return strings.Join(lines, "\n")
}
