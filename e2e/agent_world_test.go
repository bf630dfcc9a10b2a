package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cmux/e2e/rig"
	"cmux/internal/proc"
)

// agentWorld is a session with stand-in agents on its PATH, and their hooks set up.
type agentWorld struct {
	*rig.Session
}

func newAgentWorld(t *testing.T, binaries ...string) agentWorld {
	t.Helper()
	t.Parallel()
	w := agentWorld{rig.New(t)}
	for _, binary := range binaries {
		w.installAgent(filepath.Join(w.Bin, binary))
	}
	w.Run("hooks", "setup")
	return w
}

func (w agentWorld) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatalf("%v", err)
	}
}

func (w agentWorld) installAgent(path string) {
	w.Mkdir(filepath.Dir(path))
	w.must(os.Symlink(rig.Build(w.T, "./e2e/standin"), path))
}

// launch starts an agent in a new workspace, and returns the surface.
func (w agentWorld) launch(dir, line string) string {
	w.T.Helper()
	surface := w.NewTerminal(dir)
	w.tell(surface, line, "ready ")
	return surface
}

// tell types a line, and waits for one more of reply than there was.
func (w agentWorld) tell(surface, line, reply string) {
	w.T.Helper()
	before := strings.Count(w.WaitScreen(surface), reply)
	w.SendLine(surface, line)
	rig.Eventually(w.T, func() error {
		text := w.WaitScreen(surface)
		if strings.Contains(text, "HOOK FAILED") {
			w.T.Fatalf("a hook disturbed the agent:\n%s", text)
		}
		if strings.Count(text, reply) <= before {
			return fmt.Errorf("waiting for %q after %q:\n%s", reply, line, text)
		}
		return nil
	})
}

// say gives the agent a line, and returns when its hooks have run.
func (w agentWorld) say(surface string, lines ...string) {
	w.T.Helper()
	for _, line := range lines {
		w.tell(surface, line, "did "+line)
	}
}

// converse launches an agent and has one turn with it.
func (w agentWorld) converse(dir, line, prompt string) (surface, id string) {
	w.T.Helper()
	surface = w.launch(dir, line)
	w.say(surface, prompt)
	return surface, w.WaitAgent(surface, "a conversation", func(a rig.Agent) bool { return a.Resumable }).SessionID
}

func (w agentWorld) waitState(surface, state string) {
	w.T.Helper()
	w.WaitAgent(surface, "the state "+state, func(a rig.Agent) bool { return a.State == state })
}

func (w agentWorld) waitExit(surface string) {
	w.T.Helper()
	w.WaitAgent(surface, "the agent to end", func(a rig.Agent) bool { return !a.Running })
}

func (w agentWorld) setFaults(faults string) { w.WriteFile(w.Home+"/faults", faults) }

// reboot cuts the power and starts again, with an empty log of launches.
func (w agentWorld) reboot() {
	w.T.Helper()
	w.PowerCut()
	w.boot()
}

// stopServer ends the server as a shutdown does, and leaves the rest running.
func (w agentWorld) stopServer() {
	server, err := proc.Lookup(w.Status().ServerPID)
	w.must(err)
	w.Signal(server.PID, syscall.SIGTERM)
	rig.Until(w.T, "the server to end", func() bool { return !server.Identity().Alive() })
}

func (w agentWorld) boot() {
	w.T.Helper()
	w.WriteFile(w.Home+"/launches", "")
	w.Run("start")
}

// agentLaunch is how a stand-in was started.
type agentLaunch struct {
	Agent, Dir string
	Args, Env  []string
	PID        int
}

func (w agentWorld) launches(surface string) (found []agentLaunch) {
	for line := range strings.Lines(w.ReadFile(w.Home + "/launches")) {
		var launch agentLaunch
		if json.Unmarshal([]byte(line), &launch) == nil && (surface == "" || slices.Contains(launch.Env, "CMUX_SURFACE_ID="+surface)) {
			// Less what the wrapper adds.
			if len(launch.Args) > 1 && launch.Args[0] == "--plugin-dir" && strings.HasPrefix(launch.Args[1], w.Dir) {
				launch.Args = launch.Args[2:]
			}
			found = append(found, launch)
		}
	}
	return found
}

func (w agentWorld) waitLaunch(surface string) agentLaunch {
	w.T.Helper()
	rig.Eventually(w.T, func() error {
		if len(w.launches(surface)) == 0 {
			return fmt.Errorf("waiting for a launch; the report says %+v, and the screen:\n%s", w.RestoreReport(), w.WaitScreen(surface))
		}
		return nil
	})
	return w.launches(surface)[0]
}

// wantResume waits for the surface's agent, and checks that it was started
// once, with these arguments, and takes input.
func (w agentWorld) wantResume(surface string, args ...string) agentLaunch {
	w.T.Helper()
	launch := w.waitLaunch(surface)
	w.say(surface, "/mode")
	if all := w.launches(surface); len(all) != 1 || !slices.Equal(launch.Args, args) {
		w.T.Errorf("%d launches, the first with %q; want one with %q", len(all), launch.Args, args)
	}
	return launch
}

func (w agentWorld) wantNoLaunch(surface string) {
	w.T.Helper()
	if all := w.launches(surface); len(all) > 0 {
		w.T.Errorf("%s was started with %q", all[0].Agent, all[0].Args)
	}
}

// wantShell checks that a surface is at a working shell.
func (w agentWorld) wantShell(surface string) {
	w.T.Helper()
	w.tell(surface, "echo shell' 'works", "shell works")
}

func (w agentWorld) notices(surface string) int {
	var list struct {
		Notifications []struct {
			Surface string `json:"surface_id"`
		}
	}
	w.MustCall("notification.list", nil, &list)
	count := 0
	for _, notification := range list.Notifications {
		if notification.Surface == surface {
			count++
		}
	}
	return count
}

func (w agentWorld) transcript(id string) string {
	files, _ := filepath.Glob(filepath.Join(w.Home, "transcripts", "*", id+".jsonl"))
	if len(files) != 1 {
		w.T.Fatalf("%s has the transcripts %q", id, files)
	}
	return files[0]
}
