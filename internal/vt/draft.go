package vt

import (
	"bytes"
	"unicode/utf8"
)

// draft is a row that has only been written from left to right, as nearly all
// output is. It is kept in the form that history stores, so its text is copied
// in and out in bulk, and never taken apart into cells.
type draft struct {
	text   []byte
	layout []byte // of the runs before the last
	cols   int

	// The last run, which may still grow.
	start int
	kind  runKind
	style styleID
}

func (d *draft) reset() {
	d.text, d.layout = d.text[:0], d.layout[:0]
	d.cols, d.start, d.kind, d.style = 0, 0, narrowRun, 0
}

func (d *draft) add(text []byte, kind runKind, cols int, style styleID) {
	if style != d.style || kind != d.kind || kind >= narrowClusterRun {
		if size := len(d.text) - d.start; size > 0 {
			d.layout = appendRun(d.layout, size, d.kind, d.style)
		}
		d.start, d.kind, d.style = len(d.text), kind, style
	}
	d.cols += cols
	// Most runs are short, and copying a fixed size needs no branch. It is done
	// in halves because the compiler calls memmove for more than 16 bytes.
	const half, short = 16, 32
	if used := len(d.text); len(text) <= short && cap(text) >= short && cap(d.text)-used >= short {
		dst, src := d.text[used:used+short], text[:short]
		*(*[half]byte)(dst) = [half]byte(src)
		*(*[half]byte)(dst[half:]) = [half]byte(src[half:])
		d.text = d.text[:used+len(text)]
	} else {
		d.text = append(d.text, text...)
	}
}

// extend adds blanks up to column n.
func (d *draft) extend(n int) {
	const blanks = "                "
	for d.cols < n {
		count := min(n-d.cols, len(blanks))
		d.add([]byte(blanks[:count]), narrowRun, count, 0)
	}
}

// lastCluster returns the text of the last cell.
func (d *draft) lastCluster() []byte {
	text := d.text[d.start:]
	if d.kind >= narrowClusterRun {
		return text
	}
	_, size := utf8.DecodeLastRune(text)
	return text[len(text)-size:]
}

// removeLast removes the last cell, for a longer cluster to take its place at once.
func (d *draft) removeLast() {
	d.text = d.text[:len(d.text)-len(d.lastCluster())]
	d.cols -= d.kind.width()
}

// trimmed returns the text without trailing blanks in the default style.
func (d *draft) trimmed() []byte {
	if d.style != 0 || d.kind != narrowRun || len(d.text) == 0 || d.text[len(d.text)-1] != ' ' {
		return d.text
	}
	return d.text[:d.start+len(bytes.TrimRight(d.text[d.start:], " "))]
}

// expand turns a draft into cells, before an edit that does not append.
func (l *line) expand() {
	if !l.expanded {
		l.expandDraft()
	}
}

func (l *line) expandDraft() {
	d := &l.draft
	l.cells, l.expanded, l.styled, l.unicode = l.cells[:0], true, false, false
	if d.cols > cap(l.cells) {
		l.grow(d.cols)
	}
	d.layout = appendRun(d.layout, len(d.text)-d.start, d.kind, d.style)
	runs, text := runReader{data: d.layout}, d.text
	for len(text) > 0 {
		run, _ := runs.next()
		l.write(len(l.cells), text[:run.size], run.kind, run.cols(utf8.RuneCount(text[:run.size])), pen{ID: run.id})
		text = text[run.size:]
	}
}
