// Package workload generates the terminal output that the benchmarks use. It is
// seeded, and varied enough that compression gains no more than on real logs.
package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Kind is one sort of output.
type Kind struct {
	Name string
	next func(g *generator)
}

// The four sorts of output.
var (
	Plain    = Kind{"plain", (*generator).plainLine}
	Coloured = Kind{"coloured", (*generator).colouredLine}
	Unicode  = Kind{"non-ASCII", (*generator).unicodeLine}
	Redraws  = Kind{"redraws", (*generator).frame}

	Kinds = []Kind{Plain, Coloured, Unicode, Redraws}
)

// The screen area that a redraw fills.
const frameCols, frameRows = 120, 40

// Bytes returns at least size bytes. Lines end in LF, as in a file.
func (k Kind) Bytes(size int) []byte {
	g := newGenerator(0)
	for len(g.out) < size {
		k.next(g)
	}
	return g.out
}

// Lines returns n lines, or frames. Each seed gives different ones.
func (k Kind) Lines(n int, seed uint64) []byte {
	g := newGenerator(seed)
	for range n {
		k.next(g)
	}
	return g.out
}

type generator struct {
	*rand.Rand
	out   []byte
	line  int
	words []string
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(1, seed))}
	for range 2000 {
		g.words = append(g.words, g.letters('a', 26, 2+g.IntN(8)))
	}
	return g
}

func (g *generator) letters(first rune, alphabet, n int) string {
	var word strings.Builder
	for range n {
		word.WriteRune(first + rune(g.IntN(alphabet)))
	}
	return word.String()
}

// word favours the start of the vocabulary, as language does.
func (g *generator) word() string { return g.words[g.IntN(1+g.IntN(1+g.IntN(len(g.words))))] }

func (g *generator) printf(format string, args ...any) { g.out = fmt.Appendf(g.out, format, args...) }

// plainLine averages about 80 bytes; one in fifty is long enough to wrap.
func (g *generator) plainLine() {
	g.line++
	g.printf("%07d", g.line)
	words := 4 + g.IntN(13)
	if g.IntN(50) == 0 {
		words = 50
	}
	for range words {
		g.printf(" %s", g.word())
	}
	g.printf("\n")
}

// colouredLine averages about 84 bytes, with 16, 256 and true colours.
func (g *generator) colouredLine() {
	g.line++
	g.printf("\x1b[2m%07d\x1b[0m", g.line)
	for range 3 + g.IntN(6) {
		switch n := g.IntN(20); {
		case n < 6:
			g.printf(" \x1b[%dm%s\x1b[0m", 31+n, g.word())
		case n < 8:
			g.printf(" \x1b[1;38;5;%dm%s\x1b[0m", g.IntN(256), g.word())
		case n < 9:
			g.printf(" \x1b[38;2;%d;%d;%dm%s\x1b[39m", g.IntN(256), g.IntN(256), g.IntN(256), g.word())
		default:
			g.printf(" %s", g.word())
		}
	}
	g.printf("\n")
}

var emoji = []string{"🙂", "🚀", "✅", "❤️", "👍🏽", "🇯🇵", "👩‍💻"}

// unicodeLine mixes Chinese, kana, Cyrillic, accents, box drawing, combining marks and emoji sequences.
func (g *generator) unicodeLine() {
	for range 6 + g.IntN(10) {
		switch n := g.IntN(20); {
		case n < 6:
			g.printf("%s ", g.letters('一', 3000, 2+g.IntN(4)))
		case n < 9:
			g.printf("%s ", g.letters('ぁ', 80, 2+g.IntN(5)))
		case n < 14:
			g.printf("%s ", g.letters('а', 32, 3+g.IntN(7)))
		case n < 17:
			g.printf("%s%s ", g.word(), g.letters('à', 22, 1))
		case n < 18:
			g.printf("├%s ", strings.Repeat("─", 1+g.IntN(8)))
		case n < 19:
			g.printf("%se\u0301 ", g.word())
		default:
			g.printf("%s ", emoji[g.IntN(len(emoji))])
		}
	}
	g.printf("\n")
}

// frame repaints every row with cursor addresses and colours, as top or an editor does.
func (g *generator) frame() {
	for y := range frameRows {
		g.printf("\x1b[%d;1H", y+1)
		for x := 0; x < frameCols-30; {
			text := g.word() + " " + g.word() + " " + g.word() + " "
			g.printf("\x1b[38;5;%d;48;5;%dm%s", g.IntN(256), 232+y%4, text)
			x += len(text)
		}
		g.printf("\x1b[0m\x1b[K")
	}
}
