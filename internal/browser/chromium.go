package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"cmux/internal/browser/devtools"
)

const logFile = "stderr.log"

// chromium is one run of the browser process.
type chromium struct {
	host    *Host
	process *os.Process
	exited  chan struct{}
	conn    *devtools.Conn
	jar     *jar
	// userAgent leaves out "Headless", for which many sites refuse a sign-in.
	userAgent string

	mu      sync.Mutex
	tabs    map[target.ID]*tab
	opening chan target.EventAttachedToTarget // set while openTab waits for its tab
	touched *Page                             // the page that last had input
}

func arguments(profile string) []string {
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile,
		"--no-startup-window", "--no-first-run", "--no-default-browser-check",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-default-apps", "--disable-component-extensions-with-background-pages", "--disable-breakpad",
		// The omnibox pop-ups are web pages too, each with a process, and nobody sees them.
		"--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,WebUIOmniboxPopup,WebUIOmniboxAimPopup," +
			// It holds a page's timers for a frame after each click, and a command waits for them.
			"DeferRendererTasksAfterInput",
		// A locked keyring would ask for its password where nobody can answer.
		"--password-store=basic", "--use-mock-keychain",
		// Sites keep logins in localStorage too.
		"--enable-aggressive-domstorage-flushing",
		// Every load is then one that was asked for, and has the same events.
		"--disable-back-forward-cache", "--disable-auto-reload",
		"--disable-smooth-scrolling",
		// A cache holds pages and their addresses unmasked. No folder can be made under this file.
		"--disk-cache-dir=" + filepath.Join(profile, logFile),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium refuses to start as root otherwise
	}
	return args
}

func launch(h *Host, setting string) (*chromium, error) {
	executable, err := FindExecutable(setting)
	if err != nil {
		return nil, err
	}
	profile, err := prepareProfile(h.options.ProfileDir, executable)
	if err != nil {
		return nil, failure(ErrUnavailable, "cannot prepare the browser's profile: %v", err)
	}
	c := &chromium{host: h, exited: make(chan struct{}), tabs: map[target.ID]*tab{}}
	logPath := filepath.Join(profile, logFile)
	if err := c.start(executable, profile, logPath); err != nil {
		return nil, failure(ErrUnavailable, "cannot start %s: %v; check browser.executable", executable, err)
	}
	c.jar = newJar(c.conn.Session, profile, func(err error) { h.options.Notify(Event{Kind: CookiesSaved, Err: err}) })
	if err := c.connect(); err != nil {
		c.stop()
		return nil, failure(ErrUnavailable, "%s did not start: %s; fix that or set browser.executable, then reload", executable, lastComplaint(logPath, err))
	}
	return c, nil
}

// start runs the process. Chromium exits when its pipe closes, so it ends with
// the server however the server ends.
func (c *chromium) start(executable, profile, logPath string) error {
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	theirIn, to, inErr := os.Pipe()
	from, theirOut, outErr := os.Pipe()
	defer theirIn.Close()
	defer theirOut.Close()
	command := exec.Command(executable, arguments(profile)...)
	command.Dir, command.Env, command.Stderr = profile, c.host.options.Env, log
	command.ExtraFiles = []*os.File{theirIn, theirOut}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err = errors.Join(inErr, outErr); err == nil {
		err = command.Start()
	}
	if err != nil {
		to.Close()
		from.Close()
		return err
	}
	c.process, c.conn = command.Process, devtools.Open(from, to)
	go func() {
		_ = command.Wait()
		_ = syscall.Kill(-c.process.Pid, syscall.SIGKILL) // helpers that a crash left behind
		c.conn.Close()
		close(c.exited)
	}()
	return nil
}

func (c *chromium) connect() error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	version, err := devtools.Call(ctx, c.conn.Session, cdpbrowser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	c.userAgent = strings.Replace(version.UserAgent, "HeadlessChrome", "Chrome", 1)
	if err := c.jar.restore(ctx); err != nil {
		return err
	}
	devtools.On(c.conn.Session, target.AttachedToTarget, c.attached)
	devtools.On(c.conn.Session, target.DetachedFromTarget, c.detached)
	// New tabs wait until they are set up, so that nothing a pop-up does is missed.
	_, err = devtools.Call(ctx, c.conn.Session, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "page"}},
	})
	return err
}

// lastComplaint picks from Chromium's log the line that best explains a failed start.
func lastComplaint(logPath string, otherwise error) string {
	log, _ := os.ReadFile(logPath)
	complaint := otherwise.Error()
	for line := range strings.Lines(string(log)) {
		if line = strings.TrimSpace(line); line != "" {
			complaint = line
		}
		if _, reason, ok := strings.Cut(line, "] "); ok && strings.Contains(line, ":FATAL:") {
			return reason
		}
	}
	return complaint
}

// stop saves the cookies and returns when the process has gone.
func (c *chromium) stop() {
	c.jar.save()
	c.conn.Close()
	select {
	case <-c.exited:
	case <-time.After(exitTimeout):
		_ = c.process.Kill()
		<-c.exited
	}
}

// openTab makes a tab for p. Each has a window to itself, since Chromium
// paints only a window's front tab.
func (c *chromium) openTab(p *Page) (*tab, error) {
	ctx, cancel := context.WithTimeout(c.conn.Context(), startTimeout)
	defer cancel()
	opening := make(chan target.EventAttachedToTarget, 1)
	c.mu.Lock()
	c.opening = opening
	c.mu.Unlock()
	_, err := devtools.Call(ctx, c.conn.Session, target.CreateTarget, target.CreateTargetParams{URL: blank, NewWindow: new(true)})
	if err == nil {
		select {
		case e := <-opening:
			t := c.adopt(p, e)
			// A renderer crashes if it navigates before it has taken its settings.
			_, _ = devtools.Call(ctx, t.Session, page.GetFrameTree, cdp.Empty{})
			return t, nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	c.conn.Close()
	return nil, failure(ErrUnavailable, "the browser could not open a tab (%v); reload to try again", err)
}

func (c *chromium) adopt(p *Page, e target.EventAttachedToTarget) *tab {
	t := newTab(c, p, e)
	c.mu.Lock()
	c.tabs[t.target] = t
	c.mu.Unlock()
	p.adopt(t)
	return t
}

// attached hands a new tab to openTab, or else makes it a pop-up.
func (c *chromium) attached(e target.EventAttachedToTarget) {
	c.mu.Lock()
	opener := c.touched // a link opened with Ctrl or the middle button names no opener
	if t := c.tabs[e.TargetInfo.OpenerID]; t != nil {
		opener = t.page
	} else if c.opening != nil && e.TargetInfo.OpenerID == "" {
		c.opening <- e
		c.opening = nil
		c.mu.Unlock()
		return
	}
	c.mu.Unlock()
	if opener == nil {
		devtools.Send(c.conn.Session, target.CloseTarget, target.CloseTargetParams{TargetID: e.TargetInfo.TargetID})
		return
	}
	popUp := opener.newPopUp()
	c.adopt(popUp, e)
	c.host.options.Notify(Event{Kind: PoppedUp, Page: opener, PopUp: popUp})
}

func (c *chromium) detached(e target.EventDetachedFromTarget) {
	var gone *tab
	c.mu.Lock()
	for _, t := range c.tabs {
		if t.sessionID == e.SessionID {
			gone = t
		}
	}
	c.mu.Unlock()
	if gone != nil {
		go gone.page.tabClosed(gone)
	}
}

// closeTab ends t, and Chromium with its last tab.
func (c *chromium) closeTab(t *tab) {
	c.mu.Lock()
	delete(c.tabs, t.target)
	c.mu.Unlock()
	t.Close()
	devtools.Send(c.conn.Session, target.CloseTarget, target.CloseTargetParams{TargetID: t.target})
}

func (c *chromium) tabCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.tabs)
}

// touch notes input to p, after which a script may have set a cookie.
func (c *chromium) touch(p *Page) {
	c.mu.Lock()
	c.touched = p
	c.mu.Unlock()
	c.jar.changes.trigger()
}

// staysUp reports whether Chromium still opens tabs, which it refuses to do
// while it is shutting down.
func (c *chromium) staysUp() bool {
	ctx, cancel := context.WithTimeout(context.Background(), exitTimeout)
	defer cancel()
	probe, err := devtools.Call(ctx, c.conn.Session, target.CreateTarget, target.CreateTargetParams{URL: blank, Hidden: new(true), Background: new(true)})
	if err == nil {
		devtools.Send(c.conn.Session, target.CloseTarget, target.CloseTargetParams(probe))
	}
	return err == nil
}
