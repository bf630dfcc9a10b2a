package terminal

import (
	"golang.org/x/sys/unix"
)

func createSharedMemory() (fd int, err error) {
	return unix.MemfdCreate("cmux-terminal", unix.MFD_CLOEXEC)
}

// discard zeroes whole pages of shared memory by freeing them.
func discard(pages []byte) {
	if unix.Madvise(pages, unix.MADV_REMOVE) != nil {
		clear(pages)
	}
}
