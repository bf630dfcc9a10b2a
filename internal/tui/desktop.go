package tui

import (
	"context"
	"encoding/base64"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/tui/frame"
)

const (
	// maxHostClipboard is the most that is sent by OSC 52; hosts cut off more.
	maxHostClipboard    = 1 << 20
	maxNotificationText = 240 // columns
)

// helper is a program of the user's desktop, of use when a variable is set.
type helper struct {
	needs string
	args  []string
}

// setClipboard copies text to the session's paste buffer, through the host
// terminal, which works over SSH, and through the desktop's own tool, which
// works in any terminal. Only the tool can say that it has worked: report, if
// not nil, is told whether it did.
func (c *client) setClipboard(text string, report func(confirmed bool)) {
	_ = c.server.Call("buffer.set", command.Params{"text": text}, nil) // the clipboard is what matters
	if len(text) <= maxHostClipboard {
		c.out = append(c.out, ansi.SetSystemClipboard(text)...)
	}
	c.copier.next = func() {
		confirmed := c.runHelper(text,
			helper{"WAYLAND_DISPLAY", []string{"wl-copy"}},
			helper{"DISPLAY", []string{"xclip", "-selection", "clipboard"}},
			helper{"DISPLAY", []string{"xsel", "--input", "--clipboard"}},
			helper{"TERM_PROGRAM", []string{"pbcopy"}})
		c.locked(func() {
			if report != nil {
				report(confirmed)
			}
			c.copier.busy = false
			c.runCopier()
		})
	}
	c.runCopier()
}

// copier runs one clipboard tool at a time, so that the last copy wins and a
// program that copies in a loop cannot start processes without bound.
type copier struct {
	busy bool
	next func()
}

func (c *client) runCopier() {
	if next := c.copier.next; next != nil && !c.copier.busy {
		c.copier = copier{busy: true}
		c.spawn(next)
	}
}

// copyText copies what the user has selected, and says what is known to have happened.
func (c *client) copyText(text string) {
	if text == "" {
		return
	}
	amount := count(strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, "line")
	if !strings.Contains(text, "\n") {
		amount = count(len([]rune(text)), "character")
	}
	c.setClipboard(text, func(confirmed bool) {
		switch {
		case confirmed:
			c.say("Copied " + amount)
		case len(text) > maxHostClipboard:
			c.fail("That is too much for the terminal's clipboard; it can be pasted only within cmux.")
		default:
			c.say("Sent " + amount + " to the terminal's clipboard")
		}
	})
}

// passOnNotification has the host terminal raise a notification if it is one
// that can, and else asks the desktop, or rings the bell.
func (c *client) passOnNotification(surface session.ID, title, body string) {
	title, body = frame.Fit(title, maxNotificationText), frame.Fit(body, maxNotificationText)
	if c.layout.sidebar.Width == 0 {
		c.say(strings.TrimSuffix(title+": "+body, ": "))
	}
	name := strings.ToLower(c.caps.Name)
	is := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch encode := base64.StdEncoding.EncodeToString; {
	case is("kitty"):
		// With the surface as its id, a notification replaces only that surface's last.
		c.out = fmt.Appendf(c.out, "\x1b]99;i=cmux%[1]s:d=0:e=1;%[2]s\x1b\\\x1b]99;i=cmux%[1]s:p=body:e=1;%[3]s\x1b\\",
			surface, encode([]byte(title)), encode([]byte(body)))
	case is("iterm"):
		// A leading number would be read as one of OSC 9's other commands.
		c.out = fmt.Appendf(c.out, "\x1b]9;cmux: %s %s\x1b\\", title, body)
	case is("ghostty"), is("wezterm"), is("foot"), is("cmux"):
		c.out = fmt.Appendf(c.out, "\x1b]777;notify;%s;%s\x1b\\", strings.ReplaceAll(title, ";", ","), body)
	default:
		c.spawn(func() {
			markup := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`)
			if !c.runHelper("",
				helper{"DBUS_SESSION_BUS_ADDRESS", []string{"notify-send", "--app-name=cmux", "--", title, markup.Replace(body)}},
				helper{"TERM_PROGRAM", []string{"osascript", "-e", "on run a", "-e", "display notification (item 2 of a) with title (item 1 of a)", "-e", "end run", "--", title, body}}) {
				c.locked(func() { c.out = append(c.out, '\a') })
			}
		})
	}
}

// runHelper runs helpers until one succeeds, with the environment and the PATH
// of the user's terminal, which may differ from the server's.
func (c *client) runHelper(input string, helpers ...helper) (ran bool) {
	ctx, cancel := context.WithTimeout(context.Background(), helperTimeout)
	defer cancel()
	for _, h := range helpers {
		for _, directory := range filepath.SplitList(c.getenv("PATH")) {
			if c.getenv(h.needs) == "" || !filepath.IsAbs(directory) {
				continue
			}
			path, err := exec.LookPath(filepath.Join(directory, h.args[0]))
			if err != nil {
				continue
			}
			cmd := exec.CommandContext(ctx, path, h.args[1:]...)
			cmd.Env, cmd.Stdin = c.env, strings.NewReader(input)
			if cmd.Run() == nil {
				return true
			}
			break
		}
	}
	return false
}

// count spells "1 line" or "2 lines".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// getenv reads the environment of the process that lent the terminal.
func (c *client) getenv(name string) string {
	for _, entry := range slices.Backward(c.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
