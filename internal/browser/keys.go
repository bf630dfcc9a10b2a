package browser

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/input"

	"cmux/internal/vt"
)

// domKey is a key as the UI Events specification names it, with the Windows
// number that pages still read as keyCode.
type domKey struct {
	key, code string
	number    int64
}

var namedKeys = [...]struct {
	from rune
	domKey
}{
	{vt.KeyBackspace, domKey{"Backspace", "Backspace", 8}}, {vt.KeyTab, domKey{"Tab", "Tab", 9}},
	{vt.KeyEnter, domKey{"Enter", "Enter", 13}}, {vt.KeyPadEnter, domKey{"Enter", "NumpadEnter", 13}},
	{vt.KeyEscape, domKey{"Escape", "Escape", 27}}, {vt.KeySpace, domKey{" ", "Space", 32}},
	{vt.KeyPageUp, domKey{"PageUp", "PageUp", 33}}, {vt.KeyPageDown, domKey{"PageDown", "PageDown", 34}},
	{vt.KeyEnd, domKey{"End", "End", 35}}, {vt.KeyHome, domKey{"Home", "Home", 36}},
	{vt.KeyLeft, domKey{"ArrowLeft", "ArrowLeft", 37}}, {vt.KeyUp, domKey{"ArrowUp", "ArrowUp", 38}},
	{vt.KeyRight, domKey{"ArrowRight", "ArrowRight", 39}}, {vt.KeyDown, domKey{"ArrowDown", "ArrowDown", 40}},
	{vt.KeyInsert, domKey{"Insert", "Insert", 45}}, {vt.KeyDelete, domKey{"Delete", "Delete", 46}},
	{vt.KeyLeftShift, domKey{"Shift", "ShiftLeft", 16}}, {vt.KeyLeftCtrl, domKey{"Control", "ControlLeft", 17}},
	{vt.KeyLeftAlt, domKey{"Alt", "AltLeft", 18}}, {vt.KeyLeftSuper, domKey{"Meta", "MetaLeft", 91}},
	{';', domKey{"", "Semicolon", 186}}, {'=', domKey{"", "Equal", 187}}, {',', domKey{"", "Comma", 188}},
	{'-', domKey{"", "Minus", 189}}, {'.', domKey{"", "Period", 190}}, {'/', domKey{"", "Slash", 191}},
	{'`', domKey{"", "Backquote", 192}}, {'[', domKey{"", "BracketLeft", 219}}, {'\\', domKey{"", "Backslash", 220}},
	{']', domKey{"", "BracketRight", 221}}, {'\'', domKey{"", "Quote", 222}},
}

func nameKey(code rune) domKey {
	for _, named := range namedKeys {
		if named.from == code {
			return named.domKey
		}
	}
	switch upper := unicode.ToUpper(code); {
	case 'A' <= upper && upper <= 'Z':
		return domKey{"", "Key" + string(upper), int64(upper)}
	case '0' <= code && code <= '9':
		return domKey{"", "Digit" + string(code), int64(code)}
	case vt.KeyF1 <= code && code < vt.KeyF1+24:
		name := fmt.Sprint("F", code-vt.KeyF1+1)
		return domKey{name, name, 112 + int64(code-vt.KeyF1)}
	}
	return domKey{}
}

func keyEvent(k vt.Key) input.DispatchKeyEventParams {
	text := k.Text
	if text == "" && unicode.IsPrint(k.Code) {
		if text = string(k.Code); k.Mods&vt.Shift != 0 {
			text = string(cmp.Or(k.Shifted, unicode.ToUpper(k.Code)))
		}
	}
	name := nameKey(cmp.Or(k.Base, k.Code))
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Modifiers: modifiers(k.Mods), AutoRepeat: new(k.Action == vt.KeyRepeat),
		Key: cmp.Or(name.key, text, "Unidentified"), Code: name.code, WindowsVirtualKeyCode: name.number,
	}
	switch {
	case k.Action == vt.KeyRelease:
		event.Type = input.DispatchKeyEventTypeKeyUp
	case name.key == "Enter":
		event.Text = "\r"
	case k.Mods&(vt.Ctrl|vt.Super) != 0:
		event.Commands = editingCommands(k)
	case k.Mods&vt.Alt == 0 || k.Text != "":
		event.Text = text
	}
	return event
}

// editingCommands names the shortcuts that belong to the menu bar on macOS, so
// that they work with Ctrl and with Cmd whichever system Chromium runs on.
func editingCommands(k vt.Key) []string {
	switch {
	case k.Code == 'a':
		return []string{"selectAll"}
	case k.Code == 'x':
		return []string{"cut"}
	case k.Code == 'z' && k.Mods&vt.Shift != 0:
		return []string{"redo"}
	case k.Code == 'z':
		return []string{"undo"}
	}
	return nil
}

func modifiers(mods vt.Mods) (bits int64) {
	for i, mod := range []vt.Mods{vt.Alt, vt.Ctrl, vt.Super, vt.Shift} {
		if mods&mod != 0 {
			bits |= 1 << i
		}
	}
	return bits
}

// ParseKey reads a key as cmux spells it ("ctrl+a") or as pages do
// ("Control+A", "ArrowDown").
func ParseKey(spelling string) (vt.Key, error) {
	return vt.ParseKey(strings.NewReplacer("Arrow", "", "Control+", "ctrl+", "Meta+", "cmd+").Replace(spelling))
}
