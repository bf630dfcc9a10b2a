package e2e

import (
	"fmt"
	"strings"
	"testing"

	"cmux/e2e/rig"
	"cmux/internal/vt"
)

// logInput runs a program that prints setUp, a printf format, and then logs
// its input to a file, whose name it returns.
func logInput(s *rig.Session, c *rig.Client, name, setUp string) string {
	s.WriteFile(name+".sh", fmt.Sprintf("stty raw -echo\nprintf '%s'\necho logging-%s\ncat >%s\n", setUp, name, name))
	c.Line("bash " + s.Path(name+".sh"))
	c.WaitText("logging-" + name)
	return name
}

func waitInput(s *rig.Session, log, want string) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		if got := s.ReadFile(log); got != want {
			return fmt.Errorf("the program read %d bytes, %.300q; want %d, %.300q", len(got), got, len(want), want)
		}
		return nil
	})
}

func TestKeysAndPasteReachProgramsAsTheyAsked(t *testing.T) {
	s, c := attached(t)
	// Enter, Shift+Enter, Ctrl+J and Esc, as three kinds of host send them. The
	// oldest cannot tell the first two apart.
	const kitty, xterm, legacy = "\r\x1b[13;2u\x1b[106;5u\x1b[27u", "\r\x1b[27;2;13~\x1b[27;5;106~\x1b", "\r\r\n\x1b"
	paste := strings.Repeat("a line of a long paste, with \x02 and ü in it\r", 1000)
	for _, program := range []struct{ name, setUp, keys, fromLegacy, prefix string }{
		{"legacy", "", "\r\r\n\x1b", legacy, "\x02"},
		{"xterm", `\e[>4;2m`, xterm, "\r\r\x1b[27;5;106~\x1b", "\x1b[27;5;98~"},
		{"kitty", `\e[>1u`, kitty, "\r\r\x1b[106;5u\x1b[27u", "\x1b[98;5u"},
	} {
		shortcut(c, "c")
		log, want := logInput(s, c, program.name, program.setUp+`\e[?2004h`), ""
		for _, host := range [][2]string{{kitty, program.keys}, {xterm, program.keys}, {legacy, program.fromLegacy}} {
			c.Send(host[0])
			want += host[1]
			waitInput(s, log, want)
		}
		shortcut(c, "ctrl+b")
		c.Send("\x1b[200~" + paste + "\x1b[201~")
		waitInput(s, log, want+program.prefix+string(vt.Modes{BracketedPaste: true}.EncodePaste(paste)))
	}
}

func TestKeyReleasesGoOnlyWhereThePressWent(t *testing.T) {
	s, c := attached(t)
	log := logInput(s, c, "events", `\e[>11u`)
	rig.Until(t, "the host to report releases", func() bool { return c.Modes().KeyFlags&10 == 10 })
	c.Send("\x1b[98;5u\x1b[98;5:3u\x1b[114u\x1b[114;1:3u") // the prefix, then r
	c.Send("\x1b[97u\x1b[97;1:3u")
	waitInput(s, log, "\x1b[97u\x1b[97;1:3u")
	shortcut(c, "c")
	rig.Until(t, "the host to stop", func() bool { return c.Modes().KeyFlags&10 == 0 })

	// With these flags, kitty 0.26 would follow Shift+Enter with a plain Enter.
	logInput(s, c, "some", `\e[>7u`)
	if flags := c.Modes().KeyFlags; flags&vt.ReportKeyActions != 0 {
		t.Errorf("the host has the key flags %d", flags)
	}
}

func TestLiveProgramKeepsItsModesAcrossDetach(t *testing.T) {
	s, c := attached(t)
	c.Line(`seq -f early-%03g 100`)
	c.WaitText("early-100")
	s.WriteFile("flood", strings.Repeat(strings.Repeat("flood ", 13)+"\r\n", 10<<20/80))
	log := logInput(s, c, "modes", `\e[?1049h\e[?1003h\e[?1006h\e[?2004h\e[>1u\e[1m'; cat flood; printf '\r`)
	shortcut(c, "d")
	c.WaitExit()

	c = s.Attach()
	if styleAt(c, "logging-modes").Attrs != vt.Bold {
		t.Error("the program's text is no longer bold")
	}
	rig.Until(t, "reports of all motion", func() bool { return c.Modes().Mouse == vt.MouseAny })
	c.Mouse(vt.Mouse{X: bodyLeft + 4, Y: bodyTop + 2, Action: vt.MouseMotion})
	c.Paste("text")
	c.Press("enter", "ctrl+c")
	waitInput(s, log, "\x1b[<35;5;3M\x1b[200~text\x1b[201~\r\x1b[99;5u")

	// After a power cut there is a new shell, and none of that applies to it.
	waitSaved(s, firstSurface(s), "early-100")
	s.PowerCut()
	c = s.Attach()
	waitPrompt(s, firstSurface(s))
	history := readText(s, firstSurface(s), true)
	if strings.Count(history, "\nearly-") != 100 || strings.Contains(history, "flood flood") {
		t.Errorf("the history is:\n%s", history)
	}
	log = logInput(s, c, "fresh", "")
	c.Click(bodyLeft+4, 30)
	c.Paste("text")
	c.Press("enter", "ctrl+c")
	waitInput(s, log, "text\r\x03")
	if style := styleAt(c, "logging-fresh"); style != (vt.Style{}) || c.Modes().Mouse != vt.MouseButton {
		t.Errorf("the style is %+v and the host's mouse mode %v", style, c.Modes().Mouse)
	}
}

func TestWheelGoesToTheProgramOnlyIfItAsked(t *testing.T) {
	s, c := attached(t)
	// These lines leave through a region that stops short of the last row.
	c.Line(`printf '\e[1;30r\e[30H'; seq -f line-%03g 100; printf '\e[r\e[35H'`)
	c.WaitText("line-100")
	log := logInput(s, c, "plain", "")
	wheel(c, vt.WheelUp, 40)
	c.WaitText("line-001", "↑")
	shortcut(c, "t")
	c.WaitGone("line-001")
	shortcut(c, "tab")
	c.WaitText("line-001")
	c.Press("escape") // leaves history, and is not typed
	c.WaitText("logging-plain")
	c.Type("k")
	waitInput(s, log, "k")

	shortcut(c, "c")
	log = logInput(s, c, "mouse", `\e[?1000h\e[?1006h`)
	wheel(c, vt.WheelUp, 1)
	waitInput(s, log, "\x1b[<64;6;10M")

	shortcut(c, "c")
	c.Line(`seq -f old-%03g 100; read; printf '\e[H\e[2J\e[3J'; seq -f new-%03g 42`)
	c.WaitText("old-100")
	c.Press("enter")
	c.WaitText("new-042")
	wheel(c, vt.WheelUp, 40)
	c.WaitText("new-001", "↑ 4/4")
}

func TestSynchronizedFramesAreNeverShownInPart(t *testing.T) {
	s, c := attached(t)
	const frames, rows = 40, 30
	var stream strings.Builder
	for n := range frames {
		stream.WriteString("\x1b[?2026h\x1b[H\x1b[2J")
		for range rows {
			fmt.Fprintf(&stream, "%sframe-%02d.\r\n", strings.Repeat("\x1b[0;31m", 480), n)
		}
		stream.WriteString("\x1b[?2026l")
	}
	s.WriteFile("frames", stream.String())
	s.WriteFile("play.sh", "trap 'echo resized >>signals' WINCH\nuntil [ -e stop ]; do cat frames; done\nprintf '\\e[35H'; echo finished\n")
	shortcut(c, "t")
	c.Line("stty size; bash play.sh")
	for range 4 {
		c.WaitText("frame-")
		shortcut(c, "tab")
		c.WaitGone("frame-")
		shortcut(c, "tab")
	}
	s.WriteFile("stop", "")
	c.WaitText("finished")

	// The host may show its screen whenever it is outside an update.
	host, seen := vt.New(120, 40, 0), 0
	for _, piece := range strings.SplitAfter(string(c.Raw()), "\x1b") {
		if _, _ = host.Write([]byte(piece)); host.Modes().Synchronized {
			continue
		}
		screen := host.Text(vt.TextOptions{})
		if at := strings.Index(screen, "frame-"); at >= 0 {
			if seen++; strings.Count(screen, screen[at:at+len("frame-00")]) != rows {
				t.Fatalf("half a frame:\n%s", screen)
			}
		}
	}
	if signals := s.ReadFile("signals"); seen == 0 || signals != "" {
		t.Errorf("%d frames seen, and signals %q", seen, signals)
	}
}

func TestEchoIsSentAsOneCell(t *testing.T) {
	_, c := attached(t)
	c.Line("PS1='> '; echo quiet-$((1+1))")
	c.WaitText("quiet-2", "> ")
	c.Type("abc")
	c.WaitText("> abc")
	c.Type("Q")
	c.WaitText("> abcQ")
	if raw := string(c.Raw()); !strings.HasSuffix(raw, "cQ") {
		t.Errorf("the output ends with %q", raw[len(raw)-80:])
	}
}

func TestCopyModeSelectsSearchesAndJumpsBetweenPrompts(t *testing.T) {
	s, c := attached(t)
	copied := func(text string) { t.Helper(); waitHostEvent(s, c, vt.Event{Kind: vt.Clipboard, Text: text}) }
	c.Line(`echo "alpha b"eta.gamma 日本語 end; seq -f row-%03g 200`)
	c.WaitText("row-200")
	waitPrompt(s, firstSurface(s))

	shortcut(c, "[", "[")
	c.WaitText("$ echo", "copy ↑")
	c.Type("jwvey")
	copied("beta")
	shortcut(c, "/")
	c.Type("gamma 日")
	c.WaitText("alpha beta.gamma")
	c.Press("enter")
	c.Type("nwvlly")
	copied("日本語")
	shortcut(c, "/")
	c.Line("row-05")
	c.Type("nnV2jy")
	copied("row-057\nrow-058\nrow-059")
	shortcut(c, "/")
	c.Type("absent")
	c.WaitText("no match")
	c.Press("escape", "q")
	c.WaitGone("copy ↑")

	x, y := c.Find("row-190")
	c.Drag(x+4, y, x+2, y+1)
	copied("190\nrow")
	c.WaitText("Sent 2 lines to the terminal's clipboard")
	c.Click(x, y+3)
	c.Click(x, y+3)
	copied("row-193")
	shortcut(c, "]")
	c.WaitText("$ row-193")

	shortcut(c, "c")
	shortcut(c, "f")
	c.Type("row-007")
	c.Wait("one hit", func(screen string) bool { return strings.Count(screen, "row-") == 2 })
	c.Press("enter")
	c.WaitText("row-006", "row-008", "copy ↑")
	c.Type("Y")
	copied("row-007")
}

func TestClipboardImagesAndLinks(t *testing.T) {
	s, idle := attached(t)
	s.WriteFile(s.Bin+"/xclip", "#!/bin/sh\ncat >"+s.Path("clipboard")+"\n")
	c := s.Attach(rig.Env("DISPLAY=:none"))
	c.Line(`printf '\e[?1049h\e]52;c;YmVsbA==\a'`)
	waitHostEvent(s, c, vt.Event{Kind: vt.Clipboard, Text: "bell"})
	s.WaitFile("clipboard", "bell")
	log := logInput(s, c, "copier", `\e]52;c;c3Q=\e\\\e]52;c;?\a\e_Gi=7,a=q,s=1,v=1,f=24;AAAA\e\\\e[c`)
	waitHostEvent(s, c, vt.Event{Kind: vt.Clipboard, Text: "st"})
	s.WaitFile("clipboard", "st")
	// The program learns that there are no images, and never reads the clipboard.
	if answers := s.WaitFile(log, "\x1b[?6"); strings.Contains(answers, ";OK") || strings.Contains(answers, "]52") {
		t.Errorf("the program read %q", answers)
	}
	if strings.Contains(string(idle.Raw()), "\x1b]52") || strings.Contains(c.Screen(), "Copied") {
		t.Errorf("the idle client was sent the copy, or success was claimed:\n%s", c.Screen())
	}

	// With no browser installed, the link goes to the desktop's opener.
	const link = "http://127.0.0.1:1/linked"
	s.WriteFile("link", "\x1b]8;;"+link+"\x1b\\the-page\x1b]8;;\x1b\\\n")
	s.Run("config", "set", "browser.executable", s.Path("no-browser"))
	for _, opener := range []string{"xdg-open", "open"} {
		s.WriteFile(s.Bin+"/"+opener, "#!/bin/sh\necho \"$1\" >"+s.Path("opened")+"\n")
	}
	shortcut(c, "%")
	c.Line("cat link")
	x, y := c.Find("the-page")
	if !strings.Contains(string(c.Raw()), "\x1b]8;;"+link) {
		t.Error("the host was not told of the link")
	}
	c.Click(x+2, y)
	s.WaitFile("opened", link)
}

func TestALinkInARightHandSplitOpensABrowserPane(t *testing.T) {
	s, site := newBrowsingSession(t), newWebsite(t, nil)
	s.WriteFile("link", "\x1b]8;;"+site.url("linked")+"\x1b\\the-page\x1b]8;;\x1b\\\n")
	c := s.Attach(rig.Size(200, 30))
	shortcut(c, "%")
	c.Line("cat link")
	x, y := c.Find("the-page")
	c.Click(x+2, y)
	c.WaitText("GET linked for nobody", "the-page")
}
