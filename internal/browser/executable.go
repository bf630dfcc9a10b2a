package browser

import (
	"os/exec"
)

// FindExecutable returns the Chromium-family browser that the setting names,
// or else the first one installed.
func FindExecutable(setting string) (string, error) {
	if setting != "" {
		path, err := exec.LookPath(setting)
		if err != nil {
			return "", failure(ErrUnavailable, `browser.executable is %q, which cannot be run; install Chromium there, or change it with "cmux config set browser.executable PATH"`, setting)
		}
		return path, nil
	}
	for _, name := range knownExecutables() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", failure(ErrUnavailable, "no browser found; install Chromium (%s), Chrome, Brave or Edge, or set browser.executable", installCommand)
}
