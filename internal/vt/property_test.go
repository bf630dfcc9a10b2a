package vt

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 60, "how many seeds each property is checked with")

func randomTerminal(rng *rand.Rand) *Terminal { return New(1+rng.IntN(24), 1+rng.IntN(8), 10_000) }

func twin(term *Terminal) *Terminal { return New(term.cols, term.rows, term.history.limit) }

func sameState(t testing.TB, got, want *Terminal) {
	t.Helper()
	options := TextOptions{Scrollback: true, ANSI: true}
	same(t, "text", got.Text(options), want.Text(options))
	same(t, "state", string(got.AppendState(nil)), string(want.AppendState(nil)))
}

// settle brings the parser to rest, where it keeps nothing that depends on how output was cut.
func settle(term *Terminal) *Terminal {
	feed(term, "\x18")
	term.parser = parser{}
	return term
}

func TestOutputCutAtAnyByteGivesTheSameScreen(t *testing.T) {
	forSeeds(t, *seeds, func(rng *rand.Rand) {
		whole := randomTerminal(rng)
		output, wholeHeard := randomOutput(rng, 300), listen(whole)
		_, _ = whole.Write(output)
		checkInvariants(t, settle(whole))
		for _, size := range []int{1, 2 + rng.IntN(30)} {
			cut := twin(whole)
			cutHeard := listen(cut)
			for chunk := range slices.Chunk(output, size) {
				_, _ = cut.Write(chunk)
			}
			same(t, "replies", cutHeard.replies, wholeHeard.replies)
			sameState(t, settle(cut), whole)
		}
	})
}

func TestDraftsAndCellsGiveTheSameScreen(t *testing.T) {
	forSeeds(t, *seeds, func(rng *rand.Rand) {
		drafts := randomTerminal(rng)
		cells := twin(drafts)
		for range 300 {
			output := randomOutput(rng, 1)
			for _, l := range cells.screen.lines {
				l.expand()
			}
			_, _ = drafts.Write(output)
			_, _ = cells.Write(output)
		}
		sameState(t, drafts, cells)
	})
}

func TestCheckpointAtAnyByteThenReplayGivesTheSameState(t *testing.T) {
	forSeeds(t, *seeds, func(rng *rand.Rand) {
		original := feed(randomTerminal(rng), strings.Repeat("x\n", rng.IntN(2)*1100))
		output := randomOutput(rng, 300)
		at := rng.IntN(len(output))
		_, _ = original.Write(output[:at])
		loaded, err := LoadState(original.AppendState(nil), nil)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = original.Write(output[at:])
		_, _ = loaded.Write(output[at:])
		sameState(t, loaded, original)
	})
}

func TestEncodingThenDecodingHistoryIsTheIdentity(t *testing.T) {
	forSeeds(t, *seeds, func(rng *rand.Rand) {
		term := randomTerminal(rng)
		_, _ = term.Write(randomOutput(rng, 500))
		tail := term.Snapshot().Tail()
		decoded, err := DecodeLines(tail.Encode())
		if err != nil {
			t.Fatal(err)
		}
		same(t, "rows", decoded.Len(), tail.Len())
		rebuilt := &Lines{first: tail.first, screenRows: tail.screenRows, hasLinks: tail.hasLinks}
		for i := range tail.Len() {
			same(t, "row", decoded.row(i), tail.row(i))
			rebuilt.appendRow(decoded.row(i))
		}
		same(t, "bytes", rebuilt.Encode(), tail.Encode())
	})
}

func TestAnyMixOfOutputAndOperationsKeepsTheInvariants(t *testing.T) {
	forSeeds(t, *seeds, func(rng *rand.Rand) {
		term := randomTerminal(rng)
		for range 20 {
			_, _ = term.Write(randomOutput(rng, 25))
			p := Position{term.top() + int64(rng.IntN(20)-10), rng.IntN(30)}
			switch rng.IntN(8) {
			case 0:
				term.Cut(p.Row)
			case 1:
				term.Notice("a notice 日本")
			case 2:
				term = throughDisk(t, term, 1+rng.IntN(24), 1+rng.IntN(8))
			case 3:
				term.SetHistoryLimit(rng.IntN(30))
			case 4:
				term.LinkAt(p)
				term.TextBetween(term.WordAt(p))
				term.TextBetween(term.LineAt(p))
			default:
				term.Resize(1+rng.IntN(24), 1+rng.IntN(8))
			}
			checkInvariants(t, term)
		}
	})
}

// randomLines returns coloured lines of many lengths, with wide characters and clusters.
func randomLines(rng *rand.Rand, n int) string {
	words := []string{"a", "word", "日本語", "é", "e\u0301", "👩\u200d💻", "\x1b[31mred\x1b[m", "\x1b]8;;http://a\alink\x1b]8;;\a"}
	var out strings.Builder
	for range n {
		for range rng.IntN(1 + rng.IntN(30)) {
			out.WriteString(strings.Repeat(" ", rng.IntN(2)) + words[rng.IntN(len(words))])
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestResizesAndRestoresKeepEveryLine(t *testing.T) {
	forSeeds(t, *seeds/2, func(rng *rand.Rand) {
		term, wide := New(20, 6, 100_000), New(MaxCols, 6, 100_000)
		for range 8 {
			lines := randomLines(rng, rng.IntN(12))
			feed(term, lines)
			feed(wide, lines)
			if cols, rows := 2+rng.IntN(40), 1+rng.IntN(10); rng.IntN(3) == 0 {
				term = throughDisk(t, term, cols, rows)
			} else {
				term.Resize(cols, rows)
			}
		}
		options := TextOptions{Scrollback: true, ANSI: true}
		same(t, "text", term.Text(options), wide.Text(options))
	})
}

func TestRewrappedHistoryLooksAsIfPrintedAtThatWidth(t *testing.T) {
	forSeeds(t, *seeds/2, func(rng *rand.Rand) {
		output := randomLines(rng, 30) + strings.Repeat("\n", 60)
		resized, printed := feed(New(10+rng.IntN(30), 2, 10_000), output), feed(New(10+rng.IntN(30), 2, 10_000), output)
		resized.Resize(printed.Size())
		rows := resized.View(resized.First(), 10_000)
		trimmed := func(rows []Row) string { return trimScreen(strings.Join(rowTexts(rows), "\n")) }
		same(t, "rows", trimmed(rows), trimmed(printed.View(printed.First(), 10_000)))
		for i := 0; i < len(rows)-resized.rows; i += 1 + rng.IntN(9) {
			same(t, "scrolling down", resized.Scroll(resized.First(), i), rows[i].Start)
			same(t, "scrolling up", resized.Scroll(resized.ScreenTop(), i-len(rows)+resized.rows), rows[i].Start)
		}
	})
}

func FuzzWrite(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(randomOutput(rand.New(rand.NewPCG(seed, 0)), 40), uint8(10), uint8(4), uint8(7))
	}
	f.Fuzz(func(t *testing.T, output []byte, cols, rows, laterCols uint8) {
		whole := New(int(cols%40), int(rows%10), 100)
		cut := twin(whole)
		_, _ = whole.Write(output)
		for chunk := range slices.Chunk(output, 1) {
			_, _ = cut.Write(chunk)
		}
		sameState(t, settle(cut), settle(whole))
		whole.Resize(int(laterCols%40), int(laterCols/40))
		_, _ = whole.Write(output)
		checkInvariants(t, whole)
	})
}

func FuzzDecodeLines(f *testing.F) {
	tail := feed(New(12, 3, 100), randomLines(rand.New(rand.NewPCG(1, 0)), 6)).Snapshot().Tail()
	f.Add(tail.Encode())
	f.Add(tail.envelope().bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := DecodeLines(data)
		if err != nil {
			return
		}
		if bytes.ContainsFunc(l.Text(), func(r rune) bool { return isControl(r) && r != '\n' }) {
			t.Fatalf("a control character got through: %q", l.Text())
		}
		checkInvariants(t, feed(Restore(9, 3, 100, nil, l.Mask([]Range{{1, 5}})), "\x1b[Hx\x1b[P\u0301"))
	})
}

func FuzzLoadState(f *testing.F) {
	for seed := range uint64(3) {
		term := New(10, 3, 100)
		_, _ = term.Write(randomOutput(rand.New(rand.NewPCG(seed, 0)), 40))
		f.Add(term.AppendState(nil))
	}
	f.Fuzz(func(t *testing.T, state []byte) {
		if term, err := LoadState(state, nil); err == nil {
			_, _ = term.Write(randomOutput(rand.New(rand.NewPCG(1, 0)), 60))
			term.Resize(7, 4)
			checkInvariants(t, term)
		}
	})
}
