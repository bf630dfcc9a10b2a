package browser

const (
	installCommand = "sudo apt install chromium"
	// DesktopOpener opens an address in the default browser.
	DesktopOpener = "xdg-open"
)

func knownExecutables() []string {
	return []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "brave-browser", "brave", "microsoft-edge"}
}
