package keeper

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	getModes = unix.TCGETS
	setModes = unix.TCSETS
)

func unblockSignals() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil) }

// ownImage returns a path to this very program, also after an upgrade has
// replaced or removed the file.
func ownImage(binary string) string {
	const self = "/proc/self/exe"
	running, _ := os.Stat(self)
	if installed, err := os.Stat(binary); err == nil && os.SameFile(running, installed) {
		return binary // which gives the process its proper name
	}
	return self
}
