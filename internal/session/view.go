package session

// View is one client's selection within a window. The model holds the view of
// the client that last had input there; the others keep theirs in a View.
type View struct {
	// chosen maps a window, workspace or pane to its selected child.
	chosen map[ID]ID
	zoomed map[ID]bool
}

// View returns the window's current selection.
func (w *Window) View() View {
	v := View{chosen: map[ID]ID{w.ID: w.Selected}, zoomed: map[ID]bool{}}
	for _, workspace := range w.Workspaces {
		v.chosen[workspace.ID] = workspace.Focused
		v.zoomed[workspace.ID] = workspace.Zoomed
		for pane := range workspace.Layout.Panes() {
			v.chosen[pane.ID] = pane.Selected
		}
	}
	return v
}

// Apply selects what v selects, wherever that still exists.
func (w *Window) Apply(v View) {
	if IndexOf(w.Workspaces, v.chosen[w.ID]) >= 0 {
		w.Selected = v.chosen[w.ID]
	}
	for _, workspace := range w.Workspaces {
		if focused := v.chosen[workspace.ID]; workspace.Layout.leaf(focused) != nil {
			workspace.Focused = focused
			workspace.Zoomed = v.zoomed[workspace.ID] && workspace.Layout.Pane == nil
		}
		for pane := range workspace.Layout.Panes() {
			if IndexOf(pane.Surfaces, v.chosen[pane.ID]) >= 0 {
				pane.Selected = v.chosen[pane.ID]
			}
		}
	}
}
