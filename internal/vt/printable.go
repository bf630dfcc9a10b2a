package vt

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes untrusted text safe to show on one line. Line breaks and tabs
// become spaces, invalid bytes U+FFFD, and other control characters, those that
// reorder text included, are removed.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
			return ' '
		case isControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// runeBoundary returns the start of the rune that holds byte i, which is clamped to the text.
func runeBoundary[T string | []byte](text T, i int) int {
	i = min(max(i, 0), len(text))
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

func isControl(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 }

// asciiPrefix returns how many bytes at the start of p are printable ASCII.
func asciiPrefix(p []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(p); i += 8 {
		w := binary.LittleEndian.Uint64(p[i:])
		if other := ((w - ' '*ones) | (w + ones) | w) & highs; other != 0 {
			return i + bits.TrailingZeros64(other)/8
		}
	}
	for i < len(p) && p[i]-' ' < 0x7f-' ' {
		i++
	}
	return i
}

// printablePrefix measures text up to its first control character or invalid byte.
func printablePrefix(text []byte) (size, runes int) {
	size = asciiPrefix(text)
	for runes = size; size < len(text); runes++ {
		r, n := utf8.DecodeRune(text[size:])
		if isControl(r) || r == utf8.RuneError && n == 1 {
			break
		}
		size += n
	}
	return size, runes
}
