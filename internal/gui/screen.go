package gui

import (
	"cmux/internal/vt"
)

// screen is the rows on view. Only those that the page lacks are spelled out,
// so its size depends on what changed, and never on the length of history.
type screen struct {
	Type  string        `json:"type"`
	ID    string        `json:"id"`
	Cols  int           `json:"cols"`
	Rows  []int         `json:"rows"`
	Fresh map[int][]run `json:"fresh,omitempty"`
	Shift float64       `json:"shift"`
	// Above is how far the view is scrolled up, of Total rows of history.
	Above     int     `json:"above"`
	Total     int     `json:"total"`
	Cursor    *cursor `json:"cursor,omitempty"`
	Selection []span  `json:"selection,omitempty"`
	Link      []span  `json:"link,omitempty"`
	URL       string  `json:"url,omitempty"`
	Mouse     bool    `json:"mouse,omitempty"`
	Alt       bool    `json:"alt,omitempty"`
	Reverse   bool    `json:"reverse,omitempty"`
}

// span is a row on view, then the columns from and to.
type span [3]int

type cursor struct {
	X     int            `json:"x"`
	Y     int            `json:"y"`
	Shape vt.CursorShape `json:"shape"`
}

// run is a vt.Run. A flood sends thousands a second, so its names are short.
type run struct {
	Text           string       `json:"t"`
	Cols           int          `json:"n"`
	Shape          vt.Shape     `json:"s,omitempty"`
	Fg             int          `json:"f,omitempty"`
	Bg             int          `json:"b,omitempty"`
	Attrs          vt.Attrs     `json:"a,omitempty"`
	Underline      vt.Underline `json:"u,omitempty"`
	UnderlineColor int          `json:"c,omitempty"`
}

func newRuns(row vt.Row) []run {
	runs := make([]run, len(row.Runs))
	for i, r := range row.Runs {
		style := r.Style
		runs[i] = run{r.Text, r.Cols, r.Shape, colorNumber(style.Fg), colorNumber(style.Bg), style.Attrs, style.Underline, colorNumber(style.UnderlineColor)}
	}
	return runs
}

func colorNumber(c vt.Color) int {
	if index, ok := c.Index(); ok {
		return 1 + int(index)
	}
	if r, g, b, ok := c.RGB(); ok {
		return 1<<24 | int(r)<<16 | int(g)<<8 | int(b)
	}
	return 0
}

func (s *terminalSurface) updates() []any {
	if s.fresh {
		s.rowIDs = nil
	}
	message := &screen{Type: "screen", ID: s.placement.ID, Fresh: map[int][]run{}}
	var rows []vt.Row
	s.terminal.Read(func(t *vt.Terminal) { rows = s.readView(t, message) })

	held := make(map[uint64]int, len(rows))
	for y, row := range rows {
		id := max(held[row.Version], s.rowIDs[row.Version])
		if id == 0 {
			s.lastRowID++
			id = s.lastRowID
			message.Fresh[id] = newRuns(row)
		}
		held[row.Version] = id
		message.Rows = append(message.Rows, id)
		message.Selection = s.selected.appendSpan(message.Selection, row, y, message.Cols)
		message.Link = s.link.appendSpan(message.Link, row, y, message.Cols)
	}
	if message.Link != nil {
		message.URL = s.url
	}
	s.rowIDs = held
	s.unpainted++
	return []any{message}
}

func (e extent) appendSpan(spans []span, row vt.Row, y, cols int) []span {
	if e.from == e.to {
		return spans
	}
	if from, to := row.Span(e.from, e.to, cols); from < to {
		return append(spans, span{y, from, to})
	}
	return spans
}

// readView does the part that needs the terminal's lock.
func (s *terminalSurface) readView(t *vt.Terminal, message *screen) []vt.Row {
	cols, height := t.Size()
	modes := t.Modes()
	if s.grid.cols != cols || s.grid.alt != modes.AltScreen {
		if s.grid.cols != 0 {
			s.selected, s.link = extent{}, extent{}
			s.scrolled = s.scrolled && s.grid.alt == modes.AltScreen
		}
		s.grid.cols, s.grid.alt = cols, modes.AltScreen
	}
	top := s.viewTop(t)
	message.Cols, message.Shift = cols, s.shift
	message.Mouse, message.Alt, message.Reverse = modes.Mouse != vt.MouseOff, modes.AltScreen, modes.ReverseVideo
	message.Above, message.Total = t.Offset(top)
	if s.scrolled {
		message.Above = max(message.Above, 1)
		height++ // part of one more row shows
	}
	rows := t.View(top, height)
	if c := t.Cursor(); c.Visible {
		at := t.ScreenTop().Row + int64(c.Y)
		for y, row := range rows {
			if row.Start.Row == at {
				message.Cursor = &cursor{c.X, y, c.Shape}
			}
		}
	}
	return rows
}
