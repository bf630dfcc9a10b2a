package command

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

var table = Table{
	{Name: "send", Method: "send", Target: Surface, Params: []Param{{Name: "text", Type: Text, Arg: "TEXT", Required: true}}},
	{Name: "new thing", Aliases: []string{"new-thing"}, Method: "new", Params: []Param{
		{Name: "cwd", Also: []string{"working_directory"}, Type: Path, Flag: "cwd"},
		{Name: "env", Type: Pairs, Flag: "env"},
		{Name: "focus", Type: Bool, Flag: "focus"},
		{Name: "amount", Type: Int, Flag: "amount"},
		{Name: "layout", Type: JSON, Flag: "layout"},
		{Name: "side", Choices: []string{"left", "right"}, Letters: "LR"},
	}},
}

func TestWordsBecomeTypedParameters(t *testing.T) {
	for line, want := range map[string]Params{
		`send --panel surface:2 a  b`:                     {"surface_id": "surface:2", "text": "a b"},
		`send --tab=1 -- --not-a-flag '#x' $HOME`:         {"workspace_id": "1", "text": "--not-a-flag #x $HOME"},
		`new thing --cwd sub --env A=1 --env B=x=y -R`:    {"cwd": "/base/sub", "env": map[string]string{"A": "1", "B": "x=y"}, "side": "right"},
		`new-thing --focus false --amount 3 --layout [1]`: {"focus": false, "amount": 3, "layout": []any{1.0}},
	} {
		words, _ := Split(line)
		if _, got, err := table.Parse(words, "/base"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", line, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`sned`:                    `unknown command "sned"`,
		`send`:                    "TEXT is missing",
		`send --colour red x`:     "unknown flag: --colour",
		`new-thing extra`:         `unexpected word "extra"`,
		`new-thing --amount 1.5`:  "amount must be a whole number",
		`new-thing --focus maybe`: "focus must be true or false",
		`new-thing --env A`:       "--env takes KEY=VALUE",
		`new-thing --layout {`:    "--layout is not valid JSON",
		`new-thing -L -R`:         "side is given twice",
	} {
		words, _ := Split(line)
		if _, _, err := table.Parse(words, "/"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestSocketParametersAreChecked(t *testing.T) {
	spec := table.Method("new")
	got, err := spec.Check(Params{"working_directory": "/x", "amount": 2.0, "focus": nil})
	if want := (Params{"cwd": "/x", "amount": 2}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, bad := range []Params{{"colour": "red"}, {"cwd": 1.0}, {"side": "up"}, {"env": map[string]any{"A": 1.0}}, {"surface_id": true}} {
		if _, err := spec.Check(bad); err == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}

func TestSplitQuotesAsAShellAndExpandsNothing(t *testing.T) {
	got, err := Split(`a "b \"c\"\n" 'd\n' e\ f "" #g|h C:\dir`)
	if want := []string{"a", "b \"c\"\n", `d\n`, "e f", "", "#g|h", `C:\dir`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Split(`a "b`); err == nil {
		t.Error("an open quote was accepted")
	}
}
