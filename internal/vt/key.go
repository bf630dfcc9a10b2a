package vt

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mods is a set of modifier keys, with the bits of the kitty keyboard protocol.
type Mods uint8

// The modifiers.
const (
	Shift Mods = 1 << iota
	Alt
	Ctrl
	Super // Cmd on a Mac
	Hyper
	Meta
	CapsLock
	NumLock

	locks = CapsLock | NumLock
)

// KeyAction is what happened to a key.
type KeyAction uint8

// The key actions.
const (
	KeyPress KeyAction = iota
	KeyRepeat
	KeyRelease
)

// Key is a key event.
type Key struct {
	// Code is the key's character without Shift ('a' for Shift+A), or one of
	// the Key constants. It is 0 for text that no key made, as from an input method.
	Code   rune
	Mods   Mods
	Action KeyAction

	// The rest is optional.
	Text    string // what the key types
	Shifted rune   // its character with Shift
	Base    rune   // its character on a US layout
}

// The keys that type no character, with their numbers in the kitty keyboard
// protocol. Its other numbers (media keys, for instance) may be used as well.
const (
	KeyTab       rune = 9
	KeyEnter     rune = 13
	KeyEscape    rune = 27
	KeySpace     rune = 32
	KeyBackspace rune = 127
)

// More keys, numbered likewise.
const (
	KeyInsert rune = 57348 + iota
	KeyDelete
	KeyLeft
	KeyRight
	KeyUp
	KeyDown
	KeyPageUp
	KeyPageDown
	KeyHome
	KeyEnd
	KeyCapsLock
	KeyScrollLock
	KeyNumLock
	KeyPrintScreen
	KeyPause
	KeyMenu
	KeyF1 // Fn is KeyF1 + n - 1, up to F35
)

// The keypad.
const (
	KeyPad0       rune = 57399 // digit n is KeyPad0 + n
	KeyPadDecimal rune = 57408 + iota
	KeyPadDivide
	KeyPadMultiply
	KeyPadSubtract
	KeyPadAdd
	KeyPadEnter
	KeyPadEqual
	KeyPadSeparator
	KeyPadLeft
	KeyPadRight
	KeyPadUp
	KeyPadDown
	KeyPadPageUp
	KeyPadPageDown
	KeyPadHome
	KeyPadEnd
	KeyPadInsert
	KeyPadDelete
	KeyPadBegin
)

// The modifier keys themselves.
const (
	KeyLeftShift rune = 57441 + iota
	KeyLeftCtrl
	KeyLeftAlt
	KeyLeftSuper
	KeyLeftHyper
	KeyLeftMeta
	KeyRightShift
	KeyRightCtrl
	KeyRightAlt
	KeyRightSuper
	KeyRightHyper
	KeyRightMeta

	lastFunctionalKey = KeyRightMeta + 2 // the ISO level shifts
	functionKeys      = 35
)

// keyNames lists the canonical name of a key before its other names.
var keyNames = [...]struct {
	name string
	code rune
	mods Mods
}{
	{"enter", KeyEnter, 0}, {"return", KeyEnter, 0},
	{"tab", KeyTab, 0}, {"btab", KeyTab, Shift}, {"backtab", KeyTab, Shift},
	{"escape", KeyEscape, 0}, {"esc", KeyEscape, 0},
	{"space", KeySpace, 0},
	{"backspace", KeyBackspace, 0}, {"bspace", KeyBackspace, 0},
	{"insert", KeyInsert, 0}, {"ins", KeyInsert, 0},
	{"delete", KeyDelete, 0}, {"del", KeyDelete, 0},
	{"left", KeyLeft, 0}, {"right", KeyRight, 0}, {"up", KeyUp, 0}, {"down", KeyDown, 0},
	{"pageup", KeyPageUp, 0}, {"page_up", KeyPageUp, 0}, {"pgup", KeyPageUp, 0}, {"ppage", KeyPageUp, 0},
	{"pagedown", KeyPageDown, 0}, {"page_down", KeyPageDown, 0}, {"pgdn", KeyPageDown, 0}, {"npage", KeyPageDown, 0},
	{"home", KeyHome, 0}, {"end", KeyEnd, 0}, {"menu", KeyMenu, 0},
	{"sigint", 'c', Ctrl}, {"eof", 'd', Ctrl}, {"sigtstp", 'z', Ctrl}, {"sigquit", '\\', Ctrl},
}

// modNames starts with the canonical names, in their canonical order.
var modNames = [...]struct {
	name string
	mod  Mods
}{
	{"ctrl", Ctrl}, {"alt", Alt}, {"shift", Shift}, {"cmd", Super}, {"hyper", Hyper},
	{"control", Ctrl}, {"c", Ctrl}, {"option", Alt}, {"opt", Alt}, {"meta", Alt}, {"m", Alt},
	{"s", Shift}, {"command", Super}, {"super", Super},
}

// ParseKey reads a key such as "enter", "ctrl+c", "C-M-x", "shift+tab", "F5" or
// "%". Names ignore case. A capital letter means Shift, except with Ctrl.
func ParseKey(spelling string) (Key, error) {
	var k Key
	name := spelling
	for {
		i := strings.IndexAny(name, "+-")
		if i <= 0 || i == len(name)-1 {
			break
		}
		mod := parseMod(name[:i])
		if mod == 0 {
			break
		}
		k.Mods |= mod
		name = name[i+1:]
	}
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && unicode.IsGraphic(r) {
		k.Code = unicode.ToLower(r)
		if k.Code != r && k.Mods&Ctrl == 0 {
			k.Mods |= Shift
		}
		return k, nil
	}
	name = strings.ToLower(name)
	for _, known := range keyNames {
		if known.name == name {
			return Key{Code: known.code, Mods: k.Mods | known.mods}, nil
		}
	}
	if digits, ok := strings.CutPrefix(name, "f"); ok {
		if n, err := strconv.ParseUint(digits, 10, 8); err == nil && n >= 1 && n <= functionKeys {
			k.Code = KeyF1 + rune(n) - 1
			return k, nil
		}
	}
	return Key{}, fmt.Errorf("unknown key %q; use one character or a name such as enter, escape, up or f5, after any of ctrl+, alt+, shift+ and cmd+", spelling)
}

func parseMod(name string) Mods {
	for _, known := range modNames {
		if strings.EqualFold(known.name, name) {
			return known.mod
		}
	}
	return 0
}

// String returns the one spelling of a key, however it was reported or written:
// "ctrl+alt+shift+cmd+x", "shift+a", "%" (not "shift+5", if the event says what
// it types). Look bindings up by it. It ignores the action and the lock keys.
func (k Key) String() string {
	code, mods := k.Code, k.Mods&^locks
	if mods&Meta != 0 {
		mods = mods&^Meta | Alt
	}
	switch shifted := k.shifted(); {
	case code == 0:
		return k.Text
	case unicode.IsUpper(code):
		code, mods = unicode.ToLower(code), mods|Shift
	case mods&Shift != 0 && shifted != code && !unicode.IsLetter(shifted):
		code, mods = shifted, mods&^Shift
	case mods&Shift != 0 && k.Text == string(code) && code != KeySpace && !unicode.IsLetter(code):
		mods &^= Shift // the code is the shifted character already
	}
	var s strings.Builder
	for _, known := range modNames {
		if mods&known.mod != 0 {
			s.WriteString(known.name + "+")
			mods &^= known.mod
		}
	}
	return s.String() + keyName(code)
}

func keyName(code rune) string {
	for _, known := range keyNames {
		if known.code == code && known.mods == 0 {
			return known.name
		}
	}
	switch {
	case code >= KeyF1 && code < KeyF1+functionKeys:
		return "f" + strconv.Itoa(int(code-KeyF1+1))
	case !isCharacter(code):
		return "key" + strconv.Itoa(int(code))
	}
	return string(code)
}

// isCharacter reports whether a key with this code types a character.
func isCharacter(code rune) bool {
	return code >= ' ' && code != KeyBackspace && (code < KeyInsert || code > lastFunctionalKey)
}

// shifted returns the key's character with Shift, as far as the event tells.
func (k Key) shifted() rune {
	if !isCharacter(k.Code) {
		return k.Code
	}
	if k.Shifted != 0 {
		return k.Shifted
	}
	if r, size := utf8.DecodeRuneInString(k.Text); k.Mods&Shift != 0 && size > 0 && size == len(k.Text) {
		return r
	}
	return unicode.ToUpper(k.Code)
}
