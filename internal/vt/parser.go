package vt

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// The parser follows ECMA-48 and the state machine of DEC's VT500 series, for
// UTF-8: there are no 8-bit controls. It touches no screen. It can stop after
// any byte, so all that it knows is in a parser.

type parserState uint8

const (
	inText   parserState = iota
	inEscape             // after ESC
	inCSI
	inString       // OSC, DCS, APC, SOS or PM
	inStringEscape // after ESC in a string
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

type parser struct {
	State   parserState
	Partial []byte // the start of a rune

	Private      byte // '<', '=', '>' or '?' before the parameters
	Intermediate byte
	Invalid      bool // the sequence is malformed or too long: read it to its end, and ignore it
	Params       [maxParams]uint16
	Count        uint8  // of Params
	InParam      bool   // another parameter is being read
	Value        uint32 // of that one
	Colons       uint32 // bit i is set if a colon comes before parameter i

	Introducer byte // of the string: ']' for OSC, 'P' for DCS, '_' for APC
	String     []byte
}

// param returns parameter i, or 0 if there is none.
func (p *parser) param(i int) int {
	if i >= int(p.Count) {
		return 0
	}
	return int(p.Params[i])
}

// count returns parameter i for a sequence in which none and 0 both mean 1.
func (p *parser) count(i int) int { return max(p.param(i), 1) }

func (p *parser) begin(state parserState) {
	p.State, p.Private, p.Intermediate, p.Invalid, p.Count, p.Colons = state, 0, 0, false, 0, 0
	p.InParam, p.Value = false, 0
}

func (p *parser) collect(b byte) {
	p.Invalid = p.Invalid || p.Intermediate != 0
	p.Intermediate = b
}

// Write interprets a program's output. It never fails.
func (t *Terminal) Write(data []byte) (int, error) {
	p := &t.parser
	t.rang = false
	rest := t.finishRune(slices.Clip(data)) // short copies read up to the capacity
	for len(rest) > 0 {
		switch p.State {
		case inText:
			rest = t.parseText(rest)
		case inCSI:
			rest = t.parseCSI(rest)
		case inString:
			rest = t.parseString(rest)
		case inStringEscape:
			if rest[0] == '\\' {
				t.endString("\x1b\\")
				rest = rest[1:]
			} else {
				p.dropString()
				p.begin(inEscape)
			}
		default:
			rest = t.parseEscape(rest)
		}
	}
	return len(data), nil
}

// finishRune completes a rune that the last Write cut, and returns the rest of data.
func (t *Terminal) finishRune(data []byte) []byte {
	p := &t.parser
	for len(p.Partial) > 0 && len(data) > 0 {
		if !utf8.RuneStart(data[0]) {
			if p.Partial, data = append(p.Partial, data[0]), data[1:]; !utf8.FullRune(p.Partial) {
				continue
			}
		}
		for _, r := range string(p.Partial) {
			t.printRune(r)
		}
		p.Partial = p.Partial[:0]
	}
	return data
}

func (t *Terminal) parseText(data []byte) []byte {
	for len(data) > 0 {
		switch b := data[0]; {
		case b-' ' < del-' ':
			n := asciiPrefix(data)
			t.printASCII(data[:n])
			data = data[n:]
		case b == '\r' && len(data) > 1 && data[1] == '\n':
			t.printer.Last = 0
			t.carriageReturn()
			t.index()
			data = data[2:]
		case b == esc && len(data) > 1 && data[1] == '[':
			if n := t.cursor.Pen.commonGraphics(data[2:]); n > 0 {
				t.printer.Last, data = 0, data[2+n:]
				continue
			}
			t.parser.begin(inCSI)
			if data = t.parseCSI(data[2:]); t.parser.State != inText {
				return data
			}
		case b == esc:
			t.parser.begin(inEscape)
			return data[1:]
		case b < utf8.RuneSelf:
			t.control(b)
			data = data[1:]
		default:
			n := t.printUnicode(data)
			if n == 0 {
				t.parser.Partial = append(t.parser.Partial, data...)
				return nil
			}
			data = data[n:]
		}
	}
	return nil
}

// interrupt handles a control character in the middle of a sequence.
func (t *Terminal) interrupt(b byte) {
	switch b {
	case esc:
		t.parser.begin(inEscape)
	case can, sub:
		t.parser.State = inText
	default:
		t.control(b)
	}
}

func (t *Terminal) parseEscape(data []byte) []byte {
	p := &t.parser
	switch b := data[0]; {
	case b >= utf8.RuneSelf:
		p.State = inText
		return data
	case b < ' ' || b == del:
		t.interrupt(b)
	case b < '0':
		p.collect(b)
	case p.Intermediate == 0 && b == '[':
		p.begin(inCSI)
	case p.Intermediate == 0 && (b == ']' || b == 'P' || b == '_' || b == 'X' || b == '^'):
		p.State, p.Introducer = inString, b
	default:
		p.State = inText
		if !p.Invalid {
			t.escape(p.Intermediate, b)
		}
	}
	return data[1:]
}

func (t *Terminal) parseCSI(data []byte) []byte {
	p := &t.parser
	for i, b := range data {
		if digit := b - '0'; digit <= 9 {
			p.Value, p.InParam = min(p.Value*10+uint32(digit), maxParamValue), true
			continue
		}
		switch {
		case b-'@' < del-'@':
			p.State = inText
			if p.InParam {
				p.endParam()
			}
			if !p.Invalid {
				t.dispatchCSI(b, data[i+1:])
			}
			return data[i+1:]
		case b == ';' || b == ':':
			p.endParam()
			p.Colons |= uint32(';'-b) << p.Count
			p.InParam = true
		case b >= utf8.RuneSelf:
			p.State = inText
			return data[i:]
		case b < ' ' || b == del:
			t.interrupt(b)
			return data[i+1:]
		case b < '0':
			if p.InParam {
				p.endParam()
			}
			p.collect(b)
		default:
			p.Invalid = p.Invalid || p.Private != 0 || p.InParam || p.Intermediate != 0
			p.Private = b
		}
	}
	return nil
}

func (p *parser) endParam() {
	if p.Count >= maxParams || p.Intermediate != 0 {
		p.Invalid = true
	} else {
		p.Params[p.Count] = uint16(p.Value)
		p.Count++
	}
	p.Value, p.InParam = 0, false
}

func (t *Terminal) parseString(data []byte) []byte {
	p := &t.parser
	n := asciiPrefix(data)
	for n < len(data) && data[n] >= ' ' {
		n++
	}
	p.addToString(data[:n])
	if n == len(data) {
		return nil
	}
	switch data[n] {
	case esc:
		p.State = inStringEscape
	case can, sub:
		p.dropString()
	case bel:
		if p.Introducer == ']' {
			t.endString("\a")
		}
	}
	return data[n+1:]
}

// addToString keeps as much of a string as its kind allows.
func (p *parser) addToString(text []byte) {
	for len(text) > 0 && !p.Invalid {
		limit := maxStringBytes
		if p.Introducer == ']' && bytes.HasPrefix(p.String, []byte("52;")) {
			limit = maxClipboard
		}
		n := min(len(text), max(limit-len(p.String), 0))
		p.String, p.Invalid, text = append(p.String, text[:n]...), n == 0, text[n:]
	}
}

func (t *Terminal) endString(terminator string) {
	p := &t.parser
	text := string(p.String)
	p.dropString()
	switch {
	case p.Introducer == '_':
		t.refuseImage(text)
	case p.Invalid:
	case p.Introducer == ']':
		t.dispatchOSC(text, terminator)
	case p.Introducer == 'P':
		t.dispatchDCS(text)
	}
}

func (p *parser) dropString() {
	p.State, p.String = inText, p.String[:0]
	if cap(p.String) > maxTitleBytes {
		p.String = nil
	}
}
