package rig

import (
	"os"
	"strings"
	"testing"
)

func TestNothingOfThisMachineLeaksIntoAWorld(t *testing.T) {
	t.Setenv("CANARY", "leaked")
	s := newWorld(t)
	out := s.Exec(s.Program("bash", "-lc", "env; command -v go")).Stdout
	if err := Contains(out, "\nPATH="+s.Bin+"\n", "\nHOME="+s.Home+"\n"); err != nil || strings.Contains(out, "leaked") || strings.HasSuffix(out, "/go\n") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestPowerCutEndsOrphansAndScrubbedChildrenOfItsOwnWorldOnly(t *testing.T) {
	s, other := newWorld(t), newWorld(t)
	for _, world := range []*Session{s, other} {
		world.Exec(world.Program("sh", "-c", `(env -i "$PATH/sleep" 600 & : >ready; wait; : >saved) >/dev/null 2>&1 &`))
		world.WaitFile("ready")
		Until(t, "two processes", func() bool { return len(world.Processes()) == 2 })
	}
	before := s.Processes()
	s.PowerCut()
	if _, err := os.Stat(s.Path("saved")); err == nil || before[0].Identity().Alive() || before[1].Identity().Alive() {
		t.Error("a process outlived the cut")
	}
	if len(other.Processes()) != 2 {
		t.Error("the cut reached another world")
	}
}
