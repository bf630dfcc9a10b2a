package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"cmux/internal/command"
	"cmux/internal/config"
	"cmux/internal/vt"
)

// binding ties a key to a command line.
type binding struct {
	key, line string
	// Bindings with one summary share a row in the help.
	summary, group string
	args           []string
	direct         bool
}

// repeats reports whether the key works again at once without the prefix.
func (b *binding) repeats() bool { return b.args[0] == "resize-pane" }

// defaultBindings follow the prefix, with tmux's keys where tmux has one. A
// workspace stands for tmux's window, and a window for its session.
func defaultBindings() (all []binding) {
	group := ""
	add := func(key, line, summary string) {
		all = append(all, binding{key: key, line: line, summary: summary, group: group})
	}
	arrows := func(modifier, line, summary string) {
		for _, arrow := range []string{"left", "right", "up", "down"} {
			add(modifier+arrow, line+" -"+strings.ToUpper(arrow[:1]), summary)
		}
	}
	group = "Find your way"
	add("?", "ui help", "Show the keys")
	add(":", "ui palette", "Open the command palette")
	add("w", "ui workspaces", "Go to a workspace or a tab")
	add("u", "jump-to-unread", "Jump to the latest unread")
	add("i", "ui notifications", "Show notifications")
	add("a", "ui actions", "Act on a banner")
	add("d", "detach", "Detach, leaving everything running")

	group = "Panes"
	add("%", "new-split right --focus true", "Split right")
	add(`"`, "new-split down --focus true", "Split down")
	add("B", "browser open --focus true", "Open a browser beside the pane")
	arrows("", "focus-pane", "Focus the pane on that side")
	add("o", "next-pane", "Focus the next pane")
	add(";", "last-pane", "Focus the pane used last")
	add("z", "zoom-pane", "Zoom the pane, or show all again")
	arrows("ctrl+", "resize-pane --amount 1", "Resize by one cell")
	arrows("alt+", "resize-pane --amount 5", "Resize by five cells")
	arrows("shift+", "swap-pane", "Swap with the pane on that side")
	add("{", "swap-pane --previous", "Swap with the previous pane")
	add("}", "swap-pane", "Swap with the next pane")
	add("E", "equalize-panes", "Give the panes equal sizes")
	add(">", "ui pane-menu", "Open the pane's menu")

	group = "Tabs"
	add("t", "new-surface --focus true", "New tab")
	add("tab", "next-tab", "Next tab")
	add("shift+tab", "previous-tab", "Previous tab")
	add("T", "ui rename-tab", "Rename the tab")
	add("m", "ui move-tab", "Move the tab to another pane or workspace")
	add("!", "break-surface --focus true", "Move the tab to a new workspace")
	add("x", "ui close-tab", "Close the tab")
	add("U", "reopen", "Reopen what was closed last")

	group = "Workspaces"
	add("c", "new-workspace --focus true", "New workspace")
	add("n", "next-workspace", "Next workspace")
	add("p", "previous-workspace", "Previous workspace")
	add("l", "last-workspace", "Go to the workspace used last")
	for i := range 9 {
		add(fmt.Sprint(i+1), fmt.Sprint("select-workspace ", i), "Go to the workspace with that number")
	}
	add(",", "ui rename-workspace", "Rename the workspace")
	add("K", "workspace-action --action move-up", "Move the workspace up")
	add("J", "workspace-action --action move-down", "Move the workspace down")
	add("P", "workspace-action --action toggle-pin", "Pin or unpin the workspace")
	add("<", "ui workspace-menu", "Open the workspace's menu")
	add("&", "ui close-workspace", "Close the workspace")
	add("b", "toggle-sidebar", "Hide or show the sidebar")

	group = "Windows"
	add("C", "new-window --focus true", "New window")
	add("s", "ui windows", "Go to a window")
	add(")", "next-window", "Next window")
	add("(", "previous-window", "Previous window")

	group = "History"
	add("[", "ui copy-mode", "Enter copy mode")
	add("pageup", "ui copy-mode pageup", "Scroll up a page")
	add("]", "paste-buffer", "Paste what was copied last")
	add("/", "ui find", "Search this terminal")
	add("f", "ui search", "Search all terminals")

	group = "Session"
	add("S", "ui settings", "Open Settings")
	add("R", "ui restore-report", "Show the restore report")
	add("H", "ui history", "Restore from an earlier save")
	add("r", "ui redraw", "Redraw the screen")
	return all
}

// keymap is the default bindings with the user's laid over them.
type keymap struct {
	prefix, prefixName string
	prefixed, direct   map[string]*binding
	all                []*binding // in the order of the help
}

// newKeymap also returns what is wrong with the settings. A binding that
// cannot work leaves its key as it was.
func newKeymap(settings *config.Settings, commands command.Table) (k keymap, problems []string) {
	k.prefixed, k.direct = map[string]*binding{}, map[string]*binding{}
	var err error
	if k.prefix, err = keyName(settings.Keys.Prefix); err != nil {
		k.prefix, problems = config.Default().Keys.Prefix, append(problems, "keys.prefix: "+err.Error())
	}
	k.prefixName = displayKey(k.prefix)
	defaults := defaultBindings()
	for _, b := range defaults {
		_ = k.bind(b, nil)
	}
	own := func(setting string, lines map[string]string, direct bool) {
		for _, key := range slices.Sorted(maps.Keys(lines)) {
			b := binding{key: key, line: lines[key], summary: lines[key], group: "Your own", direct: direct}
			if i := slices.IndexFunc(defaults, func(d binding) bool { return d.line == b.line }); i >= 0 {
				b.summary = defaults[i].summary
			}
			if err := k.bind(b, commands); err != nil {
				problems = append(problems, fmt.Sprintf("%s %q: %v", setting, key, err))
			}
		}
	}
	own("keys.bindings", settings.Keys.Bindings, false)
	own("keys.direct", settings.Keys.Direct, true)
	return k, problems
}

// bind checks the command line against commands, if there are any.
func (k *keymap) bind(b binding, commands command.Table) (err error) {
	if b.key, err = keyName(b.key); err != nil {
		return err
	}
	if b.args, err = command.Split(b.line); err != nil {
		return err
	}
	if commands != nil && len(b.args) > 0 {
		if _, _, err = commands.Parse(b.args, "/"); err != nil {
			return err
		}
	}
	table := k.prefixed
	if b.direct {
		table = k.direct
	}
	k.all = slices.DeleteFunc(k.all, func(old *binding) bool { return old == table[b.key] })
	delete(table, b.key)
	if len(b.args) > 0 {
		table[b.key], k.all = &b, append(k.all, &b)
	}
	return nil
}

// keysFor spells the keys that run a command line, the user's own first, or returns "".
func (k *keymap) keysFor(line string) string {
	for _, b := range slices.Backward(k.all) {
		if b.line == line && b.direct {
			return displayKey(b.key)
		} else if b.line == line {
			return k.prefixName + " " + displayKey(b.key)
		}
	}
	return ""
}

// rows groups the bindings that share a row in the help.
func (k *keymap) rows() (rows [][]*binding) {
	for _, b := range k.all {
		if n := len(rows) - 1; n >= 0 && b.group != "Your own" && rows[n][0].summary == b.summary {
			rows[n] = append(rows[n], b)
		} else {
			rows = append(rows, []*binding{b})
		}
	}
	return rows
}

// rowKeys spells the keys of a row: "z", "ctrl+arrows" or "1…9".
func rowKeys(row []*binding) string {
	var keys []string
	for _, b := range row {
		keys = append(keys, displayKey(b.key))
	}
	if modifier, ok := strings.CutSuffix(keys[0], "left"); ok && len(keys) == 4 {
		return modifier + "arrows"
	}
	if len(keys) == 9 {
		return keys[0] + "…" + keys[8]
	}
	return strings.Join(keys, " ")
}

// keyName returns the one spelling of a key as people write it.
func keyName(spelling string) (string, error) {
	key, err := vt.ParseKey(spelling)
	return key.String(), err
}

// bindingName returns the spelling by which a pressed key is looked up. With
// Ctrl held, a key of a non-Latin layout goes by its place on a US one.
func bindingName(key vt.Key) string {
	if key.Base != 0 && key.Code > unicode.MaxASCII && key.Mods&vt.Ctrl != 0 {
		key.Code = key.Base
	}
	return key.String()
}

// displayKey writes a shifted letter as its capital.
func displayKey(name string) string {
	if letter, ok := strings.CutPrefix(name, "shift+"); ok && len(letter) == 1 {
		return strings.ToUpper(letter)
	}
	return name
}
