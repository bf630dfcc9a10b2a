// Package jsonc reads and edits JSON as people save it: with comments,
// trailing commas, a byte-order mark, any line ends, or nothing in it at all.
// An edit changes only the bytes that it must.
//
// A path is a list of member names and decimal array indexes. Where an object
// repeats a name the last one counts, as in JavaScript and encoding/json.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\ufeff"

	// maxContainers bounds nesting, on which hujson recurses without a limit.
	maxContainers = 100_000
)

// SyntaxError says where and why a text is not JSON.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d is not valid JSON (%s)", e.Line, e.Reason)
}

// Document is a parsed text. One that holds no value counts as an empty object.
type Document struct {
	text  []byte       // as saved
	plain []byte       // text as hujson takes it, with the same offsets
	root  hujson.Value // parsed from plain
	blank bool         // text holds only space and comments
}

// Parse reads data. Its error is a *SyntaxError.
func Parse(data []byte) (*Document, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, &SyntaxError{1, "the file is UTF-16 or binary, and must be UTF-8"}
	}
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxContainers {
		return nil, &SyntaxError{1, fmt.Sprintf("the file has over %d objects and arrays", maxContainers)}
	}
	d := &Document{text: data, plain: normalize(data)}
	if d.blank = hujson.Extra(d.plain).IsValid(); d.blank {
		d.plain = append(d.plain, "{}"...)
	}
	var err error
	if d.root, err = hujson.Parse(d.plain); err != nil {
		return nil, syntaxError(err, bytes.Count(bytes.TrimRight(d.plain, " \t\r\n"), []byte("\n"))+1)
	}
	return d, nil
}

// normalize blanks the byte-order mark, and makes sure that a line feed ends
// every line, since nothing else ends a comment.
func normalize(data []byte) []byte {
	plain := append(bytes.Clone(data), '\n')
	if bytes.HasPrefix(plain, []byte(byteOrderMark)) {
		copy(plain, "   ")
	}
	for i, b := range data {
		if b == '\r' && plain[i+1] != '\n' {
			plain[i] = '\n'
		}
	}
	return plain
}

func syntaxError(err error, lastLine int) *SyntaxError {
	line, reason := 1, err
	// hujson gives the position only as text.
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d,", &line); scanErr == nil {
		reason = errors.Unwrap(err)
	}
	// The reason may quote the file, at any length and with any bytes.
	quoted := strconv.Quote(fmt.Sprintf("%.80s", reason))
	return &SyntaxError{min(line, lastLine), strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(quoted[1 : len(quoted)-1])}
}

// Bytes returns the text with the edits so far.
func (d *Document) Bytes() []byte { return d.text }

// Get returns the value at path as standard, compact JSON.
func (d *Document) Get(path ...string) (json.RawMessage, bool) {
	found, depth := d.find(path)
	if depth < len(path) {
		return nil, false
	}
	value := found.Clone()
	value.Minimize()
	return value.Pack(), true
}

// Decode unmarshals the value at path into v. A missing value leaves v alone.
func (d *Document) Decode(v any, path ...string) error {
	raw, ok := d.Get(path...)
	if !ok {
		return nil
	}
	return json.Unmarshal(raw, v)
}

// Keys returns the member names of the object at path, in the file's order.
// It returns false if there is no object there.
func (d *Document) Keys(path ...string) ([]string, bool) {
	found, depth := d.find(path)
	object, ok := found.Value.(*hujson.Object)
	if depth < len(path) || !ok {
		return nil, false
	}
	names := make([]string, len(object.Members))
	for i, member := range object.Members {
		names[i] = member.Name.Value.(hujson.Literal).String()
	}
	return names, true
}

// IsEmpty reports whether there is an object or an array at path that holds
// nothing, not even a comment.
func (d *Document) IsEmpty(path ...string) bool {
	found, depth := d.find(path)
	kind := found.Value.Kind()
	return depth == len(path) && (kind == '{' || kind == '[') && d.skip(found.StartOffset+1, space) == found.EndOffset-1
}

// Line returns the line of the value at path, or of its nearest parent.
func (d *Document) Line(path ...string) int {
	found, _ := d.find(path)
	return bytes.Count(d.plain[:found.StartOffset], []byte("\n")) + 1
}

// find follows path as far as it exists, and says how many steps that was.
func (d *Document) find(path []string) (*hujson.Value, int) {
	value := &d.root
	for depth, step := range path {
		entries := entriesOf(value)
		i := indexOf(entries, step)
		if i < 0 {
			return value, depth
		}
		value = entries[i].value
	}
	return value, len(path)
}

// entry is a member of an object or an element of an array.
type entry struct {
	name  string
	start int
	value *hujson.Value
}

func entriesOf(container *hujson.Value) []entry {
	var entries []entry
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			entries = append(entries, entry{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			entries = append(entries, entry{strconv.Itoa(i), c.Elements[i].StartOffset, &c.Elements[i]})
		}
	}
	return entries
}

func indexOf(entries []entry, name string) int {
	for i, entry := range slices.Backward(entries) {
		if entry.name == name {
			return i
		}
	}
	return -1
}
