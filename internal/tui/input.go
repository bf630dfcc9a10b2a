package tui

import (
	"fmt"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"cmux/internal/tui/host"
	"cmux/internal/tui/widget"
	"cmux/internal/vt"
)

// keyboard is where the user is in a key sequence.
type keyboard struct {
	prefixed    bool
	repeatUntil time.Time
	// held maps a key that is down to the pane that should see it come up.
	held map[rune]*pane
}

func (c *client) handleInput(events []uv.Event) {
	c.locked(func() {
		for _, event := range events {
			if c.ended() {
				return
			}
			c.handle(event)
		}
	})
}

func (c *client) handle(event uv.Event) {
	switch e := event.(type) {
	case uv.KeyEvent:
		if key, ok := host.Key(e); ok {
			c.handleKey(key)
		}
	case uv.MouseEvent:
		c.handleMouse(c.inCells(host.Mouse(e)))
	case uv.PasteEvent:
		c.touch()
		c.paste(e.Content)
	case host.PasteTooLarge:
		c.fail(fmt.Sprintf("Nothing was pasted: the limit is %d MB. Use a file.", host.MaxPaste>>20))
	case uv.FocusEvent:
		c.server.SetFocused(true)
	case uv.BlurEvent:
		c.server.SetFocused(false)
	default:
		before := c.caps
		ask, _ := c.caps.Learn(event)
		c.out = append(c.out, ask...)
		if c.caps != before {
			c.stale = true
			c.applyTheme()
		}
	}
}

// touch makes this the client that decides sizes, before it acts on input.
func (c *client) touch() {
	if c.server.Touch(); !c.scene.Leading {
		c.sync()
	}
}

func (c *client) paste(text string) {
	if c.overlay != nil {
		c.overlay.Paste(text)
		c.stale = true
		return
	}
	c.layout.focused.expectEcho()
	c.layout.focused.content.paste(text)
}

func (c *client) handleKey(key vt.Key) {
	if key.Action == vt.KeyRelease {
		if p := c.keyboard.held[key.Code]; p != nil && c.panes[p.surface.ID] == p {
			p.content.key(key)
		}
		delete(c.keyboard.held, key.Code)
		return
	}
	if isModifier(key) {
		if c.overlay == nil && !c.keyboard.prefixed {
			c.sendKey(key)
		}
		return
	}
	c.touch()
	if c.toast.text != "" {
		c.toast.text, c.stale = "", true
	}
	name := bindingName(key)
	switch {
	case c.keyboard.prefixed:
		c.keyboard.prefixed, c.stale = false, true
		c.afterPrefix(key, name)
	case c.overlay != nil:
		c.toOverlay(func(overlay widget.Overlay) bool { return overlay.Key(key) })
	case name == c.keymap.prefix:
		c.keyboard.prefixed, c.stale = true, true
	case c.keymap.direct[name] != nil:
		c.runBinding(c.keymap.direct[name])
	case c.repeats(name):
		c.runBinding(c.keymap.prefixed[name])
	default:
		c.keyboard.repeatUntil = time.Time{}
		if c.readingHistory() || !c.bannerKey(c.layout.focused, name) {
			c.sendKey(key)
		}
	}
}

func (c *client) afterPrefix(key vt.Key, name string) {
	switch bound := c.keymap.prefixed[name]; {
	case name == c.keymap.prefix:
		c.sendKey(key)
	case bound != nil:
		c.runBinding(bound)
	case name != "escape":
		message := fmt.Sprintf("%s %s does nothing.", c.keymap.prefixName, displayKey(name))
		if keys := c.keymap.keysFor("ui help"); keys != "" {
			message += " " + keys + " lists the keys."
		}
		c.say(message)
	}
}

func (c *client) repeats(name string) bool {
	if c.keyboard.repeatUntil.IsZero() {
		return false
	}
	bound := c.keymap.prefixed[name]
	return bound != nil && bound.repeats() && time.Now().Before(c.keyboard.repeatUntil)
}

func (c *client) runBinding(bound *binding) {
	c.run(bound.args...)
	c.keyboard.repeatUntil = time.Time{}
	if bound.repeats() {
		c.keyboard.repeatUntil = time.Now().Add(repeatWindow)
	}
}

func (c *client) sendKey(key vt.Key) {
	p := c.layout.focused
	if c.host.keyFlags != 0 {
		if c.keyboard.held == nil {
			c.keyboard.held = map[rune]*pane{}
		}
		c.keyboard.held[key.Code] = p
	}
	if p.state.Stopped && key.Typed() != "" && !c.readingHistory() {
		p.typedAt = time.Now()
	}
	p.expectEcho()
	p.content.key(key)
}

// open puts an overlay over the panes, in place of any other.
func (c *client) open(overlay widget.Overlay) { c.overlay, c.beneath, c.stale = overlay, nil, true }

// toOverlay hands input to the overlay, which may open another as it finishes.
func (c *client) toOverlay(input func(widget.Overlay) (done bool)) {
	if overlay := c.overlay; input(overlay) && c.overlay == overlay {
		c.open(c.beneath)
	}
	c.stale = true
}

// isModifier reports whether the key is Shift, Caps Lock or the like, which a
// host reports only while a program has asked for every key.
func isModifier(key vt.Key) bool {
	const levelShifts = 2
	return key.Code == vt.KeyCapsLock || key.Code >= vt.KeyLeftShift && key.Code <= vt.KeyRightMeta+levelShifts
}
