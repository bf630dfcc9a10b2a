package install

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cmux/internal/agent"
)

// ownName names the files and folders that we add to an agent's configuration.
const ownName = "cmux-restore"

//go:embed plugins
var plugins embed.FS

// plugin returns a plugin as one file, since agents load every file in their
// plugin folders, and OpenCode calls every export.
func (j job) plugin() ([]byte, error) {
	if j.remove {
		return nil, nil
	}
	source, err := plugins.ReadFile("plugins/" + j.Source)
	if err != nil {
		if source, err = os.ReadFile(filepath.Join(agent.CatalogAt(j.paths).Dir, j.Source)); err != nil {
			return nil, fmt.Errorf("has no source: %w", err)
		}
	}
	text := string(source)
	if shared := regexp.MustCompile(`(?m)^import .* from "\./report\.js";\r?\n`); shared.MatchString(text) {
		report, _ := plugins.ReadFile("plugins/report.js")
		text = strings.ReplaceAll(string(report), "\nexport ", "\n") + "\n" + shared.ReplaceAllString(text, "")
	}
	return []byte(strings.ReplaceAll(text, "{agent}", j.def.Name)), nil
}
