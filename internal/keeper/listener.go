package keeper

import (
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// KeepListener has the keeper hold a listening socket and the secret that
// guards it. Its port is then never free for another user to take while the
// secret is good, and both end with the session's processes. Call it at most once.
func (c *Client) KeepListener(listener syscall.Conn, secret string) error {
	raw, err := listener.SyscallConn()
	if err != nil {
		return err
	}
	m := message{Kind: kindListener, ID: secret, fds: make([]int, 1)}
	if err := raw.Control(func(fd uintptr) { m.fds[0], err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	c.listener.Store(&m)
	c.tell(m)
	return nil
}

// KeptListener returns what an earlier server gave to KeepListener, or nil.
func (c *Client) KeptListener() (listener net.Listener, secret string, err error) {
	m := c.listener.Load()
	if m == nil {
		return nil, "", nil
	}
	fd, err := unix.FcntlInt(uintptr(m.fds[0]), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, "", err
	}
	file := os.NewFile(uintptr(fd), "listener")
	defer file.Close()
	listener, err = net.FileListener(file)
	return listener, m.ID, err
}

func (k *keeper) holdListener(m message) {
	if k.listener != nil || len(m.fds) != 1 {
		closeAll(m.fds)
		return
	}
	k.listener = &m
}
