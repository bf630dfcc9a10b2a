package browser

import (
	"sync"
	"time"
)

// throttle runs a job after every trigger: at once if it has not run lately,
// and otherwise once for all the triggers of an interval. Idle, it holds no
// goroutine and no timer.
type throttle struct {
	interval time.Duration
	job      func()

	mu             sync.Mutex
	running, again bool
}

func (t *throttle) trigger() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.again = true
	if !t.running {
		t.running = true
		go t.run()
	}
}

func (t *throttle) run() {
	for t.take() {
		t.job()
		time.Sleep(t.interval)
	}
}

func (t *throttle) take() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running, t.again = t.again, false
	return t.running
}
