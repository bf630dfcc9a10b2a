package browser

import (
	"strings"

	"cmux/internal/vt"
)

// oneLine and Printable stand between a page's text and any terminal.
func oneLine(text string) string { return vt.Printable(text) }

// Printable makes a page's text safe to print, and keeps its lines and tabs.
func Printable(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = oneLine(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

func clip(text string) string {
	if len(text) <= maxMessage {
		return text
	}
	return strings.ToValidUTF8(text[:maxMessage], "") + "…"
}
