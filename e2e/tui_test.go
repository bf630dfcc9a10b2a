package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cmux/e2e/rig"
	"cmux/internal/vt"
)

// The first pane's body starts here on the rig's usual 120x40 screen.
const bodyLeft, bodyTop = 29, 1

// attached returns a new session with a client on it, at its first prompt.
func attached(t *testing.T, options ...rig.Option) (*rig.Session, *rig.Client) {
	t.Parallel()
	s := rig.New(t)
	c := s.Attach(options...)
	c.WaitText("$")
	return s, c
}

// shortcut presses the prefix, then keys.
func shortcut(c *rig.Client, keys ...string) { c.Press(append([]string{"ctrl+b"}, keys...)...) }

// waitWorkspaces waits until the first window's workspaces meet a condition.
func waitWorkspaces(s *rig.Session, what string, condition func([]treeWorkspace) bool) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		if !condition(readTree(s).Windows[0].Workspaces) {
			return fmt.Errorf("still waiting for %s in\n%s", what, shape(s))
		}
		return nil
	})
}

func waitPanes(s *rig.Session, what string, condition func([]treePane) bool) {
	s.T.Helper()
	waitWorkspaces(s, what, func(w []treeWorkspace) bool { return condition(w[0].Panes) })
}

func waitHostEvent(s *rig.Session, c *rig.Client, want vt.Event) {
	s.T.Helper()
	rig.Eventually(s.T, func() error {
		if events := c.Events(); !slices.Contains(events, want) {
			return fmt.Errorf("the host has had %+v, but not %+v", events, want)
		}
		return nil
	})
}

// styleAt returns the style of the host's cell where text starts.
func styleAt(c *rig.Client, text string) (style vt.Style) {
	x, y := c.Find(text)
	c.Read(func(host *vt.Terminal) {
		for _, run := range host.Row(y).Runs {
			if x -= run.Cols; x < 0 {
				style = run.Style
				return
			}
		}
	})
	return style
}

func wheel(c *rig.Client, button vt.Button, steps int) {
	c.Mouse(slices.Repeat([]vt.Mouse{{X: bodyLeft + 5, Y: 10, Button: button}}, steps)...)
}

func TestKeysBuildALayoutAndTypingFollowsTheFocus(t *testing.T) {
	s, c := attached(t)
	c.WaitText("ctrl+b ? help")
	// Nothing waits between these: what is typed must reach the pane just made.
	shortcut(c, "%")
	c.Line("echo right-$((1+1))")
	shortcut(c, `"`)
	c.Line("echo below-$((2+1))")
	c.WaitText("right-2", "below-3")
	panes := readTree(s).Windows[0].Workspaces[0].Panes
	s.WaitScreen(panes[1].Surfaces[0].ID, "right-2")
	s.WaitScreen(panes[2].Surfaces[0].ID, "below-3")

	shortcut(c, "z")
	c.WaitText("zoomed")
	c.Line("stty size")
	c.WaitText("39 91")
	c.WaitGone("right-2")
	shortcut(c, "z")
	shortcut(c, "left")
	shortcut(c, "alt+right", "alt+right") // the second needs no prefix
	waitWorkspaces(s, "a wider first pane", func(w []treeWorkspace) bool { return w[0].Panes[0].Focused && w[0].Layout.Split > 0.6 })
	shortcut(c, "}")
	waitPanes(s, "a swap", func(p []treePane) bool { return p[1].ID == panes[0].ID })
	shortcut(c, "{")
	waitPanes(s, "a swap back", func(p []treePane) bool { return p[0].ID == panes[0].ID })

	shortcut(c, "t")
	shortcut(c, "T")
	c.Line("-logs 日本")
	shortcut(c, ",")
	c.Line("backend")
	c.WaitText("-logs 日本", "1 backend")
	shortcut(c, "x")
	c.WaitText("Close “-logs 日本”?")
	c.Press("y")
	c.WaitGone("logs")
	shortcut(c, "U")
	c.WaitText("-logs 日本")
	shortcut(c, "m")
	c.Line("a new workspace")
	c.WaitText("2 -logs 日本")
	shortcut(c, "1")
	c.WaitText("right-2")

	shortcut(c, "C")
	c.WaitText("window 2/2")
	shortcut(c, "s", "up", "enter")
	c.WaitText("window 1/2", "right-2")
	shortcut(c, "b")
	c.WaitText("backend 1/2")
	c.WaitGone("help")
}

func TestMouseFocusesAndDragsDividersTabsAndWorkspaces(t *testing.T) {
	s, c := attached(t)
	s.Run("rename-tab", "first")
	s.Run("rename-workspace", "main")
	shortcut(c, "%")
	shortcut(c, "T")
	c.Line("second")
	c.WaitText("second")
	c.Click(bodyLeft+3, 10)
	waitPanes(s, "the focus on the left", func(p []treePane) bool { return p[0].Focused })

	x, _ := c.Find("│")
	c.Drag(x, 5, x-15, 5)
	rig.Until(t, "the divider under the pointer", func() bool { now, _ := c.Find("│"); return now == x-15 })

	x, y := c.Find("second")
	c.Drag(x, y, bodyLeft+15, 38)
	waitWorkspaces(s, "a split below", func(w []treeWorkspace) bool { return w[0].Layout.Direction == "vertical" })
	c.WaitGone("│")
	_, y = c.Find("second")
	c.Drag(100, y, 100, 10)
	rig.Until(t, "the lower tabs under the pointer", func() bool { _, now := c.Find("second"); return now == 10 })

	c.Drag(bodyLeft+2, 10, bodyLeft+2, 0)
	waitPanes(s, "one pane, reordered", func(p []treePane) bool { return len(p) == 1 && p[0].Surfaces[0].Title == "second" })

	s.Run("new-workspace", "--name", "other")
	toX, toY := c.Find("other")
	c.Wait("both tabs in one bar", func(screen string) bool {
		top, _, _ := strings.Cut(screen, "\n")
		return strings.Contains(top, "second")
	})
	x, y = c.Find("first")
	c.Drag(x, y, toX, toY)
	waitWorkspaces(s, "the tab in the other workspace", func(w []treeWorkspace) bool { return len(w[1].Panes[0].Surfaces) == 2 })
	x, y = c.Find("main")
	c.Drag(toX, toY, x, y)
	c.WaitText("1 other", "2 main")

	x, y = c.Find("main")
	c.Mouse(vt.Mouse{X: x, Y: y, Button: vt.RightButton})
	c.Click(c.Find("Pin"))
	c.WaitText("1 main", "★")
	shortcut(c, "<", "down", "enter", "down", "enter")
	waitWorkspaces(s, "a colour", func(w []treeWorkspace) bool { return w[0].Color != "" })

	c.Drag(bodyLeft-1, 20, 20, 20)
	s.WaitFile(s.SettingsFile, `"width": 20`)
}

func TestPaletteHelpAndSettings(t *testing.T) {
	s, c := attached(t)
	s.Run("new-workspace", "--name", "payments")
	c.WaitText("payments")
	shortcut(c, "?")
	c.Type("split down")
	c.WaitGone("Detach")
	c.Press("enter")
	waitPanes(s, "a split from the help", func(p []treePane) bool { return len(p) == 2 })

	shortcut(c, ":")
	c.Line("pymnts")
	waitWorkspaces(s, "a fuzzy match", func(w []treeWorkspace) bool { return w[1].Selected })
	shortcut(c, ":")
	c.Line(`rename-workspace "a b"`)
	c.WaitText("2 a b")
	shortcut(c, ":")
	c.Line("new-split sideways")
	c.WaitText("sideways", "left, right")

	shortcut(c, "S")
	c.Line("claudeCode")
	s.WaitFile(s.SettingsFile, `"claudeCodeIntegration": false`)
	c.WaitText("○ off")
	c.Press("ctrl+r")
	c.WaitText("●  on")
	c.Press("ctrl+u")
	c.Line("scrollbackLines")
	c.Press("ctrl+u")
	c.Line("many")
	c.WaitText("must be", "many")
	c.Press("ctrl+u")
	c.Line("5000")
	c.WaitText("Settings", "5000")
	c.Press("ctrl+u")
	c.Line("keys.bindings")
	c.Line("| new-split right")
	c.WaitText("Settings", "new-split right")
	c.Press("escape")
	shortcut(c, "|")
	waitWorkspaces(s, "the new binding", func(w []treeWorkspace) bool { return len(w[1].Panes) == 2 })
}

func TestBindingsAndThemeFollowTheSettingsFile(t *testing.T) {
	s, c := attached(t, rig.Env("COLORTERM=truecolor"), rig.Host(vt.Host{Foreground: vt.RGB(0, 0, 0), Background: vt.RGB(255, 255, 255), Light: true}))
	rig.Until(t, "a light sidebar", func() bool { r, _, _, ok := styleAt(c, "cmux").Bg.RGB(); return ok && r > 220 && r < 255 })

	s.WriteFile(s.SettingsFile, `{
		"keys": {"prefix": "ctrl+a", "bindings": {"c": "", "y": "no-such-command"}, "direct": {"alt+n": "new-workspace --name direct"}},
		"theme": "midnight", "colors": {"sidebar": "#102030"},
	}`)
	c.WaitText("ctrl+a ? help", `keys.bindings "y"`)
	if got := styleAt(c, "cmux").Bg; got != vt.RGB(0x10, 0x20, 0x30) {
		t.Errorf("the sidebar is %x", got)
	}
	if got := styleAt(c, "$").Bg; got != vt.RGB(0x0d, 0x12, 0x26) {
		t.Errorf("the terminal is on %x", got)
	}
	c.Press("alt+n", "ctrl+a", "c")
	c.WaitText("2 direct", "ctrl+a c does nothing")
}

func TestSidebarAndNotifications(t *testing.T) {
	s, c := attached(t)
	s.Need("git")
	repository := s.Mkdir("shop")
	s.Exec(s.Program("git", "init", "-q", "-b", "checkout-flow", repository))
	hidden := s.NewTerminal(repository)
	s.Run("set-progress", "0.5", "--label", "Building", "--workspace", "1")
	s.Run("set-status", "tests", "12 passing", "--workspace", "1")
	s.SendLine(hidden, `echo here-$((3+4)); printf '\e]777;notify;Build;all green\a'`)
	c.WaitText("checkout-flow", "━", "Building", "12 passing", "all green", "● 1")
	waitHostEvent(s, c, vt.Event{Kind: vt.OSC, Number: 777, Text: "notify;Build;all green"})

	shortcut(c, "i")
	c.WaitText("Notifications", "Build  all green")
	c.Press("escape")
	shortcut(c, "u")
	c.WaitText("here-7")
	c.WaitGone("● 1")

	beside := create(s, "surface.split", map[string]any{"surface_id": hidden, "direction": "right"})
	s.Run("notify", "--surface", beside, "--title", "Review")
	c.WaitText("┃")
	shortcut(c, "i", "enter")
	c.WaitGone("┃")
	waitWorkspaces(s, "the focus on the ringed pane", func(w []treeWorkspace) bool { return w[1].Panes[1].Focused })
}

func TestSidebarCountsTheAgentsOfAWorkspace(t *testing.T) {
	_, c := attached(t)
	const work = `printf '\e]7501;state=working:app=job\a'; read`
	c.Line(work)
	c.WaitText("working · job")
	shortcut(c, "%")
	c.Line(work)
	c.WaitText("working · 2 agents")
}

func TestHostileTextIsShownAsText(t *testing.T) {
	s, c := attached(t)
	const hostile = "A\x1b]52;c;b3duZWQ=\a\x1b[2J\u009b31m\u202eZ\r\n"
	s.MustCall("workspace.rename", map[string]any{"title": "w" + hostile}, nil)
	s.MustCall("tab.action", map[string]any{"action": "rename", "title": "t" + hostile}, nil)
	s.MustCall("sidebar.set_status", map[string]any{"key": "k", "value": "s" + hostile}, nil)
	other := s.NewTerminal(s.Mkdir("d" + hostile))
	s.MustCall("notification.create", map[string]any{"surface_id": other, "title": "n" + hostile, "body": "b" + hostile}, nil)
	c.WaitText("wA", "tA", "sA", "dA", "bA")
	for key, title := range map[string]string{"i": "Notifications", "w": "Go to", "x": "Close tab"} {
		shortcut(c, key)
		c.WaitText(title)
		c.Press("escape")
		c.WaitGone(title)
	}
	for _, sequence := range []string{"\x1b]52", "\u009b", "\u202e", "\r"} {
		if strings.Contains(string(c.Raw()), sequence) {
			t.Errorf("the host was sent %q", sequence)
		}
	}
}

func TestEndedPaneRestartsOnOneKey(t *testing.T) {
	s, c := attached(t)
	surface := firstSurface(s)
	s.Signal(surfaceByID(s, surface).PID, 9)
	c.WaitText("enter Restart", "x Close")
	c.Press("enter")
	c.WaitGone("enter Restart")
	c.Line("echo again-$((2*4))")
	c.WaitText("again-8")
}

func TestBannersStayUntilTheirCauseIsGone(t *testing.T) {
	s, c := attached(t)
	s.WriteFile(s.SettingsFile, `{"terminal": {"scrolbackLines": 5}}`)
	c.WaitText("scrolbackLines", "ctrl+b a")
	shortcut(c, "a", "enter")
	c.WaitGone("scrolbackLines")

	// A folder in the snapshot's place makes every save fail, for root too.
	snapshot := s.Dir + "/session.json"
	waitSnapshot(s, "windows")
	s.Exec(s.Program("sh", "-c", `rm "$0" && mkdir -p "$0/in-the-way"`, snapshot))
	shortcut(c, "c")
	c.WaitText("Cannot save")
	c.Line("echo typing-$((5+5))")
	c.WaitText("typing-10", "Cannot save")
	s.Exec(s.Program("rm", "-r", snapshot))
	c.WaitGone("Cannot save")
}

func TestHistoryPickerPreviewsAndRestores(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	lost := create(s, "workspace.create", map[string]any{"title": "lost-work"})
	s.SendLine(lost, "echo precious-$((6*7))")
	s.WaitScreen(lost, "precious-42")
	s.Run("quit")
	c := s.Attach()
	s.Run("close-workspace", "1")
	c.WaitGone("lost-work")
	shortcut(c, "H")
	c.WaitText("adds 1 tab", "+ lost-work", "│ precious-42")
	c.Press("enter")
	c.WaitText("2 lost-work", "precious-42")
}

func TestEverySizeDrawsEveryScreen(t *testing.T) {
	s, c := attached(t)
	for _, key := range []string{"%", `"`, "t", "t", "%", "["} {
		shortcut(c, key)
	}
	s.Run("notify", "--title", "long", "--body", strings.Repeat("word ", 100))
	for _, size := range [][2]int{{1, 1}, {2, 3}, {7, 2}, {20, 5}, {61, 4}, {300, 90}} {
		c.Resize(size[0], size[1])
		for _, key := range []string{"?", "S", "i", ",", "x", "<", "w", "f"} {
			shortcut(c, key, "down", "pagedown")
			c.Drag(0, 0, size[0]-1, size[1]-1)
			c.Press("escape")
		}
	}
	c.Resize(120, 40)
	shortcut(c, "c")
	c.Line("echo alive-$((1+2))")
	c.WaitText("alive-3")
}
