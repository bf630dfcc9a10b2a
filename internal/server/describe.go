package server

import (
	"strings"

	"cmux/internal/session"
)

// This file gives each object of the model its fields in results.

func (s *Server) node(id session.ID, index int, fields object) object {
	fields["index"] = index
	return s.name(fields, "", id)
}

func (s *Server) describeWindow(window *session.Window, index int) object {
	return s.name(s.node(window.ID, index, object{
		"key": window.ID == s.model.ActiveWindow, "visible": s.leader(window.ID) != nil,
		"workspace_count": len(window.Workspaces),
	}), "selected_workspace_", window.Selected)
}

func (s *Server) describeWorkspace(p session.Place, index int) object {
	w := p.Workspace
	return s.node(w.ID, index, object{
		"title": w.Name(), "custom_title": orNull(w.CustomTitle), "description": orNull(w.Description),
		"selected": w.ID == p.Window.Selected, "pinned": w.Pinned, "custom_color": orNull(w.Color),
		"current_directory": w.Directory(), "zoomed": w.Zoomed, "persist_scrollback": !w.Private,
		"unread": s.model.Unread(w.ID),
	})
}

// layoutNode keeps both of its handles whatever --id-format says, which an object would not.
type layoutNode struct {
	PaneID    session.ID   `json:"pane_id,omitempty"`
	PaneRef   string       `json:"pane_ref,omitempty"`
	Direction session.Axis `json:"direction,omitempty"`
	Split     float64      `json:"split,omitempty"`
	Children  []layoutNode `json:"children,omitempty"`
}

func (s *Server) describeLayout(n *session.Node) layoutNode {
	if n.Pane != nil {
		return layoutNode{PaneID: n.Pane.ID, PaneRef: s.refs.byID[n.Pane.ID]}
	}
	return layoutNode{Direction: n.Axis, Split: n.Ratio, Children: []layoutNode{s.describeLayout(n.First), s.describeLayout(n.Second)}}
}

func (s *Server) describePane(p session.Place, index int) object {
	ids := identities(p.Pane.Surfaces)
	refs := make([]string, len(ids))
	for i, id := range ids {
		refs[i] = s.refs.byID[id]
	}
	return s.name(s.node(p.Pane.ID, index, object{
		"focused": p.Pane.ID == p.Workspace.Focused, "surface_count": len(ids), "surface_ids": ids, "surface_refs": refs,
	}), "selected_surface_", p.Pane.Selected)
}

// describeSurface takes the surface's index within its workspace.
func (s *Server) describeSurface(live *surface, index int) object {
	record := live.Surface
	selected := record.ID == live.Pane.Selected
	state := live.state()
	data := s.name(s.node(record.ID, index, object{
		"type": record.Type(), "title": record.Name(), "custom_title": orNull(record.CustomTitle),
		"focused": selected && live.Pane.ID == live.Workspace.Focused, "selected": selected, "selected_in_pane": selected,
		"index_in_pane": session.IndexOf(live.Pane.Surfaces, record.ID),
		"url":           nil, "tty": nil, "cwd": nil, "pid": nil, "ended": live.stopped != nil, "notice": nil,
		"agent_state": orNull(state.AgentState), "agent": live.describeAgent(), "resume_binding": describeBinding(record.Binding),
	}), "pane_", live.Pane.ID)
	if state.Banner != nil {
		data["notice"] = state.Banner.Text
	}
	if record.Browser != nil {
		data["url"] = record.Browser.Current().URL
		return data
	}
	data["cwd"], data["columns"], data["rows"] = record.Terminal.Directory, record.Terminal.Size.Cols, record.Terminal.Size.Rows
	if live.terminal.Running() {
		data["pid"], data["tty"] = live.terminal.PID(), strings.TrimPrefix(live.terminal.TTY(), "/dev/")
	}
	return data
}
