package vt

// charset is a 94-character set, named by the byte that designates it; 0 is ASCII.
type charset byte

const (
	lineDrawing charset = '0'
	british     charset = 'A'
)

var lineDrawingRunes = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
	'⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (c charset) translate(b byte) rune {
	switch {
	case c == lineDrawing && b >= '_':
		return lineDrawingRunes[b-'_']
	case c == british && b == '#':
		return '£'
	}
	return rune(b)
}
