package vt

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// pointingReach is how many rows either side of a position are searched for the ends of a word or link.
const pointingReach = 32

// cell is one grapheme cluster of a line, and where it is.
type cell struct {
	text, link string
	at         Position
	width      int
}

func (c cell) end() Position { return Position{c.at.Row, c.at.Col + c.width} }

// cellsAround returns the cells of the line near p, and the index of the one at p, or -1.
func (t *Terminal) cellsAround(p Position) ([]cell, int) {
	r := t.document(t.screen).reader()
	var cells []cell
	for _, row := range r.line(r.lineStart(p.Row, p.Row-pointingReach), p.Row+pointingReach) {
		at := row.Start
		for _, run := range row.Runs {
			for text, width := range run.Clusters() {
				cells = append(cells, cell{text, run.Link, at, width})
				at.Col += width
			}
		}
	}
	return cells, slices.IndexFunc(cells, func(c cell) bool { return c.at.Compare(p) <= 0 && p.Compare(c.end()) < 0 })
}

// stretch returns the longest range around cell i in which every other cell belongs.
func stretch(cells []cell, i int, belongs func(cell) bool) (start, end int) {
	start, end = i, i+1
	for start > 0 && belongs(cells[start-1]) {
		start--
	}
	for end < len(cells) && belongs(cells[end]) {
		end++
	}
	return start, end
}

// WordAt returns the word at p, as from <= p < to. Paths, flags and addresses count as one word.
func (t *Terminal) WordAt(p Position) (from, to Position) {
	cells, i := t.cellsAround(p)
	if i < 0 {
		return p, Position{p.Row, p.Col + 1}
	}
	belongs := func(c cell) bool {
		r, _ := utf8.DecodeRuneInString(c.text)
		return unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("_-./~:@%+=?&#\\", r)
	}
	if !belongs(cells[i]) {
		belongs = func(c cell) bool { return c.text == cells[i].text }
	}
	start, end := stretch(cells, i, belongs)
	for end-1 > i && strings.Contains(".:?", cells[end-1].text) {
		end--
	}
	return cells[start].at, cells[end-1].end()
}

// LineAt returns the whole wrapped line at p.
func (t *Terminal) LineAt(p Position) (from, to Position) {
	r := t.document(t.screen).reader()
	from, to = Position{Row: r.lineStart(p.Row, r.first)}, Position{Row: p.Row}
	for at := range r.below(p.Row) {
		if to.Row = at.number(); at.flags()&Wrapped == 0 {
			break
		}
	}
	to.Col = t.StoredRow(to.Row).Cols()
	return from, to
}

// LinkAt returns the OSC 8 link at p, or else the web address written there, or "".
func (t *Terminal) LinkAt(p Position) (url string, from, to Position) {
	cells, i := t.cellsAround(p)
	if i < 0 {
		return "", p, p
	}
	if link := cells[i].link; link != "" {
		start, end := stretch(cells, i, func(c cell) bool { return c.link == link })
		return link, cells[start].at, cells[end-1].end()
	}
	inAddress := func(c cell) bool {
		r, _ := utf8.DecodeRuneInString(c.text)
		return r < utf8.RuneSelf && !strings.ContainsRune(" <>\"`|^", r) || unicode.IsLetter(r) || unicode.IsNumber(r)
	}
	if !inAddress(cells[i]) {
		return "", p, p
	}
	start, end := stretch(cells, i, inAddress)
	for ; start <= i; start++ {
		if size := addressLength(cells[start:end]); start+size > i {
			return cellText(cells[start : start+size]), cells[start].at, cells[start+size-1].end()
		}
	}
	return "", p, p
}

func cellText(cells []cell) string {
	var text strings.Builder
	for _, c := range cells {
		text.WriteString(c.text)
	}
	return text.String()
}

// addressLength returns how many cells from the first are a web address. It leaves
// out a bracket that the address did not open, and a sentence's punctuation.
func addressLength(cells []cell) int {
	scheme, _, ok := strings.Cut(cellText(cells[:min(len(cells), len("https://"))]), "://")
	if !ok || scheme != "http" && scheme != "https" && scheme != "file" {
		return 0
	}
	size, depth := 0, 0
	for ; size < len(cells); size++ {
		if text := cells[size].text; strings.Contains("([{", text) {
			depth++
		} else if strings.Contains(")]}", text) {
			if depth--; depth < 0 {
				break
			}
		}
	}
	for strings.Contains(".,;:!?'*", cells[size-1].text) {
		size--
	}
	return pick(size > len(scheme)+len("://"), size, 0)
}
