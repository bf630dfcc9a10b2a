package view

import "strings"

// ShortPath writes the home folder as "~".
func (s *Scene) ShortPath(path string) string {
	if rest, ok := strings.CutPrefix(path, s.Home); ok && len(s.Home) > 1 && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return path
}
