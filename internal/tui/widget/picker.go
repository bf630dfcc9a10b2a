package widget

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"cmux/internal/vt"
)

// WheelRows is how far one step of the wheel scrolls.
const WheelRows = 3

// Item is one row of a Picker.
type Item struct {
	// ID, if set, keeps the selection on this row when the rows change.
	ID string
	// Mark is a glyph before the label; Detail follows it, muted; Note is at the right.
	Mark, Label, Detail, Note string
	MarkStyle, NoteStyle      vt.Style
	// Group heads its rows while the query is empty.
	Group string
	// About gives the text under the list while the row is selected.
	About func() string
	// Choose runs on Enter or a click. Unless Stay is set, the picker then closes.
	Choose func()
	Stay   bool
	// Keys are other things to do with the row, by key. The picker stays open.
	Keys map[string]func()
	// Matched holds the byte offsets in Label to highlight.
	Matched []int
}

// Picker is a list to choose from, narrowed by typing.
type Picker struct {
	Title string
	// Items returns the rows for a query. Most use Filter.
	Items func(query string) []Item
	// Query is nil for a plain list, which takes vi's keys instead.
	Query *Line
	// Empty is shown in place of no rows.
	Empty string
	Hints []Hint
	// Width is the usual one if zero. AboutRows is the room for Item.About.
	Width, AboutRows int
	// Anchor makes it a menu at that cell.
	Anchor *image.Point

	items    []Item
	loaded   bool
	selected int
	place    pickerPlace
}

// Reload asks for the rows again, and keeps the selection.
func (p *Picker) Reload() {
	query := ""
	if p.Query != nil {
		query = p.Query.Text()
	}
	old := p.items
	p.items, p.loaded = p.Items(query), true
	if p.selected < len(old) && old[p.selected].ID != "" {
		if i := slices.IndexFunc(p.items, func(item Item) bool { return item.ID == old[p.selected].ID }); i >= 0 {
			p.selected = i
		}
	}
	p.Select(p.selected)
}

// Select moves the selection to a row.
func (p *Picker) Select(index int) { p.selected = max(0, min(index, len(p.rows())-1)) }

func (p *Picker) rows() []Item {
	if !p.loaded {
		p.Reload()
	}
	return p.items
}

// Key implements Overlay.
func (p *Picker) Key(key vt.Key) (done bool) {
	name, count := key.String(), len(p.rows())
	if count > 0 && p.items[p.selected].Keys[name] != nil {
		p.items[p.selected].Keys[name]()
		p.Reload()
		return false
	}
	plain := p.Query == nil
	switch {
	case isCancel(name), plain && name == "q":
		return true
	case name == "enter":
		return p.choose()
	case name == "down", name == "ctrl+n", name == "tab", plain && name == "j":
		p.Select((p.selected + 1) % max(count, 1))
	case name == "up", name == "ctrl+p", name == "shift+tab", plain && name == "k":
		p.Select((p.selected + count - 1) % max(count, 1))
	case name == "pagedown":
		p.Select(p.selected + p.place.list.Height)
	case name == "pageup":
		p.Select(p.selected - p.place.list.Height)
	case plain && (name == "home" || name == "g"):
		p.Select(0)
	case plain && (name == "end" || name == "shift+g"):
		p.Select(count)
	case !plain:
		p.edit(func() { p.Query.Key(key) })
	}
	return false
}

// Paste implements Overlay.
func (p *Picker) Paste(text string) {
	if p.Query != nil {
		p.edit(func() { p.Query.Paste(text) })
	}
}

func (p *Picker) edit(change func()) {
	before := p.Query.Text()
	if change(); p.Query.Text() != before {
		p.items, p.selected = nil, 0
		p.Reload()
	}
}

func (p *Picker) choose() (done bool) {
	if len(p.rows()) == 0 || p.items[p.selected].Choose == nil {
		return p.Query == nil
	}
	item := p.items[p.selected]
	item.Choose()
	if item.Stay {
		p.Reload()
	}
	return !item.Stay
}

// Mouse implements Overlay.
func (p *Picker) Mouse(event vt.Mouse) (done bool) {
	switch {
	case event.Action != vt.MousePress, event.Button == vt.WheelLeft, event.Button == vt.WheelRight:
	case event.Button == vt.WheelUp:
		p.Select(p.selected - WheelRows)
	case event.Button == vt.WheelDown:
		p.Select(p.selected + WheelRows)
	case !p.place.box.Contains(event.X, event.Y):
		return true
	case p.place.list.Contains(event.X, event.Y):
		index, ok := p.place.itemAt[event.Y]
		// A row with more to read is chosen by a second click.
		again := index == p.selected || p.AboutRows == 0
		if ok {
			p.Select(index)
			return again && p.choose()
		}
	}
	return false
}

// Filter returns the items that match a query loosely, best first. Those that
// hold its words as they are come before the rest.
func Filter(items []Item, query string) []Item {
	query = strings.ToLower(strings.TrimSpace(query))
	if query == "" {
		return items
	}
	type ranked struct {
		Item
		tier, score int
	}
	var found []ranked
	for _, item := range items {
		item.Group, item.Label = "", vt.Printable(item.Label)
		r := ranked{Item: item}
		if matches := fuzzy.Find(query, []string{item.Label}); len(matches) > 0 {
			r.tier, r.score, r.Matched = 1, matches[0].Score, matches[0].MatchedIndexes
		}
		if holdsWords(item.Label+" "+item.Detail+" "+item.Note, query) {
			r.tier = 2
		}
		if at := strings.Index(strings.ToLower(item.Label), query); at >= 0 {
			r.tier, r.score, r.Matched = 3, -at, Offsets(at, len(query))
		}
		if r.tier > 0 {
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Or(b.tier-a.tier, b.score-a.score) })
	items = make([]Item, len(found))
	for i, r := range found {
		items[i] = r.Item
	}
	return items
}

func holdsWords(text, query string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(query), func(word string) bool { return !strings.Contains(text, word) })
}

// Offsets lists length byte offsets from start, for Item.Matched.
func Offsets(start, length int) []int {
	offsets := make([]int, length)
	for i := range offsets {
		offsets[i] = start + i
	}
	return offsets
}
