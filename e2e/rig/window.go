package rig

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"
	"unicode"

	"github.com/chromedp/cdproto/cdp"

	"cmux/internal/browser/devtools"
)

// Window is one page of a Desktop, driven by real key and mouse events.
type Window struct {
	TargetID string

	t       T
	session *devtools.Session
}

// OpenWindow runs "cmux gui", opens its address and waits for the first pane.
func (s *Session) OpenWindow() *Window {
	s.T.Helper()
	w := SharedDesktop(s.T).Open(s.T, s.Run("gui", "--no-open"))
	w.Wait(`document.activeElement.closest(".pane")`)
	return w
}

func (w *Window) failOnScriptErrors() {
	var mu sync.Mutex
	var thrown []any
	On(w, "Runtime.exceptionThrown", func(event Params) {
		mu.Lock()
		defer mu.Unlock()
		thrown = append(thrown, event["exceptionDetails"])
	})
	w.Call("Runtime.enable", Params{}, nil)
	w.t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if thrown != nil {
			w.t.Errorf("the page's scripts failed: %v", thrown)
		}
	})
}

// On sets the handler of a DevTools event. It must not call the window.
func On(w *Window, event string, handle func(Params)) {
	devtools.On(w.session, cdp.Event[Params]{Method: event}, handle)
}

// Call sends a DevTools command to the page. result may be nil.
func (w *Window) Call(method string, params Params, result any) {
	w.t.Helper()
	must(w.t, callDevTools(w.session, method, params, result))
}

// Resize sets the size of the page in CSS pixels, and the density of its screen.
func (w *Window) Resize(width, height int, scale float64) {
	w.t.Helper()
	w.Call("Emulation.setDeviceMetricsOverride", Params{"width": width, "height": height, "deviceScaleFactor": scale, "mobile": false}, nil)
}

func (w *Window) eval(script string, result any) error {
	var answer struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	err := callDevTools(w.session, "Runtime.evaluate", Params{"expression": script, "returnByValue": true, "awaitPromise": true}, &answer)
	switch {
	case err != nil:
		return err
	case answer.ExceptionDetails != nil:
		return fmt.Errorf("%s: %s", script, answer.ExceptionDetails.Exception.Description)
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Result.Value, result)
}

// Eval runs a script, awaits its value and decodes it into result, unless that is nil.
func (w *Window) Eval(script string, result any) {
	w.t.Helper()
	must(w.t, w.eval(script, result))
}

// Text returns the text of the elements that a selector matches, one to a line.
func (w *Window) Text(selector string) (text string) {
	_ = w.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.innerText || e.textContent || e.value).join("\n")`, selector), &text)
	return text
}

// Wait waits until a JavaScript expression, which may use await, is true.
func (w *Window) Wait(condition string) {
	w.t.Helper()
	Eventually(w.t, func() error {
		var met bool
		if err := w.eval("(async () => Boolean("+condition+"))()", &met); err != nil || met {
			return err
		}
		return fmt.Errorf("still waiting for %s; the page says:\n%s\n%s", condition, w.Text("body"), w.Text(".reader"))
	})
}

// WaitText waits until the elements that a selector matches hold every one of wants.
func (w *Window) WaitText(selector string, wants ...string) {
	w.t.Helper()
	Eventually(w.t, func() error {
		if err := Contains(w.Text(selector), wants...); err != nil {
			return fmt.Errorf("%s: %w\nthe page says:\n%s", selector, err, w.Text("body"))
		}
		return nil
	})
}

// Box is a place on the page, in CSS pixels.
type Box struct{ X, Y, Width, Height float64 }

// Point is a position on the page, in CSS pixels.
type Point struct{ X, Y float64 }

// At returns the point at these shares of the box's width and height.
func (b Box) At(x, y float64) Point { return Point{b.X + b.Width*x, b.Y + b.Height*y} }

// Find waits for a visible element that matches a selector and holds text.
func (w *Window) Find(selector, text string) (box Box) {
	w.t.Helper()
	element := fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
	w.Wait(element)
	w.Eval(fmt.Sprintf(`(%s).scrollIntoView({block: "nearest"}), (%[1]s).getBoundingClientRect().toJSON()`, element), &box)
	return box
}

// Mouse sends one event, such as "mousePressed". more adds to its parameters.
func (w *Window) Mouse(kind string, at Point, more Params) {
	w.t.Helper()
	params := Params{"type": kind, "x": at.X, "y": at.Y}
	maps.Copy(params, more)
	w.Call("Input.dispatchMouseEvent", params, nil)
}

// ClickAt presses and releases the left button, or the one that more names.
func (w *Window) ClickAt(at Point, more Params) {
	w.t.Helper()
	params := Params{"button": "left", "clickCount": 1}
	maps.Copy(params, more)
	w.Mouse("mouseMoved", at, nil)
	w.Mouse("mousePressed", at, params)
	w.Mouse("mouseReleased", at, params)
}

// Click clicks the middle of what Find finds.
func (w *Window) Click(selector, text string) {
	w.t.Helper()
	w.ClickAt(w.Find(selector, text).At(0.5, 0.5), nil)
}

// Drag moves the mouse between two points with the left button down.
func (w *Window) Drag(from, to Point) {
	w.t.Helper()
	const steps = 4
	w.Mouse("mouseMoved", from, nil)
	w.Mouse("mousePressed", from, Params{"button": "left", "clickCount": 1})
	for i := 1.0; i <= steps+1; i++ {
		share := min(i/steps, 1)
		w.Mouse("mouseMoved", Point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share}, Params{"button": "left", "buttons": 1})
	}
	w.Mouse("mouseReleased", to, Params{"button": "left", "clickCount": 1})
}

// DragAndDrop drags something that is draggable, and drops it.
func (w *Window) DragAndDrop(from, to Point) {
	w.t.Helper()
	dragged := make(chan any, 1)
	On(w, "Input.dragIntercepted", func(event Params) { dragged <- event["data"] })
	w.Call("Input.setInterceptDrags", Params{"enabled": true}, nil)
	w.Drag(from, to)
	Until(w.t, "a drag to start", func() bool { return len(dragged) > 0 })
	event := Params{"x": to.X, "y": to.Y, "data": <-dragged}
	for _, event["type"] = range []string{"dragEnter", "dragOver", "drop"} {
		w.Call("Input.dispatchDragEvent", event, nil)
	}
}

// Press presses keys such as "Enter", "a" and "Control+Shift+D", in turn.
func (w *Window) Press(keys ...string) {
	w.t.Helper()
	for _, key := range keys {
		var modifiers int
		for bit, name := range []string{"Alt+", "Control+", "Meta+", "Shift+"} {
			if strings.Contains(key, name) {
				key, modifiers = strings.Replace(key, name, "", 1), modifiers|1<<bit
			}
		}
		event := Params{"type": "keyDown", "key": key, "code": key, "modifiers": modifiers}
		event["windowsVirtualKeyCode"] = map[string]int{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowUp": 38, "ArrowDown": 40, "F10": 121}[key]
		if r := []rune(key); len(r) == 1 && unicode.IsLetter(r[0]) {
			event["code"], event["windowsVirtualKeyCode"] = "Key"+strings.ToUpper(key), unicode.ToUpper(r[0])
		}
		if text := strings.Replace(key, "Enter", "\r", 1); len([]rune(text)) == 1 && modifiers&7 == 0 {
			event["text"] = text
		}
		w.Call("Input.dispatchKeyEvent", event, nil)
		event["type"] = "keyUp"
		w.Call("Input.dispatchKeyEvent", event, nil)
	}
}

// Type presses the key of each character.
func (w *Window) Type(text string) {
	w.t.Helper()
	w.Press(strings.Split(text, "")...)
}

// Line enters text at once, as an on-screen keyboard does, and presses Enter.
func (w *Window) Line(text string) {
	w.t.Helper()
	w.Call("Input.insertText", Params{"text": text}, nil)
	w.Press("Enter")
}

// Screenshot returns the page as a PNG.
func (w *Window) Screenshot() []byte {
	w.t.Helper()
	var shot struct{ Data []byte }
	w.Call("Page.captureScreenshot", Params{}, &shot)
	return shot.Data
}
