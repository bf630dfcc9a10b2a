package restore

import (
	"slices"
	"time"

	"cmux/internal/session"
)

const (
	// MaxStarting bounds the agents that load at once. Each can take a core and
	// hundreds of megabytes.
	MaxStarting = 4
	// StartTime is how long a start holds its place, for a program that does
	// not say when it is ready, or that has stopped at a question.
	StartTime = 3 * time.Second
)

// Queue paces resumes. The zero Queue is empty.
type Queue struct {
	queued, starting []session.ID
}

// Add queues a surface, unless it is queued or starting.
func (q *Queue) Add(id session.ID) {
	if !slices.Contains(q.queued, id) && !slices.Contains(q.starting, id) {
		q.queued = append(q.queued, id)
	}
}

// Free gives up the place of a surface that is starting.
func (q *Queue) Free(id session.ID) {
	q.starting = slices.DeleteFunc(q.starting, func(other session.ID) bool { return other == id })
}

// Remove also takes a surface off the queue.
func (q *Queue) Remove(id session.ID) {
	q.Free(id)
	q.queued = slices.DeleteFunc(q.queued, func(other session.ID) bool { return other == id })
}

// Next returns a surface that may start now: an urgent one if there is any, or
// else the first that is allowed. It holds its place until Free.
func (q *Queue) Next(urgent, allowed func(session.ID) bool) (session.ID, bool) {
	if len(q.starting) >= MaxStarting {
		return "", false
	}
	i := slices.IndexFunc(q.queued, urgent)
	if i < 0 {
		if i = slices.IndexFunc(q.queued, allowed); i < 0 {
			return "", false
		}
	}
	id := q.queued[i]
	q.queued, q.starting = slices.Delete(q.queued, i, i+1), append(q.starting, id)
	return id, true
}
