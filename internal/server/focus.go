package server

import (
	"maps"

	"cmux/internal/command"
	"cmux/internal/session"
)

// focusHistory is where the focus was at the last look.
type focusHistory struct {
	// selected and previous map a window to a workspace, and a workspace to a pane.
	selected, previous map[session.ID]session.ID
	active             session.ID
	// reported has the terminals that were last told that they have the focus.
	reported map[session.ID]bool
}

func newFocusHistory() focusHistory {
	return focusHistory{selected: map[session.ID]session.ID{}, previous: map[session.ID]session.ID{}}
}

func (h *focusHistory) note(parent, child session.ID) {
	if old := h.selected[parent]; old != child {
		h.selected[parent], h.previous[parent] = child, old
	}
}

func (h *focusHistory) forget(parent session.ID) {
	delete(h.selected, parent)
	delete(h.previous, parent)
}

// refocus tells programs and subscribers where the focus has gone. A surface
// that gains it has been seen.
func (s *Server) refocus() {
	focused := map[session.ID]bool{}
	for _, window := range s.model.Windows {
		p := session.Place{Window: window}.Descend()
		s.focus.note(window.ID, p.Workspace.ID)
		s.focus.note(p.Workspace.ID, p.Pane.ID)
		if c := s.leader(window.ID); c != nil && c.focused {
			focused[p.Surface.ID] = true
			if !s.focus.reported[p.Surface.ID] {
				s.readFocused(c)
			}
		}
	}
	changes := maps.Clone(focused)
	for id := range s.focus.reported {
		if focused[id] {
			delete(changes, id)
		} else {
			changes[id] = false
		}
	}
	for id, has := range changes {
		if live := s.surfaces[id]; live != nil && live.terminal != nil {
			live.terminal.SendFocus(has)
		}
	}
	s.focus.reported = focused

	if p := s.model.Active(); idAt(p, command.Surface) != s.focus.active {
		s.focus.active = idAt(p, command.Surface)
		s.publish("focus.changed", p, nil)
	}
}
