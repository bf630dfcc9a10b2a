package install

import (
	"maps"
	"reflect"
	"slices"

	"github.com/goccy/go-yaml"

	"cmux/internal/agent"
)

// editYAML runs edit, and refuses the result if it changes the meaning of
// anything but what ours recognises, or has not done what it was meant to.
func (j job) editYAML(text string, ours func(any) bool, edit func(*yamlFile) error) (string, error) {
	f := yamlFile{filled: j.filled}
	if err := f.parse(text); err != nil {
		return "", err
	}
	before := without(f.data, ours)
	if err := edit(&f); err != nil {
		return "", err
	}
	edited := f.text()
	if !reflect.DeepEqual(before, without(f.data, ours)) || edit(&f) != nil || f.text() != edited {
		return "", errYAMLForm
	}
	return edited, nil
}

// without returns data less what is ours, and less whatever is then empty.
func without(data any, ours func(any) bool) any {
	switch data := data.(type) {
	case []any:
		var kept []any
		for _, item := range data {
			if item = without(item, ours); item != nil {
				kept = append(kept, item)
			}
		}
		if kept == nil {
			return nil
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for key, value := range data {
			kept[key] = without(value, ours)
		}
		maps.DeleteFunc(kept, func(_ string, value any) bool { return value == nil })
		if _, named := kept["name"]; len(kept) == 0 || named && len(kept) == 1 || ours(data) {
			return nil
		}
		return kept
	}
	if ours(data) {
		return nil
	}
	return data
}

func (j job) editYAMLItem(text string) (string, error) {
	ours := func(item any) bool { return item == j.Item }
	return j.editYAML(text, ours, func(f *yamlFile) error {
		list, _ := f.value(j.At...).([]any)
		if index := slices.IndexFunc(list, ours); index < 0 && !j.remove {
			return f.add(j.Item, j.At...)
		} else if index >= 0 && j.remove {
			return f.remove(at(j.At, index)...)
		}
		return nil
	})
}

// editYAMLHooks edits a list of {name, commands: [{command}]}, in which only
// the first item that names an event runs.
func (j job) editYAMLHooks(text string) (string, error) {
	return j.editYAML(text, isOurs, func(f *yamlFile) error {
		for stale := j.staleYAMLHook(f); stale != nil; stale = j.staleYAMLHook(f) {
			if err := f.remove(stale...); err != nil {
				return err
			}
		}
		for _, event := range j.events() {
			if err := j.addYAMLHook(f, event); err != nil {
				return err
			}
		}
		return nil
	})
}

func (j job) firstYAMLItem(f *yamlFile, event string) int {
	items, _ := f.value(j.At...).([]any)
	for i := range items {
		if f.value(at(j.At, i, "name")...) == event {
			return i
		}
	}
	return -1
}

// staleYAMLHook returns the path of a hook of ours that should not be there.
func (j job) staleYAMLHook(f *yamlFile) []string {
	items, _ := f.value(j.At...).([]any)
	for i := range items {
		event, _ := f.value(at(j.At, i, "name")...).(string)
		commands, _ := f.value(at(j.At, i, "commands")...).([]any)
		wanted := slices.Contains(j.events(), event) && j.firstYAMLItem(f, event) == i
		_, theirs := j.filled.at(at(j.At, i, "commands"))
		for k := range commands {
			switch command, _ := f.value(at(j.At, i, "commands", k, "command")...).(string); {
			case !agent.IsHookCommand(command):
			case wanted && command == j.def.HookCommand(j.paths, event):
				wanted = false
			case len(commands) == 1 && !theirs:
				return at(j.At, i)
			default:
				return at(j.At, i, "commands", k)
			}
		}
	}
	return nil
}

func (j job) addYAMLHook(f *yamlFile, event string) error {
	hook := yaml.MapSlice{{Key: "command", Value: j.def.HookCommand(j.paths, event)}}
	index := j.firstYAMLItem(f, event)
	if index < 0 {
		return f.add(yaml.MapSlice{{Key: "name", Value: event}, {Key: "commands", Value: []any{hook}}}, j.At...)
	}
	path := at(j.At, index, "commands")
	if commands, _ := f.value(path...).([]any); slices.ContainsFunc(commands, isOurs) {
		return nil
	}
	return f.add(hook, path...)
}
