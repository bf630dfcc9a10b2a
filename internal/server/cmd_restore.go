package server

import (
	"maps"
	"slices"

	"cmux/internal/api"
	"cmux/internal/command"
)

func restoreCommands() []entry {
	return []entry{
		{command.Spec{
			Name: "reopen", Method: "session.reopen", Palette: true,
			Summary: "Bring back the last closed surface or workspace",
		}, (*Server).reopen},
	}
}

// whenClosed runs f once no closed terminal is still saving, so that what f
// brings back has all of its scrollback.
func (s *Server) whenClosed(c *call, f func() (reply, error)) (reply, error) {
	if len(s.closing) == 0 {
		return f()
	}
	closing := slices.Collect(maps.Values(s.closing))
	return reply{later: func() (reply, error) {
		for _, done := range closing {
			<-done
		}
		return s.again(c, func() (reply, error) { return s.whenClosed(c, f) })
	}}, nil
}

func (s *Server) reopen(c *call) (reply, error) {
	return s.whenClosed(c, func() (reply, error) {
		last := len(s.model.Closed) - 1
		if last < 0 {
			return reply{}, api.Errorf(api.NotFound, `nothing closed is left to reopen; "cmux history" lists earlier sessions`)
		}
		if err := s.roomFor(len(slices.Collect(s.model.Closed[last].Surfaces()))); err != nil {
			return reply{}, err
		}
		p := s.model.Reopen(last)
		s.goTo(c, p)
		s.changed()
		return s.ok(c, p, command.Surface, command.Workspace), nil
	})
}
