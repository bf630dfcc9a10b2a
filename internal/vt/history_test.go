package vt

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

const (
	prompt  = "\x1b]133;A\a$ \x1b]133;B\a"
	command = "\x1b]133;C\a"
)

func TestHistoryKeepsExactlyTheLimit(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 4, 3000), numbered(0, 8003))
	same(t, "text", allText(term), numbered(5000, 8003))
	term.SetHistoryLimit(10)
	same(t, "after lowering it", allText(throughDisk(t, term, 20, 4)), numbered(7990, 8003))
}

func TestWhatReachesHistory(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, output, want string }{
		{"a region at the top", "\x1b[4Hbar\x1b[1;2ra\nb\nc\nd", "a\nb\nc\nd\n\nbar\n"},
		{"not a region lower down", "top\x1b[2;3r\x1b[2Ha\nb\nc", "top\nb\nc\n"},
		{"not the alternate screen", "sh\x1b[?1049h" + numbered(0, 9) + "\x1b[?1049l", "sh\n"},
		{"nothing after clear", numbered(0, 2000) + "\x1b[H\x1b[2J\x1b[3Jnew", "new\n"},
		{"the start of a line whose end was cleared", "0123456789end\n\n\n\x1b[H\x1b[2Jnew", "0123456789\nnew\n"},
		{"what Ctrl+L hides", "out\n" + prompt + "\x1b[H\x1b[2J" + prompt, "out\n$\n"},
		{"not what a program redraws", prompt + "top\n" + command + "frame 1\x1b[H\x1b[2Jframe 2", "frame 2\n"},
	} {
		same(t, c.name, allText(feed(New(10, 4, 10_000), c.output)), c.want)
	}
}

func TestClearingEndsALineThatWrappedAsItsPageFilled(t *testing.T) {
	t.Parallel()
	before := numbered(0, pageRows-1)
	term := feed(New(10, 4, 10_000), before+"0123456789end\n\n\n\x1b[H\x1b[2Jnew")
	same(t, "text", allText(term), before+"0123456789\nnew\n")
}

func TestEraseScrollbackShowsInTheSnapshot(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 4, 10_000), numbered(0, 3003))
	before := term.Snapshot()
	after := feed(term, "\x1b[3J").Snapshot()
	same(t, "first row and pages", []int{int(after.First()), len(after.Pages())}, []int{3000, 0})
	feed(term, numbered(0, 3000))
	same(t, "the earlier snapshot", before.Text(TextOptions{Scrollback: true}), numbered(0, 3003))
}

func TestRestoreShowsThePrimaryScreenWithDefaultModesAndLoadsNoPage(t *testing.T) {
	t.Parallel()
	snapshot := feed(New(20, 5, 10_000), numbered(0, 3000)+"\x1b[?1049;1003;2004h\x1b[>31u\x1b[1mvim").Snapshot()
	var pages []*Page
	loads := 0
	for _, p := range snapshot.Pages() {
		pages = append(pages, SavedPage(p.PageInfo, func() ([]byte, error) { loads++; return p.Bytes() }, nil))
	}
	term := feed(Restore(20, 5, 10_000, pages, snapshot.Tail()), "$")
	same(t, "screen", term.Text(TextOptions{ANSI: true}), numbered(2996, 3000)+"$\n")
	same(t, "modes", term.Modes(), New(1, 1, 0).Modes())
	same(t, "loads", loads, 0)
	same(t, "history", allText(term), numbered(0, 3000)+"$\n")
}

func TestAnUnreadablePageCostsOnlyItself(t *testing.T) {
	t.Parallel()
	for name, load := range map[string]Loader{
		"error":   func() ([]byte, error) { return nil, errors.New("gone") },
		"garbage": func() ([]byte, error) { return []byte("\x01\x00garbage"), nil },
		"foreign": func() ([]byte, error) { return (&Lines{first: 7}).Encode(), nil },
		"a control character": func() ([]byte, error) {
			l := &Lines{first: 1024}
			for y := range 1024 {
				l.appendRow(Row{Runs: []Run{{Text: pick(y == 900, "\u009b2J", "x")}}})
			}
			return l.Encode(), nil
		},
	} {
		term := feed(New(60, 4, 10_000), numbered(0, 4000))
		term.Snapshot().Pages()[1].Release(load, nil)
		const notice = "[1024 lines of history could not be read]"
		same(t, name, allText(term), numbered(0, 1024)+notice+"\n"+numbered(2048, 4000))
		same(t, name, rowTexts(term.View(term.Scroll(Position{Row: 2048}, -2), 3)), []string{"line 1023", notice, "line 2048"})
		same(t, name, len(slices.Collect(term.Snapshot().Search(context.Background(), "line 1"))), 1+10+100+24)
	}
}

func TestCheckpointLeavesOutPagesThatAreOnDisk(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 4, 10_000), numbered(0, 4000))
	whole := len(term.AppendState(nil))
	page := term.Snapshot().Pages()[0]
	data, _ := page.Bytes()
	page.Release(func() ([]byte, error) { return data, nil }, nil)
	state := term.AppendState(nil)
	if len(state) > whole-len(data) {
		t.Fatalf("the state has %d bytes, and had %d with the page", len(state), whole)
	}
	loaded, err := LoadState(state, []*Page{page})
	same(t, "error", err, nil)
	same(t, "text", allText(loaded), numbered(0, 4000))

	same(t, "error", page.Retain(), nil)
	loaded, _ = LoadState(term.AppendState(nil), nil)
	same(t, "text with the page retained", allText(loaded), numbered(0, 4000))

	state[0]++
	if _, err := LoadState(state, nil); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Fatalf("a newer format gave %v", err)
	}
}

// The state passes from one version of cmux to the next in an upgrade.
func TestStateOfFormat1StillLoads(t *testing.T) {
	t.Parallel()
	term, err := LoadState(readFile(t, "testdata/format1.state"), nil)
	same(t, "error", err, nil)
	same(t, "modes", term.Modes(), Modes{AltScreen: true, AlternateScroll: true, BracketedPaste: true, Mouse: MouseButton, MouseFormat: mouseSGR, KeyFlags: 5})
	same(t, "title", term.Title(), "editor")
	same(t, "the sequence that was half read", feed(term, "1mred").Text(TextOptions{ANSI: true}), "\x1b[0;1m日本\x1b[0;1;31mred\x1b[0m\n")
	same(t, "history", allText(feed(term, "\x1b[?1049l!")), numbered(0, 1100)+"$ !\n")
}

func TestCutReachesIntoSealedPagesAndReusesNoNumber(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 4, 10_000), numbered(0, 1500))
	term.Mark()
	feed(term, numbered(1500, 4000))
	oldEnd := term.Snapshot().Pages()[2].end()
	term = throughDisk(t, term, 6, 9)
	mark, ok := term.LastMark()
	same(t, "found", ok, true)
	term.Cut(mark + 1)
	same(t, "text", allText(feed(term, numbered(1500, 2600))), numbered(0, 2600))
	same(t, "the next page's number", term.Snapshot().Pages()[1].First, oldEnd)
}

func TestTenRestartsLeaveOneNoticeAndOnePrompt(t *testing.T) {
	t.Parallel()
	term := feed(New(30, 5, 1000), prompt+"ls\n"+command+numbered(0, 9)+prompt)
	for i := range 10 {
		term = throughDisk(t, term, 12+i*3, 3+i%4)
		row, ok := term.IdlePrompt()
		same(t, "an idle prompt", ok, true)
		for term.StoredRow(row-1).Flags&NoticeRow != 0 {
			row--
		}
		term.Cut(row)
		term.Notice("restored \x1b[2J at 10:00")
		feed(term, prompt)
	}
	same(t, "text", allText(term), "$ ls\n"+numbered(0, 9)+"restored [2J at 10:00\n$\n")
	_, ok := feed(term, "make\n"+command).IdlePrompt()
	same(t, "idle while a command runs", ok, false)
}

func TestSnapshotBeforeEndsTheTailEarly(t *testing.T) {
	t.Parallel()
	snapshot := feed(New(20, 3, 100), numbered(0, 6)).Snapshot()
	for _, n := range []int{0, 2, 5} {
		same(t, "tail", string(snapshot.Before(int64(n)).Tail().Text()), numbered(0, n))
	}
}

func TestResizeRewrapsTheScreenAndKeepsTheCursorOnItsText(t *testing.T) {
	t.Parallel()
	term := feed(New(10, 3, 100), "one\ntwo\n0123456789abc\x1b[2D")
	term.Resize(4, 3)
	same(t, "narrow", screenText(term), "4567\n89ab\nc\n")
	term.Resize(20, 4)
	same(t, "wide, with history pulled back", screenText(feed(term, "X")), "one\ntwo\n0123456789aXc\n")
}

func TestResizeUnderAFullScreenProgramRewrapsWhatIsBehindIt(t *testing.T) {
	t.Parallel()
	term := feed(New(10, 4, 100), "0123456789ab\x1b[?1049h\x1b[H1234日")
	term.Resize(5, 4)
	same(t, "alternate", screenText(term), "1234\n")
	same(t, "primary", screenText(feed(term, "\x1b[?1049lc")), "01234\n56789\nabc\n")
}

func TestShellRedrawAfterResizeLeavesNoLitter(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 6, 100), "output\n\x1b]133;A\a~/project       main\n$ \x1b]133;B\a")
	term.Resize(12, 6)
	feed(term, "\r\x1b[A\x1b[J\x1b]133;A\a~/proj  main\n$ ")
	same(t, "text", allText(term), "output\n~/proj  main\n$\n")
}

func TestAShellThatDoesNotRedrawHasItsRowsRewrapped(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 6, 100), "\x1b]133;A\a$ ls\nsome long output\n$ ")
	term.Resize(8, 6)
	same(t, "text", allText(term), "$ ls\nsome long output\n$\n")
}

func TestAPositionStaysOnItsTextWhileOutputArrives(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 4, 10_000), numbered(0, 10))
	p := term.Row(1).At(0)
	feed(term, numbered(10, 3000))
	same(t, "view", rowTexts(term.View(p, 2)), []string{"line 8", "line 9"})
	above, total := term.Offset(p)
	same(t, "scrollbar", []int{above, total}, []int{2989, 2997})
	same(t, "far up", term.Scroll(p, -100), term.First())
	same(t, "far down", term.Scroll(p, 5000), term.ScreenTop())
}

func TestViewingOneEnormousLineLoadsOnlyThePagesNearby(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("0123456789", 50_000)
	term, loads := feed(New(100, 4, 100_000), text), 0
	for _, p := range term.Snapshot().Pages() {
		data, _ := p.Bytes()
		p.Release(func() ([]byte, error) { loads++; return data, nil }, nil)
	}
	term.Resize(70, 4)
	top := term.Scroll(Position{Row: 2600}, -100)
	rows := term.View(top, 200)
	if start := int(top.Row)*100 + top.Col; !strings.HasPrefix(text[start:], strings.Join(rowTexts(rows), "")) || len(rows) != 200 || loads > 6 {
		t.Fatalf("%d loads for %d rows from %v: %q", loads, len(rows), top, rowTexts(rows))
	}
}

func TestMaskKeepsColumnsAndStyles(t *testing.T) {
	t.Parallel()
	tail := feed(New(8, 4, 0), "k=\x1b[31mab日\x1b[mcdef!\n\x1b]8;;http://u:p@x\alink").Snapshot().Tail()
	text, err := AppendPageText([]byte(">"), tail.Encode())
	same(t, "error", err, nil)
	same(t, "text", string(text), ">k=ab日cdef!\nlink\n")
	same(t, "links", tail.Links(), []string{"http://u:p@x"})
	same(t, "has links", PageHasLinks(tail.Encode()), true)

	masked := tail.Mask([]Range{{3, 10}, {-5, 0}, {90, 99}}).MapLinks(func(string) string { return "http://x" })
	same(t, "masked", Restore(8, 4, 0, nil, masked).Text(TextOptions{ANSI: true}),
		"k=\x1b[0;31ma***\x1b[0m**\n*f!\n\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\n")
}
