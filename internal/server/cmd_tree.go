package server

import (
	"fmt"
	"strings"

	"cmux/internal/command"
	"cmux/internal/session"
)

func treeCommands() []entry {
	caller := command.Param{Name: "caller", Type: command.Pairs}
	return []entry{
		{command.Spec{
			Name: "identify", Method: "system.identify", Target: command.Surface, Output: command.AlwaysJSON,
			Summary: "Say where the focus is, and where this command runs",
			Params:  []command.Param{caller, {Name: "no_caller", Type: command.Switch, Flag: "no-caller", Summary: "leave the caller out"}},
			// Both commands answer in an empty session and from a closed terminal.
			OptionalTarget: true,
		}, (*Server).identify},
		{command.Spec{
			Name: "tree", Method: "system.tree", Target: command.Workspace, Output: command.TextOrJSONWithIDs,
			Summary:        "Show windows, workspaces, panes and surfaces",
			Params:         []command.Param{caller, {Name: "all_windows", Type: command.Switch, Flag: "all", Summary: "every window"}},
			OptionalTarget: true,
		}, (*Server).tree},
	}
}

// callerPlace is where the request says that it comes from, if that still exists.
func (s *Server) callerPlace(c *call) session.Place {
	given := c.params.Pairs("caller")
	for _, handle := range []string{given["surface_id"], c.cli.Surface, given["workspace_id"], c.cli.Workspace} {
		for _, kind := range []command.Kind{command.Surface, command.Workspace} {
			if p, err := s.lookup(kind, handle, session.Place{}); err == nil {
				return p.Descend()
			}
		}
	}
	return session.Place{}
}

func (s *Server) describePlace(p session.Place) any {
	if p.Surface == nil {
		return nil
	}
	data := s.locate(p, command.Surface)
	data["tab_id"], data["tab_ref"] = p.Surface.ID, strings.Replace(s.refs.byID[p.Surface.ID], "surface", "tab", 1)
	data["surface_type"], data["is_browser_surface"] = p.Surface.Type(), p.Surface.Browser != nil
	return data
}

func (s *Server) identify(c *call) (reply, error) {
	caller := s.callerPlace(c)
	if c.params.Has("surface_id") || c.params.Has("pane_id") || c.params.Has("workspace_id") {
		caller = c.Place
	}
	if c.params.Bool("no_caller") {
		caller = session.Place{}
	}
	focused := s.model.Active()
	if c.params.Has("window_id") {
		focused = session.Place{Window: c.Window}.Descend()
	}
	return reply{data: object{"socket_path": s.Paths.Socket, "focused": s.describePlace(focused), "caller": s.describePlace(caller)}}, nil
}

// treeNode is one node of the tree in both of its forms.
type treeNode struct {
	data     object
	line     string
	children []treeNode
}

// add appends a child, and lists its data under key.
func (n *treeNode) add(key string, child treeNode) {
	list, _ := n.data[key].([]object)
	n.data[key], n.children = append(list, child.data), append(n.children, child)
}

func (n *treeNode) draw(out *strings.Builder, indent string) {
	for i, child := range n.children {
		branch, below := "├── ", "│   "
		if i == len(n.children)-1 {
			branch, below = "└── ", "    "
		}
		out.WriteString(indent + branch + child.line + "\n")
		child.draw(out, indent+below)
	}
}

func (s *Server) tree(c *call) (reply, error) {
	active, caller := s.model.Active(), s.callerPlace(c)
	root := treeNode{data: object{"active": s.describePlace(active), "caller": s.describePlace(caller), "windows": []object{}}}
	for i, window := range s.model.Windows {
		if window != c.Window && !c.params.Bool("all_windows") {
			continue
		}
		current := window == active.Window
		node := treeNode{data: s.describeWindow(window, i)}
		node.data["current"], node.data["active"] = current, current
		node.line = "window " + s.handle(c, window.ID) + when(current, " [current] ◀ active")
		for j, workspace := range window.Workspaces {
			if workspace == c.Workspace || !c.params.Has("workspace_id") {
				node.add("workspaces", s.workspaceTree(c, session.Place{Window: window, Workspace: workspace}, j, active, caller))
			}
		}
		if len(node.children) > 0 {
			root.add("windows", node)
		}
	}
	var text strings.Builder
	for _, window := range root.children {
		text.WriteString(window.line + "\n")
		window.draw(&text, "")
	}
	if text.Len() == 0 {
		text.WriteString("No windows")
	}
	return reply{data: root.data, text: strings.TrimSuffix(text.String(), "\n")}, nil
}

func (s *Server) workspaceTree(c *call, p session.Place, index int, active, caller session.Place) treeNode {
	workspace := p.Workspace
	node := treeNode{data: s.describeWorkspace(p, index)}
	node.data["active"], node.data["layout"] = workspace == active.Workspace, s.describeLayout(workspace.Layout)
	node.line = fmt.Sprintf(`workspace %s "%s"%s%s`, s.handle(c, workspace.ID), oneLine(workspace.Name()),
		when(workspace.ID == p.Window.Selected, " [selected]"), when(workspace == active.Workspace, " ◀ active"))

	surfaces := 0
	for i, pane := range workspace.Panes() {
		p.Pane = pane
		child := treeNode{data: s.describePane(p, i)}
		child.data["active"] = pane == active.Pane
		child.line = "pane " + s.handle(c, pane.ID) + when(pane.ID == workspace.Focused, " [focused]") + when(pane == active.Pane, " ◀ active")
		for _, surface := range pane.Surfaces {
			leaf := treeNode{data: s.describeSurface(s.surfaces[surface.ID], surfaces)}
			leaf.data["active"], leaf.data["here"] = surface == active.Surface, surface == caller.Surface
			tty, _ := leaf.data["tty"].(string)
			leaf.line = fmt.Sprintf(`surface %s [%s] "%s"%s%s%s%s`, s.handle(c, surface.ID), surface.Type(), oneLine(surface.Name()),
				when(surface.ID == pane.Selected, " [selected]"), when(surface == active.Surface, " ◀ active"),
				when(surface == caller.Surface, " ◀ here"), when(tty != "", " tty="+tty))
			child.add("surfaces", leaf)
			surfaces++
		}
		node.add("panes", child)
	}
	return node
}
