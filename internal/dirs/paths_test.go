package dirs

import (
	"os"
	"path"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func locateIn(t *testing.T, home, session string) Paths {
	t.Helper()
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "relative/is/ignored")
	t.Setenv("XDG_CONFIG_HOME", "")
	p, err := Locate(session)
	must(t, err)
	return p
}

func TestATerminalFindsTheSamePathsFromItsSessionFolder(t *testing.T) {
	p := locateIn(t, "/home/a", "work")
	if again, _ := At(p.SessionDir); again != p || p.SessionName() != "work" {
		t.Errorf("At gives %+v, and Locate %+v", again, p)
	}
	if p.SettingsFile != "/home/a/.config/cmux/cmux.json" || path.Dir(p.Socket) != p.SessionDir || !strings.HasPrefix(p.StateDir, "/home/a/") {
		t.Errorf("got %+v", p)
	}
}

func TestALongHomeGetsAShortPrivateSocketPath(t *testing.T) {
	home := path.Join(t.TempDir(), strings.Repeat("long", 30))
	p := locateIn(t, home, "")
	if len(p.Socket) > maxSocketPath || p.Socket == locateIn(t, home, "other").Socket {
		t.Fatalf("the socket is %s", p.Socket)
	}
	must(t, p.Create())
	t.Cleanup(func() { os.Remove(path.Dir(p.Socket)) })
	must(t, os.Chmod(path.Dir(p.Socket), 0o777))
	if p.Create() == nil || p.CheckSocketDir() == nil {
		t.Error("a folder that anyone can write to was accepted")
	}
}

func TestASessionNameCannotLeaveTheStateFolder(t *testing.T) {
	for _, name := range []string{"..", "a/b", "-x", "a b", "a\n", strings.Repeat("x", 65)} {
		if _, err := Locate(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}
