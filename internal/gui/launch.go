package gui

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"cmux/internal/browser"
	"cmux/internal/config"
	"cmux/internal/dirs"
	"cmux/internal/safefile"
)

const (
	// failureWait is how long a browser is watched for failing to start.
	failureWait = time.Second
	byHand      = `"cmux gui --no-open" prints an address to open by hand`
)

// CheckDisplay fails where no window can open, as over SSH.
func CheckDisplay() error {
	if runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no desktop here (DISPLAY and WAYLAND_DISPLAY are not set); " + byHand)
	}
	return nil
}

// WindowURL returns the address of the first of windows, which opens the others.
func WindowURL(base string, windows []string) string {
	return base + "?" + url.Values{"window": windows}.Encode()
}

// Launch opens an address as an app window of a Chromium-family browser, with a
// profile of its own, or else in the default browser. Any user can read a
// command line, so the browser is given a private file that leads there.
func Launch(paths dirs.Paths, address string) error {
	settings, _, _ := config.Load(paths.SettingsFile) // the window shows what is wrong with them
	executable, err := browser.FindExecutable(settings.Browser.Executable)
	if err != nil && settings.Browser.Executable != "" {
		return err
	}
	dir := browser.UsableFolder(filepath.Join(paths.SessionDir, "window"), executable)
	// Its history would hold the secret, and every title of the window unmasked.
	if err := browser.KeepNoRecords(dir); err != nil {
		return err
	}
	file := url.URL{Scheme: "file", Path: filepath.Join(dir, "open.html")}
	page := `<!doctype html><meta name="color-scheme" content="dark light"><title>cmux</title>` +
		`<meta http-equiv="refresh" content="0; url=` + html.EscapeString(address) + `">`
	if err := safefile.ReplaceUnsynced(file.Path, []byte(page), 0o600); err != nil {
		return err
	}
	if executable == "" {
		return start(exec.Command(browser.DesktopOpener, file.String()), dir)
	}
	cmd := exec.Command(executable, "--app="+file.String(), "--user-data-dir="+dir, "--class=cmux",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble", "--disable-popup-blocking",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-features=Translate",
		"--password-store=basic", "--use-mock-keychain") // the profile holds no logins, so no keyring need ask for its password
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox", "--test-type") // Chromium refuses root otherwise, and then warns
	}
	return start(cmd, dir)
}

// start leaves a program running, unless it fails at once.
func start(cmd *exec.Cmd, dir string) error {
	log, err := os.OpenFile(filepath.Join(dir, "stderr.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = dir, log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("no browser could be started (%w); install Chromium, or else %s", err, byHand)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s did not start (%w; see %s); %s", filepath.Base(cmd.Path), err, log.Name(), byHand)
		}
	case <-time.After(failureWait):
	}
	return nil
}
