package browser

import (
	"os"
	"path/filepath"
)

const (
	installCommand = "brew install --cask chromium"
	// DesktopOpener opens an address in the default browser.
	DesktopOpener = "open"
)

func knownExecutables() []string {
	paths := []string{"chromium"}
	for _, app := range []string{"Chromium", "Google Chrome", "Brave Browser", "Microsoft Edge"} {
		path := filepath.Join("/Applications", app+".app", "Contents", "MacOS", app)
		paths = append(paths, path, filepath.Join(os.Getenv("HOME"), path))
	}
	return paths
}
