package e2e

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"cmux/e2e/rig"
)

const (
	// lossWindow is the promise: output older than this is on disk.
	lossWindow = time.Second

	quickCrashRounds = 5
	maxCrashSurfaces = 8
	// counterScript prints a numbered line every 10 ms, and starts no process.
	counterScript = `for ((n = 1; ; n++)); do echo "round %d tick $n."; read -t 0.01; done`
)

// TestCrashAtRandomMoments kills every process while random commands run and a
// terminal prints. The age of lost output depends on the machine's load, so it
// is held to the promise only in a longer run, such as CMUX_TEST_CRASHES=1000.
func TestCrashAtRandomMoments(t *testing.T) {
	t.Parallel()
	rounds, seed := scale("CMUX_TEST_CRASHES", quickCrashRounds), scale("CMUX_TEST_SEED", 1)
	timed := rounds > quickCrashRounds
	s := rig.New(t)
	s.WriteFile(s.SettingsFile, `{"terminal": {"scrollbackLines": 2000}}`)
	s.Run("start")
	c := &crashRun{Session: s, counter: firstSurface(s), known: readTree(s)}

	var oldestLost time.Duration
	for c.round = range rounds {
		chance := rand.New(rand.NewPCG(uint64(seed), uint64(c.round)))
		delay := time.Duration(chance.Int64N(int64(lossWindow * 3 / 2)))
		interruptStart := chance.IntN(4) == 0
		waitPrompt(s, c.counter)
		s.SendLine(c.counter, fmt.Sprintf(counterScript, c.round))
		if !timed {
			waitSaved(s, c.counter, fmt.Sprintf("round %d tick 1.", c.round))
			delay /= 4
		}

		var working sync.WaitGroup
		var seen []sighting
		working.Go(func() { c.command(chance) })
		working.Go(func() { seen = c.watchCounter() })
		<-time.After(delay)
		cut := time.Now()
		s.PowerCut()
		working.Wait()
		if interruptStart {
			crashWhileStarting(s, time.Duration(chance.Int64N(int64(50*time.Millisecond))))
		}

		s.Run("start")
		c.checkLayout()
		saved := c.savedTicks()
		if !timed && saved == 0 {
			t.Fatalf("round %d: output that was on disk has gone", c.round)
		}
		for _, sight := range seen {
			if age := cut.Sub(sight.at); sight.tick > saved {
				if oldestLost = max(oldestLost, age); timed && age > lossWindow {
					t.Errorf("round %d: line %d was on screen %v before the kill, and is lost", c.round, sight.tick, age)
				}
				break
			}
		}
	}
	t.Logf("%d rounds, %d acknowledged changes, none lost; the oldest lost output was %v old", rounds, c.acknowledged, oldestLost.Round(time.Millisecond))
}

type crashRun struct {
	*rig.Session
	round, acknowledged int
	counter             string // the surface that prints, which no command closes

	known tree        // as last read
	last  crashChange // the command sent since, if any
}

// A crashChange is one command. It changes one workspace, or makes one.
type crashChange struct {
	method       string
	params       map[string]any
	workspace    string
	shows        func(tree) bool
	acknowledged bool
}

// command runs random commands until the server has gone.
func (c *crashRun) command(chance *rand.Rand) {
	for {
		c.last = c.pickChange(chance)
		if c.Call(c.last.method, c.last.params, nil) != nil {
			return
		}
		c.last.acknowledged = true
		c.acknowledged++
		var now tree
		if c.Call("system.tree", map[string]any{"all_windows": true}, &now) != nil {
			return
		}
		if !c.last.shows(now) {
			c.T.Errorf("round %d: %s %v did nothing", c.round, c.last.method, c.last.params)
		}
		c.known, c.last = now, crashChange{}
	}
}

func (c *crashRun) pickChange(chance *rand.Rand) crashChange {
	workspaces := c.known.Windows[0].Workspaces
	workspace := workspaces[chance.IntN(len(workspaces))]
	pane := workspace.Panes[chance.IntN(len(workspace.Panes))]
	surface := pane.Surfaces[chance.IntN(len(pane.Surfaces))].ID
	count, title := len(c.known.surfaces()), fmt.Sprint("title ", chance.Uint32())
	change := func(method string, params map[string]any, shows func(tree) bool) crashChange {
		return crashChange{method: method, params: params, workspace: workspace.ID, shows: shows}
	}
	holds := func(want int) func(tree) bool { return func(t tree) bool { return len(t.surfaces()) == want } }

	switch kind := chance.IntN(12); {
	case kind < 3 && surface != c.counter:
		return change("surface.close", map[string]any{"surface_id": surface}, holds(count-1))
	case kind == 3 && count < maxCrashSurfaces:
		return change("workspace.create", map[string]any{"title": title}, holds(count+1))
	case kind == 4 && count < maxCrashSurfaces:
		side := []string{"left", "right", "up", "down"}[chance.IntN(4)]
		return change("surface.split", map[string]any{"surface_id": surface, "direction": side, "focus": true}, holds(count+1))
	case kind == 5 && count < maxCrashSurfaces:
		return change("surface.create", map[string]any{"surface_id": surface}, holds(count+1))
	}
	return change("workspace.rename", map[string]any{"workspace_id": workspace.ID, "title": title},
		func(t tree) bool { return durableParts(t)[workspace.ID].Title == title })
}

// durableParts returns the workspaces by id, less what their processes decide.
func durableParts(t tree) map[string]treeWorkspace {
	for _, surface := range t.surfaces() {
		*surface = treeSurface{ID: surface.ID, Selected: surface.Selected}
	}
	workspaces := map[string]treeWorkspace{}
	for _, workspace := range t.Windows[0].Workspaces {
		workspace.Selected = false
		workspaces[workspace.ID] = workspace
	}
	return workspaces
}

// checkLayout wants the tree last read, with the last command applied if it was
// acknowledged, and either applied or not if it was under way.
func (c *crashRun) checkLayout() {
	if warnings := statusWarnings(c.Session); len(warnings) > 0 {
		c.T.Fatalf("round %d: %q", c.round, warnings)
	}
	now := readTree(c.Session)
	got, want := durableParts(now), durableParts(c.known)
	applied := c.last.shows(now)
	if c.last.acknowledged && !applied {
		c.T.Fatalf("round %d: %s %v was acknowledged, and is lost", c.round, c.last.method, c.last.params)
	}
	if applied {
		for id := range got {
			if _, existed := want[id]; !existed {
				delete(got, id)
			}
		}
		delete(got, c.last.workspace)
		delete(want, c.last.workspace)
	}
	if !reflect.DeepEqual(got, want) {
		c.T.Fatalf("round %d: the session was\n%+v\nand now is\n%+v", c.round, want, got)
	}
	c.known = now
}

type sighting struct {
	tick int
	at   time.Time
}

// watchCounter notes when each line was on screen, until the server has gone.
func (c *crashRun) watchCounter() (seen []sighting) {
	for range time.Tick(20 * time.Millisecond) {
		var screen struct{ Text string }
		if c.Call("surface.read_text", map[string]any{"surface_id": c.counter}, &screen) != nil {
			break
		}
		if ticks := c.ticksIn(screen.Text); len(ticks) > 0 {
			seen = append(seen, sighting{ticks[len(ticks)-1], time.Now()})
		}
	}
	return seen
}

func (c *crashRun) ticksIn(text string) (ticks []int) {
	for _, match := range regexp.MustCompile(fmt.Sprintf(`round %d tick (\d+)\.`, c.round)).FindAllStringSubmatch(text, -1) {
		tick, _ := strconv.Atoi(match[1])
		ticks = append(ticks, tick)
	}
	return ticks
}

// savedTicks returns how many of this round's lines came back, which must be the first ones, once each.
func (c *crashRun) savedTicks() int {
	ticks := c.ticksIn(readText(c.Session, c.counter, false))
	for i, tick := range ticks {
		if tick != i+1 {
			c.T.Fatalf("round %d: the lines came back as %v", c.round, ticks)
		}
	}
	return len(ticks)
}

func crashWhileStarting(s *rig.Session, after time.Duration) {
	start := s.Command("start")
	if err := start.Start(); err != nil {
		s.T.Fatalf("%v", err)
	}
	<-time.After(after)
	s.PowerCut()
	_ = start.Wait() // it may have been killed
}

// statusWarnings returns the lasting warnings that clients show.
func statusWarnings(s *rig.Session) []string {
	var status struct{ Warnings []string }
	s.MustCall("system.status", nil, &status)
	return status.Warnings
}
