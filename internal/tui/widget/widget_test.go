package widget

import (
	"errors"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"cmux/internal/config"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/host"
	"cmux/internal/vt"
)

func TestLineEditsByClustersAndWords(t *testing.T) {
	for keys, want := range map[string]string{
		"backspace":                 "cd ~/src/",
		"ctrl+w ctrl+w":             "cd ~/",
		"left backspace":            "cd ~/src👩‍🚀",
		"home delete alt+f ctrl+k":  "d",
		"alt+b alt+b ctrl+u ctrl+e": "src/👩‍🚀",
	} {
		var line Line
		line.Set("cd ~/src/👩‍🚀")
		for spelling := range strings.FieldsSeq(keys) {
			if key, _ := vt.ParseKey(spelling); !line.Key(key) {
				t.Errorf("%s was not taken", spelling)
			}
		}
		if line.Text() != want {
			t.Errorf("%s: got %q, want %q", keys, line.Text(), want)
		}
	}
}

func TestFilterPutsExactWordsBeforeLooseMatches(t *testing.T) {
	items := []Item{{Label: "Focus the pane used last"}, {Label: "Zoom"}, {Label: "Halve", Detail: "new-split"}, {Label: "Unsplit"}, {Label: "Split right"}}
	var got []string
	for _, item := range Filter(items, "spl") {
		got = append(got, item.Label)
	}
	if want := []string{"Split right", "Unsplit", "Halve", "Focus the pane used last"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestThemeStaysWithinTheHostsColours(t *testing.T) {
	auto := config.Default().Theme
	if theme := NewTheme(auto, host.Capabilities{Colors: colorprofile.TrueColor}); !theme.Flat || theme.Panel != (vt.Style{}) {
		t.Errorf("a host that has not told its colours got shades: %+v", theme.Panel)
	}
	theme := NewTheme(auto, lightHost(colorprofile.ANSI256))
	for _, style := range []vt.Style{theme.Pill, theme.Panel, {Bg: vt.RGB(10, 200, 30)}} {
		if _, indexed := theme.Recolor(style).Bg.Index(); !indexed {
			t.Errorf("%+v is sent in true colour", style)
		}
	}
	if own := (vt.Style{Fg: vt.Indexed(1)}); theme.Recolor(own) != own {
		t.Error("the auto theme changed a program's colour")
	}
}

func TestFaintTextIsGreyOnALightHost(t *testing.T) {
	faint := vt.Style{Attrs: vt.Faint | vt.Italic}
	for _, c := range []struct {
		name        string
		caps        host.Capabilities
		style, want vt.Style
	}{
		{"light", lightHost(colorprofile.TrueColor), faint, vt.Style{Fg: vt.RGB(128, 128, 128), Attrs: vt.Italic}},
		{"light, with few colours", lightHost(colorprofile.ANSI), faint, vt.Style{Fg: vt.Indexed(244), Attrs: vt.Italic}},
		{"dark", host.Capabilities{Colors: colorprofile.TrueColor, Foreground: color.White, Background: color.Black}, faint, faint},
		{"unknown", host.Capabilities{Colors: colorprofile.TrueColor}, faint, faint},
	} {
		if got := NewTheme(config.Default().Theme, c.caps).Recolor(c.style); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func lightHost(colors colorprofile.Profile) host.Capabilities {
	return host.Capabilities{Colors: colors, Foreground: color.Black, Background: color.White}
}

// show returns what a host of this size shows of an overlay.
func show(overlay Overlay, cols, rows int) string {
	f, theme, screen := frame.New(cols, rows), NewTheme(config.Default().Theme, host.Capabilities{}), vt.New(cols, rows, 0)
	overlay.Draw(f.Canvas(), theme)
	var w frame.Writer
	w.Reset(theme.Recolor)
	_, _ = screen.Write(w.Append([]byte("\x1b[?7l"), f))
	return screen.Text(vt.TextOptions{})
}

func TestASidewaysWheelNeitherChoosesNorClosesAPicker(t *testing.T) {
	picker := &Picker{Items: func(string) []Item {
		return []Item{{Label: "Close", Choose: func() { t.Error("the row was chosen") }}}
	}}
	show(picker, 80, 24)
	for _, at := range []frame.Rect{picker.place.list, {}} {
		if picker.Mouse(vt.Mouse{X: at.X, Y: at.Y, Button: vt.WheelLeft}) {
			t.Errorf("the picker closed at %v", at)
		}
	}
}

func TestADialogThatDoesNotFitCutsItsTextAndKeepsItsInput(t *testing.T) {
	dialog := &Dialog{Text: strings.Repeat("line\n", 20), Input: &Line{}, Accept: func(string) error { return errors.New("refused") }}
	dialog.Paste("answer")
	dialog.Key(vt.Key{Code: vt.KeyEnter})
	screen := show(dialog, 40, 10)
	for _, want := range []string{"line", "…", "› answer", "refused"} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not shown:\n%s", want, screen)
		}
	}
}

func TestADialogTakesACapitalAnswer(t *testing.T) {
	accepted := false
	dialog := &Dialog{Accept: func(string) error { accepted = true; return nil }}
	if !dialog.Key(vt.Key{Code: 'N'}) || accepted || !dialog.Key(vt.Key{Code: 'Y'}) || !accepted {
		t.Error("N or Y was not taken as n or y")
	}
}
