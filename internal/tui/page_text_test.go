package tui

import (
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
	"pgregory.net/rapid"

	"cmux/internal/browser"
)

func lineText(line textLine) (text string) {
	for _, piece := range line.pieces {
		text += piece.Text
	}
	return text
}

func TestPageTextBreaksAtSpacesAcrossSpans(t *testing.T) {
	t.Parallel()
	block := &browser.Block{Spans: []browser.Span{{Text: "read the "}, {Text: "shipping guide", Ref: "e1"}, {Text: " "}, {Text: "0123456789abcdef end"}}}
	var got []string
	for _, line := range wrapBlock(block, 12) {
		got = append(got, strings.TrimRight(lineText(line), " "))
	}
	if want := "read the|shipping|guide|0123456789ab|cdef end"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrappedPageTextFitsAndLosesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		block, width := &browser.Block{Indent: rapid.IntRange(0, 9).Draw(t, "indent")}, rapid.IntRange(4, 30).Draw(t, "width")
		var want, got string
		for _, text := range rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("ab 日é")))).Draw(t, "spans") {
			block.Spans, want = append(block.Spans, browser.Span{Text: text}), want+text
		}
		for _, line := range wrapBlock(block, width) {
			text := lineText(line)
			if got += text; len(line.pieces) > 0 && line.pieces[0].x+displaywidth.String(strings.TrimRight(text, " ")) > width {
				t.Fatalf("%q does not fit", text)
			}
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
