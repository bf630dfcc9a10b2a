package cli

import (
	"regexp"
	"slices"

	"github.com/spf13/cobra"
)

// spellBrowserHandle turns "browser HANDLE goto" into "browser --surface HANDLE goto".
func spellBrowserHandle(root *cobra.Command, args []string) []string {
	next := slices.Index(args, "browser") + 1
	if next == 0 || next == len(args) {
		return args
	}
	if cmd, _, _ := root.Find(args[:next]); cmd == nil || cmd.Name() != "browser" {
		return args
	}
	if isHandle, _ := regexp.MatchString(`^(?i:((surface|tab):)?\d+|[0-9a-f-]{36})$`, args[next]); !isHandle {
		return args
	}
	return slices.Insert(slices.Clone(args), next, "--surface")
}
