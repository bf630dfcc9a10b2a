package vt

// commonGraphics is the fast path for a reset or one of the eight text colours,
// which are most of all sequences. data is what follows CSI; it returns how much
// of that it took, or 0. It is small enough to inline.
func (p *pen) commonGraphics(data []byte) int {
	switch {
	case len(data) < 3 || p.Extra != nil:
	case data[1] == 'm' && data[0] == '0':
		p.ID &= protected
		return 2
	case data[2] == 'm' && data[0] == '3' && data[1]-'0' < 8:
		p.ID = p.ID&^fgMask | styleID(Indexed(data[1]-'0'))
		return 3
	}
	return 0
}

// selectGraphics is SGR.
func (t *Terminal) selectGraphics() {
	p := &t.parser
	if p.Count <= 1 && p.param(0) == 0 && t.cursor.Pen.Extra == nil {
		t.cursor.Pen.ID &= protected
		return
	}
	old := t.cursor.Pen.extra()
	id, rare := t.cursor.Pen.ID, old
	for i := 0; i == 0 || i < int(p.Count); i++ {
		code, subs := p.param(i), 0
		for p.Colons>>(i+subs+1)&1 != 0 {
			subs++
		}
		switch {
		case code == 0:
			id, rare.UnderlineColor = id&(protected|hasExtra), 0
		case code >= 30 && code <= 37:
			id = id&^fgMask | styleID(Indexed(uint8(code-30)))
		case code == 39:
			id &^= fgMask
		case code == 38 || code == 48 || code == 58:
			color, used, ok := p.color(i+1, subs)
			subs = used
			switch {
			case !ok:
			case code == 38:
				id = id&^fgMask | styleID(color)
			case code == 48:
				id = id&^bgMask | styleID(color)<<bgShift
			default:
				rare.UnderlineColor = color
			}
		case code >= 40 && code <= 47:
			id = id&^bgMask | styleID(Indexed(uint8(code-40)))<<bgShift
		case code == 49:
			id &^= bgMask
		case code >= 90 && code <= 97:
			id = id&^fgMask | styleID(Indexed(uint8(code-90+8)))
		case code >= 100 && code <= 107:
			id = id&^bgMask | styleID(Indexed(uint8(code-100+8)))<<bgShift
		case code == 4 && subs > 0:
			if shape := p.param(i + 1); shape <= int(DashedUnderline) {
				id = id.underlined(Underline(shape))
			}
		case code == 4:
			id = id.underlined(SingleUnderline)
		case code == 21:
			id = id.underlined(DoubleUnderline)
		case code == 24:
			id = id.underlined(NoUnderline)
		case code == 59:
			rare.UnderlineColor = 0
		case code < len(attrChanges):
			change := attrChanges[code]
			id = id&^(styleID(change.off)<<attrsShift) | styleID(change.on)<<attrsShift
		}
		i += subs
	}
	if rare.UnderlineColor == old.UnderlineColor {
		t.cursor.Pen.ID = id
	} else {
		t.cursor.Pen = newPen(id, rare)
	}
}

var attrChanges = [...]struct{ on, off Attrs }{
	1: {on: Bold}, 2: {on: Faint}, 3: {on: Italic}, 5: {on: Blink}, 6: {on: Blink},
	7: {on: Inverse}, 8: {on: Hidden}, 9: {on: Strike}, 53: {on: Overline},
	22: {off: Bold | Faint}, 23: {off: Italic}, 25: {off: Blink},
	27: {off: Inverse}, 28: {off: Hidden}, 29: {off: Strike}, 55: {off: Overline},
}

func (id styleID) underlined(shape Underline) styleID {
	return id&^underlineMask | styleID(shape)<<underlineShift
}

// color reads 5;n or 2;r;g;b from parameter i on, and returns how many parameters
// that took. With colons (subs of them), a colour space may come before r.
func (p *parser) color(i, subs int) (c Color, used int, ok bool) {
	available := int(p.Count) - i
	if subs > 0 {
		available = subs
	}
	switch p.param(i) {
	case 5:
		n := p.param(i + 1)
		return Indexed(uint8(n)), pick(subs > 0, subs, 2), available >= 2 && n < 256
	case 2:
		if subs > 4 {
			i++
		}
		r, g, b := p.param(i+1), p.param(i+2), p.param(i+3)
		return RGB(uint8(r), uint8(g), uint8(b)), pick(subs > 0, subs, 4), available >= 4 && r|g|b < 256
	}
	return 0, available, false
}
