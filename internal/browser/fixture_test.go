package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"cmux/internal/session"
)

const patience = 45 * time.Second

// sandbox is a Host with a throw-away home, and the events that it has sent.
type sandbox struct {
	*Host
	dir string

	mu     sync.Mutex
	events []Event
}

func newSandbox(dir string) *sandbox {
	w := &sandbox{dir: dir}
	w.Host = NewHost(Options{
		ProfileDir: filepath.Join(dir, "profile"),
		Env:        []string{"HOME=" + dir, "TMPDIR=" + dir, "PATH=/usr/bin:/bin"},
		Notify: func(e Event) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.events = append(w.events, e)
		},
	})
	return w
}

func (w *sandbox) event(t *testing.T, kind EventKind, p *Page) (found Event) {
	t.Helper()
	eventually(t, fmt.Sprint("event ", kind), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		for i, e := range w.events {
			if e.Kind == kind && e.Page == p {
				found, w.events = e, append(w.events[:i], w.events[i+1:]...)
				return true
			}
		}
		return false
	})
	return found
}

// shared serves the tests that do not end Chromium, which is slow to start.
var shared *sandbox

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "cmux")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	shared = newSandbox(dir)
	defer shared.Close()
	m.Run()
}

// keepShared holds a tab open, so that Chromium does not stop between tests.
var keepShared = sync.OnceValue(func() error {
	return shared.Open("keep", session.Browser{}).Load(context.Background())
})

func needChromium(t *testing.T) {
	t.Helper()
	t.Parallel()
	if _, err := FindExecutable(""); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
}

// site is a loopback web server. A path that pages lacks has its name for a
// title, but /silent never answers.
type site struct {
	*httptest.Server
	*http.ServeMux

	mu       sync.Mutex
	requests []string
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, "<!doctype html><title>%s</title>%s", r.URL.Path[1:], pages[r.URL.Path[1:]])
	})
	s.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *site) count(request string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Count(strings.Join(s.requests, "\n")+"\n", request+"\n")
}

// driver is a page whose every failure ends the test.
type driver struct {
	*Page
	t   *testing.T
	ctx context.Context
}

func drive(t *testing.T, p *Page) driver {
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	t.Cleanup(p.Close)
	return driver{p, t, ctx}
}

// visit opens the page "start" of a new site in the shared Chromium.
func visit(t *testing.T, pages map[string]string) (driver, *site) {
	t.Helper()
	needChromium(t)
	s, d := newSite(t, pages), drive(t, shared.Open(session.NewID(), session.Browser{}))
	d.must(keepShared())
	d.must(d.Navigate(d.ctx, s.URL+"/start"))
	return d, s
}

// restored closes the page and opens its saved history, as a restart does.
func (d driver) restored() driver {
	d.Close()
	return drive(d.t, d.host.Open(d.id, d.History()))
}

func (d driver) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d driver) eval(script string) string {
	d.t.Helper()
	value, err := d.Eval(d.ctx, script)
	d.must(err)
	return strings.Trim(string(value), `"`)
}

func (d driver) wantValue(script, want string) {
	d.t.Helper()
	waitFor(d.t, script, want, func() string { return d.eval(script) })
}

func (d driver) wantHistory(want string) {
	d.t.Helper()
	waitFor(d.t, "the history", want, func() string { return outline(d.History()) })
}

func (d driver) wantDialog(kind string) *Dialog {
	d.t.Helper()
	eventually(d.t, "a dialog of kind "+kind, func() bool { return d.Status().Dialog != nil && d.Status().Dialog.Kind == kind })
	return d.Status().Dialog
}

func waitFor(t *testing.T, what, want string, get func() string) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for got := get(); got != want; got = get() {
		if time.Now().After(deadline) {
			t.Fatalf("%s is\n%s\nwant\n%s", what, got, want)
		}
		time.Sleep(pollInterval)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	waitFor(t, what, "true", func() string { return fmt.Sprint(done()) })
}
