package transfer

// These types are the parts of the macOS app's snapshot that have a meaning
// here. The app adds fields without changing the version, so others are ignored.

const macVersion = 1

type macWindow struct {
	WindowID   string
	Frame      struct{ X, Y, Width, Height float64 }
	Sidebar    struct{ IsVisible *bool }
	TabManager struct {
		SelectedWorkspaceIndex int
		Workspaces             []macWorkspace
	}
}

type macWorkspace struct {
	WorkspaceID       string
	CustomTitle       string
	CustomDescription string
	CustomColor       string
	IsPinned          bool
	CurrentDirectory  string
	FocusedPanelID    string
	Layout            *macLayout
	Panels            []macPanel
	Environment       map[string]string
	Remote            *struct{}
	Notifications     []macNotification
	StatusEntries     []struct{ Key, Value, Icon, Color string }
	Progress          *struct {
		Value float64
		Label string
	}
	LogEntries []struct {
		Message, Level, Source string
		Timestamp              float64
	}
}

type macLayout struct {
	Pane *struct {
		PanelIDs        []string
		SelectedPanelID string
	}
	Split *struct {
		Orientation     string
		DividerPosition float64
		First, Second   *macLayout
	}
}

type macPanel struct {
	ID, Type           string
	Title, CustomTitle string
	Directory          string
	Notifications      []macNotification
	Terminal           macTerminal
	Browser            struct {
		URLString                string
		PageZoom                 float64
		BackHistoryURLStrings    []string // oldest first
		ForwardHistoryURLStrings []string // nearest first
	}
}

type macTerminal struct {
	WorkingDirectory string
	Scrollback       string
	IsRemoteTerminal bool
	WasAgentRunning  *bool // missing means true
	Agent            *struct {
		Kind, SessionID  string
		WorkingDirectory string
		LaunchCommand    macLaunch
	}
	ResumeBinding             *macBinding
	ManagedAgentResumeBinding *macBinding
}

type macLaunch struct {
	Arguments        []string
	WorkingDirectory string
	Environment      map[string]string
}

type macBinding struct {
	Command, Name, Kind, Cwd, CheckpointID, Source string
	LaunchCommand                                  macLaunch
	UpdatedAt                                      float64
}

type macNotification struct {
	ID, Title, Subtitle, Body string
	CreatedAt                 float64
	IsRead                    bool
}
