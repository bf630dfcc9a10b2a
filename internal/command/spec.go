// Package command describes the entries of the command table and turns words
// into their parameters. The command line, the socket's text verbs, key
// bindings and the palette all go through it.
package command

import (
	"slices"
	"strings"
)

// Kind is a level of the model.
type Kind int

// The levels, from the outside in.
const (
	NoTarget Kind = iota
	Window
	Workspace
	Pane
	Surface
)

func (k Kind) String() string { return [...]string{"", "window", "workspace", "pane", "surface"}[k] }

// Param is the name of the parameter that holds a handle of this kind.
func (k Kind) Param() string { return k.String() + "_id" }

// Spec is the record of one command.
type Spec struct {
	// Name is its words on the command line: "new-split", "browser goto".
	Name    string
	Aliases []string
	// Method is its name on the socket. Of specs that share one, the first in
	// the table serves the socket.
	Method  string
	Summary string
	// Target is the level that it acts on. It takes a handle for that level
	// and for each one above, and falls back on the caller's, then the focus.
	Target Kind
	// OptionalTarget lets it run where there is no default target.
	OptionalTarget bool
	Params         []Param
	// Adjust runs on parameters that came from words, not from JSON.
	Adjust func(Params) error

	Output Output
	// List names the field that --json prints in place of the whole result.
	List string
	// Waits marks a command that may rightly take longer than the usual timeout.
	Waits bool
	// Palette offers it to people, as opposed to scripts only. Hidden keeps it
	// out of help.
	Palette, Hidden bool
}

// Output says how the command line prints a result.
type Output int

const (
	TextOrJSON Output = iota
	// TextOrJSONWithIDs keeps workspace UUIDs beside refs, unless --id-format is given.
	TextOrJSONWithIDs
	// TextOrJSONWithAllIDs does so for every UUID.
	TextOrJSONWithAllIDs
	AlwaysJSON
	AlwaysText
	// Stream prints lines until it is interrupted.
	Stream
)

// Type is the type of a parameter.
type Type int

const (
	String Type = iota
	// Path is a string that the command line makes absolute.
	Path
	Int
	Float
	// Switch is a flag without a value; Bool takes true or false.
	Switch
	Bool
	// Strings is a repeated flag, or all remaining words.
	Strings
	// Text is all remaining words, joined by spaces.
	Text
	// Pairs is a repeated KEY=VALUE flag, and an object on the socket.
	Pairs
	// JSON is JSON text on the command line, and any value on the socket.
	JSON
)

// Param is one parameter of a command.
type Param struct {
	// Name is its name on the socket, where Also are accepted too.
	Name string
	Also []string
	Type Type
	// Flag and Short name it on the command line. Arg, such as "TITLE", makes it
	// a positional word. It may be both, or neither.
	Flag, Short string
	Arg         string
	Required    bool
	Choices     []string
	// Letters are value-less short flags, each standing for the choice at its index.
	Letters string
	Summary string
}

// NeedsArgument reports whether the command cannot run on its name alone.
func (s *Spec) NeedsArgument() bool {
	return slices.ContainsFunc(s.Params, func(p Param) bool { return p.Required })
}

// Owns reports whether the command gives a kind's flag a meaning of its own,
// such as a destination, so that it does not name the target.
func (s *Spec) Owns(kind Kind) bool {
	return slices.ContainsFunc(s.Params, func(p Param) bool { return p.Flag == kind.String() })
}

// Usage is the command's name and positional words.
func (s *Spec) Usage() string {
	usage := s.Name
	for _, p := range s.Params {
		if p.Arg == "" {
			continue
		}
		word := p.Arg
		if p.Type == Text || p.Type == Strings {
			word += "..."
		}
		if !p.Required {
			word = "[" + word + "]"
		}
		usage += " " + word
	}
	return usage
}

// Table is every command.
type Table []*Spec

// Find returns the command that args start with, and the words after its name.
func (t Table) Find(args []string) (*Spec, []string) {
	for words := min(len(args), 3); words > 0; words-- {
		if spec := t.Named(strings.Join(args[:words], " ")); spec != nil {
			return spec, args[words:]
		}
	}
	return nil, args
}

// Named returns the command with that name or alias, or nil.
func (t Table) Named(name string) *Spec {
	for _, spec := range t {
		if name != "" && (spec.Name == name || slices.Contains(spec.Aliases, name)) {
			return spec
		}
	}
	return nil
}

// Method returns the command that serves a socket method, or nil.
func (t Table) Method(method string) *Spec {
	for _, spec := range t {
		if spec.Method == method {
			return spec
		}
	}
	return nil
}
