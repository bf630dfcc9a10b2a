package dirs

import "path"

func stateDir(home string) string {
	return path.Join(xdgDir("XDG_STATE_HOME", home, ".local/state"), "cmux")
}
