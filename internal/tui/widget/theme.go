// Package widget holds the parts that the terminal client's own screens are
// made of: a theme, a line editor, a picker and a dialog. They draw on a
// canvas and know nothing of the session.
package widget

import (
	"cmp"
	"image/color"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"cmux/internal/config"
	"cmux/internal/tui/host"
	"cmux/internal/vt"
)

// Theme gives a style to each role. Panel, Selected, Warning and Pill fill
// areas; the others are for text, and take the background that is there.
type Theme struct {
	Panel, Selected, Warning, Pill    vt.Style
	Text, Strong, Muted, Dim, Border  vt.Style
	Accent, Attention, Success, Error vt.Style
	// These mark the text of terminals. Match is the one that the cursor is on.
	Selection, Match, OtherMatch vt.Style

	// Flat means that there are no shades to fill areas with, so lines have to
	// part them: the host has 16 colours, or has not said what its own are.
	Flat bool
	// Foreground and Background are what programs see as the default colours.
	Foreground, Background color.RGBA

	profile colorprofile.Profile
	// What the theme puts in place of the host's own colours, where not zero.
	foreground, background vt.Color
	ansi                   [16]vt.Color
	// faint, where not zero, stands for faint text in the default colour. Some
	// terminals only darken that, which leaves black on white as it was.
	faint vt.Color
}

// NewTheme fits a theme to the host. The auto theme mixes its shades from the
// host's own colours; a named one replaces them.
func NewTheme(chosen config.Theme, caps host.Capabilities) *Theme {
	hostIsDark := caps.Background == nil || isDark(rgba(caps.Background))
	palette := chosen.Palette(hostIsDark)
	t := &Theme{profile: caps.Colors, Foreground: rgba(palette.Foreground), Background: rgba(palette.Background)}
	fixed := func(role string) bool { return chosen.Name != config.AutoTheme || chosen.Colors[role] != "" }
	if fixed("foreground") {
		t.foreground = Color(t.Foreground)
	} else if caps.Foreground != nil {
		t.Foreground = rgba(caps.Foreground)
	}
	if fixed("background") {
		t.background = Color(t.Background)
	} else if caps.Background != nil {
		t.Background = rgba(caps.Background)
	}
	roles := config.ColorRoles()
	for i, role := range roles[len(roles)-len(t.ansi):] {
		if fixed(role) {
			t.ansi[i] = Color(palette.ANSI[i])
		}
	}
	if !isDark(t.Background) && (caps.Background != nil || t.background != 0) {
		t.faint = Color(mix(t.Background, t.Foreground, 0.5))
	}
	t.Strong = vt.Style{Attrs: vt.Bold}
	if caps.Colors < colorprofile.ANSI256 || (caps.Background == nil && t.background == 0) {
		t.flatten()
		return t
	}

	shade := func(role string, own config.Color, toward color.RGBA, share float64) vt.Color {
		if fixed(role) {
			return Color(own)
		}
		return Color(mix(t.Background, toward, share))
	}
	t.Panel.Bg = shade("sidebar", palette.Sidebar, t.Foreground, 0.065)
	t.Selected.Bg = shade("border", palette.Border, t.Foreground, 0.16)
	t.Border.Fg = shade("border", palette.Border, t.Foreground, 0.24)
	t.Dim.Fg = Color(mix(t.Background, t.Foreground, 0.38))
	t.Muted.Fg = shade("muted", palette.Muted, t.Foreground, 0.64)
	t.Selection.Bg = shade("selection", palette.Selection, rgba(palette.Accent), 0.35)
	t.Warning.Bg = Color(mix(t.Background, rgba(palette.Attention), 0.2))
	// The 256 colours have no faint amber: the nearest are a dark red and a grey.
	if caps.Colors < colorprofile.TrueColor {
		const paleAmber = 223
		if t.Warning.Bg = vt.Indexed(paleAmber); isDark(t.Background) {
			t.Warning.Bg = t.Selected.Bg
		}
	}
	t.Accent.Fg, t.Attention.Fg = Color(palette.Accent), Color(palette.Attention)
	t.Success.Fg, t.Error.Fg = Color(palette.Success), Color(palette.Error)
	t.Pill = vt.Style{Fg: Color(t.Background), Bg: t.Accent.Fg, Attrs: vt.Bold}
	t.Match = vt.Style{Fg: Color(t.Background), Bg: t.Attention.Fg}
	t.OtherMatch = vt.Style{Fg: Color(t.Foreground), Bg: Color(mix(t.Background, rgba(palette.Attention), 0.4))}
	return t
}

// flatten uses only what is legible on any background.
func (t *Theme) flatten() {
	const red, green, yellow, cyan = 1, 2, 3, 6
	t.Flat = true
	t.Selected.Attrs, t.Selection.Attrs = vt.Inverse, vt.Inverse
	t.Muted.Attrs, t.Dim.Attrs, t.Border.Attrs = vt.Faint, vt.Faint, vt.Faint
	t.Accent.Fg, t.Attention.Fg = vt.Indexed(cyan), vt.Indexed(yellow)
	t.Success.Fg, t.Error.Fg = vt.Indexed(green), vt.Indexed(red)
	t.Pill = vt.Style{Fg: vt.Indexed(0), Bg: t.Accent.Fg}
	t.Match = vt.Style{Fg: vt.Indexed(0), Bg: t.Attention.Fg}
	t.OtherMatch = t.Pill
}

// OwnsBackground reports whether the theme replaces the host's background.
func (t *Theme) OwnsBackground() bool { return t.background != 0 }

// Recolor turns any style into one for this host: in the theme's colours, and
// within the host's depth.
func (t *Theme) Recolor(s vt.Style) vt.Style {
	if t.faint != 0 && s.Fg == 0 && s.Attrs&(vt.Faint|vt.Inverse) == vt.Faint {
		s.Fg, s.Attrs = t.faint, s.Attrs&^vt.Faint
	}
	s.Fg, s.Bg = t.convert(s.Fg, t.foreground), t.convert(s.Bg, t.background)
	s.UnderlineColor = t.convert(s.UnderlineColor, 0)
	return s
}

func (t *Theme) convert(c, byDefault vt.Color) vt.Color {
	if c == 0 {
		c = byDefault
	} else if n, indexed := c.Index(); indexed && int(n) < len(t.ansi) && t.ansi[n] != 0 {
		c = t.ansi[n]
	}
	// A terminal that claims only 16 colours nearly always takes 256.
	if r, g, b, ok := c.RGB(); ok && t.profile < colorprofile.TrueColor {
		return vt.Indexed(uint8(ansi.Convert256(color.RGBA{r, g, b, 0xff})))
	}
	return c
}

// Recede restyles a cell that lies behind a dialog. Its colour goes, because
// some terminals draw a faint colour darker, which stands out on a light background.
func (t *Theme) Recede(s *vt.Style) {
	filled := s.Bg != 0 || s.Attrs&vt.Inverse != 0
	*s = vt.Style{Fg: t.Dim.Fg, Attrs: t.Dim.Attrs | s.Attrs&(vt.Italic|vt.Hidden)}
	if filled {
		s.Bg = t.Panel.Bg
	}
}

// Reverse restyles a cell of a terminal whose default colours are swapped.
func (t *Theme) Reverse(s *vt.Style) {
	if s.Fg == 0 && s.Bg == 0 {
		s.Attrs ^= vt.Inverse // which is right also where the host's colours are unknown
		return
	}
	s.Fg, s.Bg = cmp.Or(s.Fg, Color(t.Background)), cmp.Or(s.Bg, Color(t.Foreground))
}

// Highlight lays one of the filling styles over a cell's own.
func Highlight(with vt.Style) func(*vt.Style) {
	return func(s *vt.Style) {
		if with.Bg == 0 {
			s.Attrs ^= with.Attrs
			return
		}
		// A colour chosen for another background may not be legible on this one.
		if with.Fg != 0 || s.Bg != 0 {
			s.Fg = with.Fg
		}
		s.Bg, s.Attrs = with.Bg, s.Attrs&^vt.Inverse
	}
}

// Bold returns a style in bold.
func Bold(s vt.Style) vt.Style {
	s.Attrs |= vt.Bold
	return s
}

// Color converts any colour.
func Color(c color.Color) vt.Color {
	channels := rgba(c)
	return vt.RGB(channels.R, channels.G, channels.B)
}

func rgba(c color.Color) color.RGBA { return color.RGBAModel.Convert(c).(color.RGBA) }

func isDark(c color.RGBA) bool { return color.GrayModel.Convert(c).(color.Gray).Y < 0x80 }

func mix(from, to color.RGBA, share float64) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.RGBA{channel(from.R, to.R), channel(from.G, to.G), channel(from.B, to.B), 0xff}
}
