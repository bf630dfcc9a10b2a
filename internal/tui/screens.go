package tui

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// openScreen serves the "ui" command, which opens a part of the client itself.
func (c *client) openScreen(args []string) {
	screens := c.screens()
	if len(args) == 0 || screens[args[0]] == nil {
		c.fail("ui: name one of " + strings.Join(slices.Sorted(maps.Keys(screens)), ", "))
		return
	}
	screens[args[0]](args[1:])
}

func (c *client) screens() map[string]func(args []string) {
	plain := func(open func()) func([]string) {
		return func(words []string) {
			if len(words) > 0 {
				c.fail(fmt.Sprintf("ui: unexpected %q; only copy-mode, find and search take more words", words[0]))
				return
			}
			open()
		}
	}
	return map[string]func(args []string){
		"help":             plain(c.openHelp),
		"palette":          plain(c.openPalette),
		"workspaces":       plain(c.openWorkspaces),
		"windows":          plain(c.openWindows),
		"notifications":    plain(c.openNotifications),
		"actions":          plain(c.openActions),
		"settings":         plain(c.openSettings),
		"history":          plain(c.openHistory),
		"restore-report":   plain(c.openRestoreReport),
		"search":           c.openSearch,
		"copy-mode":        c.openCopyMode,
		"find":             c.openFind,
		"redraw":           plain(c.repaint),
		"rename-tab":       plain(c.renameTab),
		"rename-workspace": plain(c.renameWorkspace),
		"close-tab":        plain(c.closeTab),
		"close-workspace":  plain(c.closeWorkspace),
		"move-tab":         plain(c.openMoveTab),
		"color":            plain(c.openColors),
		"pane-menu":        plain(func() { c.openPaneMenu(nil) }),
		"workspace-menu":   plain(func() { c.openWorkspaceMenu(nil) }),
	}
}

// livePicker is a picker whose rows follow the scene.
type livePicker struct{ *widget.Picker }

func fixed(items []widget.Item) func(string) []widget.Item {
	return func(query string) []widget.Item { return widget.Filter(items, query) }
}

func chooseHints(verb string, more ...widget.Hint) []widget.Hint {
	return slices.Concat([]widget.Hint{{Key: "enter", Label: verb}}, more, []widget.Hint{{Key: "esc", Label: "close"}})
}

// commandItem is a row that runs a command, and shows the keys that do the same.
func (c *client) commandItem(label string, args ...string) widget.Item {
	return widget.Item{Label: label, Note: c.keymap.keysFor(strings.Join(args, " ")), Choose: func() { c.run(args...) }}
}

// openCopyMode enters copy mode, then acts as if the given keys were pressed.
func (c *client) openCopyMode(keys []string) {
	v := c.focusedTerminal()
	if v == nil {
		c.say("Only a terminal has copy mode.")
		return
	}
	v.enterCopyMode()
	v.copy.prompt, v.copy.jumping = nil, "" // which would take the keys as text
	for _, spelling := range keys {
		key, err := vt.ParseKey(spelling)
		if err != nil {
			c.fail(err.Error())
			return
		}
		v.key(key)
	}
}

// openFind starts a search of the focused terminal, with the given words typed.
func (c *client) openFind(words []string) {
	c.openCopyMode([]string{"?"})
	if v := c.focusedTerminal(); v != nil && len(words) > 0 {
		v.paste(strings.Join(words, " "))
	}
}

// ask opens a dialog whose answer is the last word of a command.
func (c *client) ask(title, text, verb string, input *widget.Line, command ...string) {
	c.open(&widget.Dialog{Title: title, Text: text, Verb: verb, Input: input, Accept: func(answer string) error {
		c.run(append(command, "--", answer)...)
		return nil
	}})
}

func (c *client) confirm(title, text, verb string, command ...string) {
	c.open(&widget.Dialog{Title: title, Text: text, Verb: verb, Accept: func(string) error {
		c.run(command...)
		return nil
	}})
}

func lineOf(text, placeholder string) *widget.Line {
	line := &widget.Line{Placeholder: placeholder}
	line.Set(text)
	return line
}

func (c *client) renameTab() {
	surface := c.layout.focused.surface
	c.ask("Rename tab", "", "rename", lineOf(surface.CustomTitle, "empty follows the program's title"), "rename-tab", "--surface", surface.ID)
}

func (c *client) renameWorkspace() {
	workspace := c.layout.workspace
	c.ask("Rename workspace", "", "rename", lineOf(workspace.CustomTitle, "empty follows the focused tab"), "rename-workspace", "--workspace", workspace.ID)
}

func (c *client) closeTab() {
	surface := c.layout.focused.surface
	c.confirm("Close tab", c.closeQuestion(c.scene.TabName(surface), ""), "close", "close-surface", "--surface", surface.ID)
}

func (c *client) closeWorkspace() {
	workspace := c.layout.workspace
	tabs := " and its " + count(len(slices.Collect(workspace.Surfaces())), "tab")
	c.confirm("Close workspace", c.closeQuestion(workspace.Name(), tabs), "close", "close-workspace", "--workspace", workspace.ID)
}

func (c *client) closeQuestion(name, also string) string {
	question := fmt.Sprintf("Close “%s”%s? What runs there ends.", frame.Fit(name, maxTabWidth), also)
	if keys := c.keymap.keysFor("reopen"); keys != "" {
		question += "\n" + keys + " reopens it."
	}
	return question
}

// openMenu shows a short list at the pointer, or in the middle without one.
func (c *client) openMenu(title string, at *image.Point, items ...widget.Item) {
	width := frame.Width(title) + 6
	for _, item := range items {
		width = max(width, frame.Width(item.Label+item.Note)+10)
	}
	c.open(&widget.Picker{Title: title, Items: fixed(items), Anchor: at, Width: width})
}

func (c *client) openPaneMenu(at *image.Point) {
	zoom := "Zoom"
	if c.layout.workspace.Zoomed {
		zoom = "Show all panes"
	}
	c.openMenu("", at,
		c.commandItem("Split right", "new-split", "right", "--focus", "true"),
		c.commandItem("Split down", "new-split", "down", "--focus", "true"),
		c.commandItem("New tab", "new-surface", "--focus", "true"),
		c.commandItem(zoom, "zoom-pane"),
		c.commandItem("Search…", "ui", "find"),
		c.commandItem("Paste", "paste-buffer"),
		c.commandItem("Rename tab…", "ui", "rename-tab"),
		c.commandItem("Move tab…", "ui", "move-tab"),
		c.commandItem("Close tab…", "ui", "close-tab"))
}

func (c *client) openWorkspaceMenu(at *image.Point) {
	workspace := c.layout.workspace
	action := func(label, name string) widget.Item {
		return c.commandItem(label, "workspace-action", "--action", name)
	}
	pin, privacy := action("Pin", "toggle-pin"), action("Keep scrollback off the disk", "private")
	if workspace.Pinned {
		pin.Label = "Unpin"
	}
	if workspace.Private {
		privacy = action("Save scrollback again", "persist")
	}
	items := []widget.Item{
		c.commandItem("Rename…", "ui", "rename-workspace"),
		c.commandItem("Colour…", "ui", "color"),
		pin, action("Move up", "move-up"), action("Move down", "move-down"), action("Mark as read", "mark-read"), privacy,
	}
	for i, window := range c.scene.Session.Windows {
		if window != c.scene.Window {
			items = append(items, c.commandItem(fmt.Sprint("Move to window ", i+1), "move-workspace-to-window", "--to", window.ID))
		}
	}
	c.openMenu(frame.Fit(workspace.Name(), maxTabWidth), at, append(items, c.commandItem("Close…", "ui", "close-workspace"))...)
}

func (c *client) openColors() {
	items := []widget.Item{c.commandItem("None", "workspace-action", "--action", "clear-color")}
	for _, color := range session.Colors {
		item := c.commandItem(capitalized(color.Name), "workspace-action", "--action", "set-color", "--color", color.Hex)
		item.Mark, item.MarkStyle = "●", colored(color.Hex, c.theme.Text)
		items = append(items, item)
	}
	c.openMenu("Workspace colour", nil, items...)
}
