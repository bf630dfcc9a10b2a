package e2e

import (
	"testing"

	"cmux/e2e/rig"
	"cmux/internal/vt"
)

func TestCopyModeJumpsToCharactersAndSelectsRectangles(t *testing.T) {
	s, c := attached(t)
	s.WriteFile("table", "a/b.c/日d/e f\n0123456789\nABCDEFGHIJ\n")
	c.Line("cat table")
	c.WaitText("ABCDEFGHIJ")
	waitPrompt(s, firstSurface(s))
	copied := func(text string) { t.Helper(); waitHostEvent(s, c, vt.Event{Kind: vt.Clipboard, Text: text}) }
	for keys, want := range map[string]string{
		"v2f/y": "a/b.c/", "lvt/y": "/b.c", "vt/;y": "a/b.c", "llvf/;,y": "b.c/", "$vF/y": "/e f", "$v2T/y": "日d/e f",
		"vfxy": "a", "vEy": "a/b.c/日d/e", "lvtdy": "/b.c/日",
	} {
		shortcut(c, "[")
		c.Type("3k0" + keys)
		copied(want)
	}
	shortcut(c, "[")
	c.Type("3k0ll")
	c.Press("ctrl+v")
	c.Type("jjly")
	copied("b.\n23\nCD")

	x, y := c.Find("0123456789")
	alt := func(action vt.MouseAction, x, y int) vt.Mouse {
		return vt.Mouse{X: x, Y: y, Button: vt.LeftButton, Action: action, Mods: vt.Alt}
	}
	c.Mouse(alt(vt.MousePress, x+7, y), alt(vt.MouseMotion, x+5, y+1), alt(vt.MouseRelease, x+5, y+1))
	copied("567\nFGH")
}

func TestSearchMarksEveryMatchInView(t *testing.T) {
	s, c := attached(t)
	s.WriteFile("text", "Pin-1 plain pin-2\n")
	c.Line("cat text")
	c.WaitText("pin-2")
	shortcut(c, "/")
	c.Line("pin")
	rig.Until(t, "two kinds of mark", func() bool {
		other, current := styleAt(c, "Pin-1"), styleAt(c, "pin-2")
		return other.Bg != 0 && current.Bg != 0 && other != current && styleAt(c, "plain") == vt.Style{}
	})
}

func TestWordsAfterAScreensNameAreUsedOrRefused(t *testing.T) {
	s, c := attached(t)
	c.Line("seq -f row-%03g 200")
	c.WaitText("row-200")
	s.Run("ui", "find", "row-050")
	c.WaitText("Search up: row-050", "row-049")
	s.Run("ui", "copy-mode", "?", "0", "0", "7", "enter", "Y")
	waitHostEvent(s, c, vt.Event{Kind: vt.Clipboard, Text: "row-007"})
	c.WaitText("Sent 7 characters")
	s.Run("ui", "help", "me")
	c.WaitText(`unexpected "me"`)
}

func TestReverseVideoCoversOnlyItsPane(t *testing.T) {
	_, c := attached(t)
	c.Line("echo left-$((1+1))")
	shortcut(c, "%")
	c.Line(`echo right-$((1+1)); read; printf '\e[?5h'; read; printf '\e[?5l'`)
	c.WaitText("left-2", "right-2")
	for _, want := range []vt.Style{{Attrs: vt.Inverse}, {}} {
		c.Press("enter")
		rig.Until(t, "the right pane to change", func() bool { return styleAt(c, "right-2") == want && styleAt(c, "left-2") == vt.Style{} })
	}
}
