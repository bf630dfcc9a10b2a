package rig

import (
	"fmt"
	"strings"
	"time"
)

const (
	// Deadline bounds every wait. It is generous, for a loaded machine.
	Deadline = 60 * time.Second

	firstPause   = 2 * time.Millisecond
	longestPause = 200 * time.Millisecond
)

// Eventually retries check until it returns nil. At the deadline it fails the
// test with the last error, which should say what was seen instead.
func Eventually(t T, check func() error) {
	t.Helper()
	if err := retry(check); err != nil {
		t.Fatalf("after %v: %v", Deadline, err)
	}
}

// Until waits for a condition; what completes "waiting for".
func Until(t T, what string, condition func() bool) {
	t.Helper()
	Eventually(t, func() error {
		if condition() {
			return nil
		}
		return fmt.Errorf("still waiting for %s", what)
	})
}

func retry(check func() error) error {
	deadline := time.Now().Add(Deadline)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// Contains returns an error that shows text, unless it holds every one of wants.
func Contains(text string, wants ...string) error {
	for _, want := range wants {
		if !strings.Contains(text, want) {
			return fmt.Errorf("%q is not in:\n%s", want, text)
		}
	}
	return nil
}
