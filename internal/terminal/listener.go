package terminal

import (
	"net"
	"syscall"
)

// KeepListener has the keeper hold a listening socket and its secret for the next server.
func (h *Host) KeepListener(listener syscall.Conn, secret string) error {
	return h.keeper.KeepListener(listener, secret)
}

// KeptListener returns what an earlier server gave to KeepListener, or nil.
func (h *Host) KeptListener() (net.Listener, string, error) { return h.keeper.KeptListener() }
