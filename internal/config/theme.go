package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// AutoTheme is "dark" or "light", whichever the host terminal or desktop is.
const AutoTheme = "auto"

// Theme is a named palette and the user's changes to it.
type Theme struct {
	Name   string
	Colors map[string]string // by role
}

// Color is "#rrggbb". It implements image/color.Color.
type Color string

// RGB returns the three channels.
func (c Color) RGB() (r, g, b uint8) {
	n, _ := strconv.ParseUint(strings.TrimPrefix(string(c), "#"), 16, 24)
	return uint8(n >> 16), uint8(n >> 8), uint8(n)
}

// RGBA implements image/color.Color.
func (c Color) RGBA() (r, g, b, a uint32) {
	red, green, blue := c.RGB()
	return uint32(red) * 0x101, uint32(green) * 0x101, uint32(blue) * 0x101, 0xffff
}

// Palette gives a colour to each role. The terminal client leaves the colours
// of terminals' own text to its host.
type Palette struct {
	Background Color     `json:"background"`
	Foreground Color     `json:"foreground"`
	Sidebar    Color     `json:"sidebar"` // behind the sidebar, tabs and dialogs
	Border     Color     `json:"border"`
	Muted      Color     `json:"muted"` // secondary text
	Selection  Color     `json:"selection"`
	Accent     Color     `json:"accent"`    // focus
	Attention  Color     `json:"attention"` // unread, needs input
	Success    Color     `json:"success"`
	Error      Color     `json:"error"`
	ANSI       [16]Color `json:"ansi"`
}

// IsDark reports whether the background is dark.
func (p Palette) IsDark() bool {
	r, g, b := p.Background.RGB()
	return 299*int(r)+587*int(g)+114*int(b) < 128_000
}

// ColorRoles lists the names that the "colors" setting takes.
func ColorRoles() []string {
	return strings.Fields(`background foreground sidebar border muted selection accent attention success error
		black red green yellow blue magenta cyan white
		brightBlack brightRed brightGreen brightYellow brightBlue brightMagenta brightCyan brightWhite`)
}

// themes spells each palette in the order of ColorRoles.
var themes = [...]struct{ name, colors string }{
	{"dark", `14161b d9dde5 1b1e25 2c313c 8b93a3 2f4368 6ea8fe f2b85c 6fcf97 f47a7a
		23272f f0717a 8ad08f e8c277 6ea8fe c79bf2 62c9d6 c5cad4 6b7385 ff8f96 a5e3a9 f7d795 93bfff d9b6ff 86dfea f4f6fa`},
	{"light", `ffffff 22262e f3f4f7 d9dce3 636b7a c6dbfb 2563d9 a86200 1a7f4b c9303c
		22262e c9303c 1a7f4b 946200 2563d9 8a45c9 0d7a8a b4b9c4 636b7a e0434f 22965a ad7500 3b7bf0 a05ce0 1192a5 e3e6ec`},
	{"midnight", `0d1226 ccd5f5 121935 242e57 8490c0 2b3b78 9d8cff ffc777 7fdca4 ff7d95
		1a2244 ff7d95 7fdca4 ffd38a 7aa5ff c59bff 72d7f0 bcc5e8 626ea3 ff9db0 9febbd ffe2b0 9fbeff d8baff 9be6f8 eef1ff`},
	{"forest", `141b18 d5e0d6 19231f 2a3a33 88a092 2c4d3f 7ccf9e e9c06b 9ad67d ee8272
		202c27 ee8272 9ad67d e0c479 7db4d8 cf9fcb 76cdbd c2cfc4 647b6f f7a093 b5e59d efd99c a0cbe7 e1badd 9be0d3 f0f6f0`},
	{"ember", `1c1715 e8dcd0 241e1b 3b312c a39283 553a29 f29b5b f0cb62 a9c979 f0706a
		2c2420 f0706a a9c979 e9bd63 82aec9 d496b4 84c2b0 d5c8ba 7d6d61 f9928d c1dc98 f5d48c a4c6dc e5b3cb a5d8c9 fbf3ea`},
	{"paper", `fbf7ee 37322a f2ecde ddd4c0 716857 e8d9b0 a8501c 946200 46782a b8352f
		37322a b8352f 46782a 8c6600 2f64a8 8f4790 1c7775 bdb4a0 716857 d04a43 578f37 a57a08 4279c2 a75aa8 278f8c e9e2d1`},
}

func themeNames() []string {
	names := []string{AutoTheme}
	for _, theme := range themes {
		names = append(names, theme.name)
	}
	return names
}

// Palette resolves the theme. hostIsDark matters only to AutoTheme.
func (t Theme) Palette(hostIsDark bool) Palette {
	i := slices.Index(themeNames(), t.Name) - 1
	if i < 0 && hostIsDark {
		i = 0
	} else if i < 0 {
		i = 1
	}
	var p Palette
	places := []*Color{&p.Background, &p.Foreground, &p.Sidebar, &p.Border, &p.Muted, &p.Selection, &p.Accent, &p.Attention, &p.Success, &p.Error}
	for n := range p.ANSI {
		places = append(places, &p.ANSI[n])
	}
	colors := strings.Fields(themes[i].colors)
	for n, role := range ColorRoles() {
		*places[n] = Color("#" + colors[n])
		if own, ok := parseColor(t.Colors[role]); ok {
			*places[n] = own
		}
	}
	return p
}

// parseColor takes "#rgb" or "#rrggbb".
func parseColor(s string) (Color, bool) {
	if len(s) == len("#rgb") {
		s = string([]byte{s[0], s[1], s[1], s[2], s[2], s[3], s[3]})
	}
	digits, ok := strings.CutPrefix(strings.ToLower(s), "#")
	_, err := strconv.ParseUint(digits, 16, 24)
	return Color("#" + digits), ok && len(digits) == 6 && err == nil
}

func checkColor(role, value string) error {
	if roles := ColorRoles(); !slices.Contains(roles, role) {
		return fmt.Errorf("is not a role; use one of %s, or such as brightRed", strings.Join(roles[:len(roles)-8], ", "))
	}
	if _, ok := parseColor(value); !ok {
		return mustBe(`a colour such as "#6ea8fe"`, value)
	}
	return nil
}
