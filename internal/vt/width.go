package vt

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// runeClass is a rune's width by itself, plus joiner if it needs a closer look.
// Classes 1 and 2 are runes that simply take that many cells.
type runeClass uint8

// joiner marks a rune that can share a grapheme cluster with a neighbour.
const joiner runeClass = 4

const classBlockSize = 128

// classBlocks caches the Unicode library's answers, a block at a time as output needs them.
var classBlocks [(unicode.MaxRune + 1) / classBlockSize]atomic.Pointer[[classBlockSize]runeClass]

func classOf(r rune) runeClass {
	if classBlocks[r/classBlockSize].Load() == nil {
		classifyBlock(r)
	}
	return knownClass(r)
}

// knownClass is classOf, but 0 for a rune whose block has not been met. It is small enough to inline.
func knownClass(r rune) runeClass {
	if block := classBlocks[uint32(r)/classBlockSize].Load(); block != nil {
		return block[uint32(r)%classBlockSize]
	}
	return 0
}

func classifyBlock(r rune) {
	block := new([classBlockSize]runeClass)
	for i := range block {
		r := r - r%classBlockSize + rune(i)
		if isControl(r) || !utf8.ValidRune(r) {
			continue
		}
		s := string(r)
		block[i] = runeClass(displaywidth.Rune(r))
		if clusterWidth("a"+s) >= 0 || clusterWidth(s+s) >= 0 {
			block[i] |= joiner
		}
	}
	classBlocks[r/classBlockSize].Store(block)
}

// clusterWidth returns the width of text if it is one grapheme cluster, else -1.
func clusterWidth(text string) int {
	clusters := displaywidth.StringGraphemes(text)
	if clusters.Next() && len(clusters.Value()) == len(text) {
		return clusters.Width()
	}
	return -1
}
