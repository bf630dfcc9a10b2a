package host

import (
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"

	"cmux/internal/vt"
)

// keyCodes pairs the decoder's codes with the emulator's. A count covers keys
// that both number in the same order.
var keyCodes = [...]struct{ from, to, count rune }{
	{uv.KeyUp, vt.KeyUp, 1}, {uv.KeyDown, vt.KeyDown, 1}, {uv.KeyLeft, vt.KeyLeft, 1}, {uv.KeyRight, vt.KeyRight, 1},
	{uv.KeyInsert, vt.KeyInsert, 1}, {uv.KeyDelete, vt.KeyDelete, 1}, {uv.KeyHome, vt.KeyHome, 1}, {uv.KeyEnd, vt.KeyEnd, 1},
	{uv.KeyPgUp, vt.KeyPageUp, 1}, {uv.KeyPgDown, vt.KeyPageDown, 1}, {uv.KeyBegin, vt.KeyPadBegin, 1},
	{uv.KeyF1, vt.KeyF1, 35}, {uv.KeyCapsLock, vt.KeyCapsLock, 6}, {uv.KeyKp0, vt.KeyPad0, 10},
	{uv.KeyKpDecimal, vt.KeyPadDecimal, 1}, {uv.KeyKpDivide, vt.KeyPadDivide, 1}, {uv.KeyKpMultiply, vt.KeyPadMultiply, 1},
	{uv.KeyKpMinus, vt.KeyPadSubtract, 1}, {uv.KeyKpPlus, vt.KeyPadAdd, 1}, {uv.KeyKpEnter, vt.KeyPadEnter, 1},
	{uv.KeyKpEqual, vt.KeyPadEqual, 1}, {uv.KeyKpSep, vt.KeyPadSeparator, 1}, {uv.KeyKpComma, vt.KeyPadSeparator, 1},
	{uv.KeyKpLeft, vt.KeyPadLeft, 1}, {uv.KeyKpRight, vt.KeyPadRight, 1}, {uv.KeyKpUp, vt.KeyPadUp, 1}, {uv.KeyKpDown, vt.KeyPadDown, 1},
	{uv.KeyKpPgUp, vt.KeyPadPageUp, 7},
	{uv.KeyLeftShift, vt.KeyLeftShift, 1}, {uv.KeyLeftCtrl, vt.KeyLeftCtrl, 1}, {uv.KeyLeftAlt, vt.KeyLeftAlt, 1}, {uv.KeyLeftSuper, vt.KeyLeftSuper, 3},
	{uv.KeyRightShift, vt.KeyRightShift, 1}, {uv.KeyRightCtrl, vt.KeyRightCtrl, 1}, {uv.KeyRightAlt, vt.KeyRightAlt, 1}, {uv.KeyRightSuper, vt.KeyRightSuper, 5},
}

var modifiers = [...]struct {
	from uv.KeyMod
	to   vt.Mods
}{
	{uv.ModShift, vt.Shift}, {uv.ModAlt, vt.Alt}, {uv.ModCtrl, vt.Ctrl}, {uv.ModSuper, vt.Super},
	{uv.ModHyper, vt.Hyper}, {uv.ModMeta, vt.Meta}, {uv.ModCapsLock, vt.CapsLock}, {uv.ModNumLock, vt.NumLock},
}

func mods(from uv.KeyMod) (to vt.Mods) {
	for _, m := range modifiers {
		if from&m.from != 0 {
			to |= m.to
		}
	}
	return to
}

// Key converts a key event. It reports false for a key that has no code there.
func Key(event uv.KeyEvent) (vt.Key, bool) {
	k := event.Key()
	key := vt.Key{Code: k.Code, Mods: mods(k.Mod), Text: k.Text, Shifted: k.ShiftedCode, Base: k.BaseCode}
	if _, released := event.(uv.KeyReleaseEvent); released {
		key.Action = vt.KeyRelease
	} else if k.IsRepeat {
		key.Action = vt.KeyRepeat
	}
	if k.BaseCode != 0 && k.ShiftedCode == k.BaseCode {
		key.Shifted = 0 // the decoder copies one into the other
	}
	switch {
	case k.Code == uv.KeyExtended:
		key.Code = 0
	case k.Code > uv.KeyExtended:
		for _, c := range keyCodes {
			if k.Code >= c.from && k.Code < c.from+c.count {
				key.Code = c.to + k.Code - c.from
				return key, true
			}
		}
		return key, false
	case key.Mods&vt.Shift != 0 && unicode.IsUpper(k.Code):
		// modifyOtherKeys names a letter by its capital.
		key.Code, key.Shifted = unicode.ToLower(k.Code), k.Code
	}
	return key, true
}

// Mouse converts a mouse event.
func Mouse(event uv.MouseEvent) vt.Mouse {
	m := event.Mouse()
	mouse := vt.Mouse{X: m.X, Y: m.Y, Mods: mods(m.Mod)}
	if m.Button <= uv.MouseForward {
		mouse.Button = vt.Button(m.Button) // both count as X11 does
	}
	switch event.(type) {
	case uv.MouseReleaseEvent:
		mouse.Action = vt.MouseRelease
	case uv.MouseMotionEvent:
		mouse.Action = vt.MouseMotion
	}
	return mouse
}
