//go:build realagents && linux

// Package realagents runs the real coding agents inside cmux, against a model
// on loopback. "make test-agents" installs them and runs it.
package realagents

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"cmux/e2e/rig"
)

const isolatedVariable = "CMUX_TEST_ISOLATED"

// TestMain runs the tests again in namespaces of their own, where the agents
// can reach neither the network nor this machine's /tmp.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		if err := furnish(); err != nil {
			log.Fatal("isolating the agents: ", err)
		}
		rig.Main(m)
	}
	again := exec.Command(os.Args[0], os.Args[1:]...)
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.Env = append(os.Environ(), isolatedVariable+"=1", "TMPDIR=/tmp")
	again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		again.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := again.Run(); again.ProcessState == nil {
		log.Fatal("these tests need network and mount namespaces: ", err)
	}
	os.Exit(again.ProcessState.ExitCode())
}

// furnish brings loopback up and mounts an empty /tmp, in which the checkout
// stays visible if that is where it is.
func furnish() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		return err
	}

	root, _ := filepath.Abs("../..")
	checkout, err := os.Open(root)
	if err != nil {
		return err
	}
	defer checkout.Close()
	if err := unix.Mount("tmpfs", "/tmp", "tmpfs", 0, ""); err != nil || !strings.HasPrefix(root, "/tmp/") {
		return err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	if err := unix.Mount(fmt.Sprint("/proc/self/fd/", checkout.Fd()), root, "", unix.MS_BIND, ""); err != nil {
		return err
	}
	return os.Chdir(filepath.Join(root, "e2e", "realagents"))
}
