package e2e

import (
	"fmt"
	"strings"
	"testing"

	"cmux/e2e/rig"
)

// A shell redraws its prompt by counting rows at the old width, so rewrapping
// under it would leave copies behind, or let it erase output.
func TestResizingAtAPromptLeavesNoLitterAndLosesNoOutput(t *testing.T) {
	t.Parallel()
	heading := "HEADING-" + strings.Repeat("=", 50)
	output, typed := "OUTPUT-"+strings.Repeat("o", 60), "TYPED-"+strings.Repeat("t", 70)
	for shell, rc := range map[string][2]string{
		"bash": {".bashrc", `PS1='` + heading + `\n$ '`},
		"zsh":  {".zshrc", `PS1=$'` + heading + `\n$ '`},
		"fish": {".config/fish/config.fish", "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo " + heading + "; echo -n '$ '; end"},
		"dash": {".profile", ""},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t)
			s.UseShell(shell)
			s.Setenv("PS1", "$ ")
			s.Mkdir(s.Home + "/.local/share/fish/generated_completions") // or fish sets about making them
			s.WriteFile(s.Home+"/"+rc[0], rc[1])
			s.WriteFile("output", output+"\n")
			c := s.Attach(rig.Size(130, 24))
			surface := firstSurface(s)
			waitPrompt(s, surface)
			c.Line("cat output")
			s.WaitScreen(surface, output)
			waitPrompt(s, surface)
			c.Type(": " + typed)
			s.WaitScreen(surface, typed)
			before := readText(s, surface, false)

			var debug struct{ Terminals []struct{ TTY string } }
			s.MustCall("debug.terminals", nil, &debug)
			size := func() string {
				return s.Exec(s.Program("sh", "-c", `stty size <"/dev/${0#/dev/}"`, debug.Terminals[0].TTY)).Stdout
			}
			waitTyped := func(digits int) {
				rig.Eventually(t, func() error {
					return rig.Contains(strings.ReplaceAll(readText(s, surface, false), "\n", ""), typed+"01234"[:digits])
				})
			}
			for i, cols := range []int{45, 130, 36, 50, 130} {
				old := size()
				c.Resize(cols, 24)
				rig.Until(t, "the new size", func() bool { return size() != old })
				// A key that overtakes the signal is echoed at the old width, in any terminal.
				waitTyped(i)
				c.Type(fmt.Sprint(i))
				waitTyped(i + 1)
			}
			if after := readText(s, surface, false); after != before+"01234" {
				t.Errorf("before:\n%s\n\nafter:\n%s", before, after)
			}
		})
	}
}
