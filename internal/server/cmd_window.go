package server

import (
	"fmt"
	"time"

	"cmux/internal/command"
	"cmux/internal/session"
)

func windowCommands() []entry {
	handle := []command.Param{{Name: "window_id", Arg: "WINDOW"}}
	return []entry{
		{command.Spec{Name: "list-windows", Method: "window.list", List: "windows", Summary: "List the windows", Output: command.TextOrJSONWithAllIDs}, (*Server).listWindows},
		{command.Spec{Name: "current-window", Method: "window.current", Target: command.Window, Summary: "Print the window's UUID"}, (*Server).currentWindow},
		{command.Spec{
			Name: "new-window", Method: "window.create", Palette: true, Summary: "Open a window with one shell",
			Params: []command.Param{cwdParam, focusParam},
		}, (*Server).newWindow},
		{command.Spec{Name: "focus-window", Method: "window.focus", Target: command.Window, Params: handle, Summary: "Show a window"}, (*Server).focusWindow},
		{command.Spec{Name: "next-window", Method: "window.next", Target: command.Window, Palette: true, Summary: "Show the next window"}, cycleWindow(1)},
		{command.Spec{Name: "previous-window", Method: "window.previous", Target: command.Window, Palette: true, Summary: "Show the previous window"}, cycleWindow(-1)},
		{command.Spec{Name: "close-window", Method: "window.close", Target: command.Window, Params: handle, Palette: true, Summary: "Close a window and all that is in it"}, (*Server).closeWindow},
		{command.Spec{Name: "toggle-sidebar", Method: "window.toggle_sidebar", Target: command.Window, Palette: true, Summary: "Hide or show the sidebar"}, (*Server).toggleSidebar},
		{command.Spec{
			Method: "window.set_frame", Target: command.Window, Hidden: true,
			Params: []command.Param{
				{Name: "x", Type: command.Int}, {Name: "y", Type: command.Int},
				{Name: "width", Type: command.Int, Required: true}, {Name: "height", Type: command.Int, Required: true},
			},
		}, (*Server).setFrame},
	}
}

func (s *Server) listWindows(*call) (reply, error) {
	windows, rows := []object{}, []string{}
	for i, w := range s.model.Windows {
		windows = append(windows, s.describeWindow(w, i))
		rows = append(rows, row(w.ID == s.model.ActiveWindow, fmt.Sprintf("%d: %s selected_workspace=%s workspaces=%d", i, w.ID, w.Selected, len(w.Workspaces))))
	}
	return reply{data: object{"windows": windows}, text: listing(rows, "No windows")}, nil
}

func (s *Server) currentWindow(c *call) (reply, error) {
	return reply{data: s.locate(c.Place, command.Window), text: c.Window.ID}, nil
}

func (s *Server) newWindow(c *call) (reply, error) {
	return s.inDirectory(c, func(directory string) (reply, error) {
		if err := s.roomFor(1); err != nil {
			return reply{}, err
		}
		p := session.Place{Window: s.model.AddWindow(s.newWorkspace(directory))}.Descend()
		// A person who asks for a window wants to see it; a script says so.
		if c.params.Bool("focus") || c.client != nil && !c.params.Has("focus") {
			s.goTo(c, p)
		}
		s.changed()
		return reply{data: s.locate(p, command.Surface), text: "OK " + p.Window.ID}, nil
	})
}

func (s *Server) focusWindow(c *call) (reply, error) {
	s.goTo(c, session.Place{Window: c.Window})
	s.changed()
	return reply{data: s.locate(c.Place, command.Window)}, nil
}

func cycleWindow(by int) func(*Server, *call) (reply, error) {
	return func(s *Server, c *call) (reply, error) {
		c.Place = session.Place{Window: cycle(s.model.Windows, c.Window.ID, by)}
		return s.focusWindow(c)
	}
}

func (s *Server) closeWindow(c *call) (reply, error) {
	data := s.locate(c.Place, command.Window)
	for len(c.Window.Workspaces) > 0 {
		s.model.CloseWorkspace(session.Place{Window: c.Window, Workspace: c.Window.Workspaces[0]}, time.Now())
	}
	s.changed()
	return reply{data: data}, nil
}

func (s *Server) toggleSidebar(c *call) (reply, error) {
	c.Window.SidebarHidden = !c.Window.SidebarHidden
	s.changed()
	return reply{}, nil
}

func (s *Server) setFrame(c *call) (reply, error) {
	frame := session.Rect{X: c.params.Int("x"), Y: c.params.Int("y"), Width: c.params.Int("width"), Height: c.params.Int("height")}
	if frame != c.Window.Frame {
		c.Window.Frame = frame
		s.changed()
	}
	return reply{}, nil
}
