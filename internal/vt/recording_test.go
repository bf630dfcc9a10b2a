package vt

import "testing"

// recordings are the output of real programs at 100x30, in testdata/NAME.in.
// NAME.text is the screen that tmux showed at the end. testdata/record.sh makes both.
var recordings = []string{"vim", "less", "htop", "fzf"}

func TestRealProgramsLookAsInTmux(t *testing.T) {
	t.Parallel()
	for _, name := range recordings {
		term := New(100, 30, 1000)
		_, _ = term.Write(readFile(t, "testdata/"+name+".in"))
		if got, want := term.Text(TextOptions{}), trimScreen(string(readFile(t, "testdata/"+name+".text"))); got != want {
			t.Errorf("%s: got:\n%s\nwant:\n%s", name, got, want)
		}
	}
}
