package gui

import (
	"testing"

	"cmux/internal/vt"
)

func TestDOMKeysReachProgramsAsATerminalWouldSendThem(t *testing.T) {
	for _, c := range []struct {
		key, code     string
		mods          vt.Mods
		legacy, kitty string
	}{
		{"A", "KeyA", vt.Shift, "A", "A"},
		{"A", "KeyA", 0, "A", "A"}, // Caps Lock
		{"%", "Digit5", vt.Shift, "%", "%"},
		{" ", "Space", vt.Ctrl, "\x00", "\x1b[32;5u"},
		{"_", "Minus", vt.Ctrl | vt.Shift, "\x1f", "\x1b[45;6u"},
		{"с", "KeyC", vt.Ctrl, "\x03", "\x1b[1089;5u"}, // a Cyrillic layout
		{"b", "KeyB", vt.Alt, "\x1bb", "\x1b[98;3u"},
		{"Escape", "Escape", 0, "\x1b", "\x1b[27u"},
		{"PageDown", "PageDown", 0, "\x1b[6~", "\x1b[6~"},
		{"ArrowLeft", "ArrowLeft", vt.Ctrl, "\x1b[1;5D", "\x1b[1;5D"},
		{"Shift", "ShiftLeft", vt.Shift, "", ""},
		{"AudioVolumeUp", "AudioVolumeUp", 0, "", ""},
	} {
		terminal := vt.New(80, 24, 0)
		for _, want := range []string{c.legacy, c.kitty} {
			var got []byte
			if key, ok := keyOf(request{Key: c.key, Code: c.code, Mods: c.mods}); ok {
				got = terminal.Modes().EncodeKey(key)
			}
			if string(got) != want {
				t.Errorf("%q with %b gave %q, want %q", c.key, c.mods, got, want)
			}
			_, _ = terminal.Write([]byte("\x1b[>1u"))
		}
	}
}
