package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"cmux/e2e/rig"
)

// fieldSite serves pages that a text field fills, each titled by its path and
// then by what is typed.
func fieldSite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>page %s</title><body style="margin: 0">
			<textarea style="width: 100vw; height: 100vh; background: rgb(0 128 255)" oninput="document.title = 'typed ' + value"></textarea>`, r.URL.Path[1:])
	}))
	t.Cleanup(site.Close)
	return site.URL
}

const (
	// paneBoxes is a script that describes what the window shows where.
	paneBoxes = `JSON.stringify([...document.querySelectorAll(".pane")].map((p) => [p.style.cssText, p.className]).sort())`
	// pageIsBlue is true once a fieldSite page is on show as pixels.
	pageIsBlue = `((copy) => (copy.drawImage(document.querySelector(".page canvas"), -50, -100), copy.getImageData(0, 0, 1, 1).data.join() === "0,128,255,255"))(
		new OffscreenCanvas(1, 1).getContext("2d"))`
)

func TestGUISplitTypeBrowseThenPowerCutGivesTheSameWindow(t *testing.T) {
	t.Parallel()
	s, site := rig.New(t), fieldSite(t)
	s.Need("chromium")
	w := s.OpenWindow()
	first := firstSurface(s)
	w.Line("echo left-$((6*7))")
	w.Press("Control+Shift+E")
	w.Line("echo below-$((7*8))") // at once, before the page has drawn the new pane
	w.WaitText(".pane.focused .reader", "below-56")
	divider := w.Find(".divider", "").At(0.5, 0.5)
	w.Drag(divider, rig.Point{X: divider.X, Y: divider.Y - 150})
	w.Wait(`document.querySelector(".divider").ariaValueNow === "30"`)

	w.Press("Control+Shift+L")
	for _, page := range []string{"a", "b", "c"} {
		w.Click("[aria-label=Address]", "")
		w.Line(site + "/" + page)
		w.WaitText(".tab", "page "+page)
	}
	w.Click(`[aria-label="Page history"]`, "")
	w.Click(".menu button", "page b")
	w.WaitText(".tab", "page b")
	w.Wait(pageIsBlue)
	var before string
	w.Eval(paneBoxes, &before)
	waitSaved(s, first, "left-42")
	waitSaved(s, readTree(s).surfaces()[1].ID, "below-56")
	waitSnapshot(s, site+"/c", `"index": 1`) // an earlier save has that index too, without the last page

	s.PowerCut()
	w = s.OpenWindow()
	w.Wait(fmt.Sprintf("%s === %q", paneBoxes, before))
	w.WaitText(".reader", "left-42", "below-56")
	w.WaitText("[aria-label=Address]", site+"/b")
	w.Wait(pageIsBlue)
	w.Click("[aria-label=Forward]", "")
	w.WaitText(".tab", "page c")

	// The page takes the mouse, keys and the clipboard.
	w.Find("[aria-label=Reload]", "")
	w.Click(".viewport", "")
	w.Type("hi")
	w.WaitText(".tab", "typed hi")
	w.Press("Control+a", "Control+c")
	w.Wait(`await navigator.clipboard.readText() === "hi"`)
	w.Press("End", "Control+v")
	w.WaitText(".tab", "typed hihi")

	s.Run("browser", "eval", "--surface", readTree(s).surfaces()[2].ID, `void setTimeout(() => document.title = "I am " + prompt("Who?") + " of " + prompt("Where?") + ".")`)
	w.Wait(`document.activeElement.ariaLabel === "Answer"`)
	w.Line("Ada")
	w.WaitText(".question", "Where?")
	w.Wait(`document.activeElement.ariaLabel === "Answer"`)
	w.Line("London")
	w.WaitText(".tab", "I am Ada of London.")
}

func TestGUIReconnectsByItselfAndSharesTheSessionWithATerminalClient(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	w := s.OpenWindow()
	w.Line("kept=yes; echo ready-$kept")
	w.WaitText(".reader", "ready-yes")
	killServer := func() { s.Signal(s.Status().ServerPID, syscall.SIGKILL) }
	for i, fault := range []func(){
		func() { s.Run("restart") },
		killServer,
		func() {
			keeper := s.Status().KeeperPID
			s.Signal(keeper, syscall.SIGKILL)
			rig.Until(t, "a new keeper", func() bool { return s.Status().KeeperPID != keeper })
			killServer()
		},
	} {
		fault()
		name := fmt.Sprint("round ", i)
		rig.Eventually(t, func() error { return s.Call("workspace.rename", map[string]any{"title": name}, nil) })
		w.WaitText("h1", name)
		w.Line(fmt.Sprintf("echo %d-$kept", i))
		w.WaitText(".reader", "ready-yes", fmt.Sprintf("%d-yes", i))
	}

	c := s.Attach(rig.Size(60, 20))
	c.Line("echo both-$kept")
	w.WaitText(".reader", "both-yes")
	w.Line("echo $((COLUMNS > 100))-wide") // the client with the latest input sets the size
	w.Line("echo $((COLUMNS > 100))-wide")
	w.WaitText(".reader", "1-wide")

	s.Run("quit")
	w.WaitText("#offline", "cmux gui")
}

func TestGUIEachWindowIsADesktopWindowThatGetsItsFrameBack(t *testing.T) {
	t.Parallel()
	s, desktop := rig.New(t), rig.SharedDesktop(t)
	w := s.OpenWindow()
	opened := func(id string) *rig.Window {
		address, target := s.Run("gui", "--no-open"), ""
		rig.Until(t, "a desktop window", func() bool {
			var list struct {
				TargetInfos []struct{ TargetID, URL string }
			}
			desktop.Call(t, "Target.getTargets", rig.Params{}, &list)
			for _, info := range list.TargetInfos {
				if strings.HasPrefix(info.URL, address) && strings.HasSuffix(info.URL, id) {
					target = info.TargetID
				}
			}
			return target != ""
		})
		return desktop.Attach(t, target)
	}
	w.Press("Control+Alt+Shift+N")
	rig.Until(t, "a second window", func() bool { return len(readTree(s).Windows) == 2 })
	id := readTree(s).Windows[1].ID
	second := opened(id)
	second.Find(".pane", "")
	second.Eval("moveTo(70, 90), resizeTo(900, 600)", nil)
	waitSnapshot(s, `"x": 70`, `"y": 90`, `"width": 900`, `"height": 600`)

	s.PowerCut()
	s.Run("start")
	s.Run("focus-window", "--window", readTree(s).Windows[0].ID)
	w = s.OpenWindow()
	w.Click("[aria-label=Menu]", "")
	w.Click(".menu button", "Window 2")
	opened(id).Wait(`[screenX, screenY, outerWidth, outerHeight].join() === "70,90,900,600"`)
}
