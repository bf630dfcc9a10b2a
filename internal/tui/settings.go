package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cmux/internal/config"
	"cmux/internal/tui/widget"
)

// openSettings lists every setting of the schema. A change is saved at once.
func (c *client) openSettings() {
	screen := livePicker{&widget.Picker{
		Title: "Settings", Query: &widget.Line{Placeholder: "type to filter"}, AboutRows: 3,
		Hints: chooseHints("change", widget.Hint{Key: "ctrl+r", Label: "reset"}),
	}}
	screen.Items = func(query string) (items []widget.Item) {
		for _, setting := range config.Schema() {
			items = append(items, c.settingItems(setting, screen)...)
		}
		if query != "" {
			for i := range items {
				items[i].Detail = items[i].ID
			}
		}
		return widget.Filter(items, query)
	}
	c.open(screen)
}

// settingItems returns a setting's row, and for a map one more for each entry.
func (c *client) settingItems(setting config.Setting, screen widget.Overlay) []widget.Item {
	value, _ := c.settings.Get(setting.Key)
	text, initial := config.Format(value), config.Format(setting.Default)
	set := func(key, value string) error {
		_, err := c.server.Run("config", "set", "--", key, value)
		return err
	}
	edit := func(title, help string, input *widget.Line, accept func(string) error) func() {
		return func() {
			c.open(&widget.Dialog{Title: title, Text: help, Verb: "save", Input: input, Accept: accept})
			c.beneath = screen
		}
	}
	reset := func(key string) map[string]func() {
		return map[string]func(){"ctrl+r": func() { c.run("config", "unset", key) }}
	}
	item := widget.Item{ID: setting.Key, Group: settingGroup(setting.Key), Label: setting.Label, Note: cmp.Or(text, "not set"), Stay: true, Keys: reset(setting.Key)}
	about := fmt.Sprintf("%s\n%s, default %s", setting.Summary, setting.Key, cmp.Or(initial, "empty"))
	item.About = func() string { return about }
	if text != initial {
		item.NoteStyle = c.theme.Accent
	}
	switch setting.Type {
	case config.TypeBool:
		item.Note = "○ off"
		if value == true {
			item.Note, item.NoteStyle = "●  on", c.theme.Success
		}
		item.Choose = func() { c.run("config", "set", setting.Key, fmt.Sprint(value != true)) }
	case config.TypeChoice:
		next := setting.Choices[(slices.Index(setting.Choices, text)+1)%len(setting.Choices)]
		about = fmt.Sprintf("%s\n%s: %s", setting.Summary, setting.Key, strings.Join(setting.Choices, ", "))
		item.Choose = func() { c.run("config", "set", setting.Key, next) }
	case config.TypeMap:
		entries := value.(map[string]string)
		item.Note, item.Keys = "add…", nil
		item.Choose = edit(setting.Key, setting.Summary, lineOf("", "a name, a space, then its value"), func(input string) error {
			entry, value, _ := strings.Cut(strings.TrimSpace(input), " ")
			if entry == "" {
				return errors.New("type a name, a space, then its value")
			}
			return set(setting.Key+"."+entry, strings.TrimSpace(value))
		})
		items := []widget.Item{item}
		for _, entry := range slices.Sorted(maps.Keys(entries)) {
			row, key := item, setting.Key+"."+entry
			row.ID, row.Label, row.Note, row.Keys = key, "  "+entry, cmp.Or(entries[entry], "unbound"), reset(key)
			row.Choose = edit(key, setting.Summary, lineOf(entries[entry], ""), func(input string) error { return set(key, input) })
			items = append(items, row)
		}
		return items
	default:
		item.Choose = edit(setting.Key, setting.Summary, lineOf(text, ""), func(input string) error { return set(setting.Key, input) })
	}
	return []widget.Item{item}
}

// settingGroup is the heading that a setting stands under.
func settingGroup(key string) string {
	switch section, _, nested := strings.Cut(key, "."); {
	case !nested:
		return "Appearance"
	case section == "gui":
		return "Graphical client"
	default:
		return capitalized(section)
	}
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
