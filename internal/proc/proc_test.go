package proc

import (
	"bufio"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// startShell runs script until the test ends, and returns once it has printed a line.
func startShell(t *testing.T, program, dir, script string, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(program, append([]string{"-c", script}, arguments...)...)
	cmd.Dir, cmd.Env = dir, []string{"LONG=" + strings.Repeat("x", 5000), "LAST=a b"}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close(); _ = cmd.Wait() })
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func TestFactsOfAChildWithAnAwkwardName(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	program := filepath.Join(dir, "a) Z (b")
	if err := os.Symlink("/bin/sh", program); err != nil {
		t.Fatal(err)
	}
	cmd := startShell(t, program, dir, "echo; read x", "", "two words")
	pid := cmd.Process.Pid

	p, err := Lookup(pid)
	if err != nil || p.Parent != os.Getpid() || p.Group != syscall.Getpgrp() || p.Zombie {
		t.Errorf("Lookup = %+v, %v", p, err)
	}
	if got, err := Directory(pid); got != dir {
		t.Errorf("Directory = %q, %v", got, err)
	}
	if got, err := Arguments(pid); !slices.Equal(got, cmd.Args) {
		t.Errorf("Arguments = %q, %v", got, err)
	}
	if got, err := Environment(pid); !slices.Equal(got, cmd.Env) {
		t.Errorf("Environment = %.40q, %v", got, err)
	}
}

func TestDeletedDirectoryKeepsItsName(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	cmd := startShell(t, "/bin/sh", dir, "echo; read x")
	if err := os.Remove(dir); err != nil {
		t.Fatal(err)
	}
	if got, err := Directory(cmd.Process.Pid); got != dir {
		t.Errorf("Directory = %q, %v; want %q", got, err, dir)
	}
}

func TestDescendantsIncludeGrandchildren(t *testing.T) {
	cmd := startShell(t, "/bin/sh", "/", "(echo; read x); :")
	table, err := ReadTable()
	if err != nil {
		t.Fatal(err)
	}
	below := table.Descendants(os.Getpid())
	if len(below) != 2 || below[0].PID != cmd.Process.Pid || below[1].Parent != cmd.Process.Pid {
		t.Fatalf("Descendants = %+v", below)
	}
	root := cmd.Process.Pid
	if got := Families([]int{root}); !maps.Equal(got, map[int]int{root: root, below[1].PID: root}) {
		t.Errorf("Families = %v", got)
	}
}

func TestIdentityEndsWithItsProcess(t *testing.T) {
	cmd := startShell(t, "/bin/sh", "/", "echo; read x")
	p, _ := Lookup(cmd.Process.Pid)
	id := p.Identity()
	p.Started--
	if !id.Alive() || p.Identity().Alive() {
		t.Fatal("only the identity with the right start time is alive")
	}
	go func() { _ = cmd.Process.Kill() }()
	if exit := id.Wait(); exit.Signal != syscall.SIGKILL {
		t.Errorf("Wait = %+v", exit)
	}
	if id.Alive() {
		t.Error("a zombie counts as alive")
	}
}

func TestListeningPortsOfThisProcess(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	got := ListeningPorts([]int{os.Getpid()})[os.Getpid()]
	if want := listener.Addr().(*net.TCPAddr).Port; !slices.Equal(got, []int{want}) {
		t.Errorf("ListeningPorts = %v, want %d", got, want)
	}
}
