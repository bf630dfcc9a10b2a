package view

import (
	"cmp"

	"cmux/internal/config"
	"cmux/internal/session"
)

// Scene is everything that a client draws, other than the content of terminals
// and pages. It must not be changed, and all text in it is untrusted.
type Scene struct {
	// Session is a copy of the model with this client's selection applied.
	Session *session.Session
	// Window is this client's window within Session. It is nil only once the
	// client has been sent Detach.
	Window *session.Window
	// Leading is false while another client has had input in this window more
	// recently. Terminals may then be larger or smaller than their panes.
	Leading bool

	Surfaces   map[session.ID]SurfaceState
	Workspaces map[session.ID]WorkspaceState
	// Banners concern the whole session: a failing disk, a broken settings
	// file, what a restore brought back, offers on a first run.
	Banners  []Banner
	Settings *config.Settings
	// Home is for shortening paths.
	Home string
	// FirstRun is true when no saved session was found.
	FirstRun bool
}

// TabName is a surface's name. A terminal with no title goes by what runs in it.
func (s *Scene) TabName(surface *session.Surface) string {
	state := s.Surfaces[surface.ID]
	return cmp.Or(surface.CustomTitle, surface.Title, state.Agent, state.Program, surface.Name())
}

// SurfaceState is what is known of a surface only while it runs.
type SurfaceState struct {
	// Program is the name of the job in the foreground, unless that is the shell.
	Program string
	// Agent is the display name of the agent in it, if any.
	Agent      string
	AgentState AgentState
	// Banner says why the surface is ended, waiting or not tracked, if it is.
	Banner *Banner
	// Stopped means that no process reads the keys, so a plain key may choose
	// one of the banner's actions.
	Stopped bool
}

// WorkspaceState is what the sidebar shows besides the model.
type WorkspaceState struct {
	Branch string
	Ports  []int
	// AgentState is the most urgent among the workspace's surfaces.
	AgentState AgentState
}

// AgentState is what an agent is doing.
type AgentState string

// The states, least urgent first.
const (
	NoAgent    AgentState = ""
	Idle       AgentState = "idle"
	Working    AgentState = "working"
	NeedsInput AgentState = "needs_input"
)

// Urgency orders states.
func (s AgentState) Urgency() int {
	switch s {
	case Idle:
		return 1
	case Working:
		return 2
	case NeedsInput:
		return 3
	}
	return 0
}

// Banner is a lasting line of text with the ways to act on it.
type Banner struct {
	// ID is what the "dismiss" command takes. Without one, the banner stays
	// until its cause is gone.
	ID      string   `json:"id,omitempty"`
	Warning bool     `json:"warning,omitempty"`
	Text    string   `json:"text"`
	Actions []Action `json:"actions,omitempty"`
}

// Action is one choice on a banner. The first is the main one.
type Action struct {
	// Key is spelled as in key bindings, such as "enter" or "x".
	Key   string `json:"key,omitempty"`
	Label string `json:"label"`
	// Command is for Client.Run.
	Command []string `json:"command"`
	// Confirm is a question to ask first, where a stray key would do lasting harm.
	Confirm string `json:"confirm,omitempty"`
}
