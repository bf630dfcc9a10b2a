package command

import (
	"errors"
	"strings"
)

// Split cuts a text verb or a key binding into words, with a shell's quoting
// and none of its expansion: "#1a2b3c", "$HOME" and "a|b" are plain words, which
// a shell parser would read as a comment, a variable and a pipe. Inside double
// quotes, \n, \r and \t stand for their control characters.
func Split(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	started, escaped := false, false
	for _, r := range line {
		switch {
		case escaped:
			if i := strings.IndexRune("nrt", r); i >= 0 && quote == '"' {
				r = rune("\n\r\t"[i])
			} else if !strings.ContainsRune(`\"' `, r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			started, escaped = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			started, quote = true, r
		case quote == 0 && (r == ' ' || r == '\t'):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
		default:
			started = true
			word.WriteRune(r)
		}
	}
	if quote != 0 || escaped {
		return nil, errors.New("a quote or a backslash is left open")
	}
	if started {
		words = append(words, word.String())
	}
	return words, nil
}
