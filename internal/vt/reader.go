package vt

import (
	"iter"
	"sort"
)

// reader finds stored rows by number, for one goroutine. The blocks of its
// document are the pages, then the open page, then perhaps a screen.
type reader struct {
	document
	recent *Lines // saves a search, and keeps the decoded page alive
}

// document is a sequence of rows.
type document struct {
	first int64
	pages []*Page
	tail  []*Lines
}

// place is one stored row.
type place struct {
	lines *Lines
	index int
}

func (p place) number() int64   { return p.lines.first + int64(p.index) }
func (p place) flags() RowFlags { return p.lines.flags(p.index) }
func (p place) row() Row        { return p.lines.row(p.index) }

func (d document) reader() *reader { return &reader{document: d} }

func (d document) blocks() int { return len(d.pages) + len(d.tail) }

func (d document) block(i int) *Lines {
	if i < len(d.pages) {
		return d.pages[i].lines()
	}
	return d.tail[i-len(d.pages)]
}

// blockAt returns the last block that starts at or before row n, or -1.
func (d document) blockAt(n int64) int {
	return sort.Search(d.blocks(), func(i int) bool {
		if i < len(d.pages) {
			return d.pages[i].First > n
		}
		return d.tail[i-len(d.pages)].first > n
	}) - 1
}

func (r *reader) holds(n int64) bool {
	return r.recent != nil && n >= r.recent.first && n < r.recent.end()
}

// below yields the rows numbered n and up.
func (r *reader) below(n int64) iter.Seq[place] {
	return func(yield func(place) bool) {
		for n = max(n, r.first); ; n++ {
			if !r.holds(n) {
				r.recent = nil
				for i := max(r.blockAt(n), 0); r.recent == nil; i++ {
					if i == r.blocks() {
						return
					}
					if l := r.block(i); l.Len() > 0 && l.end() > n {
						r.recent, n = l, max(n, l.first)
					}
				}
			}
			if !yield(place{r.recent, int(n - r.recent.first)}) {
				return
			}
		}
	}
}

// above yields the rows numbered below n, newest first.
func (r *reader) above(n int64) iter.Seq[place] {
	return func(yield func(place) bool) {
		for n--; n >= r.first; n-- {
			if !r.holds(n) {
				r.recent = nil
				for i := r.blockAt(n); r.recent == nil; i-- {
					if i < 0 {
						return
					}
					if l := r.block(i); l.Len() > 0 {
						r.recent, n = l, min(n, l.end()-1)
					}
				}
			}
			if !yield(place{r.recent, int(n - r.recent.first)}) {
				return
			}
		}
	}
}

// lineStart returns the first row of the wrapped line that holds row n, looking no further up than row limit.
func (r *reader) lineStart(n, limit int64) int64 {
	for p := range r.above(n) {
		if n <= limit || p.number() != n-1 || p.flags()&Wrapped == 0 {
			break
		}
		n--
	}
	return n
}

// line returns the stored rows from the first at or after start to the end of its line, but none from row limit on.
func (r *reader) line(start, limit int64) []Row {
	var rows []Row
	for p := range r.below(start) {
		if len(rows) > 0 && (p.number() >= limit || p.number() != rows[0].Start.Row+int64(len(rows))) {
			break
		}
		rows = append(rows, p.row())
		if p.flags()&Wrapped == 0 {
			break
		}
	}
	return rows
}

// firstWith returns the first of rows that has a flag.
func firstWith(rows iter.Seq[place], flag RowFlags) (place, bool) {
	for p := range rows {
		if p.flags()&flag != 0 {
			return p, true
		}
	}
	return place{}, false
}
