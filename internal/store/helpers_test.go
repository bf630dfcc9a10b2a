package store

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cmux/internal/session"
	"cmux/internal/vt"
)

const (
	testCols, testRows = 80, 10
	longHistory        = 1_000_000
)

// A clock moves only when a test says so.
type clock struct{ offset atomic.Int64 }

func (c *clock) now() time.Time {
	return time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(c.offset.Load()))
}

func (c *clock) advance(by time.Duration) { c.offset.Add(int64(by)) }

// start opens and loads the store on a fake disk, as a server does.
func start(t testing.TB, disk *fakeDisk, at *clock) (*Store, Loaded) {
	t.Helper()
	s, err := Open("/", disk)
	must(t, err)
	if at != nil {
		s.now, s.archivedAt = at.now, at.now()
	}
	loaded, err := s.Load()
	must(t, err)
	return s, loaded
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save saves a session and waits for the housekeeping that follows.
func save(t testing.TB, s *Store, state *session.Session) {
	t.Helper()
	must(t, s.Save(state.Clone()))
	s.tidying.Wait()
}

func surfaceID(n int) session.ID { return fmt.Sprintf("00000000-0000-4000-8000-%012X", n) }

// sessionOf returns a session with a workspace for each of the numbered terminals.
func sessionOf(title string, surfaces ...int) *session.Session {
	state, window := &session.Session{}, &session.Window{ID: surfaceID(1 << 20)}
	for _, n := range surfaces {
		surface := session.NewTerminal("/src", session.Size{Cols: testCols, Rows: testRows})
		surface.ID = surfaceID(n)
		workspace := session.NewWorkspace(&session.Node{Pane: session.NewPane(surface)})
		workspace.CustomTitle = title
		window.Insert(len(window.Workspaces), workspace)
		state.Windows = []*session.Window{window}
	}
	return state
}

func titleOf(state *session.Session) string {
	if state == nil {
		return ""
	}
	return state.Windows[0].Workspaces[0].CustomTitle
}

func printText(terminal *vt.Terminal, text string) {
	_, _ = terminal.Write([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
}

// printLines prints coloured lines, numbered from first, that compress poorly.
func printLines(terminal *vt.Terminal, first, count int) {
	var text strings.Builder
	for n := first; n < first+count; n++ {
		noise := rand.New(rand.NewPCG(uint64(n), 0))
		fmt.Fprintf(&text, "line %d \x1b[3%dm%x %x %x\x1b[m\n", n, n%8, noise.Uint64(), noise.Uint64(), noise.Uint64())
	}
	printText(terminal, text.String())
}

func textOf(terminal *vt.Terminal) string {
	return terminal.Text(vt.TextOptions{Scrollback: true, ANSI: true})
}

// reopen returns a terminal restored from its log.
func reopen(t testing.TB, log *Log) *vt.Terminal {
	t.Helper()
	pages, tail, err := log.Load()
	must(t, err)
	return vt.Restore(testCols, testRows, longHistory, pages, tail)
}

// savedText returns a log as it is on disk, in a generation or in the live session.
func savedText(t testing.TB, s *Store, generation string, surface int) string {
	t.Helper()
	pages, tail, err := s.Scrollback(generation, surfaceID(surface))
	must(t, err)
	for _, page := range pages {
		_, err := page.Bytes()
		must(t, err)
	}
	return textOf(vt.Restore(testCols, testRows, longHistory, pages, tail))
}

// saveLines gives a surface a log of numbered lines, and returns its terminal.
func saveLines(t testing.TB, s *Store, surface, count int) *vt.Terminal {
	t.Helper()
	terminal := vt.New(testCols, testRows, longHistory)
	printLines(terminal, 0, count)
	must(t, s.Log(surfaceID(surface)).Save(terminal.Snapshot()))
	return terminal
}

func history(t testing.TB, s *Store) []Generation {
	t.Helper()
	generations, err := s.History()
	must(t, err)
	s.tidying.Wait()
	return generations
}

// pathsWith returns the files on the disk whose path contains part.
func pathsWith(disk *fakeDisk, part string) (paths []string) {
	for path := range disk.contents("/") {
		if strings.Contains(path, part) {
			paths = append(paths, path)
		}
	}
	return paths
}
