package rig

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// basicTools are on every session's PATH.
const basicTools = "sh bash env cat ls mkdir rm mv cp touch chmod sleep seq yes head tail tr wc grep sed stty tty id uname dirname basename"

// Session is one user's world. When the test ends, so does every process in it.
type Session struct {
	T T
	// Root holds the rest. Bin is the whole PATH; commands start in Work.
	Root, Home, Bin, Work string
	// Dir is the state folder of the default session.
	Dir, Socket, SettingsFile string

	env map[string]string
}

// New makes a world with bash as its shell and "$ " as its prompt. It starts nothing.
func New(t T) *Session {
	t.Helper()
	s := newWorld(t)
	must(t, os.Symlink(Binary(t), filepath.Join(s.Bin, "cmux")))
	return s
}

func newWorld(t T) *Session {
	t.Helper()
	s := newWorldIn(t, "/tmp") // a socket's path must be short
	t.Cleanup(s.cleanUp)
	return s
}

func newWorldIn(t T, parent string) *Session {
	t.Helper()
	root, err := os.MkdirTemp(parent, "cmux-")
	must(t, err)
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	s := &Session{T: t, Root: root, Home: root + "/home", Bin: root + "/bin", Work: root + "/home/work"}
	s.env = map[string]string{
		markerVariable:    root,
		"HOME":            s.Home,
		"XDG_CONFIG_HOME": s.Home + "/.config",
		"XDG_STATE_HOME":  s.Home + "/.local/state",
		"XDG_DATA_HOME":   s.Home + "/.local/share",
		"XDG_CACHE_HOME":  s.Home + "/.cache",
		"XDG_RUNTIME_DIR": root + "/run",
		"TMPDIR":          root + "/tmp",
		"PATH":            s.Bin,
		"SHELL":           s.Bin + "/bash",
		"TERM":            "xterm-256color",
		"LANG":            "C.UTF-8",
		"USER":            "tester",
		"GORACE":          "atexit_sleep_ms=0 log_path=" + root + "/race",
	}
	s.Dir = s.Home + "/.local/state/cmux/sessions/default"
	if runtime.GOOS == "darwin" {
		s.Dir = s.Home + "/Library/Application Support/cmux/sessions/default"
	}
	s.Socket, s.SettingsFile = s.Dir+"/cmux.sock", s.Home+"/.config/cmux/cmux.json"
	for _, dir := range []string{s.Bin, s.Work, root + "/run", root + "/tmp"} {
		s.Mkdir(dir)
	}
	s.Need(strings.Fields(basicTools)...)
	s.WriteFile(s.Home+"/.bashrc", "PS1='$ '\n")
	// The system's profile would put this machine's programs on PATH.
	s.WriteFile(s.Home+"/.bash_profile", "PATH=$RIG_PATH\n. ~/.bashrc\n")
	return s
}

// Need puts system programs on the session's PATH. If one is not installed the
// test is skipped, or fails when CI is set.
func (s *Session) Need(tools ...string) {
	s.T.Helper()
	for _, tool := range tools {
		path, err := exec.LookPath(tool)
		if err != nil && os.Getenv("CI") == "" {
			s.T.Skipf("%s is not installed", tool)
		}
		must(s.T, err)
		if err := os.Symlink(path, filepath.Join(s.Bin, filepath.Base(tool))); !os.IsExist(err) {
			must(s.T, err)
		}
	}
}

// UseShell makes an installed shell, such as "zsh", the user's.
func (s *Session) UseShell(name string) {
	s.T.Helper()
	s.Need(name)
	s.Setenv("SHELL", filepath.Join(s.Bin, name))
}

// Setenv sets a variable for the commands that follow.
func (s *Session) Setenv(name, value string) { s.env[name] = value }

// Unsetenv removes a variable from the commands that follow.
func (s *Session) Unsetenv(name string) { delete(s.env, name) }

// Environ returns the session's whole environment.
func (s *Session) Environ() []string {
	env := []string{"RIG_PATH=" + s.env["PATH"]}
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		env = append(env, name+"="+s.env[name])
	}
	return env
}

// Path resolves a path that is relative to Work.
func (s *Session) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Work, path)
}

// Mkdir makes a folder and its parents, and returns its full path.
func (s *Session) Mkdir(path string) string {
	s.T.Helper()
	must(s.T, os.MkdirAll(s.Path(path), 0o700))
	return s.Path(path)
}

// WriteFile writes a file, with its folders, and returns its full path. A text
// that starts with "#!" is made executable.
func (s *Session) WriteFile(path, text string) string {
	s.T.Helper()
	path = s.Path(path)
	s.Mkdir(filepath.Dir(path))
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	if filepath.Dir(path) == s.Bin {
		os.Remove(path) // never write through a link to a system program
	}
	must(s.T, os.WriteFile(path, []byte(text), mode))
	return path
}

// ReadFile returns a file's text, or "" if it cannot be read.
func (s *Session) ReadFile(path string) string {
	data, _ := os.ReadFile(s.Path(path))
	return string(data)
}

// WaitFile waits until a file holds every one of wants, and returns its text.
func (s *Session) WaitFile(path string, wants ...string) (text string) {
	s.T.Helper()
	Eventually(s.T, func() error {
		data, err := os.ReadFile(s.Path(path))
		text = string(data)
		return cmp.Or(err, Contains(text, wants...))
	})
	return text
}

func (s *Session) cleanUp() {
	if err := s.killAll(); err != nil {
		s.T.Errorf("%v", err)
	}
	races, _ := filepath.Glob(s.Root + "/race.*")
	for _, report := range races {
		s.T.Errorf("a process had a data race:\n%s", s.ReadFile(report))
	}
	if s.T.Failed() {
		logs, _ := filepath.Glob(filepath.Dir(s.Dir) + "/*/*.log")
		for _, log := range logs {
			s.T.Logf("%s:\n%s", log, s.ReadFile(log))
		}
	}
	if err := os.RemoveAll(s.Root); err != nil {
		s.T.Errorf("%v", err)
	}
}
