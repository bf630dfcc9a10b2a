// Package host deals with the terminal that cmux itself runs in: opening it,
// switching its modes, asking what it can do, and decoding what it sends.
package host

import (
	"image/color"
	"strings"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// BaseKeyFlags are the kitty keyboard flags that cmux needs for itself:
// unambiguous keys, with their shifted forms.
const BaseKeyFlags = ansi.KittyDisambiguateEscapeCodes | ansi.KittyReportAlternateKeys

// ExtraKeyFlags returns which of a program's flags to ask of the host, beyond
// BaseKeyFlags. Releases are asked for only along with every key: otherwise
// many terminals send that of Enter, Tab or Backspace as a second press.
func ExtraKeyFlags(wanted int) int {
	if wanted&ansi.KittyReportAllKeysAsEscapeCodes == 0 {
		return 0
	}
	return wanted &^ BaseKeyFlags
}

// abandon ends a sequence, a link or a frame that a killed server left open.
const abandon = "\x18\x1b\\\x1b]8;;\x1b\\\x1b[?2026l\x1b[m"

// Enter saves the user's screen and title. It is sent once for each Leave.
const Enter = "\x1b[?1049h\x1b[22;2t"

// Modes sets what the client needs. Each server that takes the terminal over
// sends it, so nothing in it is pushed on a stack; the alternate screen has
// kitty keyboard flags of its own.
const Modes = abandon +
	"\x1b[?7l" + // no wrapping: a dispute about a glyph's width stays on its row
	"\x1b[?1002h\x1b[?1016l\x1b[?1006h" + // mouse buttons and drags, in SGR form, by cell
	"\x1b[?1004h\x1b[?2004h" + // focus, bracketed paste
	"\x1b[?2031h" + // report changes of colour scheme
	"\x1b[>4;2m\x1b[=5;1u" // modifyOtherKeys, BaseKeyFlags

// Leave undoes Enter, Modes and whatever drawing may have changed.
const Leave = abandon +
	"\x1b[=0;1u\x1b[>4m" +
	"\x1b[?2031l\x1b[?2004l\x1b[?1004l" +
	"\x1b[?1003l\x1b[?1002l\x1b[?1016l\x1b[?1006l" +
	"\x1b[?7h\x1b]112\x1b\\\x1b[?25h" +
	"\x1b[23;2t\x1b[?1049l"

// ColorQueries asks for the default foreground and background.
const ColorQueries = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\"

// graphicsQueryID tells the answer to our query from those to real images.
const graphicsQueryID = 31

// Queries asks what the terminal can do. Nothing waits for the answers: they
// arrive as input, and Capabilities.Learn takes them in.
const Queries = ColorQueries +
	"\x1b[?u" + // kitty keyboard
	"\x1b[16t" + // cell size
	"\x1b[>q" + // name and version
	"\x1b[c" // every terminal answers this one, so it marks the end

// laterQueries are printed as text by a few old terminals, so they go only to
// one that has answered with its name.
const laterQueries = "\x1bP+q524742\x1b\\" + // the RGB capability
	"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\" // kitty graphics

// PixelMouse asks for mouse reports in pixels, or in cells again. The answer
// to its query marks the place in the input at which they change.
func PixelMouse(on bool) string {
	if on {
		return "\x1b[?1016h\x1b[?1016$p"
	}
	return "\x1b[?1016l\x1b[?1006h\x1b[?1016$p"
}

// Capabilities is what is known so far about the host terminal.
type Capabilities struct {
	// Name is the terminal's own, with its version, or empty.
	Name   string
	Colors colorprofile.Profile
	// Foreground and Background are nil until the terminal has answered.
	Foreground, Background color.Color
	KittyKeys              bool
	KittyGraphics          bool
	// PixelMouse is set while mouse reports are in pixels.
	PixelMouse bool
	// CellWidth and CellHeight are in pixels, or zero when unknown.
	CellWidth, CellHeight int
}

// Guess returns what the client's environment says, for the first paint.
func Guess(env []string) Capabilities {
	// Even with NO_COLOR the programs inside keep their colours.
	colors := colorprofile.Env(append(env[:len(env):len(env)], "NO_COLOR=0"))
	return Capabilities{Colors: max(colors, colorprofile.ANSI)}
}

// Learn takes in an answer to a query. It reports whether the event was one,
// and returns any further queries to send.
func (c *Capabilities) Learn(event uv.Event) (ask string, learned bool) {
	switch e := event.(type) {
	case uv.ForegroundColorEvent:
		c.Foreground = e.Color
	case uv.BackgroundColorEvent:
		c.Background = e.Color
	case uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		ask = ColorQueries
	case uv.KeyboardEnhancementsEvent:
		c.KittyKeys = true
	case uv.ModeReportEvent:
		if e.Mode == ansi.ModeMouseExtSgrPixel {
			c.PixelMouse = e.Value.IsSet()
		}
	case uv.CellSizeEvent:
		c.CellWidth, c.CellHeight = e.Width, e.Height
	case uv.TerminalVersionEvent:
		c.Name = e.Name
		c.Colors = max(c.Colors, colorprofile.ANSI256)
		// tmux takes an APC string for a new title.
		if !strings.HasPrefix(e.Name, "tmux") {
			ask = laterQueries
		}
	case uv.CapabilityEvent:
		if strings.HasPrefix(e.Content, "RGB") {
			c.Colors = colorprofile.TrueColor
		}
	case uv.KittyGraphicsEvent:
		if e.Options.ID != graphicsQueryID {
			return "", false
		}
		c.KittyGraphics = string(e.Payload) == "OK"
	default:
		return "", false
	}
	return ask, true
}
