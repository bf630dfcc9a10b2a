package vt

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// suiteDifferences lists the cases of the xterm.js suite whose screen differs here, and why.
var suiteDifferences = map[string]string{
	"t0060-DECSC":        "restoring the cursor restores a pending wrap, as in xterm; xterm.js forgets it",
	"t0061-CSI_s":        "the same, through CSI s and CSI u",
	"t0103-reverse_wrap": "Backspace goes up only into a row that wrapped, so it cannot reach earlier output; the case expects any row, and the bottom from the top",
}

func TestXtermJSSuite(t *testing.T) {
	t.Parallel()
	inputs, _ := filepath.Glob("../../../shared/vt-suite/*.in")
	if len(inputs) == 0 {
		if os.Getenv("CI") != "" {
			t.Fatal("../shared/vt-suite is missing")
		}
		t.Skip("../shared/vt-suite is not beside the checkout")
	}
	for _, path := range inputs {
		name := strings.TrimSuffix(filepath.Base(path), ".in")
		t.Run(name, func(t *testing.T) {
			term := New(80, 25, 1000)
			_, _ = term.Write(bytes.ReplaceAll(readFile(t, path), []byte("\n"), []byte("\r\n")))
			got := term.Text(TextOptions{})
			want := trimScreen(string(readFile(t, strings.TrimSuffix(path, ".in")+".text")))
			switch reason, differs := suiteDifferences[name]; {
			case differs && got == want:
				t.Errorf("listed as different (%s), but it matches", reason)
			case !differs && got != want:
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
	t.Logf("%d of %d cases match", len(inputs)-len(suiteDifferences), len(inputs))
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func trimScreen(screen string) string {
	lines := strings.Split(screen, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \r")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n"
}
