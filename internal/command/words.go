package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"cmux/internal/api"
)

// AddFlags declares the command's flags, its handles among them.
func (s *Spec) AddFlags(flags *pflag.FlagSet) {
	for _, p := range s.flagParams() {
		summary := p.Summary
		if p.Choices != nil {
			summary = strings.TrimSpace(summary + " (" + strings.Join(p.Choices, ", ") + ")")
		}
		for i, letter := range p.Letters {
			flags.BoolP(p.Choices[i], string(letter), false, p.Summary+" "+p.Choices[i])
		}
		switch {
		case p.Flag == "":
		case p.Type == Switch:
			flags.BoolP(p.Flag, p.Short, false, summary)
		case p.Type == Strings || p.Type == Pairs:
			flags.StringArrayP(p.Flag, p.Short, nil, summary)
		default:
			flags.StringP(p.Flag, p.Short, "", summary)
		}
	}
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		switch name {
		case "panel":
			name = "surface"
		case "tab":
			name = "workspace"
		}
		return pflag.NormalizedName(name)
	})
}

func (s *Spec) flagParams() []Param {
	params := s.Params[:len(s.Params):len(s.Params)]
	for kind := Window; kind <= s.Target; kind++ {
		if s.Owns(kind) {
			continue
		}
		summary := fmt.Sprintf("the %s, as a `handle`: UUID, ref or index", kind)
		params = append(params, Param{Name: kind.Param(), Flag: kind.String(), Summary: summary})
	}
	return params
}

// Parse reads a command line. Relative paths start from directory.
func (t Table) Parse(args []string, directory string) (*Spec, Params, error) {
	spec, rest := t.Find(args)
	if spec == nil {
		return nil, nil, api.Errorf(api.MethodNotFound, `unknown command %.60q; "cmux help" lists them`, strings.Join(args[:min(len(args), 1)], ""))
	}
	flags := pflag.NewFlagSet(spec.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	spec.AddFlags(flags)
	if err := flags.Parse(rest); err != nil {
		return nil, nil, spec.UsageError(err)
	}
	params, err := spec.FromFlags(flags, flags.Args(), directory)
	return spec, params, err
}

// UsageError adds the command and the way to its help to a mistake in its words.
func (s *Spec) UsageError(err error) error {
	return api.Errorf(api.InvalidParams, `%s: %v; see "cmux %[1]s --help"`, s.Name, err)
}

// FromFlags builds checked parameters from parsed flags and positional words.
func (s *Spec) FromFlags(flags *pflag.FlagSet, words []string, directory string) (Params, error) {
	params := Params{}
	for _, p := range s.flagParams() {
		var values []string
		if p.Arg != "" && len(words) > 0 {
			count := 1
			if p.Type == Text || p.Type == Strings {
				count = len(words)
			}
			values, words = words[:count:count], words[count:]
		}
		values = append(values, p.flagValues(flags)...)
		if err := p.store(params, values, directory); err != nil {
			return nil, s.UsageError(err)
		}
	}
	if len(words) > 0 {
		return nil, s.UsageError(fmt.Errorf("unexpected word %.60q", words[0]))
	}
	if s.Adjust != nil {
		if err := s.Adjust(params); err != nil {
			return nil, s.UsageError(err)
		}
	}
	for _, p := range s.Params {
		if p.Required && !params.Has(p.Name) {
			return nil, s.UsageError(fmt.Errorf("%s is missing", p.spelling()))
		}
	}
	params, err := s.Check(params)
	if err != nil {
		return nil, s.UsageError(err)
	}
	return params, nil
}

func (p Param) flagValues(flags *pflag.FlagSet) []string {
	var values []string
	for i := range p.Letters {
		if given, _ := flags.GetBool(p.Choices[i]); given {
			values = append(values, p.Choices[i])
		}
	}
	if p.Flag == "" || !flags.Changed(p.Flag) {
		return values
	}
	value := flags.Lookup(p.Flag).Value
	if list, ok := value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return append(values, value.String())
}

func (p Param) store(params Params, values []string, directory string) error {
	switch {
	case len(values) == 0:
	case p.Type == Strings:
		params[p.Name] = values
	case p.Type == Text:
		params[p.Name] = strings.Join(values, " ")
	case p.Type == Pairs:
		pairs := map[string]string{}
		for _, pair := range values {
			key, value, ok := strings.Cut(pair, "=")
			if !ok || key == "" {
				return fmt.Errorf("%s takes KEY=VALUE", p.spelling())
			}
			pairs[key] = value
		}
		params[p.Name] = pairs
	case len(values) > 1 || params.Has(p.Name):
		return errors.New(p.Name + " is given twice")
	case p.Type == JSON:
		var value any
		if err := json.Unmarshal([]byte(values[0]), &value); err != nil {
			return fmt.Errorf("%s is not valid JSON: %w", p.spelling(), err)
		}
		params[p.Name] = value
	case p.Type == Path && !filepath.IsAbs(values[0]) && !strings.HasPrefix(values[0], "~"):
		params[p.Name] = filepath.Join(directory, values[0])
	default:
		params[p.Name] = values[0]
	}
	return nil
}

func (p Param) spelling() string {
	switch {
	case p.Arg != "":
		return p.Arg
	case p.Letters != "":
		return "one of -" + strings.Join(strings.Split(p.Letters, ""), " -")
	}
	return "--" + p.Flag
}
