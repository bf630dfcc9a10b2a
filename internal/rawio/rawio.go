// Package rawio reads and writes non-blocking descriptors on the path of a
// key's echo. Such calls never wait, so on Linux they bypass the scheduler,
// which would wake its monitor thread for every key.
package rawio

import "syscall"

// Read returns 0 with any error. p must not be empty.
func Read(fd uintptr, p []byte) (int, error) { return retry(read, fd, p) }

// Write may write only a part, and returns 0 with any error. p must not be empty.
func Write(fd uintptr, p []byte) (int, error) { return retry(write, fd, p) }

func retry(call func(int, []byte) (int, error), fd uintptr, p []byte) (int, error) {
	for {
		if n, err := call(int(fd), p); err != syscall.EINTR { //nolint:errorlint // a bare Errno
			return max(n, 0), err
		}
	}
}
