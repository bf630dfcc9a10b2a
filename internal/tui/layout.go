package tui

import (
	"cmp"
	"maps"

	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/vt"
)

const (
	// minColsForSidebar is the narrowest screen that has room for the sidebar.
	minColsForSidebar = 60
	minSidebarWidth   = 12
	maxSidebarWidth   = 80
	maxSessionBanners = 3
	maxHostTitle      = 120
)

// layout is the scene fitted to the screen. Panes side by side have a column
// between them; panes above one another are parted by the lower one's tabs.
type layout struct {
	sidebar, gutter, area, banners frame.Rect

	workspace *session.Workspace
	panes     []*pane
	focused   *pane
	dividers  []session.Divider
	title     string
	sizes     map[session.ID]session.Size // as last told to the server
}

// arrange lays the scene out, and tells the server the sizes that result.
func (c *client) arrange() {
	old := c.layout
	l := layout{workspace: c.scene.Window.SelectedWorkspace(), sizes: map[session.ID]session.Size{}}
	l.title = frame.Fit(l.workspace.Name(), maxHostTitle) + " — cmux"
	cols, rows := c.frame.Canvas().Width, c.frame.Canvas().Height

	left := 0
	if !c.scene.Window.SidebarHidden && cols >= minColsForSidebar {
		l.sidebar = frame.Rect{Width: c.sidebarWidth(cols), Height: rows}
		l.gutter = frame.Rect{X: l.sidebar.Width, Width: 1, Height: rows}
		left = l.gutter.X + 1
	}
	height := 0
	for _, banner := range c.sessionBanners() {
		height += c.bannerHeight(banner, cols-left, false)
	}
	height = min(height, rows/3)
	l.area = frame.Rect{X: left, Width: cols - left, Height: rows - height}
	l.banners = frame.Rect{X: left, Y: l.area.Height, Width: l.area.Width, Height: height}

	arrangement := l.workspace.Arrange(l.area, session.Gaps{Cols: 1})
	l.dividers = arrangement.Dividers
	shown := map[session.ID]*pane{}
	for _, placed := range arrangement.Panes {
		p := c.place(placed)
		shown[p.surface.ID], l.panes = p, append(l.panes, p)
		if p.body.Width > 0 && p.body.Height > 0 {
			l.sizes[p.surface.ID] = session.Size{Cols: p.body.Width, Rows: p.body.Height}
		}
		// The program's answer to a new size is awaited as an echo is, and so is a new shell's prompt.
		if l.sizes[p.surface.ID] != old.sizes[p.surface.ID] {
			p.echoes.Store(openingPaints)
		}
		if l.focused == nil || placed.Pane.ID == l.workspace.Focused {
			l.focused = p
		}
	}
	for id, p := range c.panes {
		if shown[id] == nil {
			p.content.close()
		}
	}
	c.layout, c.panes, c.stale = l, shown, true
	if l.area != old.area || !maps.Equal(l.sizes, old.sizes) {
		c.server.Show(session.Size{Cols: l.area.Width, Rows: l.area.Height}, l.sizes)
	}
}

// place returns the pane for a selected surface, new if it was not on show.
func (c *client) place(placed session.PlacedPane) *pane {
	surface, r := placed.Pane.SelectedSurface(), placed.Rect
	p := c.panes[surface.ID]
	if p == nil {
		p = &pane{client: c, content: nothing{}}
	}
	p.model, p.surface, p.state, p.rect = placed.Pane, surface, c.scene.Surfaces[surface.ID], r
	height := 0
	if p.state.Banner != nil {
		height = min(c.bannerHeight(*p.state.Banner, r.Width, p.state.Stopped), r.Height/2)
	}
	p.body = frame.Rect{X: r.X, Y: r.Y + 1, Width: r.Width, Height: max(0, r.Height-1-height)}
	p.banner = frame.Rect{X: r.X, Y: r.Y + r.Height - height, Width: r.Width, Height: height}
	// A surface that was closed and reopened between two scenes has the same id.
	if !p.content.isLive() {
		p.content.close()
		p.content = c.newContent(p)
	}
	return p
}

// sidebarWidth leaves three quarters of a small screen to the panes, unless the
// user has asked for more than the default.
func (c *client) sidebarWidth(cols int) int {
	const usual = 28
	width := cmp.Or(c.sidebar.draggedWidth, c.settings.Sidebar.Width)
	if width == usual {
		return min(width, cols/4)
	}
	return min(width, cols/2)
}

// drawDividers draws the lines between panes, and the rings around those that
// have something unread.
func (c *client) drawDividers(screen frame.Canvas) {
	if c.theme.Flat {
		screen.At(c.layout.gutter).Tile('│', c.theme.Border)
	}
	c.addSpot(c.layout.gutter, c.dragSidebarEdge)
	for _, divider := range c.layout.dividers {
		screen.At(divider.Rect).Tile('│', c.theme.Border)
		c.addSpot(divider.Rect, func(event vt.Mouse) { c.dragDivider(divider, event) })
	}
	for _, p := range c.layout.panes {
		if r := p.rect; c.ringed(p) {
			screen.Sub(r.X-1, r.Y, 1, r.Height).Tile('┃', c.theme.Attention)
			screen.Sub(r.X+r.Width, r.Y, 1, r.Height).Tile('┃', c.theme.Attention)
		}
	}
}

func (c *client) ringed(p *pane) bool {
	return c.settings.Notifications.UnreadPaneRing && c.scene.Session.Unread(p.surface.ID) > 0
}
