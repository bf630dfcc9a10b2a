package server

import (
	"sync"
	"time"
)

const (
	// drawTime is what a client gets to draw the first scene that it has taken.
	drawTime = 3 * time.Millisecond
	// maxPaintWait passes if no client comes.
	maxPaintWait = 150 * time.Millisecond
)

// firstPaint holds the shells of hidden terminals back at a start. Dozens of
// them would take every core from the client that is about to attach.
type firstPaint struct {
	done    chan struct{}
	release func()
	// sceneTaken releases them once a client has had time to draw.
	sceneTaken func()
}

func newFirstPaint() firstPaint {
	p := firstPaint{done: make(chan struct{})}
	p.release = sync.OnceFunc(func() { close(p.done) })
	p.sceneTaken = sync.OnceFunc(func() { time.AfterFunc(drawTime, p.release) })
	return p
}
