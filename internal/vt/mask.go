package vt

import (
	"slices"
	"strings"
)

// Range is the bytes Start <= i < End of a text.
type Range struct{ Start, End int }

// Mask returns a copy in which each cell that a range of Text touches is a '*'.
// Rows, columns and styles stay.
func (l *Lines) Mask(ranges []Range) *Lines {
	hidden := make([]bool, len(l.text))
	for _, r := range ranges {
		end := min(max(r.End, 0), len(hidden))
		fill(hidden[min(max(r.Start, 0), end):end], true)
	}
	return l.rewrite(func(run Run, offset int) []Run {
		var runs []Run
		for text, width := range run.Clusters() {
			piece := run
			piece.Text, piece.Cols = text, width
			if slices.Contains(hidden[offset:offset+len(text)], true) {
				piece.Text, piece.Shape = strings.Repeat("*", width), Narrow
			}
			offset += len(text)
			if last := len(runs) - 1; last >= 0 && runs[last].Shape == piece.Shape {
				runs[last].Text += piece.Text
				runs[last].Cols += piece.Cols
			} else {
				runs = append(runs, piece)
			}
		}
		return runs
	}, func(i int) bool { return slices.Contains(hidden[l.starts[i].text:l.start(i+1).text], true) })
}

// Links returns the link targets, which Text does not hold.
func (l *Lines) Links() []string {
	if !l.hasLinks {
		return nil
	}
	var links []string
	for i := range l.Len() {
		for _, run := range l.row(i).Runs {
			if run.Link != "" {
				links = append(links, run.Link)
			}
		}
	}
	return slices.Compact(links)
}

// MapLinks returns a copy with each link target replaced by change's result. "" removes the link.
func (l *Lines) MapLinks(change func(string) string) *Lines {
	return l.rewrite(func(run Run, _ int) []Run {
		if run.Link != "" {
			run.Link = cleanLink(change(run.Link))
		}
		return []Run{run}
	}, func(int) bool { return l.hasLinks })
}

// rewrite returns a copy in which, in the rows that are chosen, change has
// replaced each run. It is told the run's offset in the text.
func (l *Lines) rewrite(change func(run Run, offset int) []Run, chosen func(row int) bool) *Lines {
	out := &Lines{first: l.first, screenRows: l.screenRows}
	for i := range l.Len() {
		if !chosen(i) {
			out.appendRows(l, i, i+1)
			continue
		}
		row, offset := l.row(i), int(l.starts[i].text)
		var runs []Run
		for _, run := range row.Runs {
			runs = append(runs, change(run, offset)...)
			offset += len(run.Text)
		}
		row.Runs = runs
		out.appendRow(row)
	}
	return out
}
