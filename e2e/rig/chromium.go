package rig

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"syscall"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"cmux/internal/browser/devtools"
)

// Desktop is a user's own headless Chromium, in which the graphical client
// runs. It has a world to itself, so a session's PowerCut spares it.
type Desktop struct{ conn *devtools.Conn }

var shared struct {
	sync.Mutex
	desktop *Desktop
}

// SharedDesktop starts Chromium once per run.
func SharedDesktop(t T) *Desktop {
	t.Helper()
	Binary(t) // for its folder, which outlives the test
	shared.Lock()
	defer shared.Unlock()
	if shared.desktop == nil {
		shared.desktop = startDesktop(t)
	}
	return shared.desktop
}

func startDesktop(t T) *Desktop {
	t.Helper()
	s := newWorldIn(t, buildDir)
	s.Need("chromium")
	cmd := s.Program("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+s.Home+"/profile",
		"--no-startup-window", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationHints,NetworkTimeServiceQuerying",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--password-store=basic", "--use-mock-keychain",
		"--disable-gpu", "--disable-breakpad", "--screen-info={2400x1600}")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirIn, to, err := os.Pipe()
	must(t, err)
	defer theirIn.Close()
	from, theirOut, err := os.Pipe()
	must(t, err)
	defer theirOut.Close()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	beforeExit = append(beforeExit, func() {
		_ = s.killAll()
		_ = cmd.Wait()
	})
	return &Desktop{devtools.Open(from, to)}
}

// Params are the parameters of a DevTools command.
type Params = map[string]any

func callDevTools(session *devtools.Session, method string, params Params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), Deadline)
	defer cancel()
	answer, err := devtools.Call(ctx, session, cdp.Command[Params, Params]{Method: method}, params)
	if err != nil || result == nil {
		return err
	}
	data, _ := json.Marshal(answer)
	return json.Unmarshal(data, result)
}

// Call sends a DevTools command to the browser itself. result may be nil.
func (d *Desktop) Call(t T, method string, params Params, result any) {
	t.Helper()
	must(t, callDevTools(d.conn.Session, method, params, result))
}

// Open shows an address in a new window, with cookies and storage of its own.
// The window closes with the test, which fails if a script in it had an error.
func (d *Desktop) Open(t T, address string) *Window {
	t.Helper()
	var profile struct{ BrowserContextID string }
	d.Call(t, "Target.createBrowserContext", Params{}, &profile)
	t.Cleanup(func() {
		d.Call(t, "Target.disposeBrowserContext", Params{"browserContextId": profile.BrowserContextID}, nil)
	})
	d.Call(t, "Browser.grantPermissions", Params{"browserContextId": profile.BrowserContextID, "permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}}, nil)
	var created struct{ TargetID string }
	d.Call(t, "Target.createTarget", Params{"url": "about:blank", "browserContextId": profile.BrowserContextID}, &created)
	w := d.Attach(t, created.TargetID)
	w.Resize(1280, 800, 1)
	w.Call("Page.navigate", Params{"url": address}, nil)
	return w
}

// Attach takes control of a window that is open already.
func (d *Desktop) Attach(t T, targetID string) *Window {
	t.Helper()
	var attached struct{ SessionID target.SessionID }
	d.Call(t, "Target.attachToTarget", Params{"targetId": targetID, "flatten": true}, &attached)
	w := &Window{TargetID: targetID, t: t, session: d.conn.Attach(attached.SessionID)}
	w.failOnScriptErrors()
	w.Call("Emulation.setFocusEmulationEnabled", Params{"enabled": true}, nil)
	return w
}

// NeedChromium puts Chromium on the session's PATH. Debian's is a script that
// runs other tools, so it gets a PATH of its own.
func (s *Session) NeedChromium() {
	s.T.Helper()
	s.Need("chromium")
	link := s.Bin + "/chromium"
	program, err := os.Readlink(link)
	must(s.T, err)
	must(s.T, os.Remove(link))
	s.WriteFile(link, "#!/bin/sh\nPATH=/usr/bin:/bin exec '"+program+"' \"$@\"\n")
}
