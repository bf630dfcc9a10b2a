package tui

import (
	"cmp"
	"slices"
	"time"

	"cmux/internal/session"
	"cmux/internal/tui/frame"
	"cmux/internal/tui/widget"
	"cmux/internal/view"
)

const (
	maxBannerText = 4 // rows
	bannerIndent  = 2
	buttonGap     = 2
)

// bannerButton is a hint with the command that a click on it runs.
type bannerButton struct {
	widget.Hint
	action view.Action
	x, y   int
}

func (b bannerButton) width() int {
	return frame.Width(b.Key) + min(len(b.Key), 1) + frame.Width(b.Label)
}

// layOutBanner wraps a banner's text and places its buttons after it. Their
// keys work as they are only when plainKeys is set; otherwise one binding
// opens them all as a menu.
func (c *client) layOutBanner(banner view.Banner, width int, plainKeys bool) (lines []string, buttons []bannerButton, height int) {
	for _, action := range banner.Actions {
		button := bannerButton{Label: "[" + action.Label + "]", action: action}
		if plainKeys && action.Key != "" {
			button.Hint = widget.Hint{Key: action.Key, Label: action.Label}
		}
		buttons = append(buttons, button)
	}
	if banner.ID != "" {
		buttons = append(buttons, bannerButton{Label: "[×]", action: dismissal(banner)})
	}
	if keys := c.keymap.keysFor("ui actions"); !plainKeys && keys != "" && len(buttons) > 0 {
		buttons = append(buttons, bannerButton{Key: keys, action: view.Action{Command: []string{"ui", "actions"}}})
	}
	room := width - bannerIndent - 1
	lines = frame.Wrap(banner.Text, room)
	if len(lines) > maxBannerText {
		lines = append(lines[:maxBannerText-1], frame.Fit(lines[maxBannerText-1]+" "+lines[maxBannerText], room))
	}
	x, y, total := frame.Width(lines[len(lines)-1])+buttonGap, len(lines)-1, 0
	for _, button := range buttons {
		total += button.width() + buttonGap
	}
	for i := range buttons {
		if (i == 0 && x+total-buttonGap > room) || x+buttons[i].width() > room {
			x, y = 0, y+1
		}
		buttons[i].x, buttons[i].y = x, y
		x += buttons[i].width() + buttonGap
	}
	return lines, buttons, y + 1
}

func (c *client) bannerHeight(banner view.Banner, width int, plainKeys bool) int {
	_, _, height := c.layOutBanner(banner, width, plainKeys)
	return height
}

// drawBanner returns the rows that it took. A surface's banner acts on that surface.
func (c *client) drawBanner(area frame.Canvas, banner view.Banner, plainKeys bool, surface session.ID) int {
	lines, buttons, height := c.layOutBanner(banner, area.Width, plainKeys)
	// With too little room, the buttons matter more than the end of the text.
	cut := min(max(0, height-area.Height), len(lines)-1)
	area = area.Sub(0, 0, area.Width, height)
	fill, edge := c.theme.Panel, c.theme.Accent
	if banner.Warning {
		fill, edge = c.theme.Warning, c.theme.Attention
	}
	area.Fill(fill)
	inside := area.Sub(bannerIndent, 0, area.Width, area.Height)
	for y := range area.Height {
		area.Text(0, y, "▎", edge)
	}
	for y, line := range lines[:len(lines)-cut] {
		inside.Text(0, y, line, c.theme.Text)
	}
	for _, button := range buttons {
		place := inside.Sub(button.x, button.y-cut, button.width(), 1)
		place.Fill(fill)
		widget.DrawHint(place, 0, button.Hint, c.theme)
		c.addClick(place.Rect, func() {
			if surface != "" {
				c.run("focus-panel", "--surface", surface)
			}
			c.act(button.action)
		})
	}
	return area.Height
}

// sessionBanners returns those that there is room for, warnings first.
func (c *client) sessionBanners() []view.Banner {
	rank := func(b view.Banner) int {
		if b.Warning {
			return 0
		}
		return 1
	}
	banners := slices.SortedStableFunc(slices.Values(c.scene.Banners), func(a, b view.Banner) int { return cmp.Compare(rank(a), rank(b)) })
	return banners[:min(len(banners), maxSessionBanners)]
}

func (c *client) drawSessionBanners(area frame.Canvas) {
	y := 0
	for _, banner := range c.sessionBanners() {
		y += c.drawBanner(area.Sub(0, y, area.Width, area.Height), banner, false, "")
	}
}

func dismissal(banner view.Banner) view.Action {
	return view.Action{Label: "Dismiss", Command: []string{"dismiss", banner.ID}}
}

func (c *client) act(action view.Action) {
	if action.Confirm != "" {
		c.confirm(action.Label, action.Confirm, "yes", action.Command...)
	} else {
		c.runAndShow(action.Command)
	}
}

// bannerKey runs the action that a plain key chooses in a stopped pane. Someone
// who has not noticed the banner and types on chooses nothing.
func (c *client) bannerKey(p *pane, key string) bool {
	if !p.state.Stopped || p.state.Banner == nil || time.Since(p.typedAt) < typingPause {
		return false
	}
	for _, action := range p.state.Banner.Actions {
		if name, _ := keyName(action.Key); name == key {
			c.act(action)
			return true
		}
	}
	return false
}

// openActions offers the actions of every banner in view as one list.
func (c *client) openActions() {
	banners := c.scene.Banners
	if own := c.layout.focused.state.Banner; own != nil {
		banners = append([]view.Banner{*own}, banners...)
	}
	var items []widget.Item
	for _, banner := range banners {
		actions := banner.Actions
		if banner.ID != "" {
			actions = append(slices.Clip(actions), dismissal(banner))
		}
		for _, action := range actions {
			items = append(items, widget.Item{Group: banner.Text, Label: action.Label, About: func() string { return banner.Text }, Choose: func() { c.act(action) }})
		}
	}
	c.open(&widget.Picker{Title: "Actions", Items: fixed(items), AboutRows: 6, Empty: "No banner is asking for anything.", Hints: chooseHints("run")})
}

// toast is a passing remark in the corner of the panes.
type toast struct {
	text   string
	failed bool
	serial int
}

func (c *client) say(text string)  { c.showToast(text, false) }
func (c *client) fail(text string) { c.showToast(text, true) }

func (c *client) showToast(text string, failed bool) {
	shown := toast{text, failed, c.toast.serial + 1}
	c.toast, c.stale = shown, true
	c.after(toastTime, func() {
		if c.toast == shown {
			c.toast.text = ""
		}
	})
}

func (c *client) drawToast(area frame.Canvas) {
	if c.toast.text == "" {
		return
	}
	lines, width := frame.Wrap(c.toast.text, min(area.Width-5, 72)), 0
	lines = lines[:min(len(lines), maxBannerText)]
	for _, line := range lines {
		width = max(width, frame.Width(line)+3)
	}
	box, edge := area.Sub(area.Width-width-1, 2, width, len(lines)), c.theme.Accent
	if c.toast.failed {
		edge = c.theme.Error
	}
	box.Fill(c.theme.Selected)
	for y, line := range lines {
		box.Text(0, y, "▎", edge)
		box.Text(2, y, line, c.theme.Text)
	}
}
