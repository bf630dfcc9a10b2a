package gui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAPastedFileStaysInItsFolderUnderAPlainNameUntilItExpires(t *testing.T) {
	dir := t.TempDir()
	files := pastedFiles{dir, "ours-"}
	_, _ = pastedFiles{dir, "theirs-"}.save("other", nil)
	var last string
	for name, want := range map[string]string{"../../x": ".._.._x", "..": "file", "$(a) b\n.png": "__a__b_.png", strings.Repeat("n", 300) + ".txt": strings.Repeat("n", 56) + ".txt"} {
		path, err := files.save(name, []byte("data"))
		if data, _ := os.ReadFile(path); err != nil || string(data) != "data" || filepath.Base(path) != want || filepath.Dir(filepath.Dir(path)) != dir {
			t.Errorf("%q is at %s, %v", name, path, err)
		}
		last = filepath.Dir(path)
	}
	old := time.Now().Add(-pastedFileAge - time.Hour)
	_ = os.Chtimes(last, old, old)
	files.expire(pastedFileAge)
	if kept, _ := os.ReadDir(dir); len(kept) != 4 {
		t.Errorf("%d files are kept, want the 4 recent ones", len(kept))
	}
	files.expire(0)
	if kept, _ := os.ReadDir(dir); len(kept) != 1 {
		t.Errorf("%d files are kept, want only the other session's", len(kept))
	}
}
