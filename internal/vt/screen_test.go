package vt

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestScreenScenarios(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, output, want string }{
		{"a wide character wraps whole", "1234567日", "1234567\n日"},
		{"overwriting half a wide character blanks the other", "日本語\r\x1b[Cxy", " xy 語"},
		{"deleting inside a wide character blanks it", "a日b\x1b[3G\x1b[P", "a b"},
		{"inserting pushes a wide character off whole", "123456日\r\x1b[@", " 123456"},
		{"a combining mark joins the last column", "1234567e\u0301x", "1234567e\u0301\nx"},
		{"an emoji sequence takes two cells", "👩\u200d👩\u200d👧|\x1b[3Gx", "👩\u200d👩\u200d👧x"},
		{"flags pair up", "🇯🇵🇫🇷|\x1b[5Gx", "🇯🇵🇫🇷x"},
		{"emoji presentation widens a cell", "❤\ufe0f|\x1b[3Gx", "❤\ufe0fx"},
		{"emoji presentation in the last column wraps", "1234567❤\ufe0fx", "1234567\n❤\ufe0fx"},
		{"a mark with nothing before it is dropped", "\u0301a\u200bb\u202ec", "abc"},
		{"bad UTF-8 shows as replacements", "a\xffb\xe2\x82c", "a\ufffdb\ufffd\ufffdc"},
		{"C1 controls do nothing", "a\u009b2Jb", "a2Jb"},
		{"line drawing", "\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx\x1b*0\x1bNqq", "┌─┐q│x─q"},
		{"no autowrap overwrites the last column", "\x1b[?7l123456789ab", "1234567b"},
		{"origin mode counts from the margins", "\x1b[2;3r\x1b[?6h\x1b[Ha\x1b[9;2Hb", "\na\n b"},
		{"text wraps between side margins", "\x1b[?69h\x1b[3;5s\x1b[1;3Habcde", "  abc\n  de"},
		{"scrolling stays between side margins", "abcd\nefgh\x1b[?69h\x1b[2;3s\x1b[S", "afgd\ne  h"},
		{"selective erase spares protected text", "a\x1b[1\"qb\x1b[0\"qc\x1b[?2K", " b"},
		{"reverse wrap follows a wrapped line", "\x1b[?45h123456789\b\b\bx", "123456x8\n9"},
		{"the alternate screen leaves the primary as it was", "ab\x1b[?1049hvim\x1b[?1049lc", "abc"},
		{"images are swallowed", "a\x1bPq#0;2;0;0;0~~@@\x1b\\b\x1b_Ga=T;AAAA\x1b\\c\x1b]1337;File=inline=1:AAAA\ad", "abcd"},
		{"CAN ends a string", "\x1b]2;never\x18a", "a"},
		{"a sequence with too many parameters is ignored", "a\x1b[" + strings.Repeat("2;", 40) + "Jb", "ab"},
		{"a huge parameter is clamped", "\x1b[99999999999999999999;99999999999999999999Hx", "\n\n\n       x"},
		{"a full reset clears the screen and the modes", "\x1b(0a\x1b[?1049h\x1bcq", "q"},

		// Whether a wrap stays pending, as seen in xterm 379.
		{"erasing cancels a pending wrap", "12345678\x1b[K!", "1234567!"},
		{"Backspace cancels a pending wrap", "12345678\b!", "123456!8"},
		{"Tab keeps a pending wrap", "12345678\t!", "12345678\n!"},
		{"restoring the cursor restores a pending wrap", "12345678\x1b7\x1b[H\x1b8!", "12345678\n!"},
	} {
		t.Run(c.name, func(t *testing.T) {
			term := feed(New(8, 4, 100), c.output)
			same(t, "screen", screenText(term), c.want+"\n")
			checkInvariants(t, term)
		})
	}
}

func TestTheFastPathsAgreeWithTheUnicodeTables(t *testing.T) {
	t.Parallel()
	for r := range rune(0x20000) {
		class, text := classOf(r), []byte(string(r)+"\n\n\n")
		_, narrow := narrowPrefix(text, 9)
		_, wide := widePrefix(text, 9)
		if cols := narrow + wide; cols != int(class) && (cols != 0 || class <= 2 && r < 0x10000) && utf8.ValidRune(r) {
			t.Fatalf("%U has class %d, and takes %d cells on the fast path", r, class, cols)
		}
	}
}

func TestTheFastPathsRefuseOverlongForms(t *testing.T) {
	t.Parallel()
	classOf('日')
	for _, overlong := range []string{"\xc1\x81", "\xe0\x81\x81", "\xf0\x86\x97\xa5"} {
		same(t, "screen", screenText(feed(New(8, 2, 0), overlong+"\nend")), strings.Repeat("\ufffd", len(overlong))+"\nend\n")
	}
}

func TestStylesAreReadAndWrittenBack(t *testing.T) {
	t.Parallel()
	for params, want := range map[string]Style{
		"1;3;9;53":              {Attrs: Bold | Italic | Strike | Overline},
		"1;2;5;7;8;22":          {Attrs: Blink | Inverse | Hidden},
		"31;102":                {Fg: Indexed(1), Bg: Indexed(10)},
		"38;5;200;48;2;1;2;3;1": {Fg: Indexed(200), Bg: RGB(1, 2, 3), Attrs: Bold},
		"38:2::1:2:3;48:5:0":    {Fg: RGB(1, 2, 3), Bg: Indexed(0)},
		"38:2:0:0:0":            {Fg: RGB(0, 0, 0)},
		"4:3;58:2::9:8:7":       {Underline: CurlyUnderline, UnderlineColor: RGB(9, 8, 7)},
		"21;58;5;3":             {Underline: DoubleUnderline, UnderlineColor: Indexed(3)},
		"4;3":                   {Underline: SingleUnderline, Attrs: Italic},
		"4;58;5;3;4:0;59":       {},
		"31;38;5;999;38;2;1":    {Fg: Indexed(1)},
		"1;31;;32":              {Fg: Indexed(2)},
	} {
		for _, sgr := range []string{"\x1b[" + params + "m", "\x1b[7;44m" + string(want.AppendSGR(nil))} {
			same(t, fmt.Sprintf("%q", sgr), feed(New(8, 2, 0), sgr+"x").Row(0).Runs[0].Style, want)
		}
	}
}

func TestRunsCarryShapesAndLinks(t *testing.T) {
	t.Parallel()
	term := feed(New(20, 2, 0), "aé日本e\u0301\x1b]8;id=1;http://x/é\x1b\\\x1b[1mb\x1b[mc\x1b]8;;\a\x1b[44m\x1b[2X")
	same(t, "runs", term.Row(0).Runs, []Run{
		{Text: "aé", Cols: 2},
		{Text: "日本", Cols: 4, Shape: Wide},
		{Text: "e\u0301", Cols: 1, Shape: Cluster},
		{Text: "b", Cols: 1, Link: "http://x/%C3%A9", Style: Style{Attrs: Bold}},
		{Text: "c", Cols: 1, Link: "http://x/%C3%A9"},
		{Text: "  ", Cols: 2, Style: Style{Bg: Indexed(4)}},
	})
}

func TestVersionsFollowRowsAndChangeWithThem(t *testing.T) {
	t.Parallel()
	term := feed(New(8, 3, 10), "a\nb\nc")
	b, c := term.RowVersion(1), term.RowVersion(2)
	feed(term, "d\n")
	same(t, "the row that moved", term.Row(0).Version, b)
	if term.RowVersion(1) == c {
		t.Fatal("a changed row kept its version")
	}
}

func TestClientsNeverSeeHalfAFrame(t *testing.T) {
	t.Parallel()
	term := feed(New(8, 2, 0), "one\x1b[?2026h\x1b[H\x1b[2Jt")
	same(t, "during the first update", term.Row(0).Text(), "one")
	same(t, "the cursor", term.Cursor().X, 3)
	feed(term, "wo\x1b[?2026l\x1b[?2026h\x1b[H\x1b[2Jth")
	same(t, "during the second", rowTexts(term.View(term.ScreenTop(), 1)), []string{"two"})
	same(t, "updates", term.Frame(), 2)
	term.EndFrame()
	same(t, "after the timeout", term.Row(0).Text(), "th")
}

func TestQueries(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]string{
		"\x1b[c":                                       "\x1b[?62;6;22;52c",
		"\x1b[>c\x1b[5n":                               "\x1b[>1;10;0c\x1b[0n",
		"\x1b[>q":                                      "\x1bP>|cmux 1.2\x1b\\",
		"\x1b[3;4H\x1b[6n\x1b[?6n":                     "\x1b[3;4R\x1b[?3;4R",
		"\x1b[3;9r\x1b[?6h\x1b[2B\x1b[6n":              "\x1b[3;1R",
		"\x1b[?2004h\x1b[?2004$p\x1b[?2026$p":          "\x1b[?2004;1$y\x1b[?2026;2$y",
		"\x1b[?1016$p\x1b[?2027$p\x1b[4$p":             "\x1b[?1016;0$y\x1b[?2027;3$y\x1b[4;2$y",
		"\x1b[?7s\x1b[?7l\x1b[?7r\x1b[?7$p":            "\x1b[?7;1$y",
		"\x1b]11;?\a\x1b]10;?\x1b\\":                   "\x1b]11;rgb:fafa/f0f0/0101\a\x1b]10;rgb:0000/0000/0000\x1b\\",
		"\x1b]4;1;?;67;?;255;?\a":                      "\x1b]4;1;rgb:cdcd/0000/0000\a\x1b]4;67;rgb:5f5f/8787/afaf\a\x1b]4;255;rgb:eeee/eeee/eeee\a",
		"\x1b[?996n":                                   "\x1b[?997;2n",
		"\x1b[14t\x1b[16t\x1b[18t":                     "\x1b[4;480;800t\x1b[6;20;10t\x1b[8;24;80t",
		"\x1b[>1u\x1b[=2;2u\x1b[?u\x1b[<u\x1b[?u":      "\x1b[?3u\x1b[?0u",
		"\x1b[>1u\x1b[?1049h\x1b[?u\x1b[?1049l\x1b[?u": "\x1b[?0u\x1b[?1u",
		"\x1b[>4;2m\x1b[?4m\x1b[>4m\x1b[?4m":           "\x1b[>4;2m\x1b[>4;0m",
		"\x1b[1;31m\x1bP$qm\x1b\\":                     "\x1bP1$r0;1;31m\x1b\\",
		"\x1b[5 q\x1bP$q q\x1b\\":                      "\x1bP1$r5 q\x1b\\",
		"\x1bP+q436f\x1b\\":                            "\x1bP1+r436F=323536\x1b\\",

		// Images are unsupported.
		"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b[c": "\x1b[?62;6;22;52c",
		"\x1b_Ga=T,i=7;AAAA\x1b\\":                         "\x1b_Gi=7;ENOTSUPPORTED:cmux does not show images\x1b\\",
		"\x1b[?2;1;0S":                                     "\x1b[?2;3;0S",

		// Nothing reads the clipboard, or has its own text typed back.
		"\x1b]52;c;?\a\x1b]2;rm\a\x1b[21t\x1b[20t": "",
		"\x1bP$qrm -r\x1b\\\x1bP+qrm -r\x1b\\":     "\x1bP0$r\x1b\\\x1bP0+r\x1b\\",
	} {
		term := New(80, 24, 0)
		term.SetHost(Host{Background: RGB(0xfa, 0xf0, 1), Light: true, CellWidth: 10, CellHeight: 20, Version: "1.2"})
		h := listen(term)
		feed(term, query)
		same(t, fmt.Sprintf("%q", query), h.replies, want)
	}
}

func TestProgramsThatAskHearOfThemeAndSize(t *testing.T) {
	t.Parallel()
	term := New(80, 24, 0)
	h := listen(term)
	term.SetHost(Host{Light: true})
	term.Resize(20, 10)
	feed(term, "\x1b[?2031;2048h")
	term.SetHost(Host{})
	term.SetHost(Host{})
	term.Resize(10, 5)
	same(t, "replies", h.replies, "\x1b[48;10;20;160;160t\x1b[?997;1n\x1b[48;5;10;80;80t")
}

func TestEvents(t *testing.T) {
	t.Parallel()
	for output, want := range map[string][]Event{
		"\a\a\a":                                  {{Kind: Bell}},
		"\x1b]0;a\u009b\u202eb\xff\x1b\\":         {{Kind: TitleChanged, Text: "ab\ufffd"}},
		"\x1b[22t\x1b]2;vim\a\x1b[23t":            {{Kind: TitleChanged, Text: "vim"}, {Kind: TitleChanged}},
		"\x1b]7;file://box/a%20b/é\a":             {{Kind: DirectoryChanged, Text: "/a b/é", Host: "box"}},
		"\x1b]7;file:///100%\a\x1b]7;http://a/\a": {{Kind: DirectoryChanged, Text: "/100%"}},
		"\x1b]52;c;aGk=\a\x1b]52;;aGk\x1b\\":      {{Kind: Clipboard, Text: "hi"}, {Kind: Clipboard, Text: "hi"}},
		"\x1b]52;c;!\a\x1b]52;c;\a":               nil,
		"\x1b]777;notify;a;b\a":                   {{Kind: OSC, Number: 777, Text: "notify;a;b"}},
		"\x1b]133;A\a\x1b]133;B\a\x1b]133;A;k=s\a\x1b]133;C\a\x1b]133;D;130\a\x1b]133;D\a": {
			{Kind: Prompt}, {Kind: PromptEnded}, {Kind: CommandStarted}, {Kind: CommandEnded, Number: 130}, {Kind: CommandEnded, Number: -1},
		},
	} {
		term := New(80, 24, 0)
		h := listen(term)
		feed(term, output)
		same(t, fmt.Sprintf("%q", output), h.events, want)
	}
}
