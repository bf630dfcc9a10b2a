package tui

import "cmux/internal/rawio"

// echo draws a terminal's answer to a key on the goroutine that has just read
// it, which saves waking another. It never waits: it reports false if the
// paint loop has to do the work.
func (c *client) echo(p *pane) (drawn bool) {
	if p.echoes.Load() <= 0 || !c.writing.TryLock() {
		return false
	}
	defer c.writing.Unlock()
	if !c.mu.TryLock() {
		return false
	}
	defer c.mu.Unlock()
	defer c.contain()
	if c.stale || c.covered() || len(c.output) > 0 || c.panes[p.surface.ID] != p || c.ended() || !p.takeEcho() {
		return false
	}
	// The changed flag stays as it is: if it is set, a frame is on its way.
	p.content.draw(c.frame.Canvas().At(p.body), false)
	if c.output = c.appendChanges(c.output); len(c.output) > 0 {
		_ = c.rawTTY.Control(func(fd uintptr) {
			n, _ := rawio.Write(fd, c.output)
			c.output = append(c.output[:0], c.output[n:]...)
		})
	}
	if len(c.output) > 0 {
		c.wakeUp()
	}
	return true
}
