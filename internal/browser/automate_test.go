package browser

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"cmux/internal/vt"
)

const form = `<h1>Sign up</h1>
<p>Read the <a href="/terms">terms</a> first.</p>
<form action="/done">
  <label>Name <input name=name value=old></label>
  <input name=secret type=password placeholder=Password>
  <label><input name=news type=checkbox> News</label>
  <select name=size><option>Small<option value=l>Large</select>
  <button>Send</button>
</form>
<ul><li>one<li>two</ul>
<table><tr><th>a<td>b</table>
<pre>x  y
z</pre>
<div style="cursor: pointer">More</div><p hidden>unseen</p>`

func TestSnapshotRefsDriveAForm(t *testing.T) {
	d, _ := visit(t, map[string]string{"start": form})
	snapshot := func(options SnapshotOptions) string {
		s, err := d.Snapshot(d.ctx, options)
		d.must(err)
		return s.Outline
	}
	want := `- document "start"
  - heading "Sign up" [level=1] [ref=e1]
  - text "Read the"
  - link "terms" [ref=e2]
  - text "first."
  - textbox "Name" [ref=e3]: "old"
  - textbox "Password" [ref=e4]
  - checkbox "News" [ref=e5]
  - combobox [ref=e6]: "Small"
    - option "Small" [selected] [ref=e7]
    - option "Large" [ref=e8]
  - button "Send" [ref=e9]
  - text "one"
  - text "two"
  - columnheader "a" [ref=e10]
  - cell "b" [ref=e11]
  - text "x y z"
  - clickable "More" [ref=e12]`
	if got := snapshot(SnapshotOptions{Compact: true, Cursor: true}); got != want {
		t.Fatalf("the outline is\n%s\nwant\n%s", got, want)
	}
	d.SetZoom(1.5)
	d.must(d.Fill(d.ctx, "@e3", "Zoë"))
	d.must(d.Type(d.ctx, "e3", " B."))
	d.must(d.Fill(d.ctx, "e4", "hunter2"))
	d.must(d.Click(d.ctx, "e5"))
	d.must(d.Fill(d.ctx, "select", "Large"))
	if got := snapshot(SnapshotOptions{Interactive: true, Selector: "form", MaxDepth: 1}); strings.Contains(got, "hunter2") || strings.Count(got, "\n") != 5 {
		t.Errorf("the form's outline is\n%s", got)
	}
	for selector, want := range map[string]error{"#absent": ErrNotFound, "p[": ErrInvalid, "h1": ErrInvalid} {
		if err := d.Fill(d.ctx, selector, "x"); !errors.Is(err, want) {
			t.Errorf("filling %s gives %v, want %v", selector, err, want)
		}
	}
	d.must(d.Type(d.ctx, "e4", ""))
	d.must(d.Press(d.ctx, vt.Key{Code: vt.KeyEnter}))
	d.must(d.Wait(d.ctx, patience, Condition{URL: "/done", Function: "() => document.title == 'done'"}))
	d.wantHistory("start [done?name=Zo%C3%AB+B.&secret=hunter2&news=on&size=l]")
}

func TestEvalValuesErrorsAndTheConsole(t *testing.T) {
	d, _ := visit(t, map[string]string{"start": `<p>a</p><script>console.warn("disk", 9, {full: true}, [1]); missing()</script>`})
	for script, want := range map[string]string{
		"1 + 1": "2", "undefined": "", "null": "null", "NaN": "NaN", "({a: [1]})": `{"a":[1]}`, "let x = 1; let y = x; y": "1",
		"await Promise.resolve(3)": "3", "Promise.resolve(4)": "4", "document.querySelector('p')": "<p>a</p>",
		"new Date(0)": "1970-01-01T00:00:00.000Z", "typeof cmuxReport": "undefined",
	} {
		if got := d.eval(script); got != want {
			t.Errorf("%s gives %s, want %s", script, got, want)
		}
	}
	for _, script := range []string{"nothing.here", "Promise.reject(new Error('no'))", "1 +"} {
		if _, err := d.Eval(d.ctx, script); !errors.Is(err, ErrScript) {
			t.Errorf("%s gives %v", script, err)
		}
	}
	log := d.Console(true)
	if len(log) < 2 || log[0].Level+" "+log[0].Text != "warning disk 9 {full: true} [1]" || !strings.HasPrefix(log[1].Text, "Uncaught ReferenceError: missing") {
		t.Errorf("the console has %+v", log)
	}
	if err := d.Wait(d.ctx, 4*pollInterval, Condition{Text: "never"}); !errors.Is(err, ErrTimeout) {
		t.Errorf("waiting in vain gives %v", err)
	}
}

// plainText writes a Document a block to a line, with the caret as a bar.
func plainText(document *Document) string {
	if document == nil {
		return ""
	}
	var lines []string
	for _, block := range document.Blocks {
		line := block.Marker
		for _, span := range block.Spans {
			if span.Caret {
				line += "|"
			}
			line += strings.ReplaceAll(span.Text, "\u00a0", "")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (d driver) activate(text string) {
	d.t.Helper()
	eventually(d.t, "a control with "+text, func() bool {
		for _, block := range d.Document().Blocks {
			for _, span := range block.Spans {
				if span.Ref != "" && strings.Contains(span.Text, text) {
					d.Activate(span.Ref)
					return true
				}
			}
		}
		return false
	})
}

func TestTheTextViewFollowsClicksAndKeys(t *testing.T) {
	d, _ := visit(t, map[string]string{"start": form})
	defer d.Watch(Text, func() {})()
	wantFields := func(fields string) {
		t.Helper()
		want := "Sign up\nRead the terms first.\n" + fields + " [ Send ]\n•one\n•two\na   b\nx  y\nz\nMore"
		waitFor(t, "the text", want, func() string { return plainText(d.Document()) })
	}
	wantFields("Name old Password [ ] News [Small ▾]")
	d.activate("old")
	for _, code := range []rune{vt.KeyEnd, vt.KeyBackspace, 'x', vt.KeyLeft} {
		d.TapKey(vt.Key{Code: code})
	}
	wantFields("Name ol|x Password [ ] News [Small ▾]")
	d.TapKey(vt.Key{Code: vt.KeyTab})
	d.Paste("abc")
	d.activate("[ ]")
	d.activate("Small")
	d.activate("Large")
	wantFields("Name olx ••• [x] News [Large ▾]")
	d.activate("terms")
	d.wantHistory("start [terms]")
}

func TestTheTextViewSaysWhatASliderAndADateAre(t *testing.T) {
	d, _ := visit(t, map[string]string{"start": `<input type=range value=50> <input type=date>`})
	defer d.Watch(Text, func() {})()
	text := func() string { return plainText(d.Document()) }
	waitFor(t, "the text", "[◂ 50 ▸] date", text)
	d.StepFocus(false, "")
	d.TapKey(vt.Key{Code: vt.KeyRight})
	waitFor(t, "the text", "[◂ 51 ▸] date", text)
}

func (d driver) wantPixel(x, y int, want string) {
	d.t.Helper()
	waitFor(d.t, fmt.Sprint("the pixel at ", x, y), want, func() string {
		frame := d.Frame()
		if frame == nil {
			return "no frame"
		}
		picture, err := png.Decode(bytes.NewReader(frame.PNG))
		d.must(err)
		r, g, b, _ := picture.At(x, y).RGBA()
		return fmt.Sprintf("%dx%d #%02x%02x%02x", frame.Width, frame.Height, r>>8, g>>8, b>>8)
	})
}

func TestFramesAndTheMouseShareTheViewportsPixels(t *testing.T) {
	corner := `<body style="height: 3000px; margin: 0">word other<div onclick="this.style.background = '#00f'"
		style="position: fixed; left: 100px; top: 100px; width: 20px; height: 20px; background: #f00"></div>`
	d, s := visit(t, map[string]string{"start": corner, "b": corner})
	d.Resize(Viewport{Width: 600, Height: 400, Scale: 2})
	d.SetZoom(1.5)
	if d.Frame() != nil {
		t.Error("a page that nobody watches has a frame")
	}
	stop := d.Watch(Frames, func() {})
	click := func(x, y float64) {
		d.SendMouse(Mouse{X: x, Y: y, Button: vt.LeftButton, Action: vt.MousePress})
		d.SendMouse(Mouse{X: x, Y: y, Button: vt.LeftButton, Action: vt.MouseRelease})
	}
	d.wantPixel(330, 330, "600x400 #ff0000")
	click(330, 330)
	d.wantPixel(330, 330, "600x400 #0000ff")

	// Another site gets another process, and must look the same.
	d.must(d.Navigate(d.ctx, strings.Replace(s.URL, "127.0.0.1", "localhost", 1)+"/b"))
	d.wantPixel(330, 330, "600x400 #ff0000")
	click(30, 25)
	click(30, 25)
	waitFor(t, "the selection", "word", func() string {
		text, _ := d.Selection(d.ctx)
		return text
	})
	d.SendWheel(Mouse{X: 10, Y: 10}, 0, 120)
	waitFor(t, "the saved position", "120", func() string { return fmt.Sprint(d.History().Current().ScrollY) })

	stop()
	d.eval("1")
	last := d.Frame()
	d.eval(`document.body.style.background = "#0f0"`)
	shot, err := d.Screenshot(d.ctx)
	d.must(err)
	if size, _ := png.DecodeConfig(bytes.NewReader(shot)); size.Width != 600 {
		t.Errorf("the screenshot is %d wide", size.Width)
	}
	if d.Frame() != last {
		t.Error("a hidden page streams frames")
	}
	defer d.Watch(Frames, func() {})()
	d.wantPixel(400, 200, "600x400 #00ff00")
}

func TestNothingFromAPageHoldsAControlCharacter(t *testing.T) {
	d, _ := visit(t, map[string]string{"start": `<body><script>
		const hostile = "<\x1b]52;c;aGk=\x07\x9b2J\r>";
		document.title = hostile;
		document.body.append(hostile, Object.assign(document.createElement("input"), {value: hostile}));
		console.log(hostile);
		function ask() { prompt(hostile, hostile) }
	</script>`})
	defer d.Watch(Text, func() {})()
	eventually(t, "the text", func() bool { return d.Document() != nil && d.Status().Title != "" })
	snapshot, err := d.Snapshot(d.ctx, SnapshotOptions{})
	d.must(err)
	_, thrown := d.Eval(d.ctx, "throw hostile")
	d.eval("setTimeout(ask)")
	dialog := d.wantDialog("prompt")
	for _, text := range []string{
		d.Status().Title, d.History().Current().Title, plainText(d.Document()), snapshot.Outline,
		d.Console(false)[0].Text, thrown.Error(), dialog.Message, dialog.Default,
	} {
		if strings.ContainsAny(text, "\x1b\a\r\u009b") || !strings.Contains(text, "52;c") {
			t.Errorf("got %q", text)
		}
	}
}

func TestAFieldsNameDoesNotConfuseTheOutlineOfItsForm(t *testing.T) {
	d, _ := visit(t, map[string]string{"start": `<form>New issue<input name=labels><input name=control></form>`})
	got, err := d.Snapshot(d.ctx, SnapshotOptions{Compact: true})
	d.must(err)
	if want := "- document \"start\"\n  - text \"New issue\"\n  - textbox [ref=e1]\n  - textbox [ref=e2]"; got.Outline != want {
		t.Errorf("the outline is\n%s\nwant\n%s", got.Outline, want)
	}
}
