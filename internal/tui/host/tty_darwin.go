package host

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// reopen goes by the device's name, because /dev/fd only duplicates and
// kqueue cannot watch /dev/tty.
func reopen(fd int) (int, error) {
	var open, named unix.Stat_t
	if err := unix.Fstat(fd, &open); err != nil {
		return -1, err
	}
	path := fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(open.Rdev)))
	if err := unix.Stat(path, &named); err != nil || named.Rdev != open.Rdev {
		return -1, unix.ENODEV
	}
	return unix.Open(path, reopenFlags, 0)
}

func discardInput(fd int) { _ = unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }
