package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"cmux/internal/browser"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// pageButton is a part of the address bar that takes clicks.
type pageButton struct {
	from, to int // columns of the address bar
	press    func()
}

func (v *pageView) drawBar(bar frame.Canvas, status browser.Status) {
	theme := v.client.theme
	bar.Fill(theme.Panel)
	v.buttons = v.buttons[:0]
	button := func(x int, glyph string, enabled bool, press func()) int {
		style := theme.Border
		if enabled {
			style = theme.Text
			v.buttons = append(v.buttons, pageButton{x, x + frame.Width(glyph), press})
		}
		return bar.Text(x, 0, glyph, style)
	}
	x := button(0, " ← ", status.CanGoBack, func() { v.run("back") })
	x = button(x, " → ", status.CanGoForward, func() { v.run("forward") })
	if status.Loading {
		x = button(x, " × ", true, v.page.Stop)
	} else {
		x = button(x, " ↻ ", status.URL != "", func() { v.run("reload") })
	}
	end := bar.Width - 3
	button(end, " ≡ ", true, v.openMenu)
	if status.Zoom != 1 {
		zoom := fmt.Sprintf(" %.0f%%", 100*status.Zoom)
		end -= len(zoom)
		button(end, zoom, true, func() { v.run("zoom", "reset") })
	}
	if status.Loading && v.address == nil {
		end = bar.TextRight(end, 0, " loading…", theme.Accent)
	}

	field := bar.Sub(x+1, 0, end-x-1, 1)
	v.buttons = append(v.buttons, pageButton{x, end, v.editAddress})
	switch {
	case v.address != nil:
		v.keepingCursor(bar, func() { v.address.Draw(field, theme) })
		if v.selected {
			field.Sub(0, 0, frame.Width(v.address.Text()), 1).Restyle(widget.Highlight(theme.Selection))
		}
	case status.URL == "":
		field.Text(0, 0, "ctrl+l to enter an address", theme.Muted)
	default:
		drawAddress(field, status.URL, theme)
	}
}

// drawAddress mutes all but the host, which is what a person has to check.
func drawAddress(field frame.Canvas, address string, theme *widget.Theme) {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		field.Text(0, 0, address, theme.Text)
		return
	}
	host := strings.IndexAny(rest+"/", "/?#")
	x := field.Text(0, 0, scheme+"://", theme.Muted)
	x = field.Text(x, 0, rest[:host], theme.Text)
	field.Text(x, 0, rest[host:], theme.Muted)
}

func (v *pageView) editAddress() {
	v.address, v.selected = lineOf(v.page.Status().URL, "Type an address, or words to search for"), true
}

func (v *pageView) addressKey(key vt.Key, name string) {
	switch text := v.address.Text(); {
	case name == "enter" && text != "":
		v.address = nil
		v.run("goto", text)
	case name == "escape", name == "ctrl+c":
		v.address = nil
	case name == "ctrl+l":
		v.selected = true
	default:
		if v.selected && (key.Typed() != "" || name == "backspace" || name == "delete") {
			v.address.Set("")
		}
		v.selected = false
		v.address.Key(key)
	}
}

func (v *pageView) openMenu() {
	var items []widget.Item
	for _, action := range pageActions() {
		items = append(items, widget.Item{Label: action.label, Note: action.keys[0], Choose: func() { action.do(v) }})
	}
	v.client.openMenu("Page", &image.Point{v.rect.X + v.rect.Width - 1, v.pane.body.Y + 1}, items...)
}

func (v *pageView) openHistory() {
	history := v.page.History()
	var items []widget.Item
	for i, entry := range slices.Backward(history.Entries) {
		item := widget.Item{Label: cmp.Or(entry.Title, entry.URL), Detail: entry.URL, Mark: " "}
		switch {
		case i < history.Index:
			item.Choose = func() { v.run("back", strconv.Itoa(history.Index-i)) }
		case i > history.Index:
			item.Choose = func() { v.run("forward", strconv.Itoa(i-history.Index)) }
		default:
			item.Mark, item.MarkStyle, item.Choose = "●", v.client.theme.Accent, func() {}
		}
		items = append(items, item)
	}
	picker := &widget.Picker{Title: "Page history", Query: &widget.Line{Placeholder: "type to filter"}, Items: fixed(items), Hints: chooseHints("go")}
	v.client.open(picker)
	picker.Select(len(history.Entries) - 1 - history.Index)
}
