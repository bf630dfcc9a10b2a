package config

import (
	"slices"
	"testing"
)

func TestLabelsKeepNamesAndAbbreviations(t *testing.T) {
	for _, want := range []string{"Scrollback lines", "Theme", "Search URL", "Claude Code integration", "Option as Alt"} {
		if !slices.ContainsFunc(Schema(), func(s Setting) bool { return s.Label == want }) {
			t.Errorf("no setting has the label %q", want)
		}
	}
}
