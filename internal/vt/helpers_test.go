package vt

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// feed writes output, with LF turned into CR LF as a PTY does.
func feed(term *Terminal, output string) *Terminal {
	_, _ = term.Write(throughPTY([]byte(output)))
	return term
}

func numbered(from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&out, "line %d\n", i)
	}
	return out.String()
}

func screenText(term *Terminal) string { return term.Text(TextOptions{}) }
func allText(term *Terminal) string    { return term.Text(TextOptions{Scrollback: true}) }

func rowTexts(rows []Row) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = row.Text()
	}
	return texts
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		a, b := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want)
		for len(a) > 400 && len(b) > 400 && a[:400] == b[:400] {
			a, b = a[200:], b[200:] // skip to near the first difference
		}
		t.Fatalf("%s:\n got %.800s\nwant %.800s", what, a, b)
	}
}

// heard is what a terminal has sent out.
type heard struct {
	replies string
	events  []Event
}

func listen(term *Terminal) *heard {
	h := &heard{}
	term.OnReply = func(p []byte) { h.replies += string(p) }
	term.OnEvent = func(e Event) { h.events = append(h.events, e) }
	return h
}

// throughDisk saves a terminal and restores it at a size.
func throughDisk(t testing.TB, term *Terminal, cols, rows int) *Terminal {
	t.Helper()
	snapshot := term.Snapshot()
	var pages []*Page
	for _, p := range snapshot.Pages() {
		pages = append(pages, SavedPage(p.PageInfo, p.Bytes, nil))
	}
	tail, err := DecodeLines(snapshot.Tail().Encode())
	if err != nil {
		t.Fatal(err)
	}
	return Restore(cols, rows, term.history.limit, pages, tail)
}

// checkInvariants fails if a terminal is in a state that nothing should produce.
func checkInvariants(t testing.TB, term *Terminal) {
	t.Helper()
	if c := term.cursor; c.X < 0 || c.X >= term.cols || c.Y < 0 || c.Y >= term.rows {
		t.Fatalf("the cursor is off the screen: %+v", c)
	}
	for _, l := range term.screen.lines {
		for x, c := range l.cells {
			isTail := x > 0 && (l.cells[x-1] == wideGlyph || l.cells[x-1] == wideCluster)
			if l.expanded && (isTail != (c == wideTail) || x == len(l.cells)-1 && (c == wideGlyph || c == wideCluster)) {
				t.Fatalf("half a wide character at column %d of %q", x, l.cells)
			}
		}
	}
	for _, row := range term.View(term.Scroll(term.ScreenTop(), -50), 50+term.rows) {
		if row.Cols() > term.cols {
			t.Fatalf("a row is wider than %d: %+v", term.cols, row)
		}
	}
	if _, err := DecodeLines(term.Snapshot().Tail().Encode()); err != nil {
		t.Fatalf("the tail cannot be read back: %v", err)
	}
}

// fragments are what random output is made of. Each %d becomes a small number.
var fragments = []string{
	"a", "word ", "  ", "a longer run of text ", "é", "привет", "日本語", "─", "🙂", "\u0301", "\u200d", "\ufe0f", "❤", "👩\u200d💻", "🇯", "🇵", "ᄒ", "ᅡ", "कि", "\u200b",
	"\xff", "\xe2\x82", "\xc0\x80", "\xe0\x80\xb1", "\xed\xa0\x80", "\xf0\x9f", "\xf4\x90\x80\x80", "\u0085",
	"\r\n", "\r\n", "\r\n", "\r", "\n", "\b", "\t", "\x00", "\x0e", "\x0f", "\x18", "\x1b", "\x1b[", "\x1b7", "\x1b8", "\x1bM", "\x1bE", "\x1bH", "\x1bN", "\x1b)0", "\x1b(B",
	"\x1b[%dA", "\x1b[%dB", "\x1b[%dC", "\x1b[%dD", "\x1b[%dG", "\x1b[%d;%dH", "\x1b[%dZ", "\x1b[%db",
	"\x1b[K", "\x1b[%dK", "\x1b[J", "\x1b[?%dK", "\x1b[?J", "\x1b[%d\"q", "\x1b[%dX", "\x1b[%d@", "\x1b[%dP", "\x1b[%dL", "\x1b[%dM", "\x1b[%dS", "\x1b[%dT",
	"\x1b[%d @", "\x1b[%d'}", "\x1b[%d;%dr", "\x1b[r", "\x1b[?69h\x1b[%d;%ds", "\x1b[?69l", "\x1b[!p",
	"\x1b[m", "\x1b[0m", "\x1b[%dm", "\x1b[3%dm", "\x1b[4%dm", "\x1b[4:3;58:2::%d:2:3m", "\x1b[38;2;1;%d;3m",
	"\x1b[4h", "\x1b[4l", "\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h", "\x1b[?45h", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?47h", "\x1b[?47l",
	"\x1b[?2026h", "\x1b[?2026l", "\x1b[?1002;1006h", "\x1b[?7s", "\x1b[?7r", "\x1b[>%du", "\x1b[<u", "\x1b[6n", "\x1b[22t", "\x1b[23t",
	"\x1b]8;;http://a/%d\x1b\\", "\x1b]8;;\a", "\x1b]2;títle %d\a", "\x1b]133;A\a", "\x1b]133;C\a", "\x1bP$qm\x1b\\", "\x1b_Gi=%d;AAAA\x1b\\",
}

func randomOutput(rng *rand.Rand, count int) []byte {
	var out []byte
	for range count {
		fragment := fragments[rng.IntN(len(fragments))]
		for strings.Contains(fragment, "%d") {
			fragment = strings.Replace(fragment, "%d", fmt.Sprint(rng.IntN(10)), 1)
		}
		out = append(out, fragment...)
	}
	return out
}

// forSeeds checks a property for many seeds, and names the one that fails.
func forSeeds(t *testing.T, seeds int, property func(rng *rand.Rand)) {
	t.Parallel()
	var seed uint64
	defer func() {
		if seed < uint64(seeds) {
			t.Logf("seed %d", seed)
		}
	}()
	for ; seed < uint64(seeds); seed++ {
		property(rand.New(rand.NewPCG(seed, 0)))
	}
}
