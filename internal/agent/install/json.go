package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"cmux/internal/agent"
	"cmux/internal/jsonc"
)

// jsonFile is a document that remembers the first edit to fail.
type jsonFile struct {
	*jsonc.Document
	filled placeholders
	err    error
}

func (j job) openJSON(text []byte) (*jsonFile, error) {
	doc, err := jsonc.Parse(text)
	if syntax, ok := errors.AsType[*jsonc.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not valid JSON (%s)", syntax.Line, syntax.Reason)
	}
	return &jsonFile{Document: doc, filled: j.filled}, err
}

func (f *jsonFile) try(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *jsonFile) value(path ...string) any {
	var value any
	f.try(f.Decode(&value, path...))
	return value
}

// expect fails the edit unless what is at path is missing, or of the type T.
func expect[T any](f *jsonFile, what string, path ...string) T {
	value := f.value(path...)
	typed, ok := value.(T)
	if !ok && value != nil {
		name := "the file"
		if len(path) > 0 {
			name = strconv.Quote(strings.Join(path, "."))
		}
		f.try(fmt.Errorf("line %d: %s must be %s", f.Line(path...), name, what))
	}
	return typed
}

// add appends to the list at path, in place of any null on the way.
func (f *jsonFile) add(value any, path ...string) {
	for depth := 1; depth <= len(path); depth++ {
		raw, _ := f.Get(path[:depth]...)
		if string(raw) == "null" || f.IsEmpty(path[:depth]...) {
			f.filled.add(path[:depth], string(raw))
		}
		if string(raw) == "null" && depth == len(path) {
			f.try(f.Set([]any{}, path...))
		} else if string(raw) == "null" {
			f.try(f.Set(map[string]any{}, path[:depth]...))
		}
	}
	if f.err == nil {
		f.try(f.Append(value, path...))
	}
}

// remove deletes what is at path, and then each parent that this leaves empty,
// up to a placeholder.
func (f *jsonFile) remove(path ...string) {
	for ; len(path) > 0; path = path[:len(path)-1] {
		f.try(f.Remove(path...))
		parent := path[:len(path)-1]
		if !f.IsEmpty(parent...) {
			return
		}
		if text, ok := f.filled.at(parent); ok {
			if text == "null" {
				f.try(f.Set(nil, parent...))
			}
			return
		}
	}
}

func at(path []string, more ...any) []string {
	path = slices.Clone(path)
	for _, part := range more {
		path = append(path, fmt.Sprint(part))
	}
	return path
}

func (j job) editJSONHooks(old []byte) ([]byte, error) {
	f, err := j.openJSON(old)
	if err != nil {
		return nil, err
	}
	root := expect[map[string]any](f, "an object")
	present := expect[map[string]any](f, "an object", j.At...)
	for _, key := range slices.Sorted(maps.Keys(j.With)) {
		if _, has := root[key]; !has && !j.remove && f.err == nil {
			f.try(f.Set(j.With[key], key))
		}
	}
	for _, event := range j.events() {
		f.setHook(at(j.At, event), j.def.HookEntry(j.paths, j.Entry, event))
	}
	for event := range present {
		if !slices.Contains(j.events(), event) {
			for _, path := range slices.Backward(f.ourHooks(at(j.At, event))) {
				f.removeHook(path, len(j.At))
			}
		}
	}
	if rest, _ := f.value().(map[string]any); j.remove && j.Own && f.err == nil && (len(rest) == 0 || reflect.DeepEqual(rest, j.With)) {
		return nil, nil
	}
	return f.Bytes(), f.err
}

// ourHooks returns the paths of our hooks in an event's list, whether they
// stand in it directly or in the "hooks" of a group.
func (f *jsonFile) ourHooks(event []string) [][]string {
	var paths [][]string
	entries, _ := f.value(event...).([]any)
	for i, entry := range entries {
		members, _ := entry.(map[string]any)
		if isOurs(members) {
			paths = append(paths, at(event, i))
		}
		group, _ := members["hooks"].([]any)
		for k, hook := range group {
			if isOurs(hook) {
				paths = append(paths, at(event, i, "hooks", k))
			}
		}
	}
	return paths
}

func isOurs(hook any) bool {
	members, _ := hook.(map[string]any)
	for _, value := range members {
		if text, ok := value.(string); ok && agent.IsHookCommand(text) {
			return true
		}
	}
	return false
}

// setHook leaves exactly one hook of ours for an event. One that is there is
// corrected where it stands: Codex asks again about every hook that moves.
func (f *jsonFile) setHook(event []string, entry map[string]any) {
	expect[[]any](f, "a list", event...)
	hook, depth := any(entry), len(event)+1
	if group, ok := entry["hooks"].([]any); ok && len(group) > 0 {
		hook, depth = group[0], depth+2
	}
	ours := f.ourHooks(event)
	// A matcher added by hand would hide some of the events.
	keep := slices.IndexFunc(ours, func(path []string) bool {
		matcher, _ := f.value(at(path[:len(event)+1], "matcher")...).(string)
		return len(path) == depth && (matcher == "" || matcher == "*")
	})
	if keep < 0 {
		f.add(entry, event...)
	} else if !reflect.DeepEqual(f.value(ours[keep]...), hook) {
		f.try(f.Set(hook, ours[keep]...))
	}
	for i, path := range slices.Backward(ours) {
		if i != keep {
			f.removeHook(path, len(event)-1)
		}
	}
}

// removeHook takes a group away with its last hook. The events are at depth.
func (f *jsonFile) removeHook(path []string, depth int) {
	if group, _ := f.value(path[:len(path)-1]...).([]any); len(path) > depth+2 && len(group) == 1 {
		path = path[:depth+2]
	}
	f.remove(path...)
}

func (j job) editJSONItem(old []byte) ([]byte, error) {
	f, err := j.openJSON(old)
	if err != nil {
		return nil, err
	}
	expect[map[string]any](f, "an object")
	index := slices.IndexFunc(expect[[]any](f, "a list", j.At...), func(item any) bool { return item == j.Item })
	if index < 0 && !j.remove {
		f.add(j.Item, j.At...)
	} else if index >= 0 && j.remove {
		f.remove(at(j.At, index)...)
	}
	return f.Bytes(), f.err
}

// quoted writes a value in the syntax that JSON, YAML and TOML have in common.
func quoted(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // values come from JSON, or are strings
	return strings.TrimSpace(text.String())
}
