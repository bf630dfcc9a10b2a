package keeper

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModes = unix.TIOCGETA
	setModes = unix.TIOCSETA

	setSignalMask = 3 // SIG_SETMASK
)

func unblockSignals() {
	var none uint32
	_, _, _ = syscall.RawSyscall(syscall.SYS___PTHREAD_SIGMASK, setSignalMask, uintptr(unsafe.Pointer(&none)), 0)
}

// ownImage returns the best path to this program that the system offers.
func ownImage(binary string) string { return binary }
