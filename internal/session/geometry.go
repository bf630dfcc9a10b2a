package session

import "slices"

import "math"

// Rect is an area in cells or pixels.
type Rect struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Contains reports whether the point is inside r.
func (r Rect) Contains(x, y int) bool {
	return x >= r.X && x < r.X+r.Width && y >= r.Y && y < r.Y+r.Height
}

// Gaps is the room that dividers take: Cols between panes side by side, Rows
// between panes above one another.
type Gaps = Size

// Arrangement is a layout fitted to an area.
type Arrangement struct {
	Panes    []PlacedPane
	Dividers []Divider
}

// PlacedPane is a pane and its area, which is empty if there is no room for it.
type PlacedPane struct {
	Pane *Pane
	Rect Rect
}

// Divider is the gap of one split.
type Divider struct {
	// Path leads from the root to the split: '0' is First and '1' is Second.
	Path string
	Axis Axis
	// Rect is the gap and Area the whole split.
	Rect, Area Rect
}

// Arrange fits the workspace to an area as a client shows it, zoom included.
// It never changes the ratios, so a small screen does not bend the layout.
func (w *Workspace) Arrange(area Rect, gaps Gaps) Arrangement {
	if w.Zoomed {
		return Arrangement{Panes: []PlacedPane{{w.FocusedPane(), area}}}
	}
	return w.Layout.Arrange(area, gaps)
}

// Arrange fits the whole tree to an area.
func (n *Node) Arrange(area Rect, gaps Gaps) Arrangement {
	var a Arrangement
	a.add(n, "", area, gaps)
	return a
}

func (a *Arrangement) add(n *Node, path string, area Rect, gaps Gaps) {
	if n.Pane != nil {
		a.Panes = append(a.Panes, PlacedPane{n.Pane, area})
		return
	}
	first, gap, second := area, area, area
	if n.Axis == Horizontal {
		first.Width, gap.Width, second.Width = divide(area.Width, gaps.Cols, n.Ratio)
		gap.X = first.X + first.Width
		second.X = gap.X + gap.Width
	} else {
		first.Height, gap.Height, second.Height = divide(area.Height, gaps.Rows, n.Ratio)
		gap.Y = first.Y + first.Height
		second.Y = gap.Y + gap.Height
	}
	a.Dividers = append(a.Dividers, Divider{path, n.Axis, gap, area})
	a.add(n.First, path+"0", first, gaps)
	a.add(n.Second, path+"1", second, gaps)
}

func divide(length, wantGap int, ratio float64) (first, gap, second int) {
	gap = min(wantGap, length)
	room := length - gap
	first = int(math.Round(float64(room) * ratio))
	if room >= 2 {
		first = min(max(first, 1), room-1)
	}
	return first, gap, room - first
}

// Neighbour returns the pane that shares most of the given side of pane, or nil.
func (w *Workspace) Neighbour(pane *Pane, side Direction) *Pane {
	const fineGrid = 1 << 20
	placed := w.Layout.Arrange(Rect{Width: fineGrid, Height: fineGrid}, Gaps{}).Panes
	var from Rect
	for _, p := range placed {
		if p.Pane == pane {
			from = p.Rect
		}
	}
	var best *Pane
	longest := 0
	for _, p := range placed {
		if shared := sharedEdge(from, p.Rect, side); shared > longest {
			best, longest = p.Pane, shared
		}
	}
	return best
}

func sharedEdge(from, to Rect, side Direction) int {
	if side.towardFirst() {
		from, to = to, from
	}
	switch {
	case side.axis() == Horizontal && from.X+from.Width == to.X:
		return min(from.Y+from.Height, to.Y+to.Height) - max(from.Y, to.Y)
	case side.axis() == Vertical && from.Y+from.Height == to.Y:
		return min(from.X+from.Width, to.X+to.Width) - max(from.X, to.X)
	}
	return 0
}

// Resize moves the nearest divider around pane by some cells of area. It
// reports whether there is a divider that can move that way.
func (w *Workspace) Resize(pane *Pane, toward Direction, cells int, area Size) bool {
	dividers := w.Layout.Arrange(Rect{Width: area.Cols, Height: area.Rows}, Gaps{}).Dividers
	// Children follow their parents, so the last match is the nearest.
	for _, divider := range slices.Backward(dividers) {
		split := w.Layout.SplitAt(divider.Path)
		if split.Axis != toward.axis() || split.leaf(pane.ID) == nil {
			continue
		}
		length := divider.Area.Width
		if split.Axis == Vertical {
			length = divider.Area.Height
		}
		if toward.towardFirst() {
			cells = -cells
		}
		split.SetRatio(split.Ratio + float64(cells)/float64(max(length, 1)))
		w.Zoomed = false
		return true
	}
	return false
}
