package vt

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// These tests measure the heap, so they do not run in parallel.

func TestEndlessOutputDoesNotGrowATerminal(t *testing.T) {
	const sent, allowed = 1 << 20, 600 << 10
	for _, c := range []struct{ name, start, unit string }{
		{"one line", "", "word %d "},
		{"blank lines", "", "\n\n\n\n\n\n\n\n\x1b[%dS"},
		{"a title", "\x1b]2;", "%d"},
		{"a sixel image", "\x1bPq", "%d"},
		{"a kitty image", "\x1b_G", "%d"},
		{"a parameter", "\x1b[", "%d"},
		{"parameters", "\x1b[", "%d;"},
		{"intermediates", "\x1b", "     %.0s"},
		{"styles", "", "\x1b[38;2;1;2;3;58;5;%[1]d;48;5;%[1]dmx"},
		{"links", "", "\x1b]8;;http://a/%d\ax"},
		{"one cluster", "e", "\u0301\u0302\u0303%.0s"},
		{"clusters", "", "%c\u0301"},
		{"the title stack", "", "\x1b]2;%d\a\x1b[22t"},
		{"the keyboard stack", "", "\x1b[>%du"},
		{"saved modes", "", "\x1b[?%ds"},
		{"queries", "", "\x1b[6n\x1b[?%d$p"},
		{"a synchronized update", "\x1b[?2026h", "line %d\n"},
	} {
		var output []byte
		for i := 0; len(output) < sent; i++ {
			output = fmt.Appendf(output, c.unit, pick[any](strings.Contains(c.unit, "%.0s"), "", i))
		}
		before := liveHeap()
		term := feed(New(80, 24, 100), c.start)
		_, _ = term.Write(output)
		if grown := liveHeap() - before; grown > allowed {
			t.Errorf("%s: the terminal grew by %d bytes", c.name, grown)
		}
		runtime.KeepAlive(output)
		same(t, c.name, strings.HasSuffix(screenText(feed(term, "\x18\x1b[m\nstill here")), "still here\n"), true)
	}
}

func TestOversizedStringsAreDroppedWhole(t *testing.T) {
	t.Parallel()
	term := New(80, 24, 100)
	h := listen(term)
	feed(term, "\x1b]9;"+strings.Repeat("a", maxStringBytes)+"\a\x1b]52;c;"+strings.Repeat("YWFh", maxClipboard/4)+"\a")
	feed(term, "\x1b]8;;http://"+strings.Repeat("a", maxLinkBytes)+"\ax")
	same(t, "events", h.events, nil)
	same(t, "link", term.Row(0).Runs[0].Link, "")
	feed(term, "\x1b]52;c;"+strings.Repeat("YWFh", 100_000)+"\a\x1b]2;"+strings.Repeat("日", 1000)+"\a")
	same(t, "a large copy and a long title", []int{len(h.events[0].Text), len(term.Title())}, []int{300_000, 1023})
}

func TestRepeatIsBounded(t *testing.T) {
	t.Parallel()
	same(t, "length", len(allText(feed(New(80, 24, 1000), "x\x1b[999999999b"))), 1+maxRepeat+1)
}

func TestRowsOfHugeLinksStayWithinTheByteLimit(t *testing.T) {
	t.Parallel()
	term := New(80, 2, 2000)
	for _, letter := range "ab" {
		feed(term, "\x1b]8;;http://"+strings.Repeat(string(letter), 2000)+"\a"+pick(letter == 'a', "\x1b7", ""))
	}
	for x := range 80 {
		term.cursorLine().write(x, []byte("x"), narrowRun, 1, pick(x%2 == 0, term.cursor.Pen, term.screen.Saved.Pen))
	}
	for range 1200 {
		term.history.push(term.cursorLine())
	}
	if size := term.history.sealedBytes; size > minHistoryBytes || size < minHistoryBytes/2 {
		t.Fatalf("history holds %d bytes", size)
	}
}

func TestARestoredTerminalIsSmall(t *testing.T) {
	const count, allowed = 20, 80 << 10
	original := filled(10_000)
	terms := make([]*Terminal, count)
	throughDisk(t, original, 120, 40)
	before := liveHeap()
	for i := range terms {
		terms[i] = throughDisk(t, original, 120, 40)
	}
	each := (liveHeap() - before) / count
	t.Logf("%d bytes each", each)
	if each > allowed {
		t.Errorf("each takes %d bytes", each)
	}
	runtime.KeepAlive(terms)
}
