package tui

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"cmux/internal/config"
	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/view"
	"cmux/internal/vt"
)

const (
	// sidebarIndent is where an entry's text starts, after its edge and number.
	sidebarIndent    = 3
	maxSidebarStatus = 3
)

// sidebar is the state of the list of workspaces.
type sidebar struct {
	top          int        // the first workspace on show
	followed     session.ID // the selection that was last scrolled into view
	draggedWidth int
}

// sidebarLine draws one line of an entry.
type sidebarLine func(frame.Canvas)

func (c *client) drawSidebar(side frame.Canvas) {
	if side.Width == 0 {
		return
	}
	side.Fill(c.theme.Panel)
	c.addSpot(side.Rect, c.scrollSidebar)
	c.drawSidebarHeader(side.Line(0))
	c.drawSidebarFooter(side.Line(side.Height - 1))

	list := side.Sub(0, 2, side.Width, side.Height-4)
	workspaces := c.scene.Window.Workspaces
	details, gap := c.fitEntries(workspaces, list.Height)
	height := func(i int) int { return 1 + len(details[i]) + gap }
	// fitFrom is the first entry from which the one at last is whole.
	fitFrom := func(last int) int {
		first, used := last, height(last)-gap
		for ; first > 0 && used+height(first-1) <= list.Height; first-- {
			used += height(first - 1)
		}
		return first
	}
	if selected := session.IndexOf(workspaces, c.layout.workspace.ID); c.sidebar.followed != c.layout.workspace.ID {
		c.sidebar.followed = c.layout.workspace.ID
		c.sidebar.top = min(max(c.sidebar.top, fitFrom(selected)), selected)
	}
	c.sidebar.top = max(0, min(c.sidebar.top, fitFrom(len(workspaces)-1)))

	i := c.sidebar.top
	for y := 0; i < len(workspaces) && y < list.Height; y, i = y+height(i), i+1 {
		workspace, entry := workspaces[i], list.Sub(0, y, list.Width, height(i)-gap)
		c.drawEntry(entry, i, workspace, details[i])
		c.spots = append(c.spots, spot{rect: entry.Rect, workspace: workspace, index: i, press: func(event vt.Mouse) { c.pressWorkspace(workspace, event) }})
	}
	c.drawHidden(side.Line(1), "↑", workspaces[:c.sidebar.top])
	c.drawHidden(side.Line(side.Height-2), "↓", workspaces[i:])
}

// fitEntries returns each workspace's lines of detail. When they do not all
// fit, the gaps go first, then the details of all but the selected one.
func (c *client) fitEntries(workspaces []*session.Workspace, height int) (details [][]sidebarLine, gap int) {
	details = make([][]sidebarLine, len(workspaces))
	total := len(workspaces)
	for i, workspace := range workspaces {
		if len(workspaces) <= height || workspace == c.layout.workspace {
			details[i] = c.entryDetails(workspace)
			total += len(details[i])
		}
	}
	if total+len(workspaces)-1 <= height {
		return details, 1
	}
	for keep := 2; keep >= 0 && total > height; keep-- {
		for i, workspace := range workspaces {
			if excess := len(details[i]) - keep; excess > 0 && workspace != c.layout.workspace {
				details[i], total = details[i][:keep], total-excess
			}
		}
	}
	return details, 0
}

// drawHidden counts the workspaces that are scrolled out of view.
func (c *client) drawHidden(line frame.Canvas, arrow string, hidden []*session.Workspace) {
	style := c.theme.Muted
	for _, workspace := range hidden {
		if c.scene.Session.Unread(workspace.ID) > 0 {
			style = c.theme.Attention
		}
	}
	if len(hidden) > 0 {
		c.button(line, 1, fmt.Sprintf("%s %d more", arrow, len(hidden)), style, "ui", "workspaces")
	}
}

func (c *client) drawSidebarHeader(line frame.Canvas) {
	x := c.button(line, 1, "cmux", widget.Bold(c.theme.Muted), "ui", "palette")
	if windows := c.scene.Session.Windows; len(windows) > 1 {
		label := fmt.Sprintf("window %d/%d", session.IndexOf(windows, c.scene.Window.ID)+1, len(windows))
		if x+2+len(label) > line.Width-3 {
			label = strings.TrimPrefix(label, "window ")
		}
		c.button(line, x+2, label, c.theme.Muted, "ui", "windows")
	}
	c.button(line, line.Width-3, " + ", c.theme.Muted, "new-workspace", "--focus", "true")
}

func (c *client) drawSidebarFooter(line frame.Canvas) {
	if unread := c.unread(); unread > 0 {
		badge := fmt.Sprintf(" ● %d ", unread)
		start := line.Width - frame.Width(badge)
		c.button(line, start, badge, c.theme.Attention, "ui", "notifications")
		line = line.Sub(0, 0, start, 1)
	}
	if keys := c.keymap.keysFor("ui help"); keys != "" {
		c.button(line, 1, keys+" help", c.theme.Muted, "ui", "help")
	}
}

func (c *client) unread() (count int) {
	for _, n := range c.scene.Session.Notifications {
		if !n.Read {
			count++
		}
	}
	return count
}

func (c *client) drawEntry(entry frame.Canvas, index int, workspace *session.Workspace, details []sidebarLine) {
	selected, title := workspace == c.layout.workspace, entry.Line(0)
	nameStyle, edge := c.theme.Text, c.theme.Accent
	if selected && !c.theme.Flat {
		entry.Fill(c.theme.Selected)
	}
	if workspace.Color != "" {
		edge = colored(workspace.Color, edge)
		nameStyle = edge
	}
	if selected {
		nameStyle = widget.Bold(nameStyle)
	}
	for y := range entry.Height {
		if selected || workspace.Color != "" {
			entry.Text(0, y, "▎", edge)
		}
	}
	if index < 9 {
		title.Text(1, 0, fmt.Sprint(index+1), c.theme.Muted)
	}
	end := title.Width
	note := func(text string, style vt.Style) { end = title.TextRight(end-1, 0, text, style) }
	if unread := c.scene.Session.Unread(workspace.ID); unread > 0 {
		note(fmt.Sprintf(" %d ", unread), c.theme.Match)
	} else if mark, style := c.workspaceMark(workspace); mark != "" {
		note(mark, style)
	}
	if workspace.Pinned {
		note("★", c.theme.Muted)
	}
	title.Sub(0, 0, end-1, 1).Text(sidebarIndent, 0, workspace.Name(), nameStyle)
	for y, draw := range details {
		draw(entry.Sub(sidebarIndent, 1+y, entry.Width-sidebarIndent-1, 1))
	}
}

// workspaceMark shows a surface that is stuck, or else what the agents are doing.
func (c *client) workspaceMark(workspace *session.Workspace) (string, vt.Style) {
	for surface := range workspace.Surfaces() {
		if state := c.scene.Surfaces[surface.ID]; state.Banner != nil && (state.Stopped || state.Banner.Warning) {
			return c.surfaceMark(surface.ID)
		}
	}
	mark, _, style := c.describeAgent(c.scene.Workspaces[workspace.ID].AgentState)
	return mark, style
}

// entryDetails returns the lines under a workspace's name.
func (c *client) entryDetails(workspace *session.Workspace) (lines []sidebarLine) {
	text := func(text string, style vt.Style) {
		if text != "" {
			lines = append(lines, func(line frame.Canvas) { line.Text(0, 0, text, style) })
		}
	}
	state := c.scene.Workspaces[workspace.ID]
	lines = c.placeLines(c.scene.ShortPath(workspace.Directory()), state.Branch)
	_, words, style := c.describeAgent(state.AgentState)
	if words != "" {
		who := c.agentsIn(workspace, state.AgentState)
		lines = append(lines, func(line frame.Canvas) {
			if x := line.Text(0, 0, words, style); who != "" {
				line.Text(x, 0, " · "+who, c.theme.Muted)
			}
		})
	}
	if latest, ok := c.scene.Session.LatestNotification(workspace.ID); ok {
		style := c.theme.Text
		if latest.Read {
			style = c.theme.Muted
		}
		// An agent's notification starts with its state, which has a line already.
		message := cmp.Or(latest.Body, latest.Subtitle, latest.Title)
		if start, rest, _ := strings.Cut(message, ": "); strings.EqualFold(start, words) {
			message = rest
		}
		text(message, style)
	}
	if progress := workspace.Progress; progress != nil {
		lines = append(lines, func(line frame.Canvas) { c.drawProgress(line, *progress) })
	}
	var ports []string
	for _, port := range state.Ports {
		ports = append(ports, fmt.Sprint(":", port))
	}
	text(strings.Join(ports, " "), c.theme.Accent)
	for _, status := range workspace.Status[:min(len(workspace.Status), maxSidebarStatus)] {
		text(status.Value, colored(status.Color, c.theme.Muted))
	}
	if len(workspace.Log) > 0 {
		entry := workspace.Log[len(workspace.Log)-1]
		levels := map[string]vt.Style{"success": c.theme.Success, "warning": c.theme.Attention, "error": c.theme.Error}
		text(entry.Message, cmp.Or(levels[entry.Level], c.theme.Muted))
	}
	text(workspace.Description, c.theme.Muted)
	return lines
}

// agentsIn names a workspace's one agent in a state, or counts several.
func (c *client) agentsIn(workspace *session.Workspace, state view.AgentState) (who string) {
	agents := 0
	for surface := range workspace.Surfaces() {
		if s := c.scene.Surfaces[surface.ID]; s.AgentState == state {
			if agents, who = agents+1, s.Agent; agents > 1 {
				who = count(agents, "agent")
			}
		}
	}
	return who
}

// placeLines shows a directory and its branch, on one line if they fit.
func (c *client) placeLines(directory, branch string) (lines []sidebarLine) {
	if directory == "" {
		return nil
	}
	room, branchStyle := c.layout.sidebar.Width-sidebarIndent-1, c.theme.Muted
	branchStyle.Attrs |= vt.Italic
	together := frame.Width(directory+"  "+branch) <= room
	lines = append(lines, func(line frame.Canvas) {
		if x := line.Text(0, 0, fitPath(directory, room), c.theme.Muted); together {
			line.Text(x+2, 0, branch, branchStyle)
		}
	})
	if branch != "" && !together {
		lines = append(lines, func(line frame.Canvas) { line.Text(0, 0, branch, branchStyle) })
	}
	return lines
}

// fitPath drops leading folders, since the end of a path says most.
func fitPath(path string, width int) string {
	for rest, more := path, true; more && frame.Width(path) > width; {
		if _, rest, more = strings.Cut(rest, "/"); more {
			path = "…/" + rest
		} else {
			path = strings.TrimPrefix(path, "…/")
		}
	}
	return path
}

func (c *client) drawProgress(line frame.Canvas, progress session.Progress) {
	label := cmp.Or(progress.Label, fmt.Sprintf("%.0f%%", 100*progress.Value))
	width := max(line.Width/3, line.Width-frame.Width(label)-1)
	filled := int(math.Round(min(max(progress.Value, 0), 1) * float64(width)))
	x := line.Text(0, 0, strings.Repeat("━", filled), c.theme.Accent)
	x = line.Text(x, 0, strings.Repeat("─", width-filled), c.theme.Dim)
	line.Text(x+1, 0, label, c.theme.Muted)
}

func (c *client) scrollSidebar(event vt.Mouse) {
	switch event.Button {
	case vt.WheelUp:
		c.sidebar.top--
	case vt.WheelDown:
		c.sidebar.top++
	}
	c.stale = true
}

// colored returns the style for text in a "#rrggbb" colour, or else fallback.
func colored(hex string, fallback vt.Style) vt.Style {
	if len(hex) != len("#rrggbb") || hex[0] != '#' {
		return fallback
	}
	return vt.Style{Fg: widget.Color(config.Color(hex))}
}
