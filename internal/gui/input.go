package gui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"cmux/internal/vt"
)

// keyOf translates a DOM keyboard event. Encoding it is vt's job.
func keyOf(r request) (vt.Key, bool) {
	key := vt.Key{Mods: r.Mods}
	switch r.Action {
	case "repeat":
		key.Action = vt.KeyRepeat
	case "release":
		key.Action = vt.KeyRelease
	}
	typed, size := utf8.DecodeRuneInString(r.Key)
	if size == 0 || size < len(r.Key) {
		key.Code = namedKey(r.Key, r.Code)
		return key, key.Code != 0
	}

	base, baseShifted := usLayout(r.Code)
	key.Code = unicode.ToLower(typed)
	if r.Mods&vt.Shift != 0 && typed != ' ' {
		if key.Shifted = typed; typed == baseShifted {
			key.Code = base
		}
	}
	if base != key.Code {
		key.Base = base
	}
	if r.Mods&^vt.Shift == 0 {
		key.Text = r.Key
	}
	return key, true
}

func namedKey(name, code string) rune {
	for i, modifier := range []string{"Shift", "Control", "Alt", "Meta"} {
		if name == modifier && strings.HasSuffix(code, "Right") {
			return vt.KeyRightShift + rune(i)
		} else if name == modifier {
			return vt.KeyLeftShift + rune(i)
		}
	}
	key, _ := vt.ParseKey(strings.TrimPrefix(name, "Arrow"))
	return key.Code
}

// isModifier reports whether a key is one of Shift, Ctrl and the like.
func isModifier(key vt.Key) bool {
	return key.Code >= vt.KeyLeftShift && key.Code <= vt.KeyRightMeta || key.Code == vt.KeyCapsLock
}

// usLayout returns what the key at a DOM position types on a US keyboard. That
// makes Ctrl+C work on a layout with no Latin letters.
func usLayout(code string) (plain, shifted rune) {
	if letter, ok := strings.CutPrefix(code, "Key"); ok && len(letter) == 1 {
		return unicode.ToLower(rune(letter[0])), rune(letter[0])
	}
	const codes = "Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 " +
		"Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash"
	for i, name := range strings.Fields(codes) {
		if name == code {
			return rune("0123456789`-=[]\\;',./"[i]), rune(`)!@#$%^&*(~_+{}|:"<>?`[i])
		}
	}
	return 0, 0
}

// mouseOf translates a DOM mouse event other than the wheel.
func mouseOf(r request) vt.Mouse {
	event := vt.Mouse{X: r.X, Y: r.Y, Mods: r.Mods}
	if buttons := []vt.Button{vt.LeftButton, vt.MiddleButton, vt.RightButton, vt.BackButton, vt.ForwardButton}; r.Button >= 0 && r.Button < len(buttons) {
		event.Button = buttons[r.Button]
	}
	switch r.Action {
	case "release":
		event.Action = vt.MouseRelease
	case "move":
		event.Action = vt.MouseMotion
	}
	return event
}
