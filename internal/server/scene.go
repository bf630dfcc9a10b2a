package server

import (
	"reflect"
	"slices"

	"cmux/internal/session"
	"cmux/internal/view"
)

// banner is a session-wide banner under the key of its cause.
type banner struct {
	key string
	view.Banner
}

// setBanner shows, replaces or, given nil, removes the banner with that key.
// It reports whether that changed anything.
func (s *Server) setBanner(key string, b *view.Banner) bool {
	i := slices.IndexFunc(s.banners, func(old banner) bool { return old.key == key })
	switch {
	case i < 0 && b == nil, i >= 0 && b != nil && reflect.DeepEqual(s.banners[i].Banner, *b):
		return false
	case i < 0:
		s.banners = append(s.banners, banner{key, *b})
	case b == nil:
		s.banners = slices.Delete(s.banners, i, i+1)
	default:
		s.banners[i].Banner = *b
	}
	s.redraw()
	return true
}

// redraw tells clients and waiting commands that something visible has changed.
// Scenes are built only when asked for, so a burst costs one.
func (s *Server) redraw() {
	for _, c := range s.clients {
		if c.scene.Swap(nil) != nil {
			c.options.Changed()
		}
	}
	for watcher := range s.subscribers {
		signalOnce(watcher.wake)
	}
}

func (c *client) Scene() *view.Scene {
	if scene := c.scene.Load(); scene != nil {
		return scene
	}
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.firstPaint.sceneTaken()
	scene := &view.Scene{
		Session:    s.model.Clone(),
		Leading:    c.own == nil,
		Surfaces:   map[session.ID]view.SurfaceState{},
		Workspaces: map[session.ID]view.WorkspaceState{},
		Settings:   s.settings,
		Home:       s.Paths.Home,
		FirstRun:   s.firstRun,
	}
	if i := session.IndexOf(scene.Session.Windows, c.window); i >= 0 {
		scene.Window = scene.Session.Windows[i]
		if c.own != nil {
			scene.Window.Apply(*c.own)
		}
	}
	for p := range s.model.Places() {
		state := s.surfaces[p.Surface.ID].state()
		if state != (view.SurfaceState{}) {
			scene.Surfaces[p.Surface.ID] = state
		}
		workspace, seen := scene.Workspaces[p.Workspace.ID]
		if !seen {
			workspace = s.sidebar.facts[p.Workspace.ID]
		}
		if state.AgentState.Urgency() > workspace.AgentState.Urgency() {
			workspace.AgentState = state.AgentState
		}
		scene.Workspaces[p.Workspace.ID] = workspace
	}
	for _, b := range s.banners {
		scene.Banners = append(scene.Banners, b.Banner)
	}
	c.scene.Store(scene)
	return scene
}
