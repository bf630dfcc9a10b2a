package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"cmux/internal/safefile"
)

func TestWatchFollowsTheFileThroughEveryWayOfSavingIt(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, "config", "cmux", "cmux.json")
	seen := make(chan string, 100)
	must(t, Watch(t.Context(), path, func() {
		data, _ := os.ReadFile(path)
		seen <- string(data)
	}))
	write := func(path, text string) {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	link := func(target, name string) {
		must(t, os.RemoveAll(name))
		must(t, os.Symlink(target, name))
	}
	for _, step := range []struct {
		text string
		save func(text string)
	}{
		{"created with its folders", func(text string) { write(path, text) }},
		{"written in place", func(text string) { write(path, text) }},
		{"renamed over", func(text string) { must(t, safefile.ReplaceUnsynced(path, []byte(text), 0o600)) }},
		{"", func(string) { must(t, os.RemoveAll(root+"/config")) }},
		{"created again", func(text string) { write(path, text) }},
		{"made a link", func(text string) { write(root+"/dotfiles/c.json", text); link("../../dotfiles/c.json", path) }},
		{"its target replaced", func(text string) { must(t, safefile.ReplaceUnsynced(root+"/dotfiles/c.json", []byte(text), 0o600)) }},
		{"in a linked folder", func(text string) { write(root+"/a/cmux.json", text); link(root+"/a", filepath.Dir(path)) }},
		{"the folder relinked", func(text string) { write(root+"/b/cmux.json", text); link(root+"/b", filepath.Dir(path)) }},
		{"written there", func(text string) { write(root+"/b/cmux.json", text) }},
	} {
		step.save(step.text)
		for got := "?"; got != step.text; {
			select {
			case got = <-seen:
			case <-time.After(30 * time.Second):
				t.Fatalf("no change was reported for %q", step.text)
			}
		}
	}
}
