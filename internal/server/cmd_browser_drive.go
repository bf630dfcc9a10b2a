package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"os"
	"time"

	"cmux/internal/browser"
	"cmux/internal/command"
)

const (
	defaultPageWait = 5 * time.Second
	maxPageWait     = 24 * time.Hour
)

// browserDriveCommands are those with which an agent reads and drives a page.
func browserDriveCommands() []entry {
	flag := func(name, flag string, kind command.Type, summary string) command.Param {
		return command.Param{Name: name, Flag: flag, Type: kind, Summary: summary}
	}
	selector := command.Param{Name: "selector", Arg: "SELECTOR", Flag: "selector", Required: true, Summary: "CSS, or a ref from a snapshot such as @e3"}
	text := command.Param{Name: "text", Also: []string{"value"}, Type: command.Text, Arg: "TEXT", Flag: "text", Summary: "the text"}
	get := func(property, summary string, params ...command.Param) entry {
		return entry{browserSpec("get "+property, "get."+property, summary, append([]command.Param{selector}, params...)...), onPage(pageProperty(property))}
	}
	return []entry{
		{browserSpec("snapshot", "snapshot", "Print an outline of a page, with a ref for each element",
			command.Param{Name: "interactive", Type: command.Switch, Flag: "interactive", Short: "i", Summary: "only what can be clicked or filled"},
			flag("cursor", "cursor", command.Switch, "count anything with a hand cursor as clickable"),
			flag("compact", "compact", command.Switch, "leave out containers that have no name"),
			flag("max_depth", "max-depth", command.Int, "levels of the outline"),
			flag("selector", "selector", command.String, "only this element"),
		), onPage(snapshotPage)},
		{browserSpec("click", "click", "Click an element", selector, snapshotAfter), onPage(clickPage)},
		{browserSpec("fill", "fill", "Replace a field's text, or choose an option; no text clears it", selector, text, snapshotAfter), onPage(fillPage)},
		{browserSpec("type", "type", "Type at the end of a field, key by key", selector, text, snapshotAfter), onPage(typeInPage)},
		{browserSpec("press", "press", "Press a key, such as Enter, ArrowDown or ctrl+a",
			command.Param{Name: "key", Arg: "KEY", Required: true}, snapshotAfter), onPage(pressInPage)},
		{browserSpec("eval", "eval", "Run JavaScript in a page and print its value",
			command.Param{Name: "script", Type: command.Text, Arg: "SCRIPT", Required: true}), onPage(evalInPage)},
		{browserSpec("wait", "wait", "Wait until all the given conditions hold, or else until the page has loaded",
			command.Param{Name: "selector", Arg: "SELECTOR", Flag: "selector", Summary: "this element is visible"},
			flag("text_contains", "text", command.String, "the page shows this text"),
			flag("url_contains", "url-contains", command.String, "the address has this text"),
			command.Param{Name: "load_state", Flag: "load-state", Choices: []string{"interactive", "complete"}, Summary: "loading has come this far"},
			flag("function", "function", command.String, "this JavaScript is truthy"),
			flag("timeout_ms", "timeout-ms", command.Int, "give up after this long (default 5000)"),
		), onPage(waitForPage)},
		{browserSpec("screenshot", "screenshot", "Save a page's viewport as a PNG",
			flag("path", "out", command.Path, "the file (default: a new temporary one)")), (*Server).screenshotPage},
		{withAlias("console list", browserSpec("console", "console.list", "Print a page's console, uncaught exceptions and failed requests",
			flag("clear", "clear", command.Switch, "then forget them"))), onPage(pageConsole)},
		{browserSpec("get title", "get.title", "Print a page's title"), onPage(pageTitle)},
		{browserSpec("get url", "url.get", "Print a page's address"), onPage(pageURL)},
		get("text", "Print an element's visible text"),
		get("html", "Print an element's HTML"),
		get("value", "Print a field's value"),
		get("attr", "Print an element's attribute", command.Param{Name: "attr", Also: []string{"name"}, Arg: "NAME", Required: true}),
		get("count", "Print how many elements match"),
		get("box", "Print an element's place and size"),
	}
}

func snapshotPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	p := c.params
	if p.Has("max_depth") && p.Int("max_depth") < 1 {
		return invalid("max_depth must be at least 1")
	}
	snapshot, err := page.Snapshot(ctx, browser.SnapshotOptions{
		Interactive: p.Bool("interactive"), Cursor: p.Bool("cursor"), Compact: p.Bool("compact"),
		MaxDepth: p.Int("max_depth"), Selector: p.String("selector"), Source: c.wantsData(),
	})
	return reply{data: object{"snapshot": snapshot.Outline, "refs": snapshot.Refs, "page": snapshot.Page}, text: snapshot.Outline}, err
}

// addSnapshot serves --snapshot-after. The action is done, so a failure here
// is reported beside it and not in its place.
func addSnapshot(ctx context.Context, page *browser.Page, r *reply) {
	snapshot, err := page.Snapshot(ctx, browser.SnapshotOptions{Compact: true})
	if err != nil {
		r.data["post_action_snapshot_error"], r.text = err.Error(), "OK\nNo snapshot: "+err.Error()
		return
	}
	r.data["post_action_snapshot"], r.data["post_action_refs"], r.text = snapshot.Outline, snapshot.Refs, "OK\n"+snapshot.Outline
}

func clickPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	return reply{}, page.Click(ctx, c.params.String("selector"))
}

func fillPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	return reply{}, page.Fill(ctx, c.params.String("selector"), c.params.String("text"))
}

func typeInPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	return reply{}, page.Type(ctx, c.params.String("selector"), c.params.String("text"))
}

func pressInPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	key, err := browser.ParseKey(c.params.String("key"))
	if err != nil {
		return invalid("%v", err)
	}
	return reply{}, page.Press(ctx, key)
}

func evalInPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	value, err := page.Eval(ctx, c.params.String("script"))
	return valueReply(value), err
}

func pageProperty(property string) pageAction {
	return func(ctx context.Context, page *browser.Page, c *call) (reply, error) {
		value, err := page.Get(ctx, property, c.params.String("selector"), c.params.String("attr"))
		return valueReply(value), err
	}
}

// valueReply prints a string bare, and any other value as JSON.
func valueReply(value json.RawMessage) reply {
	text := cmp.Or(string(value), "undefined")
	_ = json.Unmarshal(value, &text) // leaves any other value as it is
	if len(value) == 0 {
		value = nil
	}
	return reply{data: object{"value": value}, text: browser.Printable(text), verbatim: true}
}

func pageTitle(ctx context.Context, page *browser.Page, _ *call) (reply, error) {
	if page.Status().Title == "" && page.Status().URL != "" {
		if err := page.Load(ctx); err != nil {
			return reply{}, err
		}
	}
	page.Refresh(ctx)
	title := page.Status().Title
	return reply{data: object{"title": title}, text: title, verbatim: true}, nil
}

func waitTimeout(c *call) time.Duration {
	if !c.params.Has("timeout_ms") {
		return defaultPageWait
	}
	return time.Duration(min(c.params.Int("timeout_ms"), int(maxPageWait.Milliseconds()))) * time.Millisecond
}

func waitForPage(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	if waitTimeout(c) <= 0 {
		return invalid("timeout_ms must be at least 1")
	}
	p := c.params
	return reply{}, page.Wait(ctx, waitTimeout(c), browser.Condition{
		Selector: p.String("selector"), Text: p.String("text_contains"), URL: p.String("url_contains"),
		LoadState: p.String("load_state"), Function: p.String("function"),
	})
}

func (s *Server) screenshotPage(c *call) (reply, error) {
	path := when(c.params.Has("path"), s.absolute(c.params.String("path"), s.Paths.Home))
	return s.drive(c, func(ctx context.Context, page *browser.Page, c *call) (reply, error) {
		png, err := page.Screenshot(ctx)
		if err != nil {
			return reply{}, err
		}
		if path != "" {
			err = os.WriteFile(path, png, 0o600)
		} else if !c.wantsData() {
			path, err = writeTemporary("cmux-screenshot-*.png", png)
		}
		if err != nil {
			return invalid("cannot save the screenshot: %v; name another file with --out", err)
		}
		return reply{data: object{"png_base64": base64.StdEncoding.EncodeToString(png), "path": orNull(path)}, text: "OK " + path}, nil
	})
}

func writeTemporary(pattern string, data []byte) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), cmp.Or(err, file.Close())
}

func pageConsole(ctx context.Context, page *browser.Page, c *call) (reply, error) {
	page.Refresh(ctx)
	messages := page.Console(c.params.Bool("clear"))
	var rows []string
	for _, message := range messages {
		rows = append(rows, "["+message.Level+"] "+message.Text)
	}
	return reply{data: object{"entries": messages}, text: listing(rows, "No messages")}, nil
}
