package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cmux/internal/command"
	"cmux/internal/doctest"
	"cmux/internal/server"
)

func TestDocListsEveryCommand(t *testing.T) {
	root := Root()
	var text strings.Builder
	for _, group := range root.Groups() {
		rows := [][]string{{"Command", "What it does", "Acts on", "Socket method (parameters)"}}
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				rows = append(rows, commandRows(cmd)...)
			}
		}
		fmt.Fprintf(&text, "### %s\n\n%s\n", group.ID, doctest.Table(rows...))
	}
	for _, spec := range server.Commands() {
		if spec.Name != "" && !spec.Hidden && !strings.Contains(text.String(), "| `"+spec.Name) {
			t.Errorf("the table lacks %q", spec.Name)
		}
	}
	doctest.Check(t, "../../docs/cli.md", "commands", text.String())
}

func commandRows(cmd *cobra.Command) (rows [][]string) {
	name := strings.TrimPrefix(cmd.CommandPath(), "cmux ")
	spec := server.Commands().Named(name)
	if cmd.Hidden || spec != nil && spec.Name != name {
		return nil
	}
	for _, sub := range cmd.Commands() {
		rows = append(rows, commandRows(sub)...)
	}
	if cmd.HasSubCommands() && spec == nil {
		return rows
	}

	usage, summary, target, method := name+strings.TrimPrefix(cmd.Use, cmd.Name()), cmd.Short, "", ""
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		switch {
		case placeholder == "handle" || flag.Hidden:
		case placeholder == "":
			usage += " [" + flagName(flag) + "]"
		default:
			usage += " [" + flagName(flag) + " " + strings.ToUpper(flag.Name[:1]) + "]"
		}
	})
	if spec != nil {
		var params []string
		for _, param := range spec.Params {
			if param.Name != spec.Target.Param() {
				params = append(params, param.Name)
			}
		}
		if target, method = spec.Target.String(), "`"+spec.Method+"`"; len(params) > 0 {
			method += " (" + strings.Join(params, ", ") + ")"
		}
		if len(spec.Aliases) > 0 {
			summary += ". Also `" + strings.Join(spec.Aliases, "`, `") + "`"
		}
	}
	return append([][]string{{"`" + usage + "`", summary, target, method}}, rows...)
}

func flagName(flag *pflag.Flag) string {
	if flag.Shorthand != "" {
		return "-" + flag.Shorthand
	}
	return "--" + flag.Name
}

func TestEveryCommandHasOneNameAndASummary(t *testing.T) {
	var names []string
	for _, spec := range server.Commands() {
		if spec.Method == "" || spec.Summary == "" && !spec.Hidden {
			t.Errorf("%q lacks a method or a summary", spec.Name)
		}
		for _, name := range append([]string{spec.Name}, spec.Aliases...) {
			if name != "" && slices.Contains(names, name) {
				t.Errorf("%q names two commands", name)
			}
			names = append(names, name)
		}
		if spec.Palette && spec.Output == command.Stream {
			t.Errorf("the palette cannot run %q", spec.Name)
		}
	}
}
