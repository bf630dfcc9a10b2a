package typing

import "syscall"

// A raw call would keep the collector, and so everything, waiting for this thread's turn.
func yieldCore() { _, _, _ = syscall.Syscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
