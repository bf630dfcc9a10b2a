package browser

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"cmux/internal/browser/devtools"
	"cmux/internal/session"
)

// ownSandbox is for a test that ends Chromium. Its path is short because
// Chromium puts a socket in it.
func ownSandbox(t *testing.T) *sandbox {
	dir, err := os.MkdirTemp("", "cmux")
	if err != nil {
		t.Fatal(err)
	}
	box := newSandbox(dir)
	t.Cleanup(func() {
		box.Close()
		os.RemoveAll(dir)
	})
	return box
}

func (d driver) signalChromium(signal syscall.Signal) {
	c := d.currentTab().chromium
	d.must(c.process.Signal(signal))
	<-c.exited
}

func TestAKilledChromiumComesBackWithItsPagesAndCookies(t *testing.T) {
	needChromium(t)
	box, s := ownSandbox(t), newSite(t, nil)
	s.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{"session=canary; HttpOnly; SameSite=Strict", "lasting=1; Max-Age=9999", "__Host-a=2; Secure; Path=/"}
		fmt.Fprint(w, "<html>in")
	})
	s.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<html>")
		for _, name := range []string{"session", "lasting", "__Host-a", "script"} {
			if cookie, err := r.Cookie(name); err == nil {
				fmt.Fprint(w, cookie.Value, ";")
			}
		}
	})
	d := drive(t, box.Open("shown", session.Browser{}))
	d.must(d.Navigate(d.ctx, s.URL+"/login"))
	d.must(d.Navigate(d.ctx, s.URL+"/me"))
	defer d.Watch(Text, func() {})()
	d.eval(`setTimeout(() => document.cookie = "script=3", 2 * ` + fmt.Sprint(cookieInterval.Milliseconds()) + `); window.open("/popup"); 0`)
	popUp := drive(t, box.event(t, PoppedUp, d.Page).PopUp)
	popUp.wantHistory("[popup]")
	jar := d.currentTab().chromium.jar
	eventually(t, "the script's cookie being saved", func() bool {
		jar.mu.Lock()
		defer jar.mu.Unlock()
		return bytes.Contains(jar.saved, []byte(`"script"`))
	})
	if sealed, _ := os.ReadFile(filepath.Join(jar.dir, jarFile)); len(sealed) == 0 || bytes.Contains(sealed, []byte("canary")) {
		t.Errorf("the copy of the cookies is %q", sealed)
	}

	// The shown page recovers by itself.
	d.signalChromium(syscall.SIGKILL)
	waitFor(t, "the text", "canary;1;2;3;", func() string { return plainText(d.Document()) })
	d.wantHistory("login [me]")
	if s.count("GET /popup") != 1 {
		t.Error("the hidden page was loaded again")
	}

	// A second crash so soon waits for the user.
	devtools.Send(d.currentTab().Session, page.Crash, cdp.Empty{})
	eventually(t, "the crash being reported", func() bool { return strings.Contains(d.Status().Error, "keeps crashing") })
	d.must(d.Reload(d.ctx))

	// At logout Chromium closes its tabs, and no pop-up may take that for its own doing.
	popUp.must(popUp.Load(d.ctx))
	d.signalChromium(syscall.SIGTERM)
	eventually(t, "the pop-up losing its tab", func() bool { return popUp.currentTab() == nil })
	popUp.wantValue("document.title", "popup")
	box.mu.Lock()
	for _, e := range box.events {
		if e.Kind == ClosedItself {
			t.Error("a pop-up was closed by a signal")
		}
	}
	box.mu.Unlock()

	c := popUp.currentTab().chromium
	d.Close()
	popUp.Close()
	<-c.exited // with its last tab
}

func TestAStaleProfileLockIsRemovedAndItsPIDLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bystander := exec.Command("cat")
	input, _ := bystander.StdinPipe()
	lock := filepath.Join(dir, "SingletonLock")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(fmt.Sprint("old-host-", bystander.Process.Pid), lock); err != nil {
		t.Fatal(err)
	}
	unlockProfile(dir)
	if _, err := os.Lstat(lock); err == nil {
		t.Error("the lock is still there")
	}
	input.Close()
	if err := bystander.Wait(); err != nil {
		t.Errorf("the process that now has the lock's pid: %v", err)
	}
}

func TestABrowserThatCannotStartSaysWhyAndLosesNothing(t *testing.T) {
	t.Parallel()
	box := ownSandbox(t)
	broken := filepath.Join(box.dir, "broken")
	if err := os.WriteFile(broken, []byte("#!/bin/sh\necho '[1:1:FATAL:zygote.cc] No usable sandbox!' >&2\necho trace >&2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for executable, want := range map[string]string{filepath.Join(box.dir, "absent"): "install Chromium", broken: "No usable sandbox!"} {
		box.SetExecutable(executable)
		d := drive(t, box.Open("id", session.Browser{Entries: []session.Entry{{URL: "http://x/a"}, {URL: "http://x/b"}}, Index: 1}))
		if err := d.Go(d.ctx, -1); !errors.Is(err, ErrUnavailable) || !strings.Contains(d.Status().Error, want) {
			t.Errorf("going back gives %v, want %q", err, want)
		}
		d.wantHistory("[a] b")
	}
}

func TestADamagedCopyOfTheCookiesIsSetAside(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, jarFile)
	if err := os.WriteFile(path, []byte("torn"), 0o600); err != nil {
		t.Fatal(err)
	}
	// With no connection, any attempt to clear Chromium's own cookies would panic.
	if err := newJar(nil, dir, nil).restore(t.Context()); err != nil {
		t.Fatal(err)
	}
	if kept, _ := os.ReadFile(path + ".damaged"); string(kept) != "torn" {
		t.Errorf("what was set aside is %q", kept)
	}
}

func TestTheProfileKeepsNothingOfAPage(t *testing.T) {
	needChromium(t)
	box, s := ownSandbox(t), newSite(t, map[string]string{"start": `canary<script src="/script?key=canary"></script>`})
	s.HandleFunc("/script", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=9999")
		fmt.Fprint(w, strings.Repeat(`console.log(key = "canary");`, 100))
	})
	d := drive(t, box.Open("id", session.Browser{}))
	d.must(d.Navigate(d.ctx, s.URL+"/start?token=canary"))
	d.wantValue("key", "canary")
	box.Close()
	d.must(filepath.WalkDir(box.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("canary")) {
				t.Errorf("%s holds part of the page", path)
			}
		}
		return nil
	}))
}
