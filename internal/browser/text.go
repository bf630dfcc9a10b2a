package browser

import (
	"context"
	"strings"
	"time"
)

// Document is a page as text, in reading order. It is immutable, and safe to print.
type Document struct {
	URL    string
	Blocks []Block
	// Editing says that the focus is in something that uses the arrow keys.
	Editing bool
}

// Block is a paragraph, heading, list item, table row or preformatted line.
type Block struct {
	Spans []Span
	// Indent is the depth in lists and quotations, and Marker a list item's bullet or number.
	Indent int
	Marker string
	// Heading is 1 to 6, or 0.
	Heading int
	// Spaced asks for an empty line above; Rule for a horizontal line in place of text.
	Spaced, Rule bool
	// Y is the block's place on the page, in CSS pixels.
	Y float64
}

// Span is text of one style, with no line breaks.
type Span struct {
	Text                      string
	Bold, Italic, Code, Faint bool
	// Control is "link", "button" or "field" if Page.Activate takes Ref.
	Control string
	Ref     string
	Focused bool
	// Caret puts the text cursor at the start of the span.
	Caret bool
}

// Document returns the latest text, or nil before the first.
func (p *Page) Document() *Document {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.document
}

// Activate clicks a control of the Document, in order with the other input.
func (p *Page) Activate(ref string) {
	p.queueInput(func(ctx context.Context, t *tab) { _ = t.click(ctx, ref) }) // the control may have gone
}

// StepFocus moves the focus to the Document's next or previous control, or to
// the one with the ref start if that is not empty.
func (p *Page) StepFocus(backward bool, start string) {
	p.queueInput(func(ctx context.Context, t *tab) { _ = t.run(ctx, nil, "stepFocus", backward, start) })
}

// ScrollTo scrolls the page to a Block's Y, so that the reading position is saved.
func (p *Page) ScrollTo(y float64) {
	p.queueInput(func(ctx context.Context, t *tab) { _ = t.run(ctx, nil, "scrollToY", y) })
}

// readText refreshes the Document. The page reports its next change only after
// it has been read, so a page that nobody reads costs nothing.
func (t *tab) readText() {
	p := t.page
	p.mu.Lock()
	wanted := p.watched(Text)
	p.mu.Unlock()
	document := new(Document)
	start := time.Now()
	if !wanted || t.runWhenReady(document, "readText") != nil {
		return
	}
	for _, block := range document.Blocks {
		for i, span := range block.Spans {
			block.Spans[i].Text = strings.ReplaceAll(Printable(span.Text), "\t", "    ")
		}
	}
	t.update(func() { p.document = document })
	// A long page that never stops changing is read for half of the time at most.
	time.Sleep(min(time.Since(start), maxTextPause))
}
