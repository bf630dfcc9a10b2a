package session

import (
	"errors"
	"fmt"
)

// Limits on a session, well above real use.
const (
	MaxSurfaces   = 4096
	MaxSplitDepth = 512
	// MaxCells bounds each side of a terminal.
	MaxCells = 4096
)

// Validate reports the first way in which s is not a session that the
// operations of this package could have built. Anything read from a file must
// pass it before any other method is called.
func (s *Session) Validate() error {
	v := validator{seen: map[ID]bool{}}
	for _, window := range s.Windows {
		if err := v.window(window); err != nil {
			return err
		}
	}
	if v.surfaces > MaxSurfaces {
		return fmt.Errorf("it has %d surfaces, and the limit is %d", v.surfaces, MaxSurfaces)
	}
	for _, closed := range s.Closed {
		if err := v.closed(closed); err != nil {
			return fmt.Errorf("closed list: %w", err)
		}
	}
	return nil
}

type validator struct {
	seen     map[ID]bool
	surfaces int
}

func (v *validator) id(kind string, id ID) error {
	switch {
	case !ValidID(id):
		return fmt.Errorf("%s id %.40q is not an upper-case UUID", kind, id)
	case v.seen[id]:
		return fmt.Errorf("%s id %s is used twice", kind, id)
	}
	v.seen[id] = true
	return nil
}

func (v *validator) window(w *Window) error {
	if w == nil || len(w.Workspaces) == 0 {
		return errors.New("a window has no workspaces")
	}
	for _, workspace := range w.Workspaces {
		if err := v.workspace(workspace); err != nil {
			return err
		}
	}
	return v.id("window", w.ID)
}

func (v *validator) workspace(w *Workspace) error {
	if w == nil {
		return errors.New("a workspace is null")
	}
	if err := v.node(w.Layout, 0); err != nil {
		return err
	}
	return v.id("workspace", w.ID)
}

func (v *validator) node(n *Node, depth int) error {
	switch {
	case n == nil:
		return errors.New("a layout is incomplete")
	case depth > MaxSplitDepth:
		return fmt.Errorf("splits nest deeper than the limit of %d", MaxSplitDepth)
	case n.Pane != nil && n.First == nil && n.Second == nil:
		return v.pane(n.Pane)
	case n.Pane != nil:
		return errors.New("a layout node is both a pane and a split")
	case n.Axis != Horizontal && n.Axis != Vertical:
		return fmt.Errorf("a split has the direction %.40q", n.Axis)
	case n.Ratio <= 0 || n.Ratio >= 1:
		return fmt.Errorf("a split has the ratio %v, which is not between 0 and 1", n.Ratio)
	}
	if err := v.node(n.First, depth+1); err != nil {
		return err
	}
	return v.node(n.Second, depth+1)
}

func (v *validator) pane(p *Pane) error {
	if len(p.Surfaces) == 0 {
		return errors.New("a pane has no surfaces")
	}
	for _, surface := range p.Surfaces {
		if err := v.surface(surface); err != nil {
			return err
		}
	}
	return v.id("pane", p.ID)
}

func (v *validator) surface(s *Surface) error {
	if s == nil || (s.Terminal == nil) == (s.Browser == nil) {
		return errors.New("a surface is not exactly one of terminal and browser")
	}
	if t := s.Terminal; t != nil && !t.Size.Valid() {
		return fmt.Errorf("a terminal has the size %dx%d", t.Size.Cols, t.Size.Rows)
	}
	if b := s.Browser; b != nil && (b.Index < 0 || b.Index >= max(len(b.Entries), 1)) {
		return errors.New("a browser's position is outside its history")
	}
	v.surfaces++
	return v.id("surface", s.ID)
}

func (v *validator) closed(c Closed) error {
	switch {
	case (c.Workspace == nil) == (c.Tab == nil):
		return errors.New("an entry is not exactly one of workspace and tab")
	case !ValidID(c.Window.ID) || len(c.Window.Workspaces) > 0:
		return errors.New("an entry has a malformed window")
	case c.Workspace != nil:
		return v.workspace(c.Workspace)
	case !ValidID(c.Tab.Pane) || !ValidID(c.Tab.Workspace):
		return errors.New("an entry has a malformed place")
	}
	return v.surface(c.Tab.Surface)
}

// Valid reports whether a terminal can have this size.
func (s Size) Valid() bool {
	return s.Cols >= 1 && s.Rows >= 1 && s.Cols <= MaxCells && s.Rows <= MaxCells
}

// Depth is the number of splits above the deepest pane.
func (n *Node) Depth() int {
	if n.Pane != nil {
		return 0
	}
	return 1 + max(n.First.Depth(), n.Second.Depth())
}
