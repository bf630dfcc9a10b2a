package session

import (
	"slices"
	"testing"
)

func surfaceIDs(s *Session) (all []ID) {
	for surface := range s.AllSurfaces() {
		all = append(all, surface.ID)
	}
	return all
}

func TestMergeAddsWhatIsMissingAndNeverRemovesOrDuplicates(t *testing.T) {
	for seed := range uint64(150) {
		live, r := randomSession(seed, 40)
		earlier := live.Clone()
		for range r.IntN(60) {
			mutate(r, live)
		}
		before, missing := live.Clone(), len(live.Lacks(earlier))
		added := live.Merge(earlier.Clone())
		if err := live.Validate(); err != nil || len(added) != missing || len(live.Lacks(earlier)) > 0 {
			t.Fatalf("seed %d: added %d of %d surfaces: %v", seed, len(added), missing, err)
		}
		for was := range before.Places() {
			now, _ := live.Find(was.Surface.ID)
			if now.Surface == nil || now.Pane.ID != was.Pane.ID || now.Workspace.ID != was.Workspace.ID || now.Window.ID != was.Window.ID {
				t.Fatalf("seed %d: an open surface has moved or gone", seed)
			}
		}
		if was := before.Active().Surface; was != nil && live.Active().Surface.ID != was.ID {
			t.Fatalf("seed %d: the focus has moved", seed)
		}
		allBefore := surfaceIDs(before)
		if all := surfaceIDs(live); slices.ContainsFunc(allBefore, func(id ID) bool { return !slices.Contains(all, id) }) {
			t.Fatalf("seed %d: a closed surface can no longer be reopened", seed)
		}

		once := encode(t, live)
		if again := live.Merge(earlier); len(again) > 0 || encode(t, live) != once {
			t.Fatalf("seed %d: merging twice changed the session", seed)
		}
		for len(live.Closed) > 0 {
			live.Reopen(len(live.Closed) - 1)
		}
		if err := live.Validate(); err != nil {
			t.Fatalf("seed %d: after reopening all: %v", seed, err)
		}
	}
}

func TestMergePutsClosedSurfacesBackInTheirExactPlaces(t *testing.T) {
	layouts := func(s *Session) map[ID]string {
		byWorkspace := map[ID]string{}
		for p := range s.Clone().Places() {
			p.Pane.Selected = ""
			byWorkspace[p.Workspace.ID] = encode(t, p.Workspace.Layout)
		}
		return byWorkspace
	}
	for seed := range uint64(100) {
		live, r := randomSession(seed, 80)
		earlier := live.Clone()
		for range r.IntN(len(slices.Collect(live.Places())) + 1) {
			live.CloseSurface(pick(r, slices.Collect(live.Places())), someTime, false)
		}
		want := encode(t, layouts(earlier))
		if live.Merge(earlier); encode(t, layouts(live)) != want {
			t.Fatalf("seed %d: before\n%s\nafter\n%s", seed, want, encode(t, layouts(live)))
		}
	}
}

func TestMergeOfAnEarlierStateKeepsAClosedWorkspacePrivate(t *testing.T) {
	live := &Session{}
	live.AddWindow(NewWorkspace(&Node{Pane: NewPane(NewTerminal("/", Size{80, 24}))}))
	earlier := live.Clone()
	live.Active().Workspace.Private = true
	live.CloseWorkspace(live.Active(), someTime)
	if live.Merge(earlier); !live.Active().Workspace.Private {
		t.Error("the workspace is no longer private")
	}
}
