package widget

import (
	"cmp"
	"slices"

	"github.com/clipperhouse/displaywidth"

	"cmux/internal/tui/frame"
	"cmux/internal/vt"
)

const (
	pickerWidth = 70
	// pickerRows is a list's usual height; a tall screen gives it two thirds.
	pickerRows = 20
)

// pickerPlace is where a picker was last drawn.
type pickerPlace struct {
	box, list frame.Rect
	top       int         // the first line on show
	itemAt    map[int]int // by screen row
}

// pickerLine is an item, or the heading or the gap above one.
type pickerLine struct {
	item    int
	heading bool
	text    string
}

func (p *Picker) lines() (lines []pickerLine, selected int) {
	group := ""
	for i, item := range p.rows() {
		if item.Group != group {
			if group = item.Group; i > 0 {
				lines = append(lines, pickerLine{heading: true})
			}
			lines = append(lines, pickerLine{heading: true, text: group})
		}
		if i == p.selected {
			selected = len(lines)
		}
		lines = append(lines, pickerLine{item: i})
	}
	return lines, selected
}

// Draw implements Overlay.
func (p *Picker) Draw(screen frame.Canvas, theme *Theme) {
	lines, selected := p.lines()
	above, below := 0, 0
	if p.Query != nil {
		above = 2
	}
	if p.AboutRows > 0 && len(lines) > 0 {
		below = min(p.AboutRows, screen.Height/2) + 1
	}
	width, height := cmp.Or(p.Width, pickerWidth), max(len(lines), 1)+above+below+2
	box := centred(screen, min(width, max(screen.Width-4, 30)), height, min(max(pickerRows+2, screen.Height*2/3), max(screen.Height-2, 10)))
	if p.Anchor != nil {
		box = screen.Sub(max(0, min(p.Anchor.X, screen.Width-width)), max(0, min(p.Anchor.Y, screen.Height-height)), width, height)
	}
	inside, _ := drawBox(box, p.Title, p.Hints, theme)
	rule := func(y int) {
		inside.Line(y).Tile('─', vt.Style{Fg: theme.Border.Fg, Bg: theme.Panel.Bg, Attrs: theme.Border.Attrs})
	}
	if p.Query != nil {
		inside.Text(1, 0, "›", theme.Accent)
		p.Query.Draw(inside.Sub(3, 0, inside.Width-4, 1), theme)
		rule(1)
	}
	list := inside.Sub(0, above, inside.Width, inside.Height-above-below)
	p.place.box, p.place.list = box.Rect, list.Rect
	p.drawList(list, lines, selected, theme)
	if len(lines) > list.Height && list.Height > 0 {
		thumb := max(1, list.Height*list.Height/len(lines))
		at := p.place.top * (list.Height - thumb) / (len(lines) - list.Height)
		for y := range thumb {
			box.Text(box.Width-1, 1+above+at+y, "┃", theme.Muted)
		}
	}
	if below > 0 && p.items[p.selected].About != nil {
		rule(inside.Height - below)
		about := inside.Sub(1, inside.Height-below+1, inside.Width-2, below)
		for y, line := range frame.Wrap(p.items[p.selected].About(), about.Width) {
			about.Text(0, y, line, theme.Muted)
		}
	}
}

func (p *Picker) drawList(list frame.Canvas, lines []pickerLine, selected int, theme *Theme) {
	if len(lines) == 0 {
		list.Text(1, 0, cmp.Or(p.Empty, "Nothing matches."), theme.Muted)
	}
	// The line above the selection stays in view, since it may be its heading.
	top := max(min(p.place.top, selected-1, len(lines)-list.Height), selected-list.Height+1, 0)
	p.place.top, p.place.itemAt = top, map[int]int{}
	marks := slices.ContainsFunc(p.items, func(item Item) bool { return item.Mark != "" })
	for y := 0; y < list.Height && top+y < len(lines); y++ {
		line, row := lines[top+y], list.Line(y)
		if line.heading {
			row.Text(1, 0, line.text, Bold(theme.Muted))
			continue
		}
		p.place.itemAt[row.Y] = line.item
		if line.item == p.selected {
			row.Fill(theme.Selected)
			row.Text(0, 0, "▎", theme.Accent)
		}
		drawItem(row.Inset(1), p.items[line.item], marks, theme)
	}
}

func drawItem(row frame.Canvas, item Item, marks bool, theme *Theme) {
	x := 0
	if marks {
		row.Text(0, 0, item.Mark, item.MarkStyle)
		x = 2
	}
	if item.Note != "" {
		note := frame.Fit(item.Note, max(row.Width/3, row.Width-x-frame.Width(item.Label)-2))
		row = row.Sub(0, 0, row.TextRight(row.Width, 0, note, cmp.Or(item.NoteStyle, theme.Muted))-2, 1)
	}
	end := row.Text(x, 0, item.Label, theme.Text)
	row.Text(end+2, 0, item.Detail, theme.Muted)
	offset := 0
	for clusters := displaywidth.StringGraphemes(item.Label); len(item.Matched) > 0 && x < end && clusters.Next(); {
		if slices.Contains(item.Matched, offset) {
			row.Sub(x, 0, clusters.Width(), 1).Restyle(func(s *vt.Style) {
				if s.Attrs |= vt.Bold; s.Attrs&vt.Inverse == 0 {
					s.Fg = theme.Accent.Fg
				}
			})
		}
		x, offset = x+clusters.Width(), offset+len(clusters.Value())
	}
}
