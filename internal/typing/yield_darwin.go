package typing

// Go has no sched_yield here without cgo.
func yieldCore() {}
