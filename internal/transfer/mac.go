package transfer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"uuid"

	"cmux/internal/restore"
	"cmux/internal/session"
)

// FindMacSnapshot returns the path of the macOS app's saved session, or "".
// The release build's comes before that of a nightly or debug build.
func FindMacSnapshot(home string) string {
	const prefix = "session-com.cmuxterm.app"
	dir := filepath.Join(home, "Library", "Application Support", "cmux")
	entries, _ := os.ReadDir(dir)
	found := ""
	for _, entry := range entries {
		name := entry.Name()
		usable := strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ".json") && !strings.HasSuffix(name, "-previous.json")
		if usable && (found == "" || name == prefix+".json") {
			found = filepath.Join(dir, name)
		}
	}
	return found
}

// A macConverter builds an Import from the macOS app's snapshot.
type macConverter struct {
	Import
	defaults Defaults
	used     map[session.ID]bool

	otherPanels, remoteTerminals, unknownAgents int
}

func convertMac(version int, windows []macWindow, defaults Defaults) (*Import, error) {
	if version != macVersion {
		return nil, fmt.Errorf("it is version %d of the macOS app's format, and only version %d is known", version, macVersion)
	}
	c := macConverter{defaults: defaults, used: map[session.ID]bool{}}
	c.Session, c.scrollback = &session.Session{}, map[session.ID]string{}
	for _, from := range windows {
		window := &session.Window{
			ID:            c.id(from.WindowID),
			SidebarHidden: from.Sidebar.IsVisible != nil && !*from.Sidebar.IsVisible,
			// The app measures from the bottom of the screen, so only the size carries over.
			Frame: session.Rect{Width: int(from.Frame.Width), Height: int(from.Frame.Height)},
		}
		for index, source := range from.TabManager.Workspaces {
			if workspace := c.workspace(source); workspace != nil {
				window.Workspaces = append(window.Workspaces, workspace)
				if len(window.Workspaces) == 1 || index == from.TabManager.SelectedWorkspaceIndex {
					window.Selected = workspace.ID
				}
			}
		}
		if len(window.Workspaces) > 0 {
			c.Session.Windows = append(c.Session.Windows, window)
		}
	}
	if len(c.Session.Windows) == 0 {
		return nil, errors.New("it holds no terminal and no browser")
	}
	c.note(c.otherPanels, "panels other than terminals and browsers are left out")
	c.note(c.remoteTerminals, "remote terminals become local shells")
	c.note(c.unknownAgents, unknownAgents)
	return &c.Import, c.Session.Validate()
}

// id keeps the app's id where it can, and otherwise derives one from it, so
// that importing a file twice adds nothing.
func (c *macConverter) id(given string) session.ID {
	id := strings.ToUpper(given)
	if !session.ValidID(id) || c.used[id] {
		sum := sha256.Sum256(fmt.Append(nil, len(c.used), given))
		id = strings.ToUpper(uuid.UUID(sum[:16]).String())
	}
	c.used[id] = true
	return id
}

// workspace returns nil if no panel has a counterpart here.
func (c *macConverter) workspace(from macWorkspace) *session.Workspace {
	var ordered []*session.Surface
	unplaced := map[string]*session.Surface{}
	for _, panel := range from.Panels {
		if surface := c.surface(panel, from); surface != nil {
			ordered = append(ordered, surface)
			unplaced[panel.ID] = cmp.Or(unplaced[panel.ID], surface)
		}
	}
	if len(ordered) == 0 {
		return nil
	}
	focused := cmp.Or(unplaced[from.FocusedPanelID], ordered[0])
	layout := convertLayout(from.Layout, unplaced)
	if layout == nil {
		layout = &session.Node{Pane: session.NewPane(ordered[0])}
	}
	workspace := session.NewWorkspace(layout)
	placed := map[*session.Surface]bool{}
	for surface := range workspace.Surfaces() {
		placed[surface] = true
	}
	first := workspace.FocusedPane()
	first.Surfaces = append(first.Surfaces, slices.DeleteFunc(ordered, func(s *session.Surface) bool { return placed[s] })...)
	for pane := range layout.Panes() {
		if slices.Contains(pane.Surfaces, focused) {
			workspace.Focused = pane.ID
		}
	}

	workspace.ID = c.id(from.WorkspaceID)
	workspace.CustomTitle, workspace.Description = from.CustomTitle, from.CustomDescription
	workspace.Color, workspace.Pinned, workspace.Env = from.CustomColor, from.IsPinned, from.Environment
	for _, entry := range from.StatusEntries {
		workspace.Status = append(workspace.Status, session.Status{Key: entry.Key, Value: entry.Value, Icon: entry.Icon, Color: entry.Color})
	}
	for _, entry := range from.LogEntries {
		workspace.AddLog(session.LogEntry{Level: entry.Level, Source: entry.Source, Message: entry.Message, At: macTime(entry.Timestamp)})
	}
	if from.Progress != nil {
		workspace.Progress = &session.Progress{Value: from.Progress.Value, Label: from.Progress.Label}
	}
	c.notify(from.Notifications, focused.ID)
	return workspace
}

// convertLayout takes the surfaces that it places out of unplaced. A side of a
// split that is left empty gives its room to the other.
func convertLayout(from *macLayout, unplaced map[string]*session.Surface) *session.Node {
	switch {
	case from == nil:
		return nil
	case from.Split != nil:
		first, second := convertLayout(from.Split.First, unplaced), convertLayout(from.Split.Second, unplaced)
		if first == nil || second == nil {
			return cmp.Or(first, second)
		}
		split := &session.Node{Axis: session.Horizontal, First: first, Second: second}
		if from.Split.Orientation == string(session.Vertical) {
			split.Axis = session.Vertical
		}
		split.SetRatio(cmp.Or(from.Split.DividerPosition, 0.5))
		return split
	case from.Pane == nil:
		return nil
	}
	pane := &session.Pane{ID: session.NewID()}
	for _, id := range from.Pane.PanelIDs {
		if surface := unplaced[id]; surface != nil {
			delete(unplaced, id)
			if pane.Insert(len(pane.Surfaces), surface); id == from.Pane.SelectedPanelID {
				pane.Selected = surface.ID
			}
		}
	}
	if len(pane.Surfaces) == 0 {
		return nil
	}
	return &session.Node{Pane: pane}
}

func (c *macConverter) surface(from macPanel, workspace macWorkspace) *session.Surface {
	if from.Type != "terminal" && from.Type != "browser" {
		c.otherPanels++
		return nil
	}
	surface := &session.Surface{ID: c.id(from.ID), Title: from.Title, CustomTitle: from.CustomTitle}
	c.notify(from.Notifications, surface.ID)
	if from.Type == "browser" {
		page := from.Browser
		surface.Browser = &session.Browser{Index: len(page.BackHistoryURLStrings), Zoom: page.PageZoom}
		for _, address := range slices.Concat(page.BackHistoryURLStrings, []string{cmp.Or(page.URLString, "about:blank")}, page.ForwardHistoryURLStrings) {
			surface.Browser.Entries = append(surface.Browser.Entries, session.Entry{URL: address})
		}
		surface.Browser.Entries[surface.Browser.Index].Title = from.Title
		return surface
	}

	c.scrollback[surface.ID] = from.Terminal.Scrollback
	surface.Terminal = &session.Terminal{Size: c.defaults.Size}
	if from.Terminal.IsRemoteTerminal || workspace.Remote != nil {
		c.remoteTerminals++ // its paths and commands belong to another machine
		return surface
	}
	surface.Terminal.Directory = cmp.Or(from.Terminal.WorkingDirectory, from.Directory, workspace.CurrentDirectory)
	c.resumeRecords(surface, from.Terminal)
	return surface
}

// resumeRecords gives a terminal its agent and its command. An agent's session
// id may appear only as the checkpoint of a binding.
func (c *macConverter) resumeRecords(surface *session.Surface, from macTerminal) {
	foreign := func(kind, id, dir string, launch macLaunch) *session.Agent {
		dir = cmp.Or(launch.WorkingDirectory, dir, surface.Terminal.Directory)
		return restore.Foreign(kind, id, dir, launch.Arguments, launch.Environment, from.WasAgentRunning == nil || *from.WasAgentRunning)
	}
	if agent := from.Agent; agent != nil {
		surface.Agent = foreign(agent.Kind, agent.SessionID, agent.WorkingDirectory, agent.LaunchCommand)
	}
	for _, binding := range []*macBinding{from.ManagedAgentResumeBinding, from.ResumeBinding} {
		if binding == nil {
			continue
		}
		if agent := foreign(binding.Kind, binding.CheckpointID, binding.Cwd, binding.LaunchCommand); agent != nil {
			surface.Agent = cmp.Or(surface.Agent, agent)
		} else if binding.Command != "" {
			surface.Binding = &session.Binding{
				Shell: binding.Command, Dir: cmp.Or(binding.Cwd, surface.Terminal.Directory), Name: binding.Name, Kind: binding.Kind,
				Checkpoint: binding.CheckpointID, Source: binding.Source, UpdatedAt: macTime(binding.UpdatedAt),
			}
		}
	}
	if from.Agent != nil && surface.Agent == nil {
		c.unknownAgents++
	}
}

func (c *macConverter) notify(from []macNotification, surface session.ID) {
	for _, n := range from {
		c.Session.Notify(session.Notification{
			ID: c.id(n.ID), Surface: surface, Title: n.Title, Subtitle: n.Subtitle, Body: n.Body, At: macTime(n.CreatedAt), Read: n.IsRead,
		})
	}
}

// macTime converts Unix seconds. A time that JSON could not hold counts as none.
func macTime(seconds float64) time.Time {
	const latest = 1e11 // in the year 5138
	if seconds <= 0 || seconds > latest {
		return time.Time{}
	}
	return time.UnixMilli(int64(seconds * 1000)).UTC()
}
