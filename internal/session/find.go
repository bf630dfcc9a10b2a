package session

import (
	"iter"
	"slices"
)

// Place is an object together with its parents. Fields below the object's own
// level are nil until Descend fills them.
type Place struct {
	Window    *Window
	Workspace *Workspace
	Pane      *Pane
	Surface   *Surface
}

// Descend follows the selection down from the deepest field that is set.
func (p Place) Descend() Place {
	if p.Window == nil {
		return p
	}
	if p.Workspace == nil {
		p.Workspace = p.Window.SelectedWorkspace()
	}
	if p.Pane == nil {
		p.Pane = p.Workspace.FocusedPane()
	}
	if p.Surface == nil {
		p.Surface = p.Pane.SelectedSurface()
	}
	return p
}

// Find returns the window, workspace, pane or surface with that id.
func (s *Session) Find(id ID) (Place, bool) {
	for p := range s.Places() {
		switch id {
		case p.Window.ID:
			return Place{Window: p.Window}, true
		case p.Workspace.ID:
			return Place{Window: p.Window, Workspace: p.Workspace}, true
		case p.Pane.ID:
			return Place{Window: p.Window, Workspace: p.Workspace, Pane: p.Pane}, true
		case p.Surface.ID:
			return p, true
		}
	}
	return Place{}, false
}

// Places yields every open surface with its parents, in display order.
func (s *Session) Places() iter.Seq[Place] {
	return func(yield func(Place) bool) {
		for _, window := range s.Windows {
			for _, workspace := range window.Workspaces {
				for pane := range workspace.Layout.Panes() {
					for _, surface := range pane.Surfaces {
						if !yield(Place{window, workspace, pane, surface}) {
							return
						}
					}
				}
			}
		}
	}
}

// AllSurfaces yields every surface on record: the open ones, then those that
// can be reopened.
func (s *Session) AllSurfaces() iter.Seq[*Surface] {
	return func(yield func(*Surface) bool) {
		for p := range s.Places() {
			if !yield(p.Surface) {
				return
			}
		}
		for _, closed := range s.Closed {
			for surface := range closed.Surfaces() {
				if !yield(surface) {
					return
				}
			}
		}
	}
}

// Surfaces yields the workspace's surfaces, pane by pane.
func (w *Workspace) Surfaces() iter.Seq[*Surface] {
	return func(yield func(*Surface) bool) {
		for pane := range w.Layout.Panes() {
			for _, surface := range pane.Surfaces {
				if !yield(surface) {
					return
				}
			}
		}
	}
}

// Panes returns the workspace's panes from the top left.
func (w *Workspace) Panes() []*Pane { return slices.Collect(w.Layout.Panes()) }

// Active returns the focused surface of the active window. Every field is nil
// when the session has no window.
func (s *Session) Active() Place {
	if len(s.Windows) == 0 {
		return Place{}
	}
	return Place{Window: chosen(s.Windows, s.ActiveWindow)}.Descend()
}

// SelectedWorkspace is never nil.
func (w *Window) SelectedWorkspace() *Workspace { return chosen(w.Workspaces, w.Selected) }

// FocusedPane is never nil.
func (w *Workspace) FocusedPane() *Pane {
	if node := w.Layout.leaf(w.Focused); node != nil {
		return node.Pane
	}
	return w.Layout.firstPane()
}

// SelectedSurface is never nil.
func (p *Pane) SelectedSurface() *Surface { return chosen(p.Surfaces, p.Selected) }

// Object is a window, workspace, pane or surface.
type Object interface{ Identity() ID }

// Identity implements Object.
func (w *Window) Identity() ID { return w.ID }

// Identity implements Object.
func (w *Workspace) Identity() ID { return w.ID }

// Identity implements Object.
func (p *Pane) Identity() ID { return p.ID }

// Identity implements Object.
func (s *Surface) Identity() ID { return s.ID }

// IndexOf returns the position of id in list, or -1.
func IndexOf[T Object](list []T, id ID) int {
	return slices.IndexFunc(list, func(object T) bool { return object.Identity() == id })
}

func chosen[T Object](list []T, id ID) T { return list[max(0, IndexOf(list, id))] }

// insert puts object at index, or at the nearest end of the list.
func insert[T Object](list []T, index int, object T) []T {
	return slices.Insert(list, min(max(index, 0), len(list)), object)
}

// remove takes id out of list and, if it was selected, selects a neighbour.
func remove[T Object](list []T, id ID, selected *ID) []T {
	index := IndexOf(list, id)
	list = slices.Delete(list, index, index+1)
	if *selected == id {
		*selected = ""
		if len(list) > 0 {
			*selected = list[min(index, len(list)-1)].Identity()
		}
	}
	return list
}
