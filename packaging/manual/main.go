// Command manual writes cmux's man pages and shell completions under a "share" folder.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"cmux/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	root := cli.Root()
	root.DisableAutoGenTag = true
	for name, write := range map[string]func(path string) error{
		"man/man1/cmux.1": func(path string) error {
			return doc.GenManTree(root, &doc.GenManHeader{Source: "cmux", Manual: "cmux manual"}, filepath.Dir(path))
		},
		"bash-completion/completions/cmux":    func(path string) error { return root.GenBashCompletionFileV2(path, true) },
		"zsh/vendor-completions/_cmux":        root.GenZshCompletionFile,
		"fish/vendor_completions.d/cmux.fish": func(path string) error { return root.GenFishCompletionFile(path, true) },
	} {
		path := filepath.Join(os.Args[1], name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			log.Fatal(err)
		}
		if err := write(path); err != nil {
			log.Fatal(err)
		}
	}
}
