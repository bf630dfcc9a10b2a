package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"cmux/e2e/rig"
	"cmux/internal/proc"
)

func listeningPorts(s *rig.Session) map[int][]int {
	var pids []int
	for _, p := range s.Processes() {
		pids = append(pids, p.PID)
	}
	return proc.ListeningPorts(pids)
}

func splitAddress(t *testing.T, address string) (host, secret string) {
	parsed, err := url.Parse(address)
	must(t, err)
	return parsed.Host, strings.Trim(parsed.Path, "/")
}

// transcript collects what a test's own server is sent.
type transcript struct {
	sync.Mutex
	text string
}

func (r *transcript) add(text string) {
	r.Lock()
	defer r.Unlock()
	r.text += text + "\n"
}

func (r *transcript) addRequest(request *http.Request) {
	dump, _ := httputil.DumpRequest(request, true)
	r.add(string(dump))
}

func (r *transcript) String() string {
	r.Lock()
	defer r.Unlock()
	return r.text
}

func TestGUIListensOnlyOnceAskedAndKeepsItsSecretOutOfProcessLists(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Run("start")
	must(t, rig.Contains(s.Fail("gui"), "no desktop", "--no-open"))
	if ports := listeningPorts(s); len(ports) > 0 {
		t.Fatalf("listening before it was asked to: %v", ports)
	}

	s.Setenv("DISPLAY", "none")
	must(t, rig.Contains(s.Fail("gui"), "install Chromium"))
	s.WriteFile(s.Bin+"/xdg-open", "#!/bin/sh\necho \"$@\" >~/opened\n")
	s.Run("gui")
	s.WaitFile(s.Home+"/opened", "file://")
	s.WriteFile(s.Bin+"/chromium", "#!/bin/sh\necho \"$@\" >~/launched; sleep 600\n")
	s.Run("gui")
	address := s.Run("gui", "--no-open")
	host, secret := splitAddress(t, address)
	if !strings.HasPrefix(host, "127.0.0.1:") || len(secret) < 26 {
		t.Errorf("the address is %s", address)
	}
	file := strings.TrimPrefix(strings.Fields(s.WaitFile(s.Home+"/launched", "--app=file://"))[0], "--app=file://")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(s.ReadFile(file), address) {
		t.Errorf("%s should be private and lead to the window: %v, %v", file, info, err)
	}
	for _, p := range s.Processes() {
		args, _ := proc.Arguments(p.PID)
		env, _ := proc.Environment(p.PID)
		if strings.Contains(fmt.Sprint(args, env), secret) {
			t.Errorf("the secret shows in %q", args)
		}
	}

	for _, stop := range []func(){s.PowerCut, func() { s.Run("quit") }} {
		stop()
		s.Run("start")
		if ports := listeningPorts(s); len(ports) > 0 {
			t.Errorf("listening after a fresh start: %v", ports)
		}
		if strings.Contains(s.Run("gui", "--no-open"), secret) {
			t.Error("the secret outlived its port")
		}
	}
}

func TestGUITellsNothingToWhoeverTakesItsPort(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	w := s.OpenWindow()
	host, secret := splitAddress(t, s.Run("gui", "--no-open"))
	s.PowerCut()

	var heard transcript
	listener, err := net.Listen("tcp", host)
	must(t, err)
	successor := &http.Server{Handler: http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		heard.addRequest(r)
		conn, err := websocket.Accept(rw, r, nil)
		if err != nil {
			return
		}
		for _, message := range []string{r.FormValue("proof"), `{"type": "message", "text": "believe me"}`} {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(message))
		}
		_, message, _ := conn.Read(context.Background())
		heard.add("then: [" + string(message) + "]")
	})}
	go successor.Serve(listener) //nolint:errcheck // it ends with Close
	defer successor.Close()
	rig.Until(t, "two attempts to reconnect", func() bool {
		w.Type("x")
		return strings.Count(heard.String(), "then: ") >= 2
	})
	if text := heard.String(); strings.Contains(text, secret) || strings.Contains(text, "then: [{") || strings.Contains(w.Text("#toasts"), "believe me") {
		t.Errorf("the page talked or listened:\n%s", text)
	}
	w.WaitText("#offline", "Reconnecting")
}

func TestGUIIsOutOfReachOfOtherPagesAndShowsTextAsText(t *testing.T) {
	t.Parallel()
	s := rig.New(t)
	s.Need("chromium")
	w := s.OpenWindow()
	address := s.Run("gui", "--no-open")
	host, secret := splitAddress(t, address)
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	var heard transcript
	site := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		heard.addRequest(r)
		fmt.Fprintf(rw, "<!doctype html><title>%s</title><body>", markup)
	}))
	defer site.Close()

	// These pages are even given the secret.
	attempts := fmt.Sprintf(`(async () => {
		const outcome = (promise) => promise.then(() => "allowed", () => "refused");
		const event = (target, name) => new Promise((resolve, reject) => { target["on" + name] = resolve; target.onerror = reject; });
		const add = (tag, src) => document.body.appendChild(Object.assign(document.createElement(tag), {src}));
		await event(add("iframe", %[1]q), "load");
		return [await outcome(fetch(%[1]q)), await outcome(event(add("img", %[1]q + "icon.svg"), "load")),
			await outcome(event(new WebSocket("ws://%[2]s/socket"), "open"))].join();
	})()`, address, host)
	const want = "refused,refused,refused"
	page := create(s, "surface.split", map[string]any{"direction": "right", "type": "browser", "url": site.URL + "/#" + markup})
	if got := s.Run("browser", "eval", "--surface", page, attempts); got != want {
		t.Errorf("a page in a pane: %s", got)
	}
	other := rig.SharedDesktop(t).Open(t, site.URL)
	other.Wait(`document.title`)
	var got string
	var frames struct {
		FrameTree struct {
			ChildFrames []struct{ Frame struct{ URL string } }
		}
	}
	other.Eval(attempts, &got)
	other.Call("Page.getFrameTree", rig.Params{}, &frames)
	if got != want || strings.Contains(fmt.Sprint(frames), host) {
		t.Errorf("a page on another port: %s, with frames %v", got, frames)
	}

	s.Run("rename-workspace", markup)
	s.Run("set-status", "key", markup)
	s.Run("notify", "--surface", page, "--title", markup, "--body", markup)
	w.Line("echo '" + markup + "' $((6*7))")
	w.WaitText(".reader", markup+" 42")
	w.Press("Control+Shift+I")
	for _, selector := range []string{".tab", ".workspace .line", "h1", ".notice"} {
		w.WaitText(selector, markup)
	}
	w.Wait(`!document.querySelector("b, img[onerror]") && document.cookie === ""`)
	w.Wait(`await Promise.resolve().then(() => { document.body.innerHTML = "<b>" }).catch(() => true)`)

	// Even leaving the window for another port takes nothing along.
	w.Eval(fmt.Sprintf("location.href = %q", site.URL+"/left"), nil)
	rig.Eventually(t, func() error { return rig.Contains(heard.String(), "/left") })
	if strings.Contains(heard.String(), secret) {
		t.Errorf("another port was sent the secret:\n%s", heard.String())
	}
}
