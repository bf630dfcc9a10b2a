package rig

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cmux/internal/api"
)

// Result is how a command ended. Code is -1 if a signal ended it.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", r.Code, r.Stdout, r.Stderr)
}

// Program prepares a program from the session's PATH, or by its full path, to
// run in the session's world.
func (s *Session) Program(name string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.Bin, name)
	}
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = s.Environ(), s.Work
	return cmd
}

// Command prepares a cmux command, for a test that must adjust it before Exec.
func (s *Session) Command(args ...string) *exec.Cmd { return s.Program("cmux", args...) }

// Exec runs a prepared command to its end, or kills it at the deadline.
func (s *Session) Exec(cmd *exec.Cmd) Result {
	s.T.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, Deadline
	must(s.T, cmd.Start())
	limit := time.AfterFunc(Deadline, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	result := Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if !limit.Stop() || errors.Is(err, exec.ErrWaitDelay) {
		s.T.Fatalf("%q did not end and close its output within %v\n%v", cmd.Args, Deadline, result)
	}
	return result
}

// Try runs a cmux command that may fail.
func (s *Session) Try(args ...string) Result {
	s.T.Helper()
	return s.Exec(s.Command(args...))
}

// Run runs a cmux command that must succeed with nothing on stderr, and returns
// its output without the final line ends.
func (s *Session) Run(args ...string) string {
	s.T.Helper()
	r := s.Try(args...)
	if r.Code != 0 || r.Stderr != "" {
		s.T.Fatalf("cmux %q: %v", args, r)
	}
	return strings.TrimRight(r.Stdout, "\n")
}

// Fail runs a cmux command that must fail with one line on stderr, and returns it.
func (s *Session) Fail(args ...string) string {
	s.T.Helper()
	r := s.Try(args...)
	line, rest, ended := strings.Cut(r.Stderr, "\n")
	if r.Code <= 0 || !ended || rest != "" {
		s.T.Fatalf("cmux %q should fail with one line: %v", args, r)
	}
	return line
}

// JSON runs a cmux command with --json and decodes its output into result.
func (s *Session) JSON(result any, args ...string) {
	s.T.Helper()
	out := s.Run(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), result); err != nil {
		s.T.Fatalf("cmux %q: %v in:\n%s", args, err, out)
	}
}

// Call runs a socket method on a connection of its own. It costs no process,
// so it suits set-up and polling. params and result may be nil.
func (s *Session) Call(method string, params map[string]any, result any) error {
	conn, err := api.DialNow(s.Socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(Deadline)); err != nil {
		return err
	}
	return conn.Call(method, params, result)
}

// MustCall is Call for a method that must succeed.
func (s *Session) MustCall(method string, params map[string]any, result any) {
	s.T.Helper()
	if err := s.Call(method, params, result); err != nil {
		s.T.Fatalf("%s %v: %v", method, params, err)
	}
}

// Raw sends one line to the socket as it is, and returns the first line of the answer.
func (s *Session) Raw(line string) string {
	s.T.Helper()
	conn, err := net.Dial("unix", s.Socket)
	must(s.T, err)
	defer conn.Close()
	must(s.T, conn.SetDeadline(time.Now().Add(Deadline)))
	_, _ = conn.Write([]byte(line + "\n")) // a refusal may come before the whole line is sent
	answer, err := bufio.NewReader(conn).ReadString('\n')
	must(s.T, err)
	return strings.TrimSuffix(answer, "\n")
}

// SendLine types a line and Enter into a surface, given by id or ref.
func (s *Session) SendLine(surface, line string) {
	s.T.Helper()
	s.MustCall("surface.send_text", map[string]any{"surface_id": surface, "text": line + "\r"}, nil)
}

// WaitScreen waits until a surface's history and screen hold every one of
// wants, and returns that text.
func (s *Session) WaitScreen(surface string, wants ...string) string {
	s.T.Helper()
	var screen struct{ Text string }
	Eventually(s.T, func() error {
		if err := s.Call("surface.read_text", map[string]any{"surface_id": surface, "scrollback": true}, &screen); err != nil {
			return err
		}
		return Contains(screen.Text, wants...)
	})
	return screen.Text
}

// Status is the part of "cmux status" that tests act on.
type Status struct {
	ServerPID   int     `json:"server_pid"`
	KeeperPID   int     `json:"keeper_pid"`
	LastSavedAt any     `json:"last_saved_at"`
	SaveError   *string `json:"save_error"`
}

// Status asks the running server about itself.
func (s *Session) Status() (status Status) {
	s.T.Helper()
	s.JSON(&status, "status")
	return status
}
