package agent

import (
	"os"
	"strconv"
)

// confined reports whether pid lives in namespaces that its shell does not:
// a sandbox that replaces itself with the agent leaves no other trace.
func confined(pid, shell int) bool {
	for _, kind := range []string{"mnt", "net", "user"} {
		inner, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/ns/" + kind)
		outer, _ := os.Readlink("/proc/" + strconv.Itoa(shell) + "/ns/" + kind)
		if err == nil && outer != "" && inner != outer {
			return true
		}
	}
	return false
}
