package tui

import (
	"context"
	"slices"
	"strings"

	"cmux/internal/browser"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// pageBody shows the page itself, under the address bar: as pixels or as text.
type pageBody interface {
	draw(area frame.Canvas, status browser.Status)
	key(vt.Key)
	mouse(vt.Mouse)
	close()
}

// pageView is the content of a browser surface.
type pageView struct {
	*pane
	page *browser.Page
	body pageBody
	// preferText is the user's choice on a host that could show pixels.
	preferText bool

	address *widget.Line // not nil while the address is being edited
	// selected means that the address is as it was, and typing replaces it.
	selected bool
	buttons  []pageButton
	// pressedBody says who gets the rest of a drag.
	pressedBody bool

	asked  *browser.Dialog
	dialog *widget.Dialog
}

// pageAction is something to do in a browser pane. Its keys need no prefix.
type pageAction struct {
	label string
	keys  []string
	do    func(*pageView)
}

func pageActions() []pageAction {
	command := func(words ...string) func(*pageView) { return func(v *pageView) { v.run(words...) } }
	return []pageAction{
		{"Edit the address", []string{"ctrl+l", "cmd+l"}, (*pageView).editAddress},
		{"Back", []string{"alt+left"}, command("back")},
		{"Forward", []string{"alt+right"}, command("forward")},
		{"Reload", []string{"ctrl+r", "cmd+r", "f5"}, command("reload")},
		{"Choose from the history", []string{"alt+h"}, (*pageView).openHistory},
		{"Open in your own browser", []string{"alt+o"}, command("external")},
		{"Copy the selection", []string{"ctrl+c", "cmd+c"}, (*pageView).copySelection},
		{"Copy the address", []string{"alt+c"}, func(v *pageView) { v.client.copyText(v.page.Status().URL) }},
		{"Zoom in", []string{"alt+=", "alt++"}, command("zoom", "in")},
		{"Zoom out", []string{"alt+-"}, command("zoom", "out")},
		{"Reset the zoom", []string{"alt+0"}, command("zoom", "reset")},
		{"Switch between pixels and text", []string{"alt+t"}, (*pageView).switchView},
	}
}

func newPageView(p *pane, page *browser.Page) *pageView {
	v := &pageView{pane: p, page: page}
	if v.chooseBody(); len(page.History().Entries) == 0 && !page.IsPopUp() {
		v.editAddress()
	}
	return v
}

// chooseBody follows the host's answer about graphics, which comes after the first paint.
func (v *pageView) chooseBody() {
	_, havePixels := v.body.(*pagePixels)
	wantPixels := v.client.showsPixels() && !v.preferText
	if v.body != nil && havePixels == wantPixels {
		return
	}
	if v.body != nil {
		v.body.close()
	}
	if wantPixels {
		v.body = newPagePixels(v)
	} else {
		v.body = newPageText(v)
	}
}

func (v *pageView) isLive() bool { return v.client.server.Page(v.surface.ID) == v.page }

func (v *pageView) close() { v.body.close() }

func (v *pageView) run(words ...string) {
	v.client.run(append([]string{"browser", words[0], "--surface", v.surface.ID, "--"}, words[1:]...)...)
}

func (v *pageView) draw(body frame.Canvas, _ bool) {
	v.chooseBody()
	status := v.page.Status()
	body.Fill(vt.Style{})
	if v.focused() {
		body.SetCursor(vt.Cursor{})
	}
	area := body.Sub(0, 1, body.Width, body.Height)
	v.body.draw(area, status)
	if status.Error != "" {
		v.drawFailure(area, status.Error)
	}
	v.drawBar(body.Line(0), status)
	if v.followDialog(status.Dialog); v.dialog != nil {
		v.keepingCursor(body, func() { v.dialog.Draw(area, v.client.theme) })
	}
}

// keepingCursor lets a widget draw in a pane that may not own the cursor.
func (v *pageView) keepingCursor(body frame.Canvas, draw func()) {
	cursor := body.Cursor()
	if draw(); !v.focused() {
		v.client.frame.Canvas().SetCursor(cursor)
	}
}

func (v *pageView) drawFailure(area frame.Canvas, problem string) {
	const maxWidth = 64
	theme, width := v.client.theme, min(maxWidth, area.Width-4)
	area.Fill(vt.Style{})
	box := area.Sub((area.Width-width)/2, area.Height/4, width, area.Height)
	box.Text(0, 0, "This page cannot be shown", widget.Bold(theme.Error))
	lines := frame.Wrap(problem, width)
	for y, line := range lines {
		box.Text(0, y+2, line, theme.Text)
	}
	hints := box.Line(len(lines) + 3)
	x := widget.DrawHint(hints, 0, widget.Hint{Key: "ctrl+r", Label: "reload"}, theme)
	widget.DrawHint(hints, x+3, widget.Hint{Key: "alt+o", Label: "open in your own browser"}, theme)
}

// followDialog keeps a widget for the page's question. It covers only this
// pane, so a page cannot take the keyboard from a terminal.
func (v *pageView) followDialog(asked *browser.Dialog) {
	if asked == v.asked {
		return
	}
	if v.asked, v.dialog = asked, nil; asked == nil {
		return
	}
	const maxLines = 12
	lines := frame.Wrap(asked.Message, 56)
	v.dialog = &widget.Dialog{
		Title: "The page says", Text: strings.Join(lines[:min(len(lines), maxLines)], "\n"), Verb: "OK",
		Accept: func(text string) error { return v.page.Answer(true, text) },
	}
	if asked.TakesText {
		v.dialog.Input = lineOf(asked.Default, "")
		v.dialog.Input.Masked = asked.Secret
	}
}

// toDialog dismisses the dialog if input ends it without an answer.
func (v *pageView) toDialog(done bool) {
	if done && v.page.Status().Dialog == v.asked {
		_ = v.page.Answer(false, "") // another client may have been quicker
	}
	v.redraw()
}

func (v *pageView) key(key vt.Key) {
	if key.Action == vt.KeyRelease || isModifier(key) {
		return
	}
	defer v.redraw()
	name := bindingName(key)
	if v.address != nil {
		v.addressKey(key, name)
		return
	}
	status := v.page.Status()
	v.followDialog(status.Dialog)
	for _, action := range pageActions() {
		if slices.Contains(action.keys, name) && (v.dialog == nil || name != "ctrl+c") {
			action.do(v)
			return
		}
	}
	switch {
	case v.dialog != nil:
		v.toDialog(v.dialog.Key(key))
	case name == "escape" && status.Loading:
		v.page.Stop()
	case name == "enter" && status.Error != "":
		v.run("reload")
	default:
		v.body.key(key)
	}
}

func (v *pageView) paste(text string) {
	switch {
	case v.address != nil:
		if v.selected {
			v.address.Set("")
		}
		v.selected = false
		v.address.Paste(text)
	case v.dialog != nil:
		v.dialog.Paste(text)
	default:
		v.page.Paste(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	}
	v.redraw()
}

func (v *pageView) mouse(event vt.Mouse) {
	if event.Action == vt.MousePress {
		defer v.redraw()
		if v.pressedBody = false; v.pressChrome(event) {
			return
		}
		v.pressedBody = true
	}
	if event.Y--; v.pressedBody || event.Button == vt.NoButton && event.Y >= 0 {
		v.body.mouse(event)
	}
}

// pressChrome takes the presses that are not for the page.
func (v *pageView) pressChrome(event vt.Mouse) bool {
	switch {
	case event.Button == vt.BackButton:
		v.run("back")
	case event.Button == vt.ForwardButton:
		v.run("forward")
	case event.Y == 0:
		for _, button := range v.buttons {
			if event.Button == vt.LeftButton && button.from <= event.X && event.X < button.to {
				button.press()
				break
			}
		}
	case v.dialog != nil:
		event.X, event.Y = event.X+v.pane.body.X, event.Y+v.pane.body.Y
		// A click beside the dialog only focuses the pane.
		v.toDialog(v.dialog.Covers(event.X, event.Y) && v.dialog.Mouse(event))
	default:
		if !isWheel(event.Button) {
			v.address = nil
		}
		return false
	}
	return true
}

func (v *pageView) copySelection() {
	var text string
	v.client.perform(func() (err error) {
		text, err = v.page.Selection(context.Background())
		return err
	}, func() {
		if text == "" {
			v.client.say("Nothing is selected in the page.")
		} else {
			v.client.copyText(text)
		}
	})
}

func (v *pageView) switchView() {
	if !v.client.showsPixels() {
		v.client.say(`This terminal has no kitty graphics. Ghostty, kitty, WezTerm and "cmux gui" show pages as pixels.`)
		return
	}
	v.preferText = !v.preferText
	v.redraw()
}
