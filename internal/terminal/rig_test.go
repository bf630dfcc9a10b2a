package terminal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cmux/internal/dirs"
	"cmux/internal/keeper"
	"cmux/internal/store"
	"cmux/internal/vt"
)

const (
	testID   = "11111111-2222-3333-4444-555555555555"
	patience = time.Minute
)

// TestMain lets the test binary stand for cmux.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "__keeper":
		fmt.Println(keeper.Main())
		os.Exit(1)
	case "__server":
		os.Exit(1)
	case "__resume":
		err := syscall.Exec("/bin/sh", []string{"sh", os.Getenv("HOME") + "/agent"}, os.Environ())
		panic(err)
	}
	os.Exit(m.Run())
}

// world is a throw-away home with one terminal.
type world struct {
	testing.TB
	*Terminal
	home    string
	paths   dirs.Paths
	store   *store.Store
	host    *Host
	options Options
	env     []string

	mu     sync.Mutex
	events []Event
}

func newWorld(t testing.TB) *world {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	home, err := os.MkdirTemp("/tmp", "terminal") // short enough for a socket
	if err != nil {
		t.Fatal(err)
	}
	home, _ = filepath.EvalSymlinks(home)
	w := &world{TB: t, home: home, options: Options{Cols: 80, Rows: 24, ScrollbackLines: 100_000, Persist: true}}
	w.paths = dirs.Paths{Home: home, SessionDir: home + "/the state", Socket: home + "/the state/cmux.sock"}
	w.env = []string{"HOME=" + home, "TMPDIR=" + home, "PATH=/usr/bin:/bin", "TERM=xterm-256color", "LANG=C.UTF-8", "PS1=$ "}
	w.check(w.paths.Create())
	w.boot()
	t.Cleanup(func() {
		_ = w.host.Shutdown()
		_ = w.store.Close()
		os.RemoveAll(home)
	})
	return w
}

func (w *world) check(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) boot() {
	var err error
	w.store, err = store.Open(w.paths.SessionDir, store.Disk)
	w.check(err)
	w.forgetEvents()
	w.host, err = OpenHost(HostOptions{Paths: w.paths, Store: w.store, Notify: func(e Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, e)
	}})
	w.check(err)
	w.Terminal = w.host.Open(testID, w.options)
}

// reboot ends every process, and opens the terminal from what is on disk.
func (w *world) reboot() {
	w.check(errors.Join(w.host.Shutdown(), w.store.Close()))
	w.boot()
}

// replaceServer leaves the process to a new Host.
func (w *world) replaceServer() {
	w.check(errors.Join(w.host.HandOver(), w.store.Close()))
	w.boot()
}

func (w *world) write(name, text string) string {
	path := filepath.Join(w.home, name)
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	// A script that this process held open while it forked could not be run.
	cmd := exec.Command("/bin/sh", "-c", `cat >"$0" && chmod +x "$0"`, path)
	cmd.Stdin = strings.NewReader(text)
	w.check(cmd.Run())
	return path
}

func (w *world) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.home, name))
	return string(data)
}

func (w *world) launch(shell string) Launch {
	path, err := exec.LookPath(shell)
	if err != nil && os.Getenv("CI") == "" {
		w.Skip(shell + " is not installed")
	}
	return Launch{Shell: path, Dir: w.home, Env: w.env}
}

// run starts a script in place of a shell.
func (w *world) run(script string) {
	w.check(w.Start(w.launch(w.write("program", "#!/bin/sh\n"+script))))
}

func (w *world) send(text string) { w.Helper(); w.check(w.Send([]byte(text))) }

func (w *world) text() (text string) {
	w.Read(func(e *vt.Terminal) { text = e.Text(vt.TextOptions{Scrollback: true}) })
	return text
}

func (w *world) until(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			text := w.text()
			w.Fatalf("timed out until %s; the terminal ends with:\n%s", what, text[max(0, len(text)-2000):])
		}
	}
}

func (w *world) see(text string) {
	w.Helper()
	w.until(fmt.Sprintf("it shows %q", text), func() bool { return strings.Contains(w.text(), text) })
}

func (w *world) eventsOf(kind Kind) []Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e Event) bool { return e.Kind != kind })
}

func (w *world) forgetEvents() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = nil
}

func (w *world) await(kind Kind) Event {
	w.Helper()
	w.until(fmt.Sprint("an event of kind ", kind), func() bool { return len(w.eventsOf(kind)) > 0 })
	return w.eventsOf(kind)[0]
}

// inspect runs f under the terminal's lock.
func (w *world) inspect(f func() bool) func() bool {
	return func() (result bool) {
		w.Read(func(*vt.Terminal) { result = f() })
		return result
	}
}

func (w *world) untilQuiet() {
	w.Helper()
	w.until("its timer stops", w.inspect(func() bool { return !w.ticker.armed && !w.unsaved.underWay }))
}

func (w *world) savedText() string {
	pages, tail, err := w.store.Scrollback("", testID)
	w.check(err)
	return vt.Restore(80, 24, 100_000, pages, tail).Text(vt.TextOptions{Scrollback: true})
}

// onDisk reports whether any state file holds text.
func (w *world) onDisk(text string) (found bool) {
	_ = filepath.WalkDir(w.paths.SessionDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			found = found || strings.Contains(string(data), text)
		}
		return nil
	})
	return found || strings.Contains(w.savedText(), text)
}

func numbers(from, to int) string {
	var text strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintln(&text, n)
	}
	return text.String()
}
