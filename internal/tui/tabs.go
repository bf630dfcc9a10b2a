package tui

import (
	"fmt"
	"strings"

	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/view"
	"cmux/internal/vt"
)

const minTabWidth, maxTabWidth = 10, 36

// drawTabs draws the row above a pane's body.
func (c *client) drawTabs(bar frame.Canvas, p *pane) {
	switch {
	case c.theme.Flat && c.ringed(p):
		bar.Tile('━', c.theme.Attention)
	case c.theme.Flat:
		bar.Tile('─', c.theme.Border)
	case c.ringed(p):
		bar.Fill(c.theme.Warning)
	default:
		bar.Fill(c.theme.Panel)
	}
	c.addSpot(bar.Rect, func(event vt.Mouse) { c.pressBar(p, event) })
	bar = bar.Sub(0, 0, c.drawBarNotes(bar, p), 1)

	// Tabs share the room. Those that get too little scroll off, behind a count.
	const plusWidth, moreWidth = 3, 4
	tabs, room := p.model.Surfaces, bar.Width-plusWidth
	first, count := 0, len(tabs)
	if count > 1 && c.tabsWidth(tabs, minTabWidth) > room {
		room -= moreWidth
		for count = min(count, max(room, 2)); count > 1 && c.tabsWidth(tabs[first:first+count], minTabWidth) > room; {
			count--
			first = min(max(0, session.IndexOf(tabs, p.surface.ID)-count/2), len(tabs)-count)
		}
	}
	limit := maxTabWidth
	if count == 1 {
		limit = max(room, min(bar.Width, minTabWidth))
	}
	for limit > minTabWidth && c.tabsWidth(tabs[first:first+count], limit) > room {
		limit--
	}
	x := 0
	for i, surface := range tabs[first : first+count] {
		tab := bar.Sub(x, 0, c.tabsWidth(tabs[first+i:][:1], limit), 1)
		c.drawTab(tab, p, surface)
		c.spots = append(c.spots, spot{rect: tab.Rect, tabOf: p, index: first + i, press: func(event vt.Mouse) { c.pressTab(surface, event) }})
		x += tab.Width
	}
	if count < len(tabs) {
		x = c.button(bar, x, fmt.Sprintf(" %d›", len(tabs)-count), c.theme.Muted, "ui", "workspaces")
	}
	if p.focused() && x+plusWidth <= bar.Width {
		c.button(bar, x, " + ", c.theme.Muted, "new-surface", "--pane", p.model.ID, "--focus", "true")
	}
}

func (c *client) tabsWidth(tabs []*session.Surface, limit int) (total int) {
	for _, surface := range tabs {
		width := frame.Width(c.scene.TabName(surface)) + 2
		if mark, _ := c.surfaceMark(surface.ID); mark != "" {
			width += 2
		}
		total += min(width, limit)
	}
	return total
}

func (c *client) drawTab(tab frame.Canvas, p *pane, surface *session.Surface) {
	style := c.theme.Muted
	if surface.ID == p.surface.ID {
		style = c.theme.Text
		if !c.theme.Flat && (p.focused() || len(p.model.Surfaces) > 1) {
			tab.Fill(c.theme.Selected)
		}
	}
	if c.theme.Flat {
		tab.Fill(vt.Style{})
	}
	if surface.ID == p.surface.ID && p.focused() {
		style = widget.Bold(c.theme.Accent)
		tab.Text(0, 0, "▎", c.theme.Accent)
	}
	x := 1
	if mark, markStyle := c.surfaceMark(surface.ID); mark != "" {
		x = tab.Text(x, 0, mark, markStyle) + 1
	}
	tab.Sub(0, 0, tab.Width-1, 1).Text(x, 0, c.scene.TabName(surface), style)
}

// drawBarNotes fills the bar's right end, and returns where that begins.
func (c *client) drawBarNotes(bar frame.Canvas, p *pane) int {
	end := bar.Width
	note := func(text string, style vt.Style, command ...string) {
		if text = " " + text + " "; frame.Width(text) <= end-minTabWidth {
			end -= frame.Width(text)
			c.button(bar, end, text, style, command...)
		}
	}
	if p.focused() && c.keyboard.prefixed {
		note(c.keymap.prefixName, c.theme.Pill)
	}
	if c.layout.workspace.Zoomed {
		note("zoomed", c.theme.Accent, "zoom-pane")
	}
	// Without the sidebar, the top right pane says where the user is.
	if r := p.rect; c.layout.sidebar.Width == 0 && r.Y == 0 && r.X+r.Width == c.layout.area.Width {
		if unread := c.unread(); unread > 0 {
			note(fmt.Sprint("● ", unread), c.theme.Attention, "ui", "notifications")
		}
		workspaces := c.scene.Window.Workspaces
		index := session.IndexOf(workspaces, c.layout.workspace.ID)
		name := frame.Fit(c.layout.workspace.CustomTitle, maxTabWidth/2)
		note(strings.TrimSpace(fmt.Sprintf("%s %d/%d", name, index+1, len(workspaces))), c.theme.Muted, "ui", "workspaces")
		// A first run on a screen too narrow for the sidebar still gets its hint.
		if keys := c.keymap.keysFor("ui help"); keys != "" && c.scene.FirstRun && !c.scene.Window.SidebarHidden {
			note(keys+" help", c.theme.Muted, "ui", "help")
		}
	}
	return end
}

// surfaceMark is the one glyph that says most about a surface, if any does.
func (c *client) surfaceMark(id session.ID) (string, vt.Style) {
	switch state := c.scene.Surfaces[id]; {
	case c.scene.Session.Unread(id) > 0:
		return "●", c.theme.Attention
	case state.Banner != nil && state.Banner.Warning:
		return "!", widget.Bold(c.theme.Error)
	case state.Stopped:
		return "■", c.theme.Muted
	default:
		mark, _, style := c.describeAgent(state.AgentState)
		return mark, style
	}
}

func (c *client) describeAgent(state view.AgentState) (mark, words string, style vt.Style) {
	switch state {
	case view.NeedsInput:
		return "◆", "needs input", c.theme.Attention
	case view.Working:
		return "◐", "working", c.theme.Success
	case view.Idle:
		return "○", "idle", c.theme.Muted
	}
	return "", "", vt.Style{}
}
