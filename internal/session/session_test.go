package session

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	sides    = []Direction{Left, Right, Up, Down}
	someTime = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
)

func tab() *Surface { return NewTerminal("/work", Size{80, 24}) }

func single() *Workspace { return NewWorkspace(&Node{Pane: NewPane(tab())}) }

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// mutate applies one random operation of the package.
func mutate(r *rand.Rand, s *Session) {
	places := slices.Collect(s.Places())
	if len(places) == 0 {
		s.AddWindow(single())
		return
	}
	p, other := pick(r, places), pick(r, places)
	pick(r, []func(){
		func() { s.AddWindow(single()) },
		func() { p.Window.Insert(r.IntN(5), single()) },
		func() { p.Workspace.Split(p.Pane, pick(r, sides), NewPane(tab())) },
		func() { p.Workspace.Split(p.Pane, pick(r, sides), NewPane(tab())) },
		func() { p.Pane.Insert(r.IntN(3), tab()) },
		func() { p.Workspace.Resize(p.Pane, pick(r, sides), r.IntN(200), Size{120, 40}) },
		func() { p.Workspace.Swap(p.Pane, pick(r, p.Workspace.Panes())) },
		func() { p.Workspace.Layout.Equalize() },
		func() { p.Window.Pin(p.Workspace, r.IntN(2) == 0) },
		func() { s.Focus(p) },
		func() { s.MoveSurface(p, other.Pane, r.IntN(3)) },
		func() { s.MoveWorkspace(p, other.Window, r.IntN(5)) },
		func() { s.SplitOff(p, other, pick(r, sides)) },
		func() { s.BreakOut(p) },
		func() { s.CloseSurface(p, someTime, false) },
		func() { s.CloseWorkspace(p, someTime) },
		func() {
			if len(s.Closed) > 0 {
				s.Reopen(r.IntN(len(s.Closed)))
			}
		},
	})()
}

func randomSession(seed uint64, steps int) (*Session, *rand.Rand) {
	r, s := rand.New(rand.NewPCG(seed, 1)), &Session{}
	for range steps {
		mutate(r, s)
	}
	return s, r
}

func encode(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRandomOperationsSurviveSaveAndLoad(t *testing.T) {
	for seed := range uint64(40) {
		s, r := randomSession(seed, 0)
		for step := range 100 {
			mutate(r, s)
			saved := encode(t, s)
			s = &Session{}
			if err := json.Unmarshal([]byte(saved), s); err != nil {
				t.Fatal(err)
			}
			if err := s.Validate(); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
			if again := encode(t, s); again != saved {
				t.Fatalf("seed %d, step %d: saved\n%s\nloaded\n%s", seed, step, saved, again)
			}
			for p := range s.Places() {
				if IndexOf(s.Windows, s.ActiveWindow) < 0 || IndexOf(p.Window.Workspaces, p.Window.Selected) < 0 ||
					IndexOf(p.Workspace.Panes(), p.Workspace.Focused) < 0 || IndexOf(p.Pane.Surfaces, p.Pane.Selected) < 0 {
					t.Fatalf("seed %d, step %d: a selection points at nothing in %s", seed, step, saved)
				}
			}
		}
	}
}

func TestUndoingExitsRestoresTheExactLayout(t *testing.T) {
	shape := func(s *Session) string {
		s = s.Clone()
		for p := range s.Places() {
			p.Window.Selected, p.Workspace.Focused, p.Pane.Selected = "", "", ""
		}
		return encode(t, s.Windows)
	}
	for seed := range uint64(100) {
		s, r := randomSession(seed, 60)
		want := shape(s)
		for len(s.Windows) > 0 {
			s.CloseSurface(pick(r, slices.Collect(s.Places())), someTime, true)
		}
		s.UndoExits()
		if got := shape(s); got != want {
			t.Fatalf("seed %d: before\n%s\nafter\n%s", seed, want, got)
		}
	}
}

func TestConfirmedExitStaysClosed(t *testing.T) {
	s := &Session{}
	s.AddWindow(single())
	early, late := tab(), tab()
	for i, surface := range []*Surface{early, late} {
		s.Active().Pane.Insert(0, surface)
		p, _ := s.Find(surface.ID)
		s.CloseSurface(p, someTime.Add(time.Duration(i)*time.Minute), true)
	}
	s.ConfirmExits(someTime)
	s.UndoExits()
	_, earlyBack := s.Find(early.ID)
	_, lateBack := s.Find(late.ID)
	if earlyBack || !lateBack {
		t.Fatalf("confirmed exit back: %v, provisional exit back: %v", earlyBack, lateBack)
	}
}

func TestClosedListKeepsTheNewest(t *testing.T) {
	s := &Session{}
	var last Closed
	for range MaxClosed + 10 {
		last = s.CloseWorkspace(Place{Window: s.AddWindow(single())}.Descend(), someTime)
	}
	if len(s.Closed) != MaxClosed || s.Closed[MaxClosed-1].Workspace != last.Workspace {
		t.Fatalf("the list has %d entries", len(s.Closed))
	}
}

func TestArrangeCoversEveryCellOnce(t *testing.T) {
	for seed := range uint64(50) {
		s, r := randomSession(seed, 80)
		area := Rect{X: 3, Y: 2, Width: r.IntN(60), Height: r.IntN(20)}
		for _, window := range s.Windows {
			a := window.SelectedWorkspace().Arrange(area, Gaps{Cols: 1})
			var rects []Rect
			for _, p := range a.Panes {
				rects = append(rects, p.Rect)
			}
			for _, d := range a.Dividers {
				rects = append(rects, d.Rect)
			}
			for y := range 25 {
				for x := range 70 {
					covering := len(slices.DeleteFunc(slices.Clone(rects), func(r Rect) bool { return !r.Contains(x, y) }))
					if (covering == 1) != area.Contains(x, y) || covering > 1 {
						t.Fatalf("seed %d: cell %d,%d is covered %d times", seed, x, y, covering)
					}
				}
			}
		}
	}
}

func TestNeighbourAndResize(t *testing.T) {
	w := single()
	left, top, bottom := w.FocusedPane(), NewPane(tab()), NewPane(tab())
	w.Split(left, Right, top)
	w.Split(top, Down, bottom)
	if !w.Resize(bottom, Up, 10, Size{100, 40}) || w.Layout.Second.Ratio != 0.25 {
		t.Errorf("ratio after resizing up = %v", w.Layout.Second.Ratio)
	}
	if !w.Resize(bottom, Right, 25, Size{100, 40}) || w.Layout.Ratio != 0.75 {
		t.Errorf("ratio after resizing right = %v", w.Layout.Ratio)
	}
	if w.Resize(left, Up, 1, Size{100, 40}) {
		t.Error("a full-height pane was resized upward")
	}
	if w.Neighbour(left, Right) != bottom || w.Neighbour(bottom, Up) != top || w.Neighbour(top, Left) != left || w.Neighbour(left, Left) != nil {
		t.Error("wrong neighbour")
	}
}

func TestNoisySurfaceDoesNotPushOutOthersNotifications(t *testing.T) {
	s := &Session{}
	s.Notify(Notification{Surface: "quiet"})
	for range 2 * MaxNotifications {
		s.Notify(Notification{Surface: "noisy"})
	}
	if s.Unread("quiet") != 1 || len(s.Notifications) != MaxNotifications {
		t.Fatalf("%d notifications, %d of the quiet surface", len(s.Notifications), s.Unread("quiet"))
	}
}

func TestValidateNamesTheFault(t *testing.T) {
	for want, damage := range map[string]func(Place){
		"no workspaces": func(p Place) { p.Window.Workspaces = nil },
		"incomplete":    func(p Place) { p.Workspace.Layout = nil },
		"no surfaces":   func(p Place) { p.Pane.Surfaces = nil },
		"used twice":    func(p Place) { p.Pane.Insert(0, p.Surface) },
		"UUID":          func(p Place) { p.Surface.ID = "../../etc" },
		"size":          func(p Place) { p.Surface.Terminal.Size.Cols = 1 << 30 },
		"exactly one":   func(p Place) { p.Surface.Browser = &Browser{} },
	} {
		s := &Session{}
		s.AddWindow(single())
		damage(s.Active())
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Filling by reflection makes this fail when a new field is left out of Clone.
func TestCloneSharesNothing(t *testing.T) {
	var s Session
	fill(reflect.ValueOf(&s).Elem(), 0)
	clone := s.Clone()
	if !reflect.DeepEqual(&s, clone) {
		t.Fatal("the clone differs")
	}
	checkUnshared(t, "Session", reflect.ValueOf(s), reflect.ValueOf(*clone))
}

func fill(v reflect.Value, nodes int) {
	if !v.CanSet() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*Node]() {
			if nodes++; nodes > 2 {
				return
			}
		}
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), nodes)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), nodes)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, nodes)
		}
	}
}

func checkUnshared(t *testing.T, path string, a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		switch {
		case a.IsNil():
		case a.Pointer() == b.Pointer():
			t.Errorf("Clone shares %s", path)
		case a.Kind() == reflect.Pointer:
			checkUnshared(t, path, a.Elem(), b.Elem())
		case a.Kind() == reflect.Slice:
			checkUnshared(t, path, a.Index(0), b.Index(0))
		}
	case reflect.Struct:
		for i := range a.NumField() {
			checkUnshared(t, path+"."+a.Type().Field(i).Name, a.Field(i), b.Field(i))
		}
	}
}
