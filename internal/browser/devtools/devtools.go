// Package devtools carries the Chrome DevTools Protocol over the pipe of
// --remote-debugging-pipe: JSON messages, each ended by a zero byte. The
// message types are cdproto's.
//
// Commands leave in the order of the calls and events arrive in Chromium's
// order, which input and history both depend on.
package devtools

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
)

// maxQueued is how many commands may wait for a Chromium that has stopped
// reading before the connection is given up.
const maxQueued = 8192

// ErrClosed is the result of a command whose tab or browser has gone.
var ErrClosed = errors.New("the page was closed or Chromium ended")

type request struct {
	ID      int64            `json:"id"`
	Session target.SessionID `json:"sessionId,omitempty"`
	Method  string           `json:"method"`
	Params  any              `json:"params"`
}

type message struct {
	ID      int64            `json:"id"`
	Session target.SessionID `json:"sessionId"`
	Method  string           `json:"method"`
	Params  jsonv2.Value     `json:"params"`
	Result  jsonv2.Value     `json:"result"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// Conn is the connection to one browser. Its own Session addresses the browser.
type Conn struct {
	*Session
	queue chan request

	mu       sync.Mutex
	lastID   int64
	replies  map[int64]chan message
	sessions map[target.SessionID]*Session
}

// Session addresses the browser or one of its tabs.
type Session struct {
	conn     *Conn
	id       target.SessionID
	ctx      context.Context
	cancel   context.CancelFunc
	handlers map[string]func(jsonv2.Value) // guarded by conn.mu
}

// Open starts a connection, which owns both pipes.
func Open(from io.ReadCloser, to io.WriteCloser) *Conn {
	c := &Conn{
		queue:    make(chan request, maxQueued),
		replies:  map[int64]chan message{},
		sessions: map[target.SessionID]*Session{},
	}
	c.Session = c.newSession(context.Background(), "")
	context.AfterFunc(c.ctx, func() {
		to.Close()
		from.Close()
	})
	go c.read(from)
	go c.write(to)
	return c
}

// Attach returns the session with this id, which ends with the connection.
func (c *Conn) Attach(id target.SessionID) *Session { return c.newSession(c.ctx, id) }

func (c *Conn) newSession(parent context.Context, id target.SessionID) *Session {
	s := &Session{conn: c, id: id, handlers: map[string]func(jsonv2.Value){}}
	s.ctx, s.cancel = context.WithCancel(parent)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions[id] = s
	return s
}

// Context is done once the session has ended.
func (s *Session) Context() context.Context { return s.ctx }

// Close ends the session and fails its pending calls. Closing the browser's
// session closes the pipes, on which Chromium exits.
func (s *Session) Close() {
	s.cancel()
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	delete(s.conn.sessions, s.id)
}

// On sets the handler of an event. Handlers run on the goroutine that reads
// the pipe, so they may Send but never Call.
func On[E any](s *Session, event cdp.Event[E], handle func(E)) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.handlers[event.Method] = func(params jsonv2.Value) {
		var e E
		if decode(params, &e) == nil {
			handle(e)
		}
	}
}

// Send queues a command whose result does not matter. It never blocks.
func Send[P, R any](s *Session, command cdp.Command[P, R], params P) {
	s.enqueue(command.Method, params, nil)
}

// Call sends a command and waits for its result.
func Call[P, R any](ctx context.Context, s *Session, command cdp.Command[P, R], params P) (R, error) {
	return Start(s, command, params)(ctx)
}

// Start queues a command without blocking. The function that it returns waits
// for the result, and must be called once.
func Start[P, R any](s *Session, command cdp.Command[P, R], params P) func(context.Context) (R, error) {
	reply := make(chan message, 1)
	id := s.enqueue(command.Method, params, reply)
	return func(ctx context.Context) (result R, err error) {
		defer func() {
			s.conn.mu.Lock()
			defer s.conn.mu.Unlock()
			delete(s.conn.replies, id)
		}()
		select {
		case <-s.ctx.Done():
			return result, ErrClosed
		case <-ctx.Done():
			return result, context.Cause(ctx)
		case m := <-reply:
			if m.Error != nil {
				return result, fmt.Errorf("%s: %s", command.Method, m.Error.Message)
			}
			err = decode(m.Result, &result)
			return result, err
		}
	}
}

func (s *Session) enqueue(method string, params any, reply chan message) int64 {
	c := s.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	if reply != nil {
		c.replies[c.lastID] = reply
	}
	select {
	case c.queue <- request{c.lastID, s.id, method, params}:
	default:
		c.cancel()
	}
	return c.lastID
}

func (c *Conn) write(to io.Writer) {
	defer c.cancel()
	for {
		select {
		case <-c.ctx.Done():
			return
		case r := <-c.queue:
			data, err := jsonv2.Marshal(r, jsonv2.AllowInvalidUTF8(true))
			if err != nil {
				continue // a number that JSON cannot hold; the caller times out
			}
			if _, err := to.Write(append(data, 0)); err != nil {
				return
			}
		}
	}
}

func (c *Conn) read(from io.Reader) {
	defer c.cancel()
	reader := bufio.NewReaderSize(from, 64<<10)
	for {
		data, err := reader.ReadBytes(0)
		if err != nil {
			return
		}
		var m message
		if decode(data[:len(data)-1], &m) == nil {
			c.deliver(m)
		}
	}
}

func (c *Conn) deliver(m message) {
	var handle func(jsonv2.Value)
	c.mu.Lock()
	reply := c.replies[m.ID]
	delete(c.replies, m.ID)
	if s := c.sessions[m.Session]; s != nil {
		handle = s.handlers[m.Method]
	}
	c.mu.Unlock()
	if reply != nil {
		reply <- m
	} else if handle != nil {
		handle(m.Params)
	}
}

// decode accepts the lone surrogates that JavaScript strings may hold.
func decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, jsonv2.AllowInvalidUTF8(true))
}
