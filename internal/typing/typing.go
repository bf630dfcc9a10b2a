// Package typing keeps the server's long work out of the way of a key's echo.
//
// An echo passes through the server twice, the shell and the kernel's tty
// workers. With every core busy, each may wait a whole time slice, some
// milliseconds, behind a flood, a save or a search.
package typing

import (
	"sync/atomic"
	"time"
)

const (
	// keyGap is how long after a key another is expected.
	keyGap = time.Second
	// A yield that takes crowdedYield has fed other long work. There are then none
	// for as long again, so that a save is not starved on a busy machine.
	crowdedYield = 2 * time.Millisecond
)

var (
	start = time.Now()
	// Work gives way between these two times since start.
	from, until atomic.Int64
)

// Key notes a key. After one that submits a line, the user waits for output instead.
func Key(submits bool) {
	if submits {
		until.Store(0)
	} else {
		until.Store(int64(time.Since(start) + keyGap))
	}
}

// GiveWay offers the core to other threads, if someone is typing. Long work
// calls it every few hundred microseconds.
func GiveWay() {
	before := time.Since(start)
	if int64(before) < from.Load() || int64(before) >= until.Load() {
		return
	}
	yieldCore()
	if after := time.Since(start); after-before >= crowdedYield {
		from.Store(int64(after + (after - before)))
	}
}
