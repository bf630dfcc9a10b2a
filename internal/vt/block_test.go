package vt

import (
	"slices"
	"testing"
)

func TestBlockSpansRewrappedHistoryAndScreen(t *testing.T) {
	term := New(12, 2, 100)
	_, _ = term.Write([]byte("abcdefghijkl\r\nx\r\n日本語\r\n12345\r\n67890"))
	term.Resize(6, 2)
	rows := term.View(term.First(), 10)
	for _, c := range []struct {
		a, b Position
		want string
	}{
		{rows[1].At(3), rows[4].At(1), "hij\n\n日本\n234"},
		{rows[5].At(4), rows[5].At(3), "90"},
	} {
		if got := term.BlockText(term.BlockBetween(c.a, c.b)); got != c.want {
			t.Errorf("the block holds %q, want %q", got, c.want)
		}
	}
}

func TestMatchesInAViewFollowWrapsAndIgnoreCase(t *testing.T) {
	term := New(6, 4, 0)
	_, _ = term.Write([]byte("日Éb éb\r\né\r\nb"))
	want := []RowSpan{{0, 2, 4}, {0, 5, 6}, {1, 0, 1}}
	if got := MatchesIn(term.View(term.First(), 4), "éb"); !slices.Equal(got, want) {
		t.Errorf("the matches are %v, want %v", got, want)
	}
}
