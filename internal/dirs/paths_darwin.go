package dirs

import "path"

func stateDir(home string) string {
	return path.Join(home, "Library", "Application Support", "cmux")
}
