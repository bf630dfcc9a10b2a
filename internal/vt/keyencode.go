package vt

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// EncodeKey returns what the program should read for a key, or nothing.
func (m Modes) EncodeKey(k Key) []byte {
	if m.KeyFlags&ReportKeyActions == 0 {
		if k.Action == KeyRelease {
			return nil
		}
		k.Action = KeyPress
	}
	if lower := unicode.ToLower(k.Code); lower != k.Code {
		k.Code, k.Shifted, k.Mods = lower, k.Code, k.Mods|Shift
	}
	if isModifierKey(k.Code) && m.KeyFlags&ReportAllKeys == 0 {
		return nil
	}
	if m.KeyFlags&(DisambiguateKeys|ReportKeyActions|ReportAllKeys) != 0 {
		return m.encodeKitty(k)
	}
	return m.encodeLegacy(k)
}

func isModifierKey(code rune) bool {
	return code >= KeyLeftShift && code <= lastFunctionalKey || code >= KeyCapsLock && code <= KeyNumLock
}

// Typed returns the text that a key types: none with Ctrl, Alt or Cmd.
func (k Key) Typed() string {
	if k.Mods&^(Shift|locks) != 0 && k.Code != 0 {
		return ""
	}
	code := mainKey(k.Code)
	switch {
	case k.Text != "" && (code == 0 || isCharacter(code)):
		return strings.Map(func(r rune) rune { return pick(isControl(r), -1, r) }, k.Text)
	case !isCharacter(code):
		return ""
	case k.Mods&Shift != 0 && code == k.Code:
		return string(k.shifted())
	case k.Mods&CapsLock != 0:
		return string(unicode.ToUpper(code))
	}
	return string(code)
}

var keypadTwins = [...]rune{
	'0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '.', '/', '*', '-', '+', KeyEnter, '=', ',',
	KeyLeft, KeyRight, KeyUp, KeyDown, KeyPageUp, KeyPageDown, KeyHome, KeyEnd, KeyInsert, KeyDelete,
}

// applicationKeypad holds the final bytes of the keys from KeyPad0 to KeyPadSeparator.
const applicationKeypad = "pqrstuvwxynojmkMXl"

// mainKey returns a keypad key's twin on the main keyboard, and any other key as it is.
func mainKey(code rune) rune {
	if code >= KeyPad0 && code <= KeyPadDelete {
		return keypadTwins[code-KeyPad0]
	}
	return code
}

// functionalKeys holds the number and final byte of the keys from KeyInsert to
// F12 that have a sequence from before CSI u.
var functionalKeys = [...]struct {
	number rune
	final  byte
}{
	{2, '~'}, {3, '~'}, {1, 'D'}, {1, 'C'}, {1, 'A'}, {1, 'B'}, {5, '~'}, {6, '~'}, {1, 'H'}, {1, 'F'},
	KeyF1 - KeyInsert: {1, 'P'}, {1, 'Q'}, {13, '~'}, {1, 'S'},
	{15, '~'}, {17, '~'}, {18, '~'}, {19, '~'}, {20, '~'}, {21, '~'}, {23, '~'}, {24, '~'},
}

// keySequence returns the number and final byte of a key in the kitty protocol.
func keySequence(code rune) (number rune, final byte) {
	if i := int(code - KeyInsert); i >= 0 && i < len(functionalKeys) && functionalKeys[i].final != 0 {
		return functionalKeys[i].number, functionalKeys[i].final
	}
	if code == KeyPadBegin {
		return 1, 'E'
	}
	return code, 'u'
}

// csi builds a sequence from fields, leaving off those at the end that say nothing.
func csi(final byte, fields ...string) []byte {
	params := strings.TrimRight(strings.Join(fields, ";"), ";")
	if params == "1" && final != 'u' {
		params = ""
	}
	return append([]byte("\x1b["+params), final)
}

func number(r rune) string { return strconv.Itoa(int(r)) }

func modsField(mods Mods) string { return pick(mods == 0, "", number(rune(mods)+1)) }

func (m Modes) encodeKitty(k Key) []byte {
	text := k.Typed()
	if k.Code == 0 && (m.KeyFlags&ReportAllKeys == 0 || m.KeyFlags&ReportKeyText == 0) {
		return []byte(pick(k.Action == KeyRelease, "", text))
	}
	if m.KeyFlags&ReportAllKeys == 0 {
		// These keep their bytes, so that "reset" can be typed after a crash.
		plain := k.Mods&^locks == 0 && (k.Code == KeyEnter || k.Code == KeyTab || k.Code == KeyBackspace)
		switch {
		case plain && k.Action == KeyRelease:
			return nil
		case k.Action != KeyRelease && text != "":
			return []byte(text)
		case plain, m.KeyFlags&DisambiguateKeys == 0 && k.Action == KeyPress && (isCharacter(k.Code) || k.Code == KeyEscape && k.Mods == 0):
			return m.encodeLegacy(k)
		}
	}

	code, final := keySequence(k.Code)
	key, mods, codePoints := number(code), modsField(k.Mods), ""
	if m.KeyFlags&ReportAlternateKeys != 0 && isCharacter(k.Code) {
		shifted := pick(k.Mods&Shift != 0 && k.shifted() != k.Code, number(k.shifted()), "")
		base := pick(k.Base != 0 && k.Base != k.Code, number(k.Base), "")
		key = strings.TrimRight(key+":"+shifted+":"+base, ":")
	}
	if k.Action != KeyPress {
		mods = cmp.Or(mods, "1") + ":" + number(rune(k.Action)+1)
	}
	if m.KeyFlags&ReportKeyText != 0 && k.Action != KeyRelease {
		for _, r := range text {
			codePoints += ":" + number(r)
		}
	}
	return csi(final, key, mods, strings.TrimPrefix(codePoints, ":"))
}

// encodeLegacy encodes a key as xterm does.
func (m Modes) encodeLegacy(k Key) []byte {
	// With Num Lock on, or a client that does not say, the keypad types as usual.
	if i := int(k.Code - KeyPad0); m.AppKeypad && k.Mods == 0 && k.Text == "" && i >= 0 && i < len(applicationKeypad) {
		return []byte{esc, 'O', applicationKeypad[i]}
	}
	text, mods := k.Typed(), k.Mods&^locks
	if mods&Meta != 0 {
		mods = mods&^Meta | Alt
	}
	k.Code = mainKey(k.Code)
	switch {
	case k.Code >= KeyInsert && k.Code <= lastFunctionalKey:
		return m.encodeFunctional(k.Code, mods)
	case k.Code == KeyTab && mods == Shift:
		return []byte("\x1b[Z")
	case k.Code == 0, text != "" && (m.OtherKeys < 2 || k.Code != KeySpace || mods == 0):
		return []byte(text)
	}

	char := pick(mods&Shift != 0, k.shifted(), k.Code)
	control, isMapped := controlCode(char)
	if !isMapped && char > del {
		control, isMapped = controlCode(k.Base)
	}
	// Level 1 changes only the keys whose modifiers would otherwise be lost.
	lost := mods&Ctrl != 0 && !isMapped || mods&(Super|Hyper) != 0 || mods&Shift != 0 && (k.Code == KeyEnter || k.Code == KeyEscape)
	if m.OtherKeys == 2 && mods != 0 || m.OtherKeys == 1 && lost {
		return fmt.Appendf(nil, "\x1b[27;%s;%d~", modsField(mods), char)
	}
	if mods&(Super|Hyper) != 0 {
		return nil
	}
	prefix := pick(mods&Alt != 0, "\x1b", "")
	switch {
	case k.Code == KeyTab && mods&Shift != 0:
		return []byte(prefix + "\x1b[Z")
	case k.Code == KeyEnter && m.NewLine:
		return []byte(prefix + "\r\n")
	case mods&Ctrl != 0 && isMapped:
		char = control
	}
	return []byte(prefix + string(char))
}

// controlCode returns what Ctrl makes of a character.
func controlCode(char rune) (rune, bool) {
	switch {
	case char >= '@' && char <= '~', char == ' ':
		return char & 0x1f, true
	case char == '2':
		return 0, true
	case char >= '3' && char <= '7':
		return char - '3' + esc, true
	case char == '/' || char == '-':
		return 0x1f, true
	case char == '8' || char == '?':
		return del, true
	case char == KeyBackspace:
		return '\b', true
	}
	return 0, false
}

func (m Modes) encodeFunctional(code rune, mods Mods) []byte {
	if code >= KeyF1+12 && code < KeyF1+functionKeys { // terminfo has these as F1 to F12 with Shift, then Ctrl
		mods |= pick(code < KeyF1+24, Shift, Ctrl)
		code = KeyF1 + (code-KeyF1)%12
	}
	n, final := keySequence(code)
	switch code {
	case KeyF1 + 2:
		n, final = 1, 'R'
	case KeyMenu:
		n, final = 29, '~'
	}
	switch {
	case final == 'u':
		return nil
	case mods == 0 && final != '~' && (m.AppCursor || final >= 'P'):
		return []byte{esc, 'O', final}
	}
	return csi(final, number(n), modsField(mods))
}
