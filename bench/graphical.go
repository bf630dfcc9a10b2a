package main

import (
	"fmt"
	"image"
	"image/color"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"cmux/bench/workload"
	"cmux/e2e/rig"
)

// frameTime is one frame of a 60 Hz screen, in milliseconds.
const frameTime = 1000.0 / 60

// probe runs in the graphical client. After expect(text), measured is a promise
// of the milliseconds from the next input event to the canvas call that draws
// that text, or for "picture", a page's frame.
const probe = `(() => {
  let input = 0, wanted, done;
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, (e) => { input = e.timeStamp; }, true);
  const drawn = (text) => {
    if (!input || wanted === undefined || !text.includes(wanted)) return;
    wanted = undefined;
    done(performance.now() - input);
  };
  const watch = (type, method, describe) => {
    const original = type.prototype[method];
    type.prototype[method] = function (...args) { original.apply(this, args); drawn(describe(args)); };
  };
  watch(CanvasRenderingContext2D, "fillText", (args) => args[0]);
  watch(ImageBitmapRenderingContext, "transferFromImageBitmap", () => "picture");
  window.expect = (text) => { input = 0; wanted = text; window.measured = new Promise((resolve) => { done = resolve; }); };
})()`

func (t *trial) openWindow() *rig.Window {
	w := t.world.OpenWindow()
	w.Eval(probe, nil)
	return w
}

// timeInWindow returns how long after its input event some action makes the window draw text.
func timeInWindow(w *rig.Window, text string, act func()) time.Duration {
	pause()
	w.Eval(fmt.Sprintf("expect(%q)", text), nil)
	act()
	var ms float64
	w.Eval("measured", &ms)
	return time.Duration(ms * float64(time.Millisecond))
}

func (t *trial) recordGlyph(w *rig.Window, work string, goal func(figures) float64) {
	t.recordMedian(work, scaled(200), goal, func(int) time.Duration {
		defer w.Press("Backspace")
		return timeInWindow(w, "@", func() { w.Type("@") })
	})
}

func measureGUI(t *trial) {
	t.populate(shape{2, scaled(historyLines)}).Hangup()
	t.openWindow()
	var w *rig.Window
	t.recordMedian("Window: open until the terminal has the focus", 3, nil, func(int) time.Duration {
		if w != nil {
			w.Call("Page.navigate", rig.Params{"url": "about:blank"}, nil)
		}
		start := time.Now()
		w = t.openWindow()
		return time.Since(start)
	})
	time.Sleep(settleTime)
	t.recordGlyph(w, "Window: key to painted glyph", fixed(frameTime))
	t.recordMedian("Window: switch workspace, click to paint", scaled(moveRuns), nil, func(i int) time.Duration {
		at := w.Find(fmt.Sprintf(".workspace:nth-child(%d)", 1+i%2), "").At(0.5, 0.5)
		return timeInWindow(w, fmt.Sprintf("done-%d.", 2+i%2), func() { w.ClickAt(at, nil) })
	})
	at := w.Find(".terminal", "").At(0.5, 0.5)
	t.recordMedian("Window: wheel to paint", scaled(moveRuns), nil, func(int) time.Duration {
		return timeInWindow(w, "", func() { w.Mouse("mouseWheel", at, rig.Params{"deltaX": 0, "deltaY": -600}) })
	})

	const flood = "while :; do cat output; done"
	t.world.Run("new-workspace", "--focus", "true")
	for _, direction := range []string{"right", "down", "right", "down"} {
		t.world.Run("new-split", direction, "--command", flood)
		t.world.Run("equalize-panes")
	}
	time.Sleep(saveTime)
	t.recordGlyph(w, "Window: key to painted glyph while four terminals flood", nil)
	var gaps []float64
	w.Eval(fmt.Sprintf(`(async () => {
  const frame = () => new Promise(requestAnimationFrame), gaps = [];
  for (let last = await frame(); gaps.length < %d; last += gaps.at(-1)) gaps.push(await frame() - last);
  return gaps;
})()`, scaled(600)), &gaps)
	t.record("Window: gap between frames while four terminals flood, median", "ms", percentile(gaps, 50), nil)
	t.record("Window: gap between frames while four terminals flood, 99th percentile", "ms", percentile(gaps, 99), nil)
}

// servePages serves a page with a button that counts its clicks, above some text.
func (t *trial) servePages() string {
	text := strings.ReplaceAll(string(workload.Plain.Lines(200, 0)), "\n", "<p>")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Counter</title><body bgcolor=lavender><input id=field>
<button id=count style="all:unset;width:100%;display:block;height:60vh" onclick="this.textContent=`+"`clicked-${++this.value}.`"+`" value=0>clicked-0.</button>`+text)
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func measureBrowser(t *trial) {
	t.world.NeedChromium()
	address := t.servePages()
	c := t.attached()
	start := time.Now()
	opened := c.When(func() { t.world.Run("browser", "open", address, "--focus", "true") }, shows("clicked-0."))
	t.record("Browser: first page until its text is drawn, Chromium's start included", "ms", milliseconds(opened.Sub(start)), nil)
	t.recordMedian("Browser: click to new text in the terminal client", scaled(moveRuns), nil, func(i int) time.Duration {
		time.Sleep(settleTime)
		x, y := c.Find("clicked-")
		return c.timeAfter(func() { c.Click(x, y) }, shows(fmt.Sprintf("clicked-%d.", i+1)))
	})
	for _, args := range [][]string{
		{"goto", address}, {"snapshot"}, {"click", "#count"}, {"fill", "#field", "text"}, {"eval", "1+1"}, {"screenshot", "--out", "page.png"},
	} {
		t.recordCommand("`cmux browser "+args[0]+"`", scaled(20), nil, append([]string{"cmux", "browser"}, args...)...)
	}
	t.recordMedian("Browser: restore until the page's text is drawn", 3, nil, func(int) time.Duration {
		time.Sleep(saveTime)
		t.world.PowerCut()
		start := time.Now()
		c = t.startClient()
		return c.When(func() {}, shows("clicked-0.")).Sub(start)
	})

	// The blank page that a new tab starts with is white, and does not count.
	painted := func(picture image.Image) bool {
		return color.GrayModel.Convert(picture.At(1, 1)) != color.Gray{Y: 0xff}
	}
	t.recordMedian("Browser: restore until the page's first frame, as pixels", 3, nil, func(int) time.Duration {
		time.Sleep(saveTime)
		t.world.PowerCut()
		start := time.Now()
		c = t.startClient(rig.Graphics())
		return c.WhenImage(func() {}, painted).Sub(start)
	})
	x, y := c.Find(" ← ")
	t.recordMedian("Browser: click to new frame in the terminal client, as pixels", scaled(moveRuns), nil, func(int) time.Duration {
		time.Sleep(settleTime)
		start := time.Now()
		return c.WhenImage(func() { c.Click(x+10, y+10) }, painted).Sub(start)
	})

	c.Hangup()
	w := t.openWindow()
	at := w.Find(".viewport", "").At(0.3, 0.3)
	time.Sleep(saveTime)
	t.recordMedian("Browser: click to new frame in the window", scaled(moveRuns), nil, func(int) time.Duration {
		time.Sleep(settleTime)
		return timeInWindow(w, "picture", func() { w.ClickAt(at, nil) })
	})
}
