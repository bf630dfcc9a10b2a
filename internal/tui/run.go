package tui

import "time"

// run executes a command line and shows what went wrong, if anything did.
func (c *client) run(args ...string) { c.runThen(nil, args...) }

// runThen is run, and then hands the command's output to show.
func (c *client) runThen(show func(output string), args ...string) {
	var output string
	c.perform(func() (err error) {
		output, err = c.server.Run(args...)
		return err
	}, func() {
		if show != nil {
			show(output)
		}
	})
}

// perform makes a call to the server and, if it succeeds, runs then under the
// client's lock: before returning if the call is quick, and later if not.
func (c *client) perform(call func() error, then func()) {
	result := make(chan error, 1)
	c.spawn(func() { result <- call() })
	finish := func(err error) {
		if err != nil {
			c.fail(err.Error())
		} else if c.sync() && then != nil {
			then()
		}
	}
	select {
	case err := <-result:
		finish(err)
	case <-c.done:
	case <-time.After(commandWait):
		c.spawn(func() {
			err := <-result
			c.update(func() { finish(err) })
		})
	}
}
