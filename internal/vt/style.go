package vt

import "strconv"

// Color is the default colour (the zero value), a palette index or an RGB value.
type Color uint32

const (
	colorBits       = 25
	colorRGB  Color = 1 << 24
)

// Indexed returns entry n of the 256-colour palette.
func Indexed(n uint8) Color { return Color(n) + 1 }

// RGB returns a true colour.
func RGB(r, g, b uint8) Color { return colorRGB | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index returns the palette entry, if c is one.
func (c Color) Index() (n uint8, ok bool) { return uint8(c - 1), c != 0 && c&colorRGB == 0 }

// RGB returns the components, if c is a true colour.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	return uint8(c >> 16), uint8(c >> 8), uint8(c), c&colorRGB != 0
}

// Attrs is a set of text attributes.
type Attrs uint8

// The text attributes.
const (
	Bold Attrs = 1 << iota
	Faint
	Italic
	Blink
	Inverse
	Hidden
	Strike
	Overline
)

// Underline is an underline's shape, numbered as in SGR 4:n.
type Underline uint8

// The underline shapes.
const (
	NoUnderline Underline = iota
	SingleUnderline
	DoubleUnderline
	CurlyUnderline
	DottedUnderline
	DashedUnderline
)

// Style is how text looks. The zero value is the default look.
type Style struct {
	Fg, Bg         Color
	UnderlineColor Color
	Attrs          Attrs
	Underline      Underline
}

// attrCodes holds the SGR parameter of each bit of Attrs.
var attrCodes = [...]string{";1", ";2", ";3", ";5", ";7", ";8", ";9", ";53"}

// AppendSGR appends the sequence that selects s, whatever the style before it.
func (s Style) AppendSGR(dst []byte) []byte {
	return append(s.appendParams(append(dst, "\x1b["...)), 'm')
}

func (s Style) appendParams(dst []byte) []byte {
	dst = append(dst, '0')
	for bit, code := range attrCodes {
		if s.Attrs&(1<<bit) != 0 {
			dst = append(dst, code...)
		}
	}
	if s.Underline == SingleUnderline {
		dst = append(dst, ";4"...)
	} else if s.Underline != NoUnderline {
		dst = append(dst, ';', '4', ':', '0'+byte(s.Underline))
	}
	dst = s.Fg.appendParams(dst, 30)
	dst = s.Bg.appendParams(dst, 40)
	return s.UnderlineColor.appendParams(dst, 50)
}

// appendParams appends c as a foreground (base 30), background (40) or
// underline (50) colour. The last has no short forms, and uses colons so that a
// terminal without it skips the whole colour.
func (c Color) appendParams(dst []byte, base int) []byte {
	if c == 0 {
		return dst
	}
	n, indexed := c.Index()
	dst = append(dst, ';')
	switch {
	case indexed && n < 8 && base != 50:
		return strconv.AppendInt(dst, int64(base+int(n)), 10)
	case indexed && n < 16 && base != 50:
		return strconv.AppendInt(dst, int64(base+60+int(n)-8), 10)
	}
	separator := byte(';')
	if base == 50 {
		separator = ':'
	}
	dst = append(strconv.AppendInt(dst, int64(base+8), 10), separator)
	if indexed {
		return strconv.AppendInt(append(dst, '5', separator), int64(n), 10)
	}
	dst = append(dst, '2')
	if base == 50 {
		dst = append(dst, ':') // the empty colour space
	}
	r, g, b, _ := c.RGB()
	for _, v := range [...]uint8{r, g, b} {
		dst = strconv.AppendInt(append(dst, separator), int64(v), 10)
	}
	return dst
}

// styleID is a style packed into one word. It describes itself, so setting a
// colour looks nothing up, and there is no table for output to fill. The two
// things that do not fit, and that few cells have, are in an extra.
//
// The layout is part of the page format: foreground, attributes, underline,
// two flags, background, from the lowest bit up.
type styleID uint64

const (
	attrsShift     = colorBits
	underlineShift = attrsShift + 8
	bgShift        = underlineShift + 5

	fgMask        styleID = 1<<colorBits - 1
	underlineMask styleID = 7 << underlineShift
	hasExtra      styleID = 8 << underlineShift
	protected     styleID = 16 << underlineShift // from selective erase
	bgMask                = fgMask << bgShift
)

// extra is the rare part of a style. It is immutable, and shared by the cells that have it.
type extra struct {
	UnderlineColor Color
	Link           string
}

func (s Style) id() styleID {
	return styleID(s.Fg) | styleID(s.Attrs)<<attrsShift | styleID(s.Underline)<<underlineShift | styleID(s.Bg)<<bgShift
}

func (id styleID) style(underlineColor Color) Style {
	return Style{
		Fg:             Color(id & fgMask),
		Bg:             Color(id & bgMask >> bgShift),
		UnderlineColor: underlineColor,
		Attrs:          Attrs(id >> attrsShift),
		Underline:      min(Underline(id&underlineMask>>underlineShift), DashedUnderline),
	}
}

// pen is the style that text is written with.
type pen struct {
	ID    styleID
	Extra *extra // set when ID has hasExtra
}

func newPen(id styleID, e extra) pen {
	if e == (extra{}) {
		return pen{ID: id &^ hasExtra}
	}
	shared := e // only this branch allocates
	return pen{id | hasExtra, &shared}
}

func (p pen) extra() extra {
	if p.Extra == nil {
		return extra{}
	}
	return *p.Extra
}
