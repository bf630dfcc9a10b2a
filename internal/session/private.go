package session

// PrivateIDs returns the private workspaces and their surfaces, closed ones included.
func (s *Session) PrivateIDs() map[ID]bool {
	ids := map[ID]bool{}
	for p := range s.Places() {
		if p.Workspace.Private {
			ids[p.Workspace.ID], ids[p.Surface.ID] = true, true
		}
	}
	for _, closed := range s.Closed {
		if closed.Workspace != nil && closed.Workspace.Private {
			ids[closed.Workspace.ID] = true
		}
	}
	for _, closed := range s.Closed {
		for surface := range closed.Surfaces() {
			if tab := closed.Tab; tab != nil && (tab.Private || ids[tab.Workspace]) || tab == nil && closed.Workspace.Private {
				ids[surface.ID] = true
			}
		}
	}
	return ids
}
