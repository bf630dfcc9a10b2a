package tui

import (
	"fmt"
	"slices"
	"strings"

	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/tui/widget"
)

// openHelp lists the bindings in force. Enter runs one.
func (c *client) openHelp() {
	var items []widget.Item
	for _, row := range c.keymap.rows() {
		item := widget.Item{Group: row[0].group, Label: row[0].summary, Note: rowKeys(row), NoteStyle: c.theme.Accent}
		if row[0].direct {
			item.Detail = "no prefix"
		}
		if len(row) == 1 {
			item.Choose = func() { c.run(row[0].args...) }
		}
		items = append(items, item)
	}
	for _, action := range pageActions() {
		items = append(items, widget.Item{Group: "In a browser pane, with no prefix", Label: action.label, Detail: "browser", Note: action.keys[0], NoteStyle: c.theme.Accent})
	}
	for _, key := range copyKeys {
		items = append(items, widget.Item{Group: "In copy mode, with no prefix", Label: key.Label, Detail: "copy mode", Note: key.Key, NoteStyle: c.theme.Accent})
	}
	c.open(&widget.Picker{
		Title: "Keys: press " + c.keymap.prefixName + ", then", Query: &widget.Line{Placeholder: "type to filter"},
		Items: fixed(items), Hints: chooseHints("run"),
	})
}

// openPalette offers the bindings, the command table and the workspaces. What
// is typed may also be a whole command line.
func (c *client) openPalette() {
	picker := &widget.Picker{Title: "Commands", Query: &widget.Line{Placeholder: "a command, a workspace, or a command line"}, Hints: chooseHints("run")}
	var items []widget.Item
	var offered []string
	for _, row := range c.keymap.rows() {
		if b := row[0]; len(row) == 1 && b.line != "ui palette" {
			item := c.commandItem(b.summary, b.args...)
			item.Detail = b.args[0]
			if b.args[0] == "ui" {
				item.Detail = ""
			}
			items, offered = append(items, item), append(offered, b.args[0], strings.TrimPrefix(b.line, "ui "))
		}
	}
	items = append(items, c.commandItem("Colour the workspace", "ui", "color"))
	commands := c.server.Commands()
	for _, spec := range commands {
		if !spec.Palette || slices.Contains(offered, spec.Name) {
			continue
		}
		item := widget.Item{Label: strings.TrimSuffix(spec.Summary, "."), Detail: spec.Name, Choose: func() { c.runAndShow(strings.Fields(spec.Name)) }}
		if spec.NeedsArgument() {
			item.Choose, item.Stay = func() { picker.Query.Set(spec.Name + " "); picker.Select(0) }, true
		}
		items = append(items, item)
	}
	for _, item := range c.placeItems(false) {
		item.Group, item.Mark, item.Note = "", "", "workspace"
		items = append(items, item)
	}
	picker.Items = func(query string) []widget.Item {
		found := widget.Filter(items, query)
		args, err := command.Split(query)
		spec, _ := commands.Find(args)
		if err != nil || spec == nil {
			return found
		}
		typed := widget.Item{Label: "Run: " + query, Detail: spec.Summary, Choose: func() { c.runAndShow(args) }}
		if _, _, err := commands.Parse(args, "/"); err != nil {
			typed.Detail = spec.Usage()
		}
		// A lone word is more often the start of a search than a command.
		if !strings.ContainsAny(query, " -") {
			return append(found, typed)
		}
		return append([]widget.Item{typed}, found...)
	}
	c.open(picker)
}

func (c *client) runAndShow(args []string) { c.runThen(c.showOutput, args...) }

// showOutput shows what a command printed, unless it only agreed.
func (c *client) showOutput(output string) {
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	switch {
	case len(lines) > 1:
		items := make([]widget.Item, len(lines))
		for i, line := range lines {
			items[i].Label = line
		}
		c.open(&widget.Picker{Title: "Output", Items: fixed(items), Width: 120, Hints: []widget.Hint{{Key: "esc", Label: "close"}}})
	case lines[0] != "" && !strings.HasPrefix(lines[0], "OK"):
		c.say(lines[0])
	}
}

// placeItems lists every window's workspaces and, if asked, the tabs of those
// that have several.
func (c *client) placeItems(withTabs bool) (items []widget.Item) {
	windows := c.scene.Session.Windows
	for i, window := range windows {
		group := ""
		if len(windows) > 1 {
			group = fmt.Sprint("Window ", i+1)
		}
		for _, workspace := range window.Workspaces {
			item := c.commandItem(workspace.Name(), "select-workspace", "--workspace", workspace.ID)
			item.Group, item.Detail, item.Note = group, c.scene.ShortPath(workspace.Directory()), c.scene.Workspaces[workspace.ID].Branch
			if item.Mark, item.MarkStyle = c.workspaceMark(workspace); c.scene.Session.Unread(workspace.ID) > 0 {
				item.Mark, item.MarkStyle = "●", c.theme.Attention
			}
			item.ID = workspace.ID
			items = append(items, item)
			surfaces := slices.Collect(workspace.Surfaces())
			if !withTabs || len(surfaces) == 1 {
				continue
			}
			for _, surface := range surfaces {
				tab := c.commandItem("  "+c.scene.TabName(surface), "focus-panel", "--surface", surface.ID)
				tab.Group, tab.Detail = group, c.surfacePlace(surface)
				tab.Mark, tab.MarkStyle = c.surfaceMark(surface.ID)
				items = append(items, tab)
			}
		}
	}
	return items
}

// surfacePlace is a terminal's directory or a page's address.
func (c *client) surfacePlace(surface *session.Surface) string {
	if surface.Terminal != nil {
		return c.scene.ShortPath(surface.Terminal.Directory)
	}
	return surface.Browser.Current().URL
}

func (c *client) openWorkspaces() {
	items := c.placeItems(true)
	picker := &widget.Picker{Title: "Go to", Query: &widget.Line{Placeholder: "a workspace or a tab"}, Items: fixed(items), Hints: chooseHints("go")}
	picker.Select(slices.IndexFunc(items, func(item widget.Item) bool { return item.ID == c.layout.workspace.ID }))
	c.open(picker)
}

func (c *client) openWindows() {
	var items []widget.Item
	for i, window := range c.scene.Session.Windows {
		item := c.commandItem(fmt.Sprint("Window ", i+1), "focus-window", "--window", window.ID)
		var names []string
		for _, workspace := range window.Workspaces {
			if names = append(names, workspace.Name()); c.scene.Session.Unread(workspace.ID) > 0 {
				item.Mark, item.MarkStyle = "●", c.theme.Attention
			}
		}
		item.Detail = strings.Join(names, ", ")
		items = append(items, item)
	}
	items = append(items, c.commandItem("New window", "new-window", "--focus", "true"))
	picker := &widget.Picker{Title: "Windows", Items: fixed(items), Hints: chooseHints("go")}
	picker.Select(session.IndexOf(c.scene.Session.Windows, c.scene.Window.ID))
	c.open(picker)
}

func (c *client) openMoveTab() {
	from := c.layout.focused
	var items []widget.Item
	add := func(group, label string, to ...string) {
		item := c.commandItem(label, append([]string{"move-surface", "--surface", from.surface.ID, "--focus", "true"}, to...)...)
		item.Group = group
		items = append(items, item)
	}
	index := session.IndexOf(from.model.Surfaces, from.surface.ID)
	if index > 0 {
		add("In this pane", "One place left", "--pane", from.model.ID, "--index", fmt.Sprint(index-1))
	}
	if index < len(from.model.Surfaces)-1 {
		add("In this pane", "One place right", "--pane", from.model.ID, "--index", fmt.Sprint(index+1))
	}
	if len(from.model.Surfaces) > 1 {
		add("In this pane", "A new split on the right", "--pane", from.model.ID, "--split", "right")
		add("In this pane", "A new split below", "--pane", from.model.ID, "--split", "down")
	}
	for _, pane := range c.layout.workspace.Panes() {
		if pane.ID != from.model.ID {
			add("Another pane", "The pane of "+c.scene.TabName(pane.SelectedSurface()), "--pane", pane.ID)
		}
	}
	for _, window := range c.scene.Session.Windows {
		for _, workspace := range window.Workspaces {
			if workspace != c.layout.workspace {
				add("Another workspace", workspace.Name(), "--workspace", workspace.ID)
			}
		}
	}
	alone := c.commandItem("A new workspace", "break-surface", "--focus", "true")
	alone.Group = "Another workspace"
	c.open(&widget.Picker{Title: "Move the tab to", Query: new(widget.Line), Items: fixed(append(items, alone)), Hints: chooseHints("move")})
}
