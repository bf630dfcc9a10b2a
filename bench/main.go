// Command bench measures cmux beside tmux, zellij and a bare PTY, through their
// real interfaces, and prints a Markdown table. docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"cmux/e2e/rig"
)

// group is the rows that share a set-up, and the subjects that take part in them.
type group struct {
	name     string
	subjects []*subject
	measure  func(*trial)
}

var (
	everyone     = []*subject{cmux, tmux, zellij, bare}
	multiplexers = everyone[:3]
	cmuxAndTmux  = everyone[:2]
	// In these groups cmux takes turns with tmux and the limit. zellij is never idle, so it runs alone.
	cmuxAndZellij = []*subject{cmux, zellij}
	cmuxAlone     = everyone[:1]
)

var groups = []group{
	{"cat", everyone, measureOutput},
	{"echo", cmuxAndZellij, measureEcho},
	{"flood", cmuxAndZellij, measureEchoBesideFlood},
	{"restore", cmuxAndTmux, measureRestore},
	{"memory", multiplexers, measureRest},
	{"save", cmuxAlone, measureSave},
	{"cli", cmuxAndZellij, measureCall},
	{"hook", cmuxAlone, measureHook},
	{"switch", multiplexers, measureSwitch},
	{"history", cmuxAndTmux, measureHistory},
	{"paste", everyone, measurePaste},
	{"odd", everyone, measureOddOutput},
	{"many", cmuxAlone, measureManyTerminals},
	{"long", cmuxAlone, measureLongHistories},
	{"browser", cmuxAlone, measureBrowser},
	{"gui", cmuxAlone, measureGUI},
}

var (
	peersFlag = flag.String("peers", ".cache/peers/bin", "the folder that holds tmux and zellij")
	rowsFlag  = flag.String("rows", "", "the groups of rows to run, with commas (default all)")
	onlyFlag  = flag.String("only", "", "the subjects to run, with commas (default all)")
	small     = flag.Bool("small", false, "use a tenth of the sizes, to see that the rows work")
)

// scaled returns a size, or a tenth of it in a small run.
func scaled(n int) int {
	if *small {
		return max(n/10, 2)
	}
	return n
}

// chosen reads a list flag, and ends the program if it names something unknown.
func chosen(list string, known []string) []string {
	if list == "" {
		return known
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			log.Fatalf("unknown name %q; choose from %s", name, strings.Join(known, ","))
		}
	}
	return names
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	var groupNames, subjectNames []string
	for _, g := range groups {
		groupNames = append(groupNames, g.name)
	}
	for _, s := range everyone {
		subjectNames = append(subjectNames, s.name)
	}
	groupNames, subjectNames = chosen(*rowsFlag, groupNames), chosen(*onlyFlag, subjectNames)
	if runtime.GOOS != "linux" {
		log.Fatal("the benchmark reads /proc, so it runs only on Linux")
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, syscall.SIGINT, syscall.SIGTERM)

	var results table
	var failures []string
run:
	for _, g := range groups {
		for _, s := range g.subjects {
			if !slices.Contains(groupNames, g.name) || !slices.Contains(subjectNames, s.name) {
				continue
			}
			log.Printf("%s: %s", g.name, s.name)
			t := &trial{s, &stage{results: &results}}
			stopped := t.run(g.measure, interrupted)
			if t.Failed() {
				failures = append(failures, g.name+" for "+s.name)
			}
			if stopped {
				break run
			}
		}
	}
	rig.RemoveBuilds()
	fmt.Printf("%s\n\n%s", describeMachine(), &results)
	if len(failures) > 0 {
		log.Fatalf("did not finish: %s", strings.Join(failures, ", "))
	}
}

func describeMachine() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	load, _ := os.ReadFile("/proc/loadavg")
	_, model, _ := strings.Cut(string(info), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	return fmt.Sprintf("%s, %d cores, load %.4s at the end; %s", model, runtime.NumCPU(), load,
		strings.Join(append(slices.Sorted(maps.Values(versions)), runtime.Version()), ", "))
}

// versions holds what each peer that ran says of itself.
var versions = map[string]string{}

// trial is one group's run for one subject.
type trial struct {
	*subject
	*stage
}

// stage is a throw-away world, and the rig's T.
type stage struct {
	world   *rig.Session
	results *table

	mu       sync.Mutex
	failed   bool
	cleanups []func()
}

// beside brings another subject into the same world, so that the two can take
// turns. A shared machine's speed drifts by more than close figures differ.
func (t *trial) beside(other *subject) *trial {
	guest := &trial{other, t.stage}
	if guest.prepare != nil {
		guest.prepare(guest)
	}
	return guest
}

// run measures, and ends every process of the world however that goes. It reports whether it was interrupted.
func (t *trial) run(measure func(*trial), interrupted <-chan os.Signal) (stopped bool) {
	select {
	case <-inBackground(func() { t.world = rig.New(t); measure(t.beside(t.subject)) }):
	case <-interrupted:
		stopped = true
		t.Errorf("interrupted")
	}
	t.mu.Lock()
	cleanups := t.cleanups
	t.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		<-inBackground(cleanup)
	}
	return stopped
}

// inBackground gives f a goroutine that Fatalf can end.
func inBackground(f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return done
}

// usePeer puts a peer on the world's PATH.
func (t *trial) usePeer(name string) {
	path, err := filepath.Abs(filepath.Join(*peersFlag, name))
	t.must(err)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf(`%s is missing; "make bench" installs it`, path)
	}
	t.must(os.Symlink(path, filepath.Join(t.world.Bin, name)))
	versions[name] = strings.TrimSpace(t.world.Exec(t.world.Program(name, "-V")).Stdout)
}

func (t *stage) must(err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func (t *stage) Helper()                         {}
func (t *stage) Logf(format string, args ...any) { log.Printf(format, args...) }

func (t *stage) Cleanup(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, f)
}

func (t *stage) Failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

func (t *stage) Errorf(format string, args ...any) {
	log.Printf(format, args...)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed = true
}

func (t *stage) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}

func (t *stage) Skipf(format string, args ...any) { t.Fatalf(format, args...) }
