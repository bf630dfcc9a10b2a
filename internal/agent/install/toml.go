package install

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"cmux/internal/agent"
)

// editTOMLHooks keeps one [[table]] of ours for each event.
func (j job) editTOMLHooks(text string) (string, error) {
	if err := checkTOML(text); err != nil {
		return "", err
	}
	name := strings.Join(j.At, ".")
	var wanted []string
	for _, event := range j.events() {
		table := "[[" + name + "]]\n"
		entry := j.def.HookEntry(j.paths, j.Entry, event)
		for _, key := range slices.Sorted(maps.Keys(entry)) {
			table += key + " = " + quoted(entry[key]) + "\n"
		}
		wanted = append(wanted, table)
	}

	// A table runs from its header, and the blank line that we put before it, to its last key.
	tables := regexp.MustCompile(`(?m)(^\r?\n)?^[ \t]*\[\[\s*` + regexp.QuoteMeta(name) + `\s*\]\].*\n((?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[\w"'].*\n)*`)
	edited := tables.ReplaceAllStringFunc(text, func(table string) string {
		if !agent.IsHookCommand(table) {
			return table
		}
		if i := slices.IndexFunc(wanted, func(other string) bool { return sameTOML(table, other) }); i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
			return table
		}
		return ""
	})
	if len(wanted) > 0 {
		// Kimi writes an empty list, which no table may follow.
		empty := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `\s*=\s*\[\s*\][ \t]*(?:\r?\n)?`)
		if span := empty.FindStringIndex(edited); span != nil && checkTOML(edited+wanted[0]) != nil {
			j.filled.add(at(j.At, strings.Count(edited[:span[0]], "\n")), edited[span[0]:span[1]])
			edited = edited[:span[0]] + edited[span[1]:]
		}
		for _, table := range wanted {
			if edited != "" {
				edited += "\n"
			}
			edited += table
		}
	}
	if j.remove && edited != text {
		edited = j.putBackTOMLList(edited)
	}
	if checkTOML(edited) != nil {
		return "", fmt.Errorf("sets %s in a form that cmux cannot add to; write each hook as a [[%s]] table", name, name)
	}
	return edited, nil
}

// putBackTOMLList returns the empty list to its line, or to the end of the
// top-level keys if those are now fewer.
func (j job) putBackTOMLList(text string) string {
	lines := strings.SplitAfter(text, "\n")
	last := slices.IndexFunc(lines, func(line string) bool { return line == "" || strings.HasPrefix(strings.TrimSpace(line), "[") })
	for key, list := range j.filled.text {
		line, _ := strconv.Atoi(path.Base(key))
		line = max(min(line, last), 0)
		if !strings.HasSuffix(list, "\n") && !strings.HasPrefix(lines[line], "#") {
			list += "\n"
		}
		// It is not valid beside tables that the user has added since.
		if edited := strings.Join(slices.Insert(lines, line, list), ""); checkTOML(edited) == nil {
			return edited
		}
	}
	return text
}

func checkTOML(text string) error {
	var all map[string]any
	err := toml.Unmarshal([]byte(text), &all)
	if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decoding.Position()
		return fmt.Errorf("line %d is not valid TOML (%s)", line, strings.TrimPrefix(err.Error(), "toml: "))
	} else if err != nil {
		return fmt.Errorf("is not valid TOML (%w)", err)
	}
	return nil
}

func sameTOML(a, b string) bool {
	var first, second map[string]any
	return toml.Unmarshal([]byte(a), &first) == nil && toml.Unmarshal([]byte(b), &second) == nil && quoted(first) == quoted(second)
}
