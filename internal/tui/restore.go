package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/tui/widget"
)

// previewLines is how many last lines the history picker shows of a terminal
// that restoring would bring back.
const previewLines = 3

// generation is an entry of the history command; Contents come with an id.
type generation struct {
	ID       string    `json:"id"`
	SavedAt  time.Time `json:"saved_at"`
	Surfaces int       `json:"surfaces"`
	Missing  int       `json:"missing"`
	Titles   []string  `json:"titles"`
	Contents []struct {
		Title    string
		Surfaces []struct {
			Title, Cwd, URL, Agent string
			Missing                bool
			Preview                []string
		}
	} `json:"contents"`
}

// openHistory lists earlier saves, with what each holds.
func (c *client) openHistory() {
	var history struct{ Generations []generation }
	c.perform(func() error { return c.server.Call("session.history", nil, &history) }, func() {
		var items []widget.Item
		for _, g := range history.Generations {
			item := c.commandItem(g.SavedAt.Local().Format("Mon 2 Jan 15:04:05"), "restore-session", "--from", g.ID)
			item.Detail, item.Note, item.About = strings.Join(g.Titles, ", "), "all open", c.previewer(g.ID)
			if g.Missing > 0 {
				item.Note, item.NoteStyle = "adds "+count(g.Missing, "tab"), c.theme.Accent
			}
			items = append(items, item)
		}
		picker := &widget.Picker{
			Title: "Earlier saves", Items: fixed(items), Empty: "There are no earlier saves yet.", Width: 96, AboutRows: 14,
			Hints: chooseHints("add what is missing"),
		}
		picker.Select(slices.IndexFunc(history.Generations, func(g generation) bool { return g.Missing > 0 }))
		c.open(picker)
	})
}

// previewer reads a generation in the background, the first time it is shown.
func (c *client) previewer(id string) func() string {
	text := ""
	return func() string {
		if text == "" {
			text = "Reading…"
			c.spawn(func() {
				var g generation
				err := c.server.Call("session.history", command.Params{"id": id}, &g)
				c.update(func() {
					if text = c.describeGeneration(g); err != nil {
						text = err.Error()
					}
				})
			})
		}
		return text
	}
}

// describeGeneration puts what restoring would add before what is open already.
func (c *client) describeGeneration(g generation) string {
	var missing, open []string
	for _, workspace := range g.Contents {
		for _, s := range workspace.Surfaces {
			name := workspace.Title
			if s.Title != name {
				name += " › " + s.Title
			}
			line := strings.TrimSpace(name + "  " + cmp.Or(s.URL, c.scene.ShortPath(s.Cwd)) + "  " + s.Agent)
			if !s.Missing {
				open = append(open, "  "+line)
				continue
			}
			missing = append(missing, "+ "+line)
			for _, row := range s.Preview[max(0, len(s.Preview)-previewLines):] {
				missing = append(missing, "  │ "+row)
			}
		}
	}
	return strings.Join(append(missing, open...), "\n") + "\n"
}

// reportLine is one surface of the restore-report command.
type reportLine struct {
	Surface session.ID `json:"surface_id"`
	Outcome string     `json:"outcome"`
	Agent   string     `json:"agent"`
	Session string     `json:"session_id"`
	Command string     `json:"command"`
	Reason  string     `json:"reason"`
	Dropped []string   `json:"dropped"`
}

// openRestoreReport says what came back, with what needs the user first.
func (c *client) openRestoreReport() {
	var report struct{ Surfaces []reportLine }
	call := func() error { return c.server.Call(c.server.Commands().Named("restore-report").Method, nil, &report) }
	c.perform(call, func() {
		var items []widget.Item
		for _, outcome := range []struct {
			name, heading string
			mark          widget.Item
		}{
			{"failed", "Could not come back", widget.Item{Mark: "!", MarkStyle: widget.Bold(c.theme.Error)}},
			{"waiting", "Waiting for you", widget.Item{Mark: "◆", MarkStyle: c.theme.Attention}},
			{"queued", "About to resume", widget.Item{Mark: "○", MarkStyle: c.theme.Muted}},
			{"resumed", "Resumed", widget.Item{Mark: "✓", MarkStyle: c.theme.Success}},
			{"restored", "Restored", widget.Item{Mark: "✓", MarkStyle: c.theme.Muted}},
		} {
			for _, line := range report.Surfaces {
				if place, ok := c.scene.Session.Find(line.Surface); ok && line.Outcome == outcome.name {
					item := c.reportItem(line, place)
					item.Group, item.Mark, item.MarkStyle = outcome.heading, outcome.mark.Mark, outcome.mark.MarkStyle
					items = append(items, item)
				}
			}
		}
		c.open(&widget.Picker{
			Title: "Restore report", Items: fixed(items), Empty: "Nothing was restored at this start.", Width: 96, AboutRows: 4,
			Hints: chooseHints("go", widget.Hint{Key: "r", Label: "resume"}, widget.Hint{Key: "R", Label: "resume all"}),
		})
	})
}

func (c *client) reportItem(line reportLine, place session.Place) widget.Item {
	about := []string{cmp.Or(line.Reason, c.surfacePlace(place.Surface))}
	if line.Command != "" {
		about = append(about, "Command: "+line.Command)
	}
	if line.Session != "" {
		about = append(about, fmt.Sprintf("Conversation %s", line.Session))
	}
	if len(line.Dropped) > 0 {
		about = append(about, "Left out: "+strings.Join(line.Dropped, ", "))
	}
	resume := func(args ...string) func() {
		return func() { c.runThen(func(string) { c.openRestoreReport() }, append([]string{"resume"}, args...)...) }
	}
	item := c.commandItem(c.describePlace(place), "focus-panel", "--surface", line.Surface)
	item.Detail, item.Note = line.Reason, cmp.Or(line.Agent, line.Command)
	item.About = func() string { return strings.Join(about, "\n") }
	item.Keys = map[string]func(){"r": resume("--surface", line.Surface), "shift+r": resume("--all")}
	return item
}
