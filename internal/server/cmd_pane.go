package server

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"cmux/internal/command"
	"cmux/internal/session"
)

func paneCommands() []entry {
	side := func(summary string, required bool) command.Param {
		return command.Param{Name: "direction", Choices: sides, Letters: "LRUD", Summary: summary, Required: required}
	}
	return []entry{
		{command.Spec{Name: "list-panes", Method: "pane.list", Target: command.Workspace, Summary: "List a workspace's panes"}, (*Server).listPanes},
		{command.Spec{
			Name: "new-split", Method: "surface.split", Target: command.Surface, Palette: true, Summary: "Split a pane: left, right, up or down",
			Params: []command.Param{{Name: "direction", Arg: "DIRECTION", Choices: sides, Required: true}, typeParam, urlParam, cwdParam, commandParam, focusParam},
		}, split(command.Surface, command.Workspace)},
		{command.Spec{
			Name: "new-pane", Method: "pane.create", Target: command.Surface, Summary: "Add a pane, to the right unless told otherwise",
			Params: []command.Param{{Name: "direction", Flag: "direction", Choices: sides, Summary: "its side"}, typeParam, urlParam, cwdParam, commandParam, focusParam},
		}, split(command.Surface, command.Pane, command.Workspace)},
		{command.Spec{
			Name: "focus-pane", Method: "pane.focus", Target: command.Pane, Summary: "Focus a pane, or its neighbour",
			Params: []command.Param{{Name: "pane_id", Arg: "PANE"}, side("the neighbour:", false)},
		}, (*Server).focusPane},
		{command.Spec{Name: "next-pane", Method: "pane.next", Target: command.Workspace, Palette: true, Summary: "Focus the next pane"}, (*Server).nextPane},
		{command.Spec{Name: "last-pane", Method: "pane.last", Target: command.Workspace, Palette: true, Summary: "Focus the pane that had the focus before"}, (*Server).lastPane},
		{command.Spec{
			Name: "resize-pane", Method: "pane.resize", Target: command.Pane, Summary: "Move the divider nearest to a pane",
			Params: []command.Param{side("move it", true), {Name: "amount", Type: command.Int, Flag: "amount", Summary: "cells (default 1)"}},
		}, (*Server).resizePane},
		{command.Spec{
			Method: "pane.set_ratio", Target: command.Workspace, Hidden: true,
			Params: []command.Param{{Name: "path"}, {Name: "ratio", Type: command.Float, Required: true}},
		}, (*Server).setRatio},
		{command.Spec{Name: "zoom-pane", Method: "pane.zoom", Target: command.Pane, Palette: true, Summary: "Let a pane fill its workspace, or undo that"}, (*Server).zoomPane},
		{command.Spec{
			Name: "swap-pane", Method: "pane.swap", Target: command.Pane, Palette: true, Summary: "Exchange a pane with another, by default the next",
			Params: []command.Param{{Name: "with", Also: []string{"target_pane_id"}, Flag: "with", Summary: "the other pane, as a handle"}, side("the neighbour:", false),
				{Name: "previous", Type: command.Switch, Flag: "previous", Summary: "the previous pane"}},
		}, (*Server).swapPane},
		{command.Spec{Name: "equalize-panes", Method: "pane.equalize", Target: command.Workspace, Palette: true, Summary: "Give panes equal shares"}, (*Server).equalizePanes},
		{command.Spec{Name: "close-pane", Method: "pane.close", Target: command.Pane, Palette: true, Summary: "Close a pane and all its tabs"}, (*Server).closePane},
	}
}

// area is the room, in cells, that a window's workspaces have.
func (s *Server) area(window *session.Window) session.Size {
	if c := s.leader(window.ID); c != nil && c.area.Valid() {
		return c.area
	}
	return s.defaultSize()
}

func (s *Server) listPanes(c *call) (reply, error) {
	area := s.area(c.Window)
	container := session.Rect{Width: area.Cols, Height: area.Rows}
	panes, rows := []object{}, []string{}
	for i, placed := range c.Workspace.Layout.Arrange(container, session.Gaps{}).Panes {
		pane := placed.Pane
		data := s.describePane(session.Place{Workspace: c.Workspace, Pane: pane}, i)
		data["pixel_frame"], data["columns"], data["rows"] = placed.Rect, placed.Rect.Width, placed.Rect.Height
		if terminal := pane.SelectedSurface().Terminal; terminal != nil {
			data["columns"], data["rows"] = terminal.Size.Cols, terminal.Size.Rows
		}
		focused := pane.ID == c.Workspace.Focused
		count := fmt.Sprintf("[%d surface%s]", len(pane.Surfaces), when(len(pane.Surfaces) != 1, "s"))
		panes, rows = append(panes, data), append(rows, row(focused, s.handle(c, pane.ID), count, when(focused, "[focused]")))
	}
	data := s.locate(c.Place, command.Workspace)
	data["panes"], data["container_frame"] = panes, container
	return reply{data: data, text: listing(rows, "")}, nil
}

// split adds a pane, and prints the handles of the given kinds.
func split(printed ...command.Kind) func(*Server, *call) (reply, error) {
	return func(s *Server, c *call) (reply, error) {
		return s.addSurface(c, printed, func(record *session.Surface) error {
			if err := roomToSplit(c.Workspace); err != nil {
				return err
			}
			side := session.Direction(cmp.Or(c.params.String("direction"), string(session.Right)))
			c.Workspace.Split(c.Pane, side, session.NewPane(record))
			return nil
		})
	}
}

func roomToSplit(workspace *session.Workspace) error {
	if workspace.Layout.Depth() < session.MaxSplitDepth {
		return nil
	}
	_, err := impossible("splits nest at most %d deep; open another workspace", session.MaxSplitDepth)
	return err
}

// neighbour returns the pane on the side that the call names, or else the target.
func (c *call) neighbour() *session.Pane {
	if !c.params.Has("direction") {
		return c.Pane
	}
	return cmp.Or(c.Workspace.Neighbour(c.Pane, session.Direction(c.params.String("direction"))), c.Pane)
}

func (s *Server) focusPane(c *call) (reply, error) {
	p := session.Place{Window: c.Window, Workspace: c.Workspace, Pane: c.neighbour()}
	s.goTo(c, p)
	s.changed()
	return s.ok(c, p, command.Pane, command.Workspace), nil
}

func (s *Server) nextPane(c *call) (reply, error) {
	c.Pane = cycle(c.Workspace.Panes(), c.Workspace.Focused, 1)
	return s.focusPane(c)
}

func (s *Server) lastPane(c *call) (reply, error) {
	panes := c.Workspace.Panes()
	i := session.IndexOf(panes, s.focus.previous[c.Workspace.ID])
	if i < 0 {
		return s.nextPane(c)
	}
	c.Pane = panes[i]
	return s.focusPane(c)
}

func (s *Server) resizePane(c *call) (reply, error) {
	amount := 1
	if c.params.Has("amount") {
		if amount = c.params.Int("amount"); amount < 1 {
			return invalid("amount must be at least 1")
		}
	}
	toward := c.params.String("direction")
	if !c.Workspace.Resize(c.Pane, session.Direction(toward), amount, s.area(c.Window)) {
		return impossible("%s has no divider that can move %s", s.refs.byID[c.Pane.ID], toward)
	}
	s.changed()
	return s.ok(c, c.Place, command.Pane), nil
}

func (s *Server) setRatio(c *call) (reply, error) {
	node := c.Workspace.Layout.SplitAt(c.params.String("path"))
	if node == nil {
		return invalid("there is no split at the path %.60q", c.params.String("path"))
	}
	node.SetRatio(c.params.Float("ratio"))
	s.changed()
	return reply{}, nil
}

func (s *Server) zoomPane(c *call) (reply, error) {
	w := c.Workspace
	w.Zoomed = w.Layout.Pane == nil && (!w.Zoomed || w.Focused != c.Pane.ID)
	w.Focused = c.Pane.ID
	s.changed()
	r := s.ok(c, c.Place, command.Pane)
	r.data["zoomed"] = w.Zoomed
	return r, nil
}

func (s *Server) swapPane(c *call) (reply, error) {
	if len(c.params.Among("with", "direction", "previous")) > 1 {
		return invalid("give only one of --with, --previous and a direction")
	}
	other := cycle(c.Workspace.Panes(), c.Pane.ID, 1)
	if c.params.Bool("previous") {
		other = cycle(c.Workspace.Panes(), c.Pane.ID, -1)
	}
	if c.params.Has("direction") {
		other = c.neighbour()
	}
	if c.params.Has("with") {
		p, err := s.lookup(command.Pane, c.params.String("with"), c.Place)
		if err != nil {
			return reply{}, err
		}
		if p.Workspace != c.Workspace {
			return invalid("--with takes a pane of the same workspace")
		}
		other = p.Pane
	}
	c.Workspace.Swap(c.Pane, other)
	s.changed()
	return s.ok(c, c.Place, command.Pane), nil
}

func (s *Server) equalizePanes(c *call) (reply, error) {
	c.Workspace.Layout.Equalize()
	s.changed()
	return s.ok(c, c.Place, command.Workspace), nil
}

func (s *Server) closePane(c *call) (reply, error) {
	r := s.ok(c, c.Place, command.Pane, command.Workspace)
	for _, c.Surface = range slices.Clone(c.Pane.Surfaces) {
		s.model.CloseSurface(c.Place, time.Now(), false)
	}
	s.changed()
	return r, nil
}
