package vt

import (
	"fmt"
	"strings"
	"testing"
)

func modesAfter(output string) Modes { return feed(New(80, 24, 0), output).Modes() }

func mustParse(t *testing.T, spelling string) Key {
	t.Helper()
	k, err := ParseKey(spelling)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestKeysAreEncodedAsTheProgramAsked(t *testing.T) {
	t.Parallel()
	requests := []string{"", "\x1b[?1h\x1b[>4;1m", "\x1b[>4;2m", "\x1b[>1u", "\x1b[>31u"}
	// ^ stands for ESC.
	for spelling, wants := range map[string][5]string{
		"a":              {"a", "a", "a", "a", "^[97;;97u"},
		"A":              {"A", "A", "A", "A", "^[97:65;2;65u"},
		"é":              {"é", "é", "é", "é", "^[233;;233u"},
		"enter":          {"\r", "\r", "\r", "\r", "^[13u"},
		"shift+enter":    {"\r", "^[27;2;13~", "^[27;2;13~", "^[13;2u", "^[13;2u"},
		"ctrl+enter":     {"\r", "^[27;5;13~", "^[27;5;13~", "^[13;5u", "^[13;5u"},
		"alt+enter":      {"^\r", "^\r", "^[27;3;13~", "^[13;3u", "^[13;3u"},
		"ctrl+j":         {"\n", "\n", "^[27;5;106~", "^[106;5u", "^[106;5u"},
		"ctrl+shift+j":   {"\n", "\n", "^[27;6;74~", "^[106;6u", "^[106:74;6u"},
		"ctrl+alt+c":     {"^\x03", "^\x03", "^[27;7;99~", "^[99;7u", "^[99;7u"},
		"ctrl+1":         {"1", "^[27;5;49~", "^[27;5;49~", "^[49;5u", "^[49;5u"},
		"ctrl+space":     {"\x00", "\x00", "^[27;5;32~", "^[32;5u", "^[32;5u"},
		"ctrl+/":         {"\x1f", "\x1f", "^[27;5;47~", "^[47;5u", "^[47;5u"},
		"cmd+k":          {"", "^[27;9;107~", "^[27;9;107~", "^[107;9u", "^[107;9u"},
		"escape":         {"^", "^", "^", "^[27u", "^[27u"},
		"shift+tab":      {"^[Z", "^[Z", "^[Z", "^[9;2u", "^[9;2u"},
		"backspace":      {"\x7f", "\x7f", "\x7f", "\x7f", "^[127u"},
		"ctrl+backspace": {"\b", "\b", "^[27;5;127~", "^[127;5u", "^[127;5u"},
		"up":             {"^[A", "^OA", "^[A", "^[A", "^[A"},
		"ctrl+end":       {"^[1;5F", "^[1;5F", "^[1;5F", "^[1;5F", "^[1;5F"},
		"shift+delete":   {"^[3;2~", "^[3;2~", "^[3;2~", "^[3;2~", "^[3;2~"},
		"f3":             {"^OR", "^OR", "^OR", "^[13~", "^[13~"},
		"f12":            {"^[24~", "^[24~", "^[24~", "^[24~", "^[24~"},
		"f13":            {"^[1;2P", "^[1;2P", "^[1;2P", "^[57376u", "^[57376u"},
	} {
		for i, request := range requests {
			got := modesAfter(request).EncodeKey(mustParse(t, spelling))
			same(t, fmt.Sprintf("%s after %q", spelling, request), string(got), strings.ReplaceAll(wants[i], "^", "\x1b"))
		}
	}
}

func TestKeyEventDetails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		request string
		key     Key
		want    string
	}{
		{"", Key{Code: 'a', Action: KeyRelease}, ""},
		{"", Key{Code: 'a', Action: KeyRepeat}, "a"},
		{"", Key{Code: 'с', Base: 'c', Mods: Ctrl}, "\x03"},
		{"", Key{Code: '4', Shifted: '$', Mods: Alt | Shift}, "\x1b$"},
		{"", Key{Code: KeyUp, Mods: NumLock}, "\x1b[A"},
		{"", Key{Text: "日本\x1b"}, "日本"},
		{"", Key{Code: KeyPadEnter}, "\r"},
		{"\x1b[20h", Key{Code: KeyEnter}, "\r\n"},
		{"\x1b=", Key{Code: KeyPadEnter}, "\x1bOM"},
		{"\x1b=", Key{Code: KeyPad0 + 5, Mods: NumLock}, "5"},
		{"\x1b[>1u", Key{Code: KeyPadEnter}, "\x1b[57414u"},
		{"\x1b[>1u", Key{Code: KeyEnter, Mods: CapsLock}, "\r"},
		{"\x1b[>1u", Key{Code: KeyLeftShift, Mods: Shift}, ""},
		{"\x1b[>3u", Key{Code: 'a', Action: KeyRelease}, "\x1b[97;1:3u"},
		{"\x1b[>3u", Key{Code: KeyUp, Action: KeyRepeat}, "\x1b[1;1:2A"},
		{"\x1b[>3u", Key{Code: KeyEnter, Action: KeyRelease}, ""},
		{"\x1b[>5u", Key{Code: 'с', Base: 'c', Mods: Ctrl}, "\x1b[1089::99;5u"},
		{"\x1b[>8u", Key{Code: KeyLeftShift, Mods: Shift}, "\x1b[57441;2u"},
		{"\x1b[>8u", Key{Text: "日"}, "日"},
		{"\x1b[>24u", Key{Text: "日本"}, "\x1b[0;;26085:26412u"},
	} {
		same(t, fmt.Sprintf("%+v after %q", c.key, c.request), string(modesAfter(c.request).EncodeKey(c.key)), c.want)
	}
}

func TestEachKeyHasOneSpelling(t *testing.T) {
	t.Parallel()
	for spelling, want := range map[string]string{
		"Enter": "enter", "return": "enter", "ESC": "escape", "PageUp": "pageup", "F5": "f5", " ": "space",
		"ctrl-c": "ctrl+c", "Ctrl+C": "ctrl+c", "sigint": "ctrl+c", "eof": "ctrl+d", "C-M-x": "ctrl+alt+x", "BTab": "shift+tab",
		"cmd+shift+p": "shift+cmd+p", "G": "shift+g", "%": "%", "+": "+", "-": "-", "ctrl++": "ctrl++", "M--": "alt+-",
	} {
		same(t, spelling, mustParse(t, spelling).String(), want)
		same(t, want, mustParse(t, want).String(), want)
	}
	for _, k := range []Key{{Code: '5', Shifted: '%', Mods: Shift}, {Code: '5', Text: "%", Mods: Shift | NumLock}, {Code: '%', Text: "%", Mods: Shift}} {
		same(t, fmt.Sprintf("%#v", k), k.String(), "%")
	}
	for _, bad := range []string{"", "ctrl+", "ctrl", "f0", "f36", "foo+a", "ab", "\x1b", "\xff"} {
		if k, err := ParseKey(bad); err == nil {
			t.Errorf("%q gave %v", bad, k)
		}
	}
}

func TestMouseReports(t *testing.T) {
	t.Parallel()
	events := []Mouse{
		{X: 1, Y: 2, Button: RightButton, Mods: Ctrl},
		{X: 1, Y: 2, Button: RightButton, Action: MouseRelease},
		{X: 300, Y: 2, Button: LeftButton, Action: MouseMotion},
		{X: 1, Y: 2, Action: MouseMotion},
		{X: 1, Y: 2, Button: WheelDown},
	}
	for modes, want := range map[string]string{
		"1006":           "||||",
		"1049":           "||||^[B^[B^[B",
		"9":              `^[M""#||||`,
		"1000;1049":      `^[M2"#|^[M#"#|||^[Ma"#`,
		"1003":           `^[M2"#|^[M#"#||^[MC"#|^[Ma"#`,
		"1002;1005":      `^[M2"#|^[M#"#|^[M@ō#||^[Ma"#`,
		"1000;1015":      "^[50;2;3M|^[35;2;3M|||^[97;2;3M",
		"1002;1006":      "^[<18;2;3M|^[<2;2;3m|^[<32;301;3M||^[<65;2;3M",
		"1000;1003;1006": "^[<18;2;3M|^[<2;2;3m|^[<32;301;3M|^[<35;2;3M|^[<65;2;3M",
	} {
		var reports []string
		for _, e := range events {
			reports = append(reports, string(modesAfter("\x1b[?"+modes+"h").EncodeMouse(e)))
		}
		same(t, modes, strings.ReplaceAll(strings.Join(reports, "|"), "\x1b", "^"), want)
	}
}

func TestFocusAndPaste(t *testing.T) {
	t.Parallel()
	off, on := modesAfter(""), modesAfter("\x1b[?1004;2004h")
	same(t, "focus", string(off.EncodeFocus(true))+string(on.EncodeFocus(true))+string(on.EncodeFocus(false)), "\x1b[I\x1b[O")
	same(t, "plain paste", string(off.EncodePaste("a\r\nb\n\tc\x03")), "a\rb\r\tc")
	same(t, "a paste that tries to end itself", string(on.EncodePaste("a\x1b[201~\u009b201~rm\n")), "\x1b[200~a[201~201~rm\r\x1b[201~")
}
