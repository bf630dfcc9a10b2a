package vt

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTextOptions(t *testing.T) {
	t.Parallel()
	term := feed(New(5, 5, 100), "old\n\nabcdefg  \n\x1b[1mb\x1b[m  \n\n")
	for options, want := range map[TextOptions]string{
		{}:                           "abcde\nfg\nb\n",
		{Lines: 2}:                   "fg\nb\n",
		{Scrollback: true}:           "old\n\nabcdefg\nb\n",
		{Scrollback: true, Lines: 2}: "abcdefg\nb\n",
		{ANSI: true, Lines: 1}:       "\x1b[0;1mb\x1b[0m\n",
	} {
		same(t, "text", term.Text(options), want)
	}
	same(t, "a blank terminal", allText(New(5, 5, 5)), "")
}

func TestTextJoinsAndTrimsLinesAcrossPages(t *testing.T) {
	t.Parallel()
	var output, want []string
	for _, length := range []int{0, 3, 40_000, 7, 9000, 0, 1} {
		line := strings.Repeat("é日 x", length)
		output, want = append(output, line+"\x1b[44m"+strings.Repeat(" ", 9000)+"\x1b[m\n"), append(want, line+"\n")
	}
	term := feed(New(7, 3, 100_000), strings.Join(output, ""))
	same(t, "from raw pages", allText(term), strings.Join(want, ""))
	compressAll(term)
	same(t, "the last lines", term.Text(TextOptions{Scrollback: true, Lines: 5}), strings.Join(want[2:], ""))
}

func TestSelectingInARewrappedView(t *testing.T) {
	t.Parallel()
	term := feed(New(4, 2, 100), "abcdefg日hi\nnext\n\n\n\n")
	term.Resize(6, 1)
	rows := term.View(term.First(), 3)
	same(t, "rows", rowTexts(rows), []string{"abcdef", "g日hi", "next"})
	from, to := rows[0].At(5), rows[2].At(2)
	same(t, "selection", term.TextBetween(from, to), "fg日hi\nne")
	var spans []int
	for _, row := range rows {
		x0, x1 := row.Span(from, to, 6)
		spans = append(spans, x0, x1)
	}
	same(t, "highlight", spans, []int{5, 6, 0, 6, 0, 2})
	same(t, "half of a wide character", term.TextBetween(rows[1].At(2), rows[1].At(4)), "日h")
	same(t, "line", term.TextBetween(term.LineAt(from)), "abcdefg日hi")
}

func TestWordsAndLinks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		line       string
		x          int
		word, link string
	}{
		{"see src/main.go:12: bad", 6, "src/main.go:12", ""},
		{"a(日本語)", 4, "日本語", ""},
		{"(https://a.org/x_(y)?q=1#z).", 3, "https://a.org/x_", "https://a.org/x_(y)?q=1#z"},
		{"url=http://a.org/wrapped/on/and/on, so", 8, "url=http://a.org/wrapped/on/and/on", "http://a.org/wrapped/on/and/on"},
		{"url=http://a.org", 1, "url=http://a.org", ""},
		{"http://", 1, "http://", ""},
		{"\x1b]8;;http://x\aread \x1b[1mme\x1b]8;;\a now", 5, "me", "http://x"},
		{"a", 7, "", ""},
	} {
		term := feed(New(12, 5, 0), c.line)
		p := term.Row(0).At(c.x)
		link, _, _ := term.LinkAt(p)
		same(t, c.line, []string{term.TextBetween(term.WordAt(p)), link}, []string{c.word, c.link})
	}
}

func TestPromptsAreFoundAfterRestoreAtAnotherWidth(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 4, 10_000), prompt+"first\n"+command+numbered(0, 2000)+"no newline"+prompt+"second\n"+command+"out\n")
	term = throughDisk(t, term, 9, 3)
	var found []string
	for p, ok := term.PromptBefore(term.Row(2).Start); ok; p, ok = term.PromptBefore(p) {
		found = append(found, term.TextBetween(term.LineAt(p)))
	}
	next, _ := term.PromptAfter(term.First())
	same(t, "prompts", append(found, term.View(next, 1)[0].Text()), []string{"$ second", "$ first", "$ second"})
}

func TestSearchIsNewestFirstWithSmartCase(t *testing.T) {
	t.Parallel()
	snapshot := feed(New(8, 3, 10_000), "an Error here\nⅧ\n"+numbered(0, 2000)+"ПРИВЕТ ERROR\nerr\nor error").Snapshot()
	for query, want := range map[string][]string{
		"error":  {"or error", "ПРИВЕТ ERROR", "an Error here"},
		"Error":  {"an Error here"},
		"привет": {"ПРИВЕТ ERROR"},
		"Ⅷ":      {"Ⅷ"}, // has a lower case, but is no letter
		"":       nil,
	} {
		var lines []string
		for m := range snapshot.Search(context.Background(), query) {
			lines = append(lines, m.Line)
			same(t, "the match", snapshot.TextBetween(m.From, m.To), m.Line[m.Offset:][:len(query)])
		}
		same(t, query, lines, want)
	}
	stopped, stop := context.WithCancel(context.Background())
	stop()
	same(t, "after cancelling", slices.Collect(snapshot.Search(stopped, "error")), nil)
}

func TestSearchFindsMatchesAcrossRowsAndPages(t *testing.T) {
	forSeeds(t, 3, func(rng *rand.Rand) {
		const query = "needle-日本-needle"
		var text strings.Builder
		for range 600 {
			text.WriteString(strings.Repeat(".", rng.IntN(4)) + query)
		}
		snapshot := feed(New(3+rng.IntN(4), 3, 100_000), text.String()).Snapshot()
		matches := slices.Collect(snapshot.Search(context.Background(), query))
		same(t, "matches", len(matches), 600)
		for i, m := range matches {
			same(t, "text", snapshot.TextBetween(m.From, m.To), query)
			if i%50 == 1 {
				next, _ := snapshot.Find(context.Background(), query, m.From, false)
				previous, _ := snapshot.Find(context.Background(), query, m.From, true)
				same(t, "neighbours", []Position{next.From, previous.From}, []Position{matches[i-1].From, matches[i+1].From})
			}
		}
	})
}
