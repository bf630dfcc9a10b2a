// Package config reads, edits and watches the settings.
package config

import (
	"fmt"
	"strings"
	"unicode"
)

// Settings holds every setting. Its maps are shared, and never changed once loaded.
type Settings struct {
	Terminal struct {
		AutoResumeAgentSessions bool
		ResumeAgents            string // ResumeAll or ResumeWhenShown
		ScrollbackLines         int
		PersistScrollback       bool
		DefaultSize             Size
		Shell                   string // empty for the login shell
	}
	Automation struct {
		ClaudeCodeIntegration bool
		CodexWrapper          bool
	}
	Browser struct {
		Executable  string // empty to search for one
		OpenLinksIn string
		SearchURL   string
	}
	Notifications struct {
		Desktop        bool
		Bell           bool
		UnreadPaneRing bool
	}
	Keys struct {
		Prefix string
		// Bindings follow the prefix, and Direct ones need none. Each maps a
		// key to a command line, or to "" to unbind it.
		Bindings, Direct map[string]string
	}
	Sidebar struct {
		Width int // in columns
	}
	Theme Theme
	GUI   struct {
		FontFamily   string
		FontSize     int
		CopyOnSelect bool
		OptionAsAlt  bool
	}
}

// The values of Terminal.ResumeAgents.
const (
	ResumeAll       = "all"
	ResumeWhenShown = "whenShown"
)

// The values of Browser.OpenLinksIn.
const (
	LinksInPane   = "pane"
	LinksExternal = "external"
)

// fields is the schema, bound to s. A row here adds a setting to the file, the
// CLI, both Settings screens and the manual.
func (s *Settings) fields() []field {
	return []field{
		boolean("terminal.autoResumeAgentSessions", &s.Terminal.AutoResumeAgentSessions, true, "Resume agents by themselves after a restore. When off, each waits for one key."),
		choice("terminal.resumeAgents", &s.Terminal.ResumeAgents, []string{ResumeAll, ResumeWhenShown}, "Resume every agent at once, or a hidden one only when its pane is first shown."),
		integer("terminal.scrollbackLines", &s.Terminal.ScrollbackLines, 100_000, 0, 10_000_000, "Lines of history that each terminal keeps."),
		boolean("terminal.persistScrollback", &s.Terminal.PersistScrollback, true, "Save terminals' history to disk, so that it comes back."),
		size("terminal.defaultSize", &s.Terminal.DefaultSize, Size{120, 40}, "Columns and rows of a terminal that no client has shown yet."),
		text("terminal.shell", &s.Terminal.Shell, "The shell of new terminals. When empty, your login shell."),
		boolean("automation.claudeCodeIntegration", &s.Automation.ClaudeCodeIntegration, true, "Track Claude Code in cmux terminals, with no change to its own settings."),
		boolean("automation.codexWrapper", &s.Automation.CodexWrapper, true, "Keep Codex out of its shared daemon, where panes cannot be told apart."),
		text("browser.executable", &s.Browser.Executable, "A Chromium-family browser. When empty, one from PATH or the usual macOS places."),
		choice("browser.openLinksIn", &s.Browser.OpenLinksIn, []string{LinksInPane, LinksExternal}, "Open a link from a terminal in a browser pane, or in your own browser."),
		searchURL("browser.searchURL", &s.Browser.SearchURL, "Where words typed in the address bar are searched, with %s for them. When empty, DuckDuckGo."),
		boolean("notifications.desktop", &s.Notifications.Desktop, true, "Pass notifications on to the desktop."),
		boolean("notifications.bell", &s.Notifications.Bell, true, "Count the bell of a terminal that is out of focus as a notification."),
		boolean("notifications.unreadPaneRing", &s.Notifications.UnreadPaneRing, true, "Draw a ring around a pane that has an unread notification."),
		key("keys.prefix", &s.Keys.Prefix, "ctrl+b", "The key that starts a shortcut in the terminal client."),
		table("keys.bindings", &s.Keys.Bindings, checkBinding, "Keys after the prefix, each with its command line. An empty one unbinds the key."),
		table("keys.direct", &s.Keys.Direct, checkBinding, "Keys that need no prefix, each with its command line."),
		integer("sidebar.width", &s.Sidebar.Width, 28, 12, 80, "Columns that the terminal client gives to the sidebar."),
		choice("theme", &s.Theme.Name, themeNames(), "The colours of both clients. auto follows the host terminal or the desktop."),
		table("colors", &s.Theme.Colors, checkColor, "Colours that replace the theme's, by role."),
		text("gui.fontFamily", &s.GUI.FontFamily, "The terminal font of the graphical client. When empty, the system's monospace font."),
		integer("gui.fontSize", &s.GUI.FontSize, 13, 6, 72, "The size of that font, in CSS pixels."),
		boolean("gui.copyOnSelect", &s.GUI.CopyOnSelect, false, "Copy terminal text as soon as it is selected in the graphical client."),
		boolean("gui.optionAsAlt", &s.GUI.OptionAsAlt, false, "On macOS, send Option as Alt instead of typing accented letters."),
	}
}

// Default returns the settings of an empty file.
func Default() Settings {
	var s Settings
	for _, f := range s.fields() {
		f.reset()
	}
	return s
}

// Schema describes every setting, in the order in which to show them.
func Schema() []Setting {
	var schema []Setting
	for _, f := range new(Settings).fields() {
		f.Label = label(f.Key)
		schema = append(schema, f.Setting)
	}
	return schema
}

// label turns "terminal.scrollbackLines" into "Scrollback lines".
func label(key string) string {
	var words strings.Builder
	for i, char := range key[strings.LastIndexByte(key, '.')+1:] {
		if i == 0 {
			char = unicode.ToUpper(char)
		} else if unicode.IsUpper(char) {
			words.WriteByte(' ')
			char = unicode.ToLower(char)
		}
		words.WriteRune(char)
	}
	return strings.NewReplacer("u r l", "URL", "Claude code", "Claude Code", "as alt", "as Alt").Replace(words.String())
}

// Get returns a setting's value: a bool, an int, a string, a Size or a
// map[string]string. A key such as "colors.accent" names one entry of a map.
func (s Settings) Get(key string) (any, error) {
	f, entry, err := s.lookup(key)
	if err != nil {
		return nil, err
	}
	if entry != "" {
		return f.get().(map[string]string)[entry], nil
	}
	return f.get(), nil
}

// Format spells a value from Get the way that Set takes it.
func Format(value any) string {
	if entries, ok := value.(map[string]string); ok {
		return toJSON(entries)
	}
	return fmt.Sprint(value)
}
