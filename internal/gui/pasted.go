package gui

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"cmux/internal/shell"
)

const maxFileNameRunes = 60

// pastedFiles holds copies of pasted and dropped files, since a browser gives a
// page a file's contents but never its place. Masking would spoil a copy, so
// each lives briefly, in a temporary folder of its own, apart from saved state.
type pastedFiles struct{ parent, prefix string }

func newPastedFiles(sessionDir string) pastedFiles {
	sum := sha256.Sum256([]byte(sessionDir))
	return pastedFiles{os.TempDir(), fmt.Sprintf("cmux-%x-", sum[:4])}
}

// save keeps a file, and returns its path as one shell word.
func (p pastedFiles) save(name string, data []byte) (string, error) {
	dir, err := os.MkdirTemp(p.parent, p.prefix)
	path := filepath.Join(dir, plainName(name))
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		os.RemoveAll(dir)
		return "", fmt.Errorf("cannot keep the pasted file: %w", err)
	}
	removeAfter(dir, pastedFileAge)
	return shell.Quote(path), nil
}

// expire has every copy removed at that age, also those of an earlier server.
func (p pastedFiles) expire(age time.Duration) {
	entries, _ := os.ReadDir(p.parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), p.prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			removeAfter(filepath.Join(p.parent, entry.Name()), min(age, age-time.Since(info.ModTime())))
		}
	}
}

func removeAfter(dir string, delay time.Duration) {
	if delay <= 0 {
		os.RemoveAll(dir)
		return
	}
	time.AfterFunc(delay, func() { os.RemoveAll(dir) })
}

// plainName keeps the end of a name, where its type is, in characters that
// mean nothing to a shell or an agent.
func plainName(name string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name))
	if name = string(runes[max(0, len(runes)-maxFileNameRunes):]); strings.Trim(name, ".") == "" {
		return "file"
	}
	return name
}
