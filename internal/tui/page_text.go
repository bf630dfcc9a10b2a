package tui

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"cmux/internal/browser"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

const (
	// maxTextWidth keeps lines short enough to read in a wide pane.
	maxTextWidth = 100
	textIndent   = 3
)

// pageText shows a page as text. The focus and the fields are the page's own:
// keys go to the page, and the text follows.
type pageText struct {
	*pageView
	stop func()

	document *browser.Document
	lines    []textLine
	area     frame.Rect // that lines were wrapped for
	top      int
	// moved is set once the user has chosen what to look at in this page.
	// Until then the view follows the page's own position, as after a restore.
	moved bool
	// scrolled is set from scrolling until the next key for the page. The
	// focus is then out of mind: it is not kept in view, and Tab starts afresh.
	scrolled bool
}

// textLine is one row of a block.
type textLine struct {
	block  *browser.Block
	first  bool
	pieces []textPiece
}

type textPiece struct {
	x, width int
	browser.Span
}

func newPageText(v *pageView) *pageText {
	return &pageText{pageView: v, stop: v.page.Watch(browser.Text, v.redraw)}
}

func (t *pageText) close() { t.stop() }

// wrapDocument breaks blocks into lines, at spaces where it can.
func wrapDocument(document *browser.Document, width int) (lines []textLine) {
	for i := range document.Blocks {
		block := &document.Blocks[i]
		if block.Spaced && len(lines) > 0 {
			lines = append(lines, textLine{block: block})
		}
		lines = append(lines, wrapBlock(block, width)...)
	}
	return lines
}

func wrapBlock(block *browser.Block, width int) []textLine {
	margin := min(block.Indent*textIndent, width/2)
	lines, x := []textLine{{block: block, first: true}}, margin
	add := func(span browser.Span, text string) {
		line, w := &lines[len(lines)-1], displaywidth.String(text)
		span.Text = text
		line.pieces, x = append(line.pieces, textPiece{x, w, span}), x+w
	}
	for _, span := range block.Spans {
		for rest := span.Text; rest != "" || span.Caret; span.Caret = false {
			head := displaywidth.TruncateString(rest[:min(len(rest), 16*width)], max(width-x, 0), "")
			if head == rest {
				add(span, rest)
				break
			}
			if space := strings.LastIndexByte(rest[:len(head)+1], ' '); space >= 0 {
				head = rest[:space+1]
			} else if x > margin {
				lines, x = append(lines, textLine{block: block}), margin
				head = displaywidth.TruncateString(rest[:min(len(rest), 16*width)], width-x, "")
				if space := strings.LastIndexByte(head, ' '); space >= 0 && head != rest {
					head = head[:space+1]
				}
			}
			if head == "" { // a character wider than the pane
				_, size := utf8.DecodeRuneInString(rest)
				head = rest[:size]
			}
			add(span, head)
			if rest = rest[len(head):]; rest != "" || x >= width {
				lines, x = append(lines, textLine{block: block}), margin
			}
		}
	}
	if last := len(lines) - 1; last > 0 && lines[last].pieces == nil {
		return lines[:last]
	}
	return lines
}

func (t *pageText) draw(area frame.Canvas, status browser.Status) {
	area = area.Sub(1, 0, min(area.Width-2, maxTextWidth), area.Height)
	if area.Width < 2 || status.Error != "" {
		return
	}
	t.follow(t.page.Document(), area.Rect, status.ScrollY)
	for y, line := range t.visible() {
		t.drawLine(area.Line(y), line)
	}
	if hidden := len(t.lines) - area.Height; hidden > 0 && area.Height > 0 {
		track := t.client.frame.Canvas().At(t.pane.body).Sub(t.pane.body.Width-1, 1, 1, area.Height)
		size := max(1, area.Height*area.Height/len(t.lines))
		track.Sub(0, (area.Height-size)*t.top/hidden, 1, size).Tile('▐', t.client.theme.Border)
	}
}

func (t *pageText) visible() []textLine {
	return t.lines[t.top:min(t.top+t.area.Height, len(t.lines))]
}

// follow takes in a new document or size, and decides what is in view.
func (t *pageText) follow(document *browser.Document, area frame.Rect, scrollY float64) {
	if document == nil {
		return
	}
	if t.document == nil || document.URL != t.document.URL {
		t.moved, t.scrolled = false, false
	}
	if document != t.document || area.Width != t.area.Width {
		t.document, t.lines = document, wrapDocument(document, area.Width)
	}
	t.area = area
	if !t.moved {
		t.top = t.lineAt(scrollY)
	} else if focus := t.focusLine(); focus >= 0 && !t.scrolled {
		t.top = min(max(t.top, focus-area.Height+1), focus)
	}
	t.top = max(min(t.top, len(t.lines)-area.Height), 0)
}

// lineAt returns the line whose block is nearest to a place on the page.
func (t *pageText) lineAt(y float64) (best int) {
	for i, line := range t.lines {
		if y > 0 && line.first && math.Abs(line.block.Y-y) < math.Abs(t.lines[best].block.Y-y) {
			best = i
		}
	}
	return best
}

// focusLine returns the line of the caret, or else of the focus, or -1.
func (t *pageText) focusLine() int {
	find := func(match func(textPiece) bool) int {
		return slices.IndexFunc(t.lines, func(line textLine) bool { return slices.ContainsFunc(line.pieces, match) })
	}
	return max(find(func(p textPiece) bool { return p.Caret }), find(func(p textPiece) bool { return p.Focused }))
}

func (t *pageText) drawLine(row frame.Canvas, line textLine) {
	theme := t.client.theme
	if line.first && line.block.Rule {
		row.Tile('─', theme.Border)
	}
	if line.first && line.block.Marker != "" && len(line.pieces) > 0 {
		row.TextRight(line.pieces[0].x, 0, line.block.Marker+" ", theme.Muted)
	}
	for _, piece := range line.pieces {
		// Only a space at a break can overhang, and it must not become an ellipsis.
		row.Text(piece.x, 0, displaywidth.TruncateString(piece.Text, row.Width-piece.x, ""), t.style(line.block, piece.Span))
		if piece.Caret && t.focused() {
			row.SetCursor(vt.Cursor{X: piece.x, Shape: vt.BarCursor, Visible: true})
		}
	}
}

func (t *pageText) style(block *browser.Block, span browser.Span) vt.Style {
	theme := t.client.theme
	style := theme.Text
	switch {
	case span.Faint:
		style = theme.Muted
	case span.Control == "link", span.Control == "button":
		style = theme.Accent
	case span.Code:
		style = theme.Success
	case block.Heading == 1:
		style = theme.Attention
	}
	if span.Bold || block.Heading > 0 {
		style.Attrs |= vt.Bold
	}
	if span.Italic {
		style.Attrs |= vt.Italic
	}
	if span.Control == "link" || span.Control == "field" && theme.Flat {
		style.Underline = vt.SingleUnderline
	}
	if span.Control == "field" {
		style.Bg = theme.Selected.Bg
	}
	if span.Focused {
		widget.Highlight(theme.Selection)(&style)
	}
	return style
}

// scroll also scrolls the page, which saves the position and loads what is lazy.
func (t *pageText) scroll(lines int) {
	t.top = max(min(t.top+lines, len(t.lines)-t.area.Height), 0)
	t.moved, t.scrolled = true, true
	if t.top == 0 {
		t.page.ScrollTo(0)
	} else {
		t.page.ScrollTo(t.lines[t.top].block.Y)
	}
}

func (t *pageText) key(key vt.Key) {
	if t.document == nil {
		return
	}
	name, screen := key.String(), max(t.area.Height-2, 1)
	lines := map[string]int{"pageup": -screen, "pagedown": screen}
	if !t.document.Editing {
		lines["up"], lines["down"], lines["home"], lines["end"] = -1, 1, -len(t.lines), len(t.lines)
		if t.scrolled || !t.moved {
			lines["space"] = screen
		}
	}
	switch {
	case lines[name] != 0:
		t.scroll(lines[name])
		return
	case name == "tab", name == "shift+tab":
		t.page.StepFocus(name == "shift+tab", t.tabStart(name == "shift+tab"))
	default:
		t.page.TapKey(key)
	}
	t.moved, t.scrolled = true, false
}

// tabStart is the first control in view, if the focus has been left elsewhere.
func (t *pageText) tabStart(backward bool) (ref string) {
	if focus := t.focusLine() - t.top; t.moved && !t.scrolled || focus >= 0 && focus < t.area.Height {
		return ""
	}
	for _, line := range t.visible() {
		for _, piece := range line.pieces {
			if piece.Ref != "" && (ref == "" || backward) {
				ref = piece.Ref
			}
		}
	}
	return ref
}

func (t *pageText) mouse(event vt.Mouse) {
	visible := t.visible()
	switch {
	case event.Action != vt.MousePress:
	case event.Button == vt.WheelUp:
		t.scroll(-widget.WheelRows)
	case event.Button == vt.WheelDown:
		t.scroll(widget.WheelRows)
	case event.Button == vt.LeftButton && event.Y < len(visible):
		x := event.X + t.pane.body.X - t.area.X
		for _, piece := range visible[event.Y].pieces {
			if piece.Ref != "" && piece.x <= x && x < piece.x+piece.width {
				t.moved, t.scrolled = true, false
				t.page.Activate(piece.Ref)
			}
		}
	}
}
