package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"cmux/e2e/rig"
	"cmux/internal/store"
	"cmux/internal/vt"
)

// tree is the part of "cmux tree" that must be the same after a restore.
type tree struct {
	Windows []treeWindow `json:"windows"`
}

type treeWindow struct {
	ID         string          `json:"id"`
	Key        bool            `json:"key"`
	Workspaces []treeWorkspace `json:"workspaces"`
}

type treeWorkspace struct {
	ID       string     `json:"id"`
	Title    string     `json:"title"`
	Selected bool       `json:"selected"`
	Pinned   bool       `json:"pinned"`
	Zoomed   bool       `json:"zoomed"`
	Color    string     `json:"custom_color"`
	Layout   treeLayout `json:"layout"`
	Panes    []treePane `json:"panes"`
}

type treeLayout struct {
	PaneID    string       `json:"pane_id,omitempty"`
	Direction string       `json:"direction,omitempty"`
	Split     float64      `json:"split,omitempty"`
	Children  []treeLayout `json:"children,omitempty"`
}

type treePane struct {
	ID       string        `json:"id"`
	Focused  bool          `json:"focused"`
	Surfaces []treeSurface `json:"surfaces"`
}

type treeSurface struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Selected bool   `json:"selected"`
	Cwd      string `json:"cwd"`
	Ended    bool   `json:"ended"`
	PID      int    `json:"pid"`
}

func readTree(s *rig.Session) (t tree) {
	s.MustCall("system.tree", map[string]any{"all_windows": true}, &t)
	return t
}

func (t tree) surfaces() (all []*treeSurface) {
	for _, window := range t.Windows {
		for _, workspace := range window.Workspaces {
			for _, pane := range workspace.Panes {
				for i := range pane.Surfaces {
					all = append(all, &pane.Surfaces[i])
				}
			}
		}
	}
	return all
}

// shape is the session's tree as text, without what belongs to its processes.
func shape(s *rig.Session) string {
	t := readTree(s)
	for _, surface := range t.surfaces() {
		surface.PID = 0
	}
	text, _ := json.MarshalIndent(t, "", " ")
	return string(text)
}

func wantShape(s *rig.Session, want string) {
	s.T.Helper()
	if got := shape(s); got != want {
		s.T.Fatalf("the session was\n%s\nand now is\n%s", want, got)
	}
}

// create runs a method that makes a surface, and returns the surface's id.
func create(s *rig.Session, method string, params map[string]any) string {
	var made struct {
		Surface string `json:"surface_id"`
	}
	s.MustCall(method, params, &made)
	return made.Surface
}

func surfaceByID(s *rig.Session, id string) treeSurface {
	s.T.Helper()
	for _, surface := range readTree(s).surfaces() {
		if surface.ID == id {
			return *surface
		}
	}
	s.T.Fatalf("no surface %s in\n%s", id, shape(s))
	return treeSurface{}
}

func firstSurface(s *rig.Session) string { return readTree(s).surfaces()[0].ID }

func readText(s *rig.Session, surface string, ansi bool) string {
	var read struct{ Text string }
	s.MustCall("surface.read_text", map[string]any{"surface_id": surface, "scrollback": true, "ansi": ansi}, &read)
	return read.Text
}

// waitPrompt waits until a terminal's last line is the rig's prompt.
func waitPrompt(s *rig.Session, surface string) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		if text := readText(s, surface, false); text != "$" && !strings.HasSuffix(text, "\n$") {
			return fmt.Errorf("no prompt at the end of\n%s", text[max(0, len(text)-2000):])
		}
		return nil
	})
}

func waitDirectory(s *rig.Session, surface, want string) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		if got := surfaceByID(s, surface).Cwd; got != want {
			return fmt.Errorf("the directory is %s, want %s", got, want)
		}
		return nil
	})
}

// waitSaved waits until a terminal's scrollback on disk holds text.
func waitSaved(s *rig.Session, surface, text string) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		saved, err := store.Open(s.Dir, store.Disk)
		if err != nil {
			return err
		}
		defer saved.Close()
		pages, tail, err := saved.Scrollback("", surface)
		if err != nil {
			return err
		}
		return rig.Contains(vt.Restore(200, 50, 1<<20, pages, tail).Text(vt.TextOptions{Scrollback: true}), text)
	})
}

// waitSnapshot waits until the snapshot on disk holds every one of wants.
func waitSnapshot(s *rig.Session, wants ...string) {
	s.T.Helper()
	s.WaitFile(filepath.Join(s.Dir, "session.json"), wants...)
}
