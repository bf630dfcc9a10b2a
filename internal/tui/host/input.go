package host

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"cmux/internal/rawio"
)

const (
	// escapeDelay is how long Esc, or an Alt key that looks like the start of
	// a sequence, waits for more. Terminals with kitty keys never send either.
	escapeDelay = 10 * time.Millisecond
	// sequenceDelay is how long the rest of an unmistakable sequence may take.
	sequenceDelay = 500 * time.Millisecond
	// pasteDelay ends a paste whose closing bracket never comes.
	pasteDelay = 3 * time.Second
	// MaxPaste is the size of the largest paste, in bytes.
	MaxPaste = 64 << 20
	// maxSequence bounds one escape sequence.
	maxSequence = 64 << 10
	readSize    = 16 << 10
	// A read of fewer than burstSize bytes has emptied the terminal.
	burstSize = 256
)

const pasteEnd = "\x1b[201~"

// PasteTooLarge is the event for a paste of more than MaxPaste bytes.
type PasteTooLarge struct{}

// ReadEvents decodes tty's input until a read fails. It calls handle with the
// events of each read, in a slice that it then reuses. A bracketed paste is
// one uv.PasteEvent, with its bytes unchanged.
func ReadEvents(tty *os.File, handle func([]uv.Event)) error {
	var (
		input  decoder
		events []uv.Event
		buffer = make([]byte, readSize)
		timed  bool
		failed error
	)
	raw, err := tty.SyscallConn()
	if err != nil {
		return err
	}
	take := func(data []byte, expired bool) {
		if events = input.decode(events[:0], data, expired); len(events) > 0 {
			handle(events)
			clear(events)
		}
	}
	read := func(fd uintptr) int {
		n, err := rawio.Read(fd, buffer)
		switch {
		case n > 0:
			take(buffer[:n], false)
		case !errors.Is(err, syscall.EAGAIN):
			failed = cmp.Or(err, io.EOF)
		}
		return n
	}
	// Returning false sleeps until there is more. After a lone key it does so at
	// once: another read to prove that there is none would delay the echo.
	readMore := func(fd uintptr) bool {
		n := read(fd)
		return failed != nil || n >= burstSize || n > 0 && (timed || input.patience() > 0)
	}
	for failed == nil {
		if wait := input.patience(); wait > 0 {
			_ = tty.SetReadDeadline(time.Now().Add(wait))
			timed = true
		} else if timed {
			_ = tty.SetReadDeadline(time.Time{})
			timed = false
		}
		err := raw.Read(readMore)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// On a busy machine the rest may have come before the first look.
			err = raw.Control(func(fd uintptr) {
				if read(fd) == 0 {
					take(nil, true)
				}
			})
		}
		failed = cmp.Or(failed, err)
	}
	return failed
}

// decoder finds where events end in input that may be cut at any byte, and
// leaves their meaning to ultraviolet.
type decoder struct {
	events    uv.EventDecoder
	pending   []byte
	pasting   bool
	searched  int // bytes of pending known not to start pasteEnd
	oversized bool
}

// patience is how long to wait for the rest of what is pending, or zero.
func (d *decoder) patience() time.Duration {
	switch {
	case d.pasting:
		return pasteDelay
	case len(d.pending) == 0:
		return 0
	case len(d.pending) <= 2 && d.pending[0] == ansi.ESC:
		return escapeDelay
	}
	return sequenceDelay
}

// decode appends the events that data completes. When the wait has expired,
// what is pending counts as complete.
func (d *decoder) decode(events []uv.Event, data []byte, expired bool) []uv.Event {
	if len(d.pending)+len(data) > cap(d.pending) {
		d.pending = slices.Grow(d.pending, 3*len(d.pending)) // append alone would copy a large paste five times over
	}
	d.pending = append(d.pending, data...)
	rest := d.pending
	for len(rest) > 0 || (d.pasting && expired) {
		if d.pasting {
			var event uv.Event
			if event, rest = d.paste(rest, expired); event == nil {
				break
			}
			events = append(events, event)
			continue
		}
		n, event := d.events.Decode(rest)
		if !expired && len(rest) < maxSequence && unfinished(rest, n, event) {
			break
		}
		rest = rest[max(n, 1):]
		switch e := event.(type) {
		case uv.PasteStartEvent:
			d.pasting, d.searched, d.oversized = true, 0, false
		case uv.MultiEvent:
			events = append(events, e...)
		default:
			events = append(events, event)
		}
	}
	switch {
	case len(rest) == 0 && cap(d.pending) > maxSequence:
		d.pending = nil
	case len(rest) < len(d.pending):
		d.pending = append(d.pending[:0], rest...)
	}
	return events
}

// paste returns the paste that data starts with, or nil while it is unfinished.
func (d *decoder) paste(data []byte, expired bool) (event uv.Event, rest []byte) {
	text := data
	if i := bytes.Index(data[d.searched:], []byte(pasteEnd)); i >= 0 {
		text, rest = data[:d.searched+i], data[d.searched+i+len(pasteEnd):]
	} else if !expired {
		if len(data) > MaxPaste+len(pasteEnd) {
			d.oversized, data = true, data[len(data)-len(pasteEnd):]
		}
		d.searched = max(0, len(data)-len(pasteEnd))
		return nil, data
	}
	d.pasting = false
	if d.oversized || len(text) > MaxPaste {
		return PasteTooLarge{}, rest
	}
	return uv.PasteEvent{Content: string(text)}, rest
}

// unfinished reports whether more input could change the event that was
// decoded from the first n bytes of data.
func unfinished(data []byte, n int, event uv.Event) bool {
	if data[0] != ansi.ESC {
		return !utf8.FullRune(data)
	}
	if len(data) == 1 {
		return true
	}
	switch data[1] {
	case '[', 'O', ']', 'P', '_':
		if n < len(data) {
			return false
		}
		_, unknown := event.(uv.UnknownEvent)
		// A string's two-byte terminator may be cut in half.
		return unknown || n == 2 || data[n-1] == ansi.ESC
	case ansi.ESC:
		return unfinished(data[1:], n-1, event)
	}
	return !utf8.FullRune(data[1:])
}
