package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReplaceKeepsLinksAndModesAndLeavesNothingBehind(t *testing.T) {
	for name, replace := range map[string]func(string, []byte, fs.FileMode) error{"synced": Replace, "unsynced": ReplaceUnsynced} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.MkdirAll(dir+"/dotfiles/config", 0o700))
			must(t, os.Symlink("dotfiles/config", dir+"/config"))
			must(t, os.Symlink("../real", dir+"/config/link")) // dangling, and relative to the real folder
			link, target := dir+"/config/link", dir+"/dotfiles/real"

			for _, mode := range []fs.FileMode{0o600, 0o664} {
				must(t, replace(link, []byte(mode.String()), 0o600))
				info, err := os.Stat(target)
				must(t, err)
				if data, _ := os.ReadFile(link); string(data) != mode.String() || info.Mode() != mode {
					t.Errorf("got %q with mode %v, want mode %v", data, info.Mode(), mode)
				}
				must(t, os.Chmod(target, 0o664))
			}
			if _, err := os.Readlink(link); err != nil {
				t.Errorf("the link is gone: %v", err)
			}
			if entries, _ := os.ReadDir(filepath.Dir(target)); len(entries) != 2 {
				t.Errorf("the folder holds %v", entries)
			}
		})
	}
}

func TestErrorsNameTheFileThatWasAskedFor(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink("loop", dir+"/loop"))
	for _, path := range []string{dir + "/loop", dir + "/missing/file"} {
		if err := Replace(path, nil, 0o600); err == nil || !strings.Contains(err.Error(), path+": ") {
			t.Errorf("Replace(%s) = %v", path, err)
		}
	}
}
