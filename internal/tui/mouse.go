package tui

import (
	"image"
	"slices"
	"strconv"
	"time"

	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// spot is a part of the screen that takes presses. Later spots lie on top.
type spot struct {
	rect  frame.Rect
	press func(vt.Mouse)
	// A tab or a workspace, with its index, is also a place to drop things.
	tabOf     *pane
	workspace *session.Workspace
	index     int
}

// pointer is what the mouse is in the middle of.
type pointer struct {
	// drag gets the motion and the release that follow a press.
	drag func(vt.Mouse)
	drop *drop
	// clicks counts quick presses on one cell.
	clicks    int
	lastPress vt.Mouse
	pressedAt time.Time
	// withinCell is the pointer's pixel in its cell, while the host reports that.
	withinCell image.Point
}

// drop is what releasing the button now would do, and the area that shows it.
type drop struct {
	rect    frame.Rect
	command []string
}

func isWheel(button vt.Button) bool { return button >= vt.WheelUp && button <= vt.WheelRight }

func (c *client) addSpot(rect frame.Rect, press func(vt.Mouse)) {
	c.spots = append(c.spots, spot{rect: rect, press: press})
}

func (c *client) addClick(rect frame.Rect, click func()) {
	c.addSpot(rect, func(event vt.Mouse) {
		if event.Button == vt.LeftButton {
			click()
		}
	})
}

// button draws text that runs a command when clicked, and returns the column after it.
func (c *client) button(line frame.Canvas, x int, text string, style vt.Style, command ...string) int {
	end := line.Text(x, 0, text, style)
	if len(command) > 0 {
		c.addClick(line.Sub(x, 0, end-x, 1).Rect, func() { c.run(command...) })
	}
	return end
}

func (c *client) spotAt(event vt.Mouse) spot {
	for _, s := range slices.Backward(c.spots) {
		if s.rect.Contains(event.X, event.Y) {
			return s
		}
	}
	return spot{press: func(vt.Mouse) {}}
}

func (c *client) paneAt(event vt.Mouse) *pane {
	for _, p := range c.layout.panes {
		if p.rect.Contains(event.X, event.Y) {
			return p
		}
	}
	return nil
}

func (c *client) handleMouse(event vt.Mouse) {
	pointer := &c.pointer
	if event.Action == vt.MousePress {
		c.touch()
		if event != pointer.lastPress || time.Since(pointer.pressedAt) > doubleClick {
			pointer.clicks = 0
		}
		if !isWheel(event.Button) {
			pointer.drag, pointer.drop = nil, nil
			pointer.clicks, pointer.lastPress, pointer.pressedAt = pointer.clicks+1, event, time.Now()
		}
	}
	switch drag := pointer.drag; {
	case drag != nil && event.Action != vt.MousePress:
		if event.Action == vt.MouseRelease {
			pointer.drag = nil
		}
		drag(event)
	case c.overlay != nil:
		if event.Action == vt.MousePress {
			c.toOverlay(func(overlay widget.Overlay) bool { return overlay.Mouse(event) })
		}
	case event.Action == vt.MousePress:
		// A click lands on what the model says now, also before that is painted.
		if c.stale {
			c.drawAll()
		}
		c.spotAt(event).press(event)
	case event.Action == vt.MouseMotion:
		if p := c.paneAt(event); p != nil && p.wants.allMotion && p.body.Contains(event.X, event.Y) {
			event.X, event.Y = event.X-p.body.X, event.Y-p.body.Y
			p.content.mouse(event)
		}
	}
}

// pressBar handles the part of a pane's top row that has no tab. Under another
// pane, it is also the divider between the two.
func (c *client) pressBar(p *pane, event vt.Mouse) {
	if isWheel(event.Button) {
		return
	}
	c.run("focus-pane", "--pane", p.model.ID)
	if event.Button == vt.RightButton {
		c.openPaneMenu(&image.Point{event.X, event.Y + 1})
		return
	}
	if c.pointer.clicks == 2 {
		c.run("zoom-pane")
		return
	}
	for _, divider := range c.layout.dividers {
		if divider.Axis == session.Vertical && divider.Rect.Y == event.Y && divider.Area.Contains(event.X, event.Y) {
			c.dragDivider(divider, event)
		}
	}
}

func (c *client) dragDivider(divider session.Divider, press vt.Mouse) {
	if press.Button != vt.LeftButton {
		return
	}
	workspace, area := c.layout.workspace.ID, divider.Area
	c.pointer.drag = func(event vt.Mouse) {
		if event.X == press.X && event.Y == press.Y {
			return
		}
		press = event
		ratio := float64(event.X-area.X) / float64(max(area.Width-1, 1))
		if divider.Axis == session.Vertical {
			ratio = float64(event.Y-area.Y) / float64(max(area.Height, 1))
		}
		params := command.Params{"workspace_id": workspace, "path": divider.Path, "ratio": min(max(ratio, 0), 1)}
		c.perform(func() error { return c.server.Call("pane.set_ratio", params, nil) }, nil)
	}
}

func (c *client) dragSidebarEdge(press vt.Mouse) {
	if press.Button != vt.LeftButton {
		return
	}
	c.pointer.drag = func(event vt.Mouse) {
		if event.X != press.X || c.sidebar.draggedWidth != 0 {
			c.sidebar.draggedWidth = min(max(event.X, minSidebarWidth), maxSidebarWidth)
		}
		if width := c.sidebar.draggedWidth; event.Action == vt.MouseRelease && width != 0 {
			c.run("config", "set", "sidebar.width", strconv.Itoa(width))
			c.sidebar.draggedWidth = 0
		}
		c.arrange()
	}
}

func (c *client) pressTab(surface *session.Surface, event vt.Mouse) {
	if isWheel(event.Button) {
		return
	}
	c.run("focus-panel", "--surface", surface.ID)
	switch {
	case event.Button == vt.RightButton:
		c.openPaneMenu(&image.Point{event.X, event.Y + 1})
	case event.Button == vt.MiddleButton:
		c.run("ui", "close-tab")
	case c.pointer.clicks == 2:
		c.run("ui", "rename-tab")
	default:
		c.dragToDrop(func(event vt.Mouse) *drop { return c.tabDrop(surface.ID, event) })
	}
}

func (c *client) pressWorkspace(workspace *session.Workspace, event vt.Mouse) {
	if isWheel(event.Button) {
		c.scrollSidebar(event)
		return
	}
	c.run("select-workspace", "--workspace", workspace.ID)
	switch {
	case event.Button == vt.RightButton:
		c.openWorkspaceMenu(&image.Point{event.X, event.Y + 1})
	case c.pointer.clicks == 2:
		c.run("ui", "rename-workspace")
	default:
		c.dragToDrop(func(event vt.Mouse) *drop {
			to := c.spotAt(event)
			if to.workspace == nil || to.workspace.ID == workspace.ID {
				return nil
			}
			return &drop{to.rect, []string{"reorder-workspace", "--workspace", workspace.ID, "--index", strconv.Itoa(to.index)}}
		})
	}
}

// dragToDrop shows where a drag would land, and runs its command on release.
func (c *client) dragToDrop(target func(vt.Mouse) *drop) {
	press := c.pointer.lastPress
	c.pointer.drag = func(event vt.Mouse) {
		var landing *drop
		if event.X != press.X || event.Y != press.Y {
			landing = target(event)
		}
		c.pointer.drop, c.stale = landing, true
		if event.Action == vt.MouseRelease {
			if c.pointer.drop = nil; landing != nil {
				c.run(landing.command...)
			}
		}
	}
}

// tabDrop moves a tab among tabs, to a workspace, into a pane, or to a new
// split at the edge of a pane that the pointer is near.
func (c *client) tabDrop(surface session.ID, event vt.Mouse) *drop {
	move := func(rect frame.Rect, to ...string) *drop {
		return &drop{rect, append([]string{"move-surface", "--surface", surface, "--focus", "true"}, to...)}
	}
	to, p := c.spotAt(event), c.paneAt(event)
	switch {
	case to.workspace != nil && to.workspace.ID != c.layout.workspace.ID:
		return move(to.rect, "--workspace", to.workspace.ID)
	case p == nil, p.surface.ID == surface && len(p.model.Surfaces) == 1:
		return nil
	case to.tabOf == p && to.index < len(p.model.Surfaces):
		if p.model.Surfaces[to.index].ID == surface {
			return nil
		}
		return move(to.rect, "--pane", p.model.ID, "--index", strconv.Itoa(to.index))
	}
	if side, half := nearSide(p.body, event); side != "" {
		return move(half, "--pane", p.model.ID, "--split", string(side))
	}
	return move(p.rect, "--pane", p.model.ID)
}

// nearSide returns the side of r within a quarter of which the pointer is, and that half of r.
func nearSide(r frame.Rect, event vt.Mouse) (session.Direction, frame.Rect) {
	x, y, half := event.X-r.X, event.Y-r.Y, r
	switch {
	case y < 0:
	case x < r.Width/4:
		half.Width /= 2
		return session.Left, half
	case x >= r.Width-r.Width/4:
		half.X, half.Width = r.X+r.Width/2, r.Width-r.Width/2
		return session.Right, half
	case y < r.Height/4:
		half.Height /= 2
		return session.Up, half
	case y >= r.Height-r.Height/4:
		half.Y, half.Height = r.Y+r.Height/2, r.Height-r.Height/2
		return session.Down, half
	}
	return "", r
}

func (c *client) drawDrop(screen frame.Canvas) {
	if c.pointer.drop != nil {
		screen.At(c.pointer.drop.rect).Restyle(widget.Highlight(c.theme.Selection))
	}
}
