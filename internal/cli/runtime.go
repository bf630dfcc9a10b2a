package cli

import (
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// spareThreads keep one waiting for keys while floods, saves and the collector
	// have every core. The kernel lets it run at once; Go would take up to 10 ms.
	spareThreads = 4

	// Collecting a heap that has only begun to grow is a quarter of a restore's work.
	startGCPercent = 800
	startPeriod    = 2 * time.Second
)

// tuneRuntime sets Go's scheduler and collector for a server.
func tuneRuntime() {
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareThreads)
	usual := debug.SetGCPercent(startGCPercent)
	time.AfterFunc(startPeriod, func() { debug.SetGCPercent(usual) })
}
