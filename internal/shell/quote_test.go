package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestQuotedWordsReadTheSameInEveryShell(t *testing.T) {
	t.Parallel()
	words := []string{"plain/é.txt", "", "Ann O'Neil", `a\\b\`, `\'`, "$HOME `x` *", "=ls", "~", "%1", "a\nb"}
	for _, name := range []string{"sh", "bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command(name, "-c", "printf '%s|' "+Quote(words...))
			if cmd.Err != nil {
				t.Skip(cmd.Err)
			}
			cmd.Env = []string{"HOME=" + t.TempDir(), "LANG=C.UTF-8"}
			if out, err := cmd.Output(); err != nil || string(out) != strings.Join(words, "|")+"|" {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}
