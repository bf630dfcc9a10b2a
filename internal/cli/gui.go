package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cmux/internal/gui"
)

func (a *app) guiCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use: "gui", Short: "Open the session in desktop windows", Args: words(0, 0),
		RunE: func(*cobra.Command, []string) error { return a.openGUI(printOnly) },
	}
	cmd.Flags().BoolVar(&printOnly, "no-open", false, "print the address, which is a secret, and open nothing")
	return cmd
}

func (a *app) openGUI(printOnly bool) error {
	paths, err := a.paths()
	if err != nil {
		return err
	}
	// Before anything listens.
	if err := gui.CheckDisplay(); err != nil && !printOnly {
		return err
	}
	conn, _, err := a.dialOrStart("")
	if err != nil {
		return err
	}
	defer conn.Close()
	params := a.inWindow(map[string]any{"environment": os.Environ(), "raise": !printOnly})
	var opened struct {
		URL     string
		Windows []string
	}
	if err := conn.Call("gui.open", params, &opened); err != nil {
		return err
	}
	switch {
	case printOnly && a.window != "":
		fmt.Println(gui.WindowURL(opened.URL, opened.Windows))
	case printOnly:
		fmt.Println(opened.URL)
	case len(opened.Windows) == 0:
		fmt.Println("The window is already open.")
	default:
		return gui.Launch(paths, gui.WindowURL(opened.URL, opened.Windows))
	}
	return nil
}
