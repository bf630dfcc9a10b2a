package server

import (
	"encoding/json"
	"fmt"
	"strings"

	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/vt"
)

// handle spells an id as the call's --id-format asks.
func (s *Server) handle(c *call, id session.ID) string {
	switch c.cli.IDFormat {
	case "uuids":
		return id
	case "both":
		return fmt.Sprintf("%s (%s)", s.refs.byID[id], id)
	}
	return s.refs.byID[id]
}

// locate is the part of a result that names p, down to a level, and its parents.
func (s *Server) locate(p session.Place, depth command.Kind) object {
	data := object{}
	for kind := command.Window; kind <= depth; kind++ {
		s.name(data, kind.String()+"_", idAt(p, kind))
	}
	return data
}

// name sets the id and ref fields with that prefix; both are null without an id.
func (s *Server) name(data object, prefix string, id session.ID) object {
	data[prefix+"id"], data[prefix+"ref"] = orNull(id), orNull(s.refs.byID[id])
	return data
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// ok is the usual answer: "OK", then p's handles of the given kinds, deepest first.
func (s *Server) ok(c *call, p session.Place, kinds ...command.Kind) reply {
	words := []string{"OK"}
	for _, kind := range kinds {
		words = append(words, s.handle(c, idAt(p, kind)))
	}
	return reply{data: s.locate(p, kinds[0]), text: strings.Join(words, " ")}
}

// row is one line of a plain listing. Empty columns are left out.
func row(current bool, columns ...string) string {
	line := " "
	if current {
		line = "*"
	}
	separator := " "
	for _, column := range columns {
		if column != "" {
			line, separator = line+separator+column, "  "
		}
	}
	return line
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// listing joins rows, or says that there are none.
func listing(rows []string, none string) string {
	if len(rows) == 0 {
		return none
	}
	return strings.Join(rows, "\n")
}

// oneLine makes untrusted text safe to print.
func oneLine(text string) string { return vt.Printable(text) }

// result is the reply as the socket gives it.
func (r reply) result() object {
	if r.data == nil {
		return object{}
	}
	return r.data
}

// wantsData is false if only the plain text will be printed, so that a handler
// can skip fields that are costly.
func (c *call) wantsData() bool { return c.cli.Command == "" || c.cli.JSON }

// plain is the reply as text, without a final newline.
func (c *call) plain(r reply) string {
	switch {
	case c.spec.Output == command.AlwaysJSON:
		return c.json(r)
	case r.text == "" && !r.verbatim:
		return "OK"
	}
	return r.text
}

// printed is the reply as the command line prints it.
func (c *call) printed(r reply) string {
	if c.cli.JSON && c.spec.Output != command.AlwaysText {
		return c.json(r) + "\n"
	}
	text := c.plain(r)
	return text + when(text != "", "\n")
}

func (c *call) json(r reply) string {
	var value any = r.result()
	c.dropHandles(value)
	if c.spec.List != "" {
		value = r.data[c.spec.List]
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// dropHandles keeps one of each id and ref pair, as --id-format asks.
func (c *call) dropHandles(value any) {
	if c.cli.IDFormat == "both" {
		return
	}
	switch value := value.(type) {
	case []object:
		for _, item := range value {
			c.dropHandles(item)
		}
	case object:
		for key, field := range value {
			idKey := twinOf(key)
			if _, paired := value[idKey]; !paired {
				c.dropHandles(field)
			} else if c.cli.IDFormat == "uuids" {
				delete(value, key)
			} else if !c.keepsID(field) {
				delete(value, idKey)
			}
		}
	}
}

func (c *call) keepsID(ref any) bool {
	text, _ := ref.(string)
	return c.cli.IDFormat == "" && (c.spec.Output == command.TextOrJSONWithAllIDs ||
		c.spec.Output == command.TextOrJSONWithIDs && strings.HasPrefix(text, "workspace:"))
}

// twinOf returns the name of the id field that goes with a ref field, or "".
func twinOf(key string) string {
	if prefix, ok := strings.CutSuffix(key, "ref"); ok {
		return prefix + "id"
	}
	if prefix, ok := strings.CutSuffix(key, "refs"); ok {
		return prefix + "ids"
	}
	return ""
}
