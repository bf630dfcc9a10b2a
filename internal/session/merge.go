package session

import "slices"

// Lacks returns the surfaces that are open in other but not in s.
func (s *Session) Lacks(other *Session) []*Surface {
	open := s.openIDs()
	var missing []*Surface
	for p := range other.Places() {
		if !open[p.Surface.ID] {
			missing = append(missing, p.Surface)
		}
	}
	return missing
}

// Merge adds the surfaces that s lacks, each as near to its place in other as
// still exists, and returns them. What s has stays where it is, focus
// included. It takes over other, which must be valid.
func (s *Session) Merge(other *Session) []*Surface {
	added, open, private := s.Lacks(other), s.openIDs(), s.PrivateIDs()
	for _, window := range slices.Clone(other.Windows) {
		if p, _ := s.Find(window.ID); p.Workspace != nil {
			window.ID = NewID()
		}
		for index, workspace := range slices.Clone(window.Workspaces) {
			origin := other.origin(Place{Window: window, Workspace: workspace})
			origin.WindowIndex, origin.WorkspaceIndex = len(s.Windows), index
			if p, _ := s.Find(workspace.ID); p.Workspace != nil && p.Pane == nil {
				s.mergeTabs(workspace, open)
			} else if workspace.removeSurfaces(open) {
				workspace.Private = workspace.Private || private[workspace.ID] // other may be from before the switch
				workspace.renameClashes(open)
				s.putWorkspace(origin, workspace)
			}
		}
		if p, _ := s.Find(window.ID); p.Window != nil && !open[window.ID] && IndexOf(p.Window.Workspaces, window.Selected) >= 0 {
			p.Window.Selected = window.Selected
		}
	}
	s.forgetReopened()

	for _, n := range other.Notifications {
		known := func(old Notification) bool { return old.ID == n.ID }
		if IndexOf(added, n.Surface) >= 0 && !slices.ContainsFunc(s.Notifications, known) {
			s.Notify(n)
		}
	}
	return added
}

// mergeTabs adds what is missing from a workspace that s has too. Closing the
// tabs there and reopening them here, in reverse, puts each split back as it was.
func (s *Session) mergeTabs(workspace *Workspace, open map[ID]bool) {
	var tabs []*ClosedTab
	for _, pane := range slices.Backward(workspace.Panes()) {
		if p, _ := s.Find(pane.ID); open[pane.ID] && (p.Pane == nil || p.Surface != nil) {
			pane.ID = NewID()
		}
		var slot *Slot
		if !slices.ContainsFunc(pane.Surfaces, func(surface *Surface) bool { return open[surface.ID] }) {
			slot = &Slot{Side: Right, Ratio: 0.5}
			if workspace.Layout.Pane == nil {
				slot = new(workspace.removePane(pane.ID))
			}
		} else if !open[pane.ID] {
			slot = &Slot{Side: Right, Ratio: 0.5}
		}
		for index, surface := range slices.Backward(pane.Surfaces) {
			if !open[surface.ID] {
				tabs = append(tabs, &ClosedTab{Surface: surface, Workspace: workspace.ID, Pane: pane.ID, Index: index, Slot: slot})
			}
		}
	}
	for _, tab := range slices.Backward(tabs) {
		s.Closed = append(s.Closed, Closed{Tab: tab})
		s.Reopen(len(s.Closed) - 1)
	}
}

// forgetReopened takes what is open again off the closed list.
func (s *Session) forgetReopened() {
	open := s.openIDs()
	s.Closed = slices.DeleteFunc(s.Closed, func(closed Closed) bool {
		if closed.Tab != nil {
			return open[closed.Tab.Surface.ID]
		}
		left := closed.Workspace.removeSurfaces(open)
		closed.Workspace.renameClashes(open)
		return !left
	})
}

// removeSurfaces removes the surfaces with these ids, and reports whether any
// other is left. If none is, the workspace is no longer valid.
func (w *Workspace) removeSurfaces(ids map[ID]bool) bool {
	for _, pane := range w.Panes() {
		for _, surface := range slices.Clone(pane.Surfaces) {
			if ids[surface.ID] {
				pane.Surfaces = remove(pane.Surfaces, surface.ID, &pane.Selected)
			}
		}
		if len(pane.Surfaces) > 0 {
			continue
		}
		if w.Layout.Pane != nil {
			return false
		}
		w.removePane(pane.ID)
	}
	return true
}

// renameClashes gives the workspace and its panes fresh ids where theirs are taken.
func (w *Workspace) renameClashes(taken map[ID]bool) {
	if taken[w.ID] {
		w.ID = NewID()
	}
	for pane := range w.Layout.Panes() {
		if old := pane.ID; taken[old] {
			if pane.ID = NewID(); w.Focused == old {
				w.Focused = pane.ID
			}
		}
	}
}

func (s *Session) openIDs() map[ID]bool {
	ids := map[ID]bool{}
	for p := range s.Places() {
		ids[p.Window.ID], ids[p.Workspace.ID], ids[p.Pane.ID], ids[p.Surface.ID] = true, true, true, true
	}
	return ids
}
