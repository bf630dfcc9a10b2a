package api

import (
	"bufio"
	"errors"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// successorPatience is how long Dial waits for a server that is being replaced.
	successorPatience = 5 * time.Second
	successorPoll     = 5 * time.Millisecond
)

// ErrNotRunning is Dial's error when no server listens.
var ErrNotRunning = errors.New(`cmux is not running; start it with "cmux" or "cmux start"`)

// Dial connects to the server's socket. It waits for a server that is being
// replaced, and fails at once if none is coming.
func Dial(socket string) (*Conn, error) {
	for deadline := time.Now().Add(successorPatience); ; time.Sleep(successorPoll) {
		conn, err := DialNow(socket)
		if !errors.Is(err, ErrNotRunning) || !successorComes(socket) || time.Now().After(deadline) {
			return conn, err
		}
	}
}

// DialNow is Dial for a caller that does its own waiting.
func DialNow(socket string) (*Conn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrNotRunning
	}
	if err != nil {
		return nil, err
	}
	return &Conn{conn, bufio.NewReader(conn)}, nil
}

// PromiseSuccessors tells clients, for as long as this process lives, that a
// server which leaves its socket behind in directory will be replaced.
func PromiseSuccessors(directory string) {
	if fd, err := syscall.Open(directory, syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
		_ = syscall.Flock(fd, syscall.LOCK_SH) // without it, clients only give up sooner
	}
}

// successorComes tells a kill or a restart from the other ends: a server that
// stops for good removes its socket, and a power cut ends the promise too.
func successorComes(socket string) bool {
	if _, err := os.Lstat(socket); err != nil {
		return false
	}
	directory, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return false
	}
	defer directory.Close()
	return errors.Is(syscall.Flock(int(directory.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
