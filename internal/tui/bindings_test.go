package tui

import (
	"strings"
	"testing"

	"cmux/internal/command"
	"cmux/internal/config"
	"cmux/internal/doctest"
	"cmux/internal/server"
)

func TestDefaultBindingsAreCommandsOnDistinctKeys(t *testing.T) {
	k, screens := keymap{prefixed: map[string]*binding{}}, new(client).screens()
	for _, b := range defaultBindings() {
		if err := k.bind(b, server.Commands()); err != nil {
			t.Errorf("%s: %v", b.key, err)
		}
		if args, _ := command.Split(b.line); args[0] == "ui" && screens[args[1]] == nil {
			t.Errorf("%s: there is no screen %q", b.key, args[1])
		}
	}
	if len(k.all) != len(defaultBindings()) {
		t.Errorf("%d bindings are on %d keys", len(defaultBindings()), len(k.all))
	}
}

func TestKeysPageIsCurrent(t *testing.T) {
	settings := config.Default()
	k, _ := newKeymap(&settings, nil)
	code := func(text string) string { return "`" + text + "`" }
	var tables []string
	var rows [][]string
	all := k.rows()
	for i, row := range all {
		line := row[0].line
		if len(row) > 1 {
			line = line[:strings.LastIndexByte(line, ' ')] + " …"
		}
		rows = append(rows, []string{code(rowKeys(row)), row[0].summary, code(line)})
		if i+1 == len(all) || all[i+1][0].group != row[0].group {
			table := doctest.Table(append([][]string{{"Key", "Action", "Command"}}, rows...)...)
			tables, rows = append(tables, "### "+row[0].group+"\n\n"+strings.TrimSpace(table)+"\n"), nil
		}
	}
	doctest.Check(t, "../../docs/keys.md", "bindings", strings.Join(tables, "\n"))

	rows = [][]string{{"Keys", "Action"}}
	for _, key := range copyKeys {
		rows = append(rows, []string{code(key.Key), key.Label})
	}
	doctest.Check(t, "../../docs/keys.md", "copy mode", doctest.Table(rows...))

	rows = [][]string{{"Key", "Action"}}
	for _, action := range pageActions() {
		rows = append(rows, []string{code(action.keys[0]), action.label})
	}
	doctest.Check(t, "../../docs/browser.md", "page keys", doctest.Table(rows...))
}
