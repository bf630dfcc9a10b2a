package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"cmux/e2e/rig"
	"cmux/internal/doctest"
)

func TestGUIArrangesByMouseAndOffersEverythingToTheKeyboard(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	w := s.OpenWindow()
	palette := func(text string) {
		w.Press("Control+Shift+P")
		w.Line(text)
	}
	panel := func(label string) {
		t.Helper()
		w.Find(fmt.Sprintf("dialog[open][aria-label=%q]", label), "")
		wantLabelledControls(t, w)
	}
	for _, name := range []string{"one", "two"} {
		palette("rename tab")
		panel("Rename tab")
		w.Line(name)
		w.WaitText(".tab[aria-selected=true]", name)
		w.Press("Control+Shift+T")
		w.WaitText(".tab[aria-selected=true]", "work")
	}
	dragTab := func(name string, to rig.Point) { w.DragAndDrop(w.Find(".tab", name).At(0.3, 0.5), to) }
	dragTab("two", w.Find(".tab", "one").At(0.1, 0.5))
	w.WaitText(".tab", "two\none")
	dragTab("one", w.Find(".surface", "").At(0.95, 0.5))
	w.WaitText(".pane + .pane .tab", "one")

	// Tab reaches every control, and Escape returns to the terminal.
	wantLabelledControls(t, w)
	w.Press("Control+Shift+S")
	var reached []string
	for label := ""; label != "Resize panes" && len(reached) < 40; reached = append(reached, label) {
		w.Press("Tab")
		w.Eval(`document.activeElement.ariaLabel ?? document.activeElement.textContent`, &label)
	}
	must(t, rig.Contains(strings.Join(reached, "|"), "New workspace", "Settings", "Notifications", "|two|", "|one|", "Split down", "Resize panes"))
	w.Press("ArrowLeft")
	w.Wait(`document.activeElement.ariaValueNow === "48"`)
	w.Press("Escape")
	w.Wait(`document.activeElement.matches(".focused .keys")`)
	w.Press("Control+Shift+S", "Shift+F10")
	panel("one")
	w.Press("ArrowDown", "ArrowDown", "Enter")
	w.Find("[aria-label=Pinned]", "")

	dragTab("two", w.Find(".add", "").At(0.5, 0.5))
	w.WaitText("h1", "two")
	palette(`notify --title "Look here" --workspace 0`)
	w.WaitText(".workspace", "Look here")
	w.Press("Control+Shift+I")
	panel("Notifications")
	w.Press("Escape", "Control+Shift+U")
	w.Wait(`document.querySelector(".workspace").ariaCurrent === "true" && !document.querySelector(".badge")`)

	w.Press("Control+Shift+,")
	panel("Settings")
	w.Press("Tab", "p") // the theme
	w.Wait(`document.documentElement.style.getPropertyValue("--background") === "#fbf7ee"`)
	w.ClickAt(w.Find(`[id="terminal.defaultSize"]`, "").At(0.5, 0.5), rig.Params{"clickCount": 3})
	w.Line("huge")
	w.WaitText(".setting .error", "columns and rows")
	w.Press("Escape", "Control+=")
	s.WaitFile(s.SettingsFile, `"theme": "paper"`, `"fontSize": 14`)

	w.Press("Control+Shift+2")
	w.WaitText("h1", "two")
	s.Run("restart") // a start keeps a generation
	s.Run("rename-workspace", "--workspace", "0", "first")
	w.WaitText(".workspace", "first")
	w.Press("Control+Alt+Shift+W")
	panel("Close two?")
	w.Press("Enter")
	w.WaitText("h1", "first")
	w.Press("Control+Shift+Y")
	w.WaitText(".history .card", "two", "not open")
	panel("Earlier sessions")
	w.Click(".history .primary", "")
	w.WaitText(".workspace", "two")
	palette("restore report")
	panel("Restore report")
	w.WaitText(".report li", "restored", "one")
	w.Press("Escape", "Control+Shift+B")
	w.Wait(`document.querySelector("#sidebar").hidden`)

	// A phone shows one pane, with every pane's tabs.
	w.Press("Control+Shift+1")
	w.Resize(390, 780, 1)
	w.Wait(`document.querySelectorAll(".pane").length === 1 && document.querySelectorAll(".tab").length === 2`)
	w.Wait(`document.documentElement.scrollWidth === 390`)
}

func TestGUIShortcutsFollowThePlatformAndTheManual(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	w := s.OpenWindow()
	const listing = `import("./actions.js").then(({actions, keysOf}) => Object.keys(actions).map((name) => [actions[name].label, keysOf(name), name]))`
	var linux, mac [][]string
	usePlatform := func(platform string, shortcuts *[][]string) {
		w.Call("Emulation.setUserAgentOverride", rig.Params{"userAgent": platform, "platform": platform}, nil)
		w.Eval("window.stale = true, location.reload()", nil)
		w.Wait(`!window.stale && document.activeElement.matches(".keys")`)
		w.Eval(listing, shortcuts)
	}
	usePlatform("Linux x86_64", &linux)
	usePlatform("MacIntel", &mac)
	w.Press("Meta+d", "Meta+Shift+d", "Meta+b")
	w.Wait(`document.querySelector(".divider.horizontal") && document.querySelector(".divider.vertical") && document.querySelector("#sidebar").hidden`)

	// A pane whose shell was killed says so, and a key starts another.
	s.Signal(readTree(s).surfaces()[2].PID, syscall.SIGKILL)
	w.Find(".focused .banner", "")
	w.Press("Enter")
	w.Wait(`!document.querySelector(".pane .banner")`)

	rows := [][]string{{"Action", "macOS", "Linux", "`cmux ui` name"}}
	taken := map[string]bool{}
	for i, action := range linux {
		rows = append(rows, []string{action[0], mac[i][1], action[1], "`" + action[2] + "`"})
		for _, keys := range []string{action[1], "macOS " + mac[i][1]} {
			if taken[keys] && action[1] != "" {
				t.Errorf("%s has two actions", keys)
			}
			taken[keys] = true
		}
	}
	doctest.Check(t, "../docs/gui.md", "shortcuts", doctest.Table(rows...))
}

// wantLabelledControls checks what a screen reader is given.
func wantLabelledControls(t *testing.T, w *rig.Window) {
	t.Helper()
	type value struct{ Value string }
	var tree struct{ Nodes []struct{ Role, Name value } }
	w.Call("Accessibility.getFullAXTree", rig.Params{}, &tree)
	controls := 0
	for _, node := range tree.Nodes {
		if strings.Contains(" button textbox combobox switch spinbutton tab menuitem menuitemcheckbox option dialog ", " "+node.Role.Value+" ") {
			if controls++; node.Name.Value == "" {
				t.Errorf("a %s has no label", node.Role.Value)
			}
		}
	}
	if controls == 0 {
		t.Error("no control is exposed")
	}
}
