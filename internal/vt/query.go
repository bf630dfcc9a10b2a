package vt

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"
)

// primaryAttributes claims a VT220 with selective erase, colour and clipboard
// writes. It lacks 4, which is how a program learns that there are no sixels.
const primaryAttributes = "\x1b[?62;6;22;52c"

// Host describes what the terminal is shown on, for answering queries. Colours
// are RGB. What is left zero gets a default that suits Light.
type Host struct {
	Foreground, Background, Cursor Color
	Palette                        [16]Color
	Light                          bool
	CellWidth, CellHeight          int    // in pixels
	Version                        string // of cmux
}

// SetHost sets the host, and tells a program that asked (mode 2031) when it turns light or dark.
func (t *Terminal) SetHost(h Host) {
	changed := h.Light != t.host.Light
	if t.host = h; changed && t.settings.ReportTheme {
		t.reportTheme()
	}
}

func (h Host) cellSize() (width, height int) { return cmp.Or(h.CellWidth, 8), cmp.Or(h.CellHeight, 16) }

// dynamicColor returns the colour of OSC 10, 11 or 12.
func (h Host) dynamicColor(number int) Color {
	dark, light := RGB(0, 0, 0), RGB(255, 255, 255)
	switch foreground := cmp.Or(h.Foreground, pick(h.Light, dark, light)); number {
	case 10:
		return foreground
	case 11:
		return cmp.Or(h.Background, pick(h.Light, light, dark))
	default:
		return cmp.Or(h.Cursor, foreground)
	}
}

var xtermColors = [16]Color{
	0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
	0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
}

func (h Host) paletteColor(n uint8) Color {
	switch {
	case n < 16:
		return cmp.Or(h.Palette[n], colorRGB|xtermColors[n])
	case n < 232:
		level := func(step uint8) uint8 { return pick(step == 0, 0, 55+40*step) }
		return RGB(level((n-16)/36), level((n-16)/6%6), level((n-16)%6))
	}
	grey := 8 + 10*(n-232)
	return RGB(grey, grey, grey)
}

// reply answers a query. No answer repeats text that the program chose, so
// printing a file cannot type a command.
func (t *Terminal) reply(format string, args ...any) {
	if t.OnReply != nil {
		t.OnReply(fmt.Appendf(nil, format, args...))
	}
}

func (t *Terminal) replyColor(prefix string, c Color, terminator string) {
	r, g, b, _ := c.RGB()
	t.reply("\x1b]%s;rgb:%04x/%04x/%04x%s", prefix, int(r)*0x101, int(g)*0x101, int(b)*0x101, terminator)
}

func (t *Terminal) reportTheme() { t.reply("\x1b[?997;%dn", pick(t.host.Light, 2, 1)) }

// reportSize sends the size to a program that asked to be told (mode 2048).
func (t *Terminal) reportSize() {
	if width, height := t.host.cellSize(); t.settings.ReportSize {
		t.reply("\x1b[48;%d;%d;%d;%dt", t.rows, t.cols, t.rows*height, t.cols*width)
	}
}

// reportStatus is DSR.
func (t *Terminal) reportStatus() {
	private := t.parser.Private == '?'
	switch x, y := t.address(); {
	case t.parser.param(0) == 5 && !private:
		t.reply("\x1b[0n")
	case t.parser.param(0) == 6:
		t.reply("\x1b[%s%d;%dR", pick(private, "?", ""), y+1, x+1)
	case t.parser.param(0) == 996 && private:
		t.reportTheme()
	}
}

// answerQuery answers the queries that have a private marker or an intermediate byte.
func (t *Terminal) answerQuery(name string) {
	switch first := t.parser.param(0); {
	case name == "?n":
		t.reportStatus()
	case name == ">c" && first == 0:
		t.reply("\x1b[>1;10;0c")
	case name == "=c" && first == 0:
		t.reply("\x1bP!|00000000\x1b\\")
	case name == ">q" && first == 0:
		t.reply("\x1bP>|%s\x1b\\", strings.TrimSpace("cmux "+t.host.Version))
	case name == "?u":
		t.reply("\x1b[?%du", t.screen.keyFlags())
	case name == "?m" && first == 4:
		t.reply("\x1b[>4;%dm", t.modes.OtherKeys)
	case name == "?S": // XTSMGRAPHICS: failure
		t.reply("\x1b[?%d;3;0S", first)
	case name == "$p":
		flag := t.ansiMode(first)
		t.reply("\x1b[%d;%d$y", first, modeStatus(flag != nil && *flag, flag != nil))
	case name == "?$p" && first == 2027: // grapheme clusters: always on
		t.reply("\x1b[?2027;3$y")
	case name == "?$p":
		t.reply("\x1b[?%d;%d$y", first, modeStatus(t.privateMode(first)))
	}
}

func modeStatus(on, known bool) int { return pick(known, pick(on, 1, 2), 0) }

// windowOperation is XTWINOPS, as far as it reports sizes and stacks titles.
func (t *Terminal) windowOperation() {
	width, height := t.host.cellSize()
	iconOnly := t.parser.param(1) == 1
	switch operation := t.parser.param(0); {
	case operation == 14:
		t.reply("\x1b[4;%d;%dt", t.rows*height, t.cols*width)
	case operation == 16:
		t.reply("\x1b[6;%d;%dt", height, width)
	case operation == 18 || operation == 19:
		t.reply("\x1b[%d;%d;%dt", operation-10, t.rows, t.cols)
	case operation == 22 && !iconOnly:
		t.titles.Stack = pushBounded(t.titles.Stack, t.titles.Current, maxTitleStack)
	case operation == 23 && !iconOnly && len(t.titles.Stack) > 0:
		last := len(t.titles.Stack) - 1
		t.setTitle(t.titles.Stack[last])
		t.titles.Stack = t.titles.Stack[:last]
	}
}

// dispatchDCS answers DECRQSS and XTGETTCAP. Other strings, sixels among them, are dropped.
func (t *Terminal) dispatchDCS(text string) {
	if setting, ok := strings.CutPrefix(text, "$q"); ok {
		if value, ok := t.describeSetting(setting); ok {
			t.reply("\x1bP1$r%s%s\x1b\\", value, setting)
		} else {
			t.reply("\x1bP0$r\x1b\\")
		}
	}
	if names, ok := strings.CutPrefix(text, "+q"); ok {
		for name := range strings.SplitSeq(names, ";") {
			decoded, _ := hex.DecodeString(name)
			value, ok := capability(string(decoded))
			if !ok {
				t.reply("\x1bP0+r\x1b\\")
				return
			}
			t.reply("\x1bP1+r%X%s%X\x1b\\", decoded, pick(value == "", "", "="), value)
		}
	}
}

func (t *Terminal) describeSetting(setting string) (string, bool) {
	switch p := t.cursor.Pen; setting {
	case "m":
		return string(p.ID.style(p.extra().UnderlineColor).appendParams(nil)), true
	case "r":
		return fmt.Sprintf("%d;%d", t.margins.Top+1, t.margins.Bottom), true
	case "s":
		return fmt.Sprintf("%d;%d", t.margins.Left+1, t.margins.Right), true
	case " q":
		return fmt.Sprint(max(2*int(t.settings.CursorShape)-pick(t.settings.CursorBlink, 1, 0), 0)), true
	case `"q`:
		return pick(p.ID&protected != 0, "1", "0"), true
	}
	return "", false
}

// capability returns what programs ask about that xterm-256color's terminfo entry does not say.
func capability(name string) (string, bool) {
	switch name {
	case "TN", "name":
		return "xterm-256color", true
	case "Co", "colors":
		return "256", true
	case "RGB":
		return "8", true
	case "Tc", "Su":
		return "", true
	case "Smulx":
		return "\x1b[4:%p1%dm", true
	case "Ms":
		return "\x1b]52;%p1%s;%p2%s\a", true
	}
	return "", false
}

// refuseImage handles a kitty graphics command. A query gets no answer: by that
// protocol any answer, even an error, claims support, and a program learns of its
// absence when the attributes that it asks for next arrive first. A program that
// sends an image anyway and waits for the result gets an error.
func (t *Terminal) refuseImage(text string) {
	command, ok := strings.CutPrefix(text, "G")
	if !ok {
		return
	}
	keys, _, _ := strings.Cut(command, ";")
	var id string
	for key := range strings.SplitSeq(keys, ",") {
		switch name, value, _ := strings.Cut(key, "="); {
		case key == "a=q" || key == "a=d" || key == "q=2":
			return
		case name == "i" || name == "I":
			if n, ok := parseNumber(value); ok {
				id = fmt.Sprintf("%s=%d", name, n)
			}
		}
	}
	if id != "" {
		t.reply("\x1b_G%s;ENOTSUPPORTED:cmux does not show images\x1b\\", id)
	}
}
