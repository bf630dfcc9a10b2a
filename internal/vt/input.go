package vt

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Button is a mouse button or a direction of the wheel.
type Button uint8

// The buttons.
const (
	NoButton Button = iota
	LeftButton
	MiddleButton
	RightButton
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
	BackButton
	ForwardButton
)

// MouseAction is what the mouse did.
type MouseAction uint8

// The mouse actions. A step of the wheel is a press.
const (
	MousePress MouseAction = iota
	MouseRelease
	MouseMotion // with the button that is held, if any
)

// Mouse is a mouse event at a cell of the screen, counted from 0.
type Mouse struct {
	X, Y   int
	Button Button
	Action MouseAction
	Mods   Mods
}

// wheelRows is how many arrow keys stand for one step of the wheel.
const wheelRows = 3

// buttonCodes holds each Button's number in a report.
var buttonCodes = [...]int{3, 0, 1, 2, 64, 65, 66, 67, 128, 129}

// EncodeMouse returns the report for an event, or nothing if the program did not
// ask. With reports off, the wheel on the alternate screen gives arrow keys.
func (m Modes) EncodeMouse(e Mouse) []byte {
	wheel := e.Button >= WheelUp && e.Button <= WheelRight
	if int(e.Button) >= len(buttonCodes) || wheel && e.Action != MousePress {
		return nil
	}
	if m.Mouse == MouseOff && m.AltScreen && m.AlternateScroll && (e.Button == WheelUp || e.Button == WheelDown) {
		arrow := Modes{AppCursor: m.AppCursor}.EncodeKey(Key{Code: pick(e.Button == WheelUp, KeyUp, KeyDown)})
		return []byte(strings.Repeat(string(arrow), wheelRows))
	}
	needed, code := MouseX10, buttonCodes[e.Button]
	switch {
	case e.Action == MouseMotion:
		needed, code = pick(e.Button == NoButton, MouseAny, MouseButton), code+32
	case e.Action == MouseRelease:
		needed, code = MouseNormal, pick(m.MouseFormat == mouseSGR, code, 3)
	case e.Button > RightButton:
		needed = MouseNormal
	}
	if m.Mouse < needed {
		return nil
	}
	if m.Mouse != MouseX10 {
		code += int(e.Mods&(Shift|Alt|Ctrl)) << 2
	}
	x, y := max(e.X, 0)+1, max(e.Y, 0)+1
	switch m.MouseFormat {
	case mouseSGR:
		return fmt.Appendf(nil, "\x1b[<%d;%d;%d%c", code, x, y, pick(e.Action == MouseRelease, 'm', 'M'))
	case mouseURXVT:
		return fmt.Appendf(nil, "\x1b[%d;%d;%dM", code+32, x, y)
	case mouseUTF8:
		return fmt.Appendf(nil, "\x1b[M%c%c%c", code+32, x+32, y+32)
	}
	if max(x, y)+32 > 255 && e.Action != MouseRelease {
		return nil // beyond what a byte can say; a release must still end its drag
	}
	return []byte{esc, '[', 'M', byte(code + 32), byte(min(x+32, 255)), byte(min(y+32, 255))}
}

// EncodeFocus returns the focus report, or nothing if the program did not ask.
func (m Modes) EncodeFocus(focused bool) []byte {
	if !m.FocusEvents {
		return nil
	}
	return []byte{esc, '[', pick[byte](focused, 'I', 'O')}
}

// EncodePaste returns pasted text as the program should read it. Line ends become
// CR, as if typed. Other control characters but Tab are dropped, so the text can
// neither close its own brackets nor interrupt the program.
func (m Modes) EncodePaste(text string) []byte {
	const open, end = "\x1b[200~", "\x1b[201~"
	out := make([]byte, 0, len(open)+len(text)+len(end))
	if m.BracketedPaste {
		out = append(out, open...)
	}
	for i, data := 0, []byte(text); i < len(text); {
		plain, _ := printablePrefix(data[i:])
		out, i = append(out, text[i:i+plain]...), i+plain
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case size == 0, r == '\n' && i > 0 && text[i-1] == '\r':
		case r == '\n' || r == '\r':
			out = append(out, '\r')
		case r == '\t' || !isControl(r):
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	if m.BracketedPaste {
		out = append(out, end...)
	}
	return out
}
