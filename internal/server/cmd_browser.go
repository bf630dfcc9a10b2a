package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"cmux/internal/api"
	"cmux/internal/browser"
	"cmux/internal/command"
	"cmux/internal/config"
	"cmux/internal/session"
	"cmux/internal/shell"
	"cmux/internal/view"
)

// pageTimeout bounds a command on a page, Chromium's start included.
const pageTimeout = 45 * time.Second

const defaultSearchURL = "https://duckduckgo.com/?q=%s"

var zoomSteps = [...]float64{browser.MinZoom, 0.33, 0.5, 0.67, 0.75, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, browser.MaxZoom}

var snapshotAfter = command.Param{Name: "snapshot_after", Type: command.Switch, Flag: "snapshot-after", Summary: "then print a snapshot"}

// browserSpec is the record of "cmux browser NAME".
func browserSpec(name, method, summary string, params ...command.Param) command.Spec {
	return command.Spec{Name: "browser " + name, Method: "browser." + method, Target: command.Surface, Waits: true, Summary: summary, Params: params}
}

func withAlias(alias string, spec command.Spec) command.Spec {
	spec.Aliases = []string{"browser " + alias}
	return spec
}

func inPalette(spec command.Spec) command.Spec {
	spec.Palette = true
	return spec
}

func browserCommands() []entry {
	steps := command.Param{Name: "steps", Type: command.Int, Arg: "STEPS"}
	address := command.Param{Name: "url", Type: command.Text, Arg: "URL", Required: true}
	return []entry{
		{inPalette(withAlias("open-split", browserSpec("open", "open_split", "Open a page to the right of a pane",
			command.Param{Name: "url", Arg: "URL"}, focusParam))), (*Server).openBrowser},
		{withAlias("navigate", browserSpec("goto", "navigate", "Go to an address", address, snapshotAfter)), (*Server).goToAddress},
		{inPalette(browserSpec("back", "back", "Go back in a page's history", steps, snapshotAfter)), travel(-1)},
		{inPalette(browserSpec("forward", "forward", "Go forward in a page's history", steps, snapshotAfter)), travel(1)},
		{inPalette(browserSpec("reload", "reload", "Load a page again, by GET", snapshotAfter)), (*Server).reloadPage},
		{browserSpec("stop", "stop", "Stop loading a page"), onPage(stopPage)},
		{withAlias("get-url", browserSpec("url", "url.get", "Print a page's address")), onPage(pageURL)},
		{browserSpec("history", "history", "List a page's back and forward list"), onPage(pageHistory)},
		{browserSpec("status", "status", "Print a page's address, title, loading state, error and dialog"), onPage(pageStatus)},
		{inPalette(browserSpec("zoom", "zoom", "Zoom a page: in, out, reset, or a factor such as 1.5",
			command.Param{Name: "zoom", Arg: "ZOOM", Required: true})), onPage(zoomPage)},
		{browserSpec("dialog accept", "dialog.accept", "Accept a page's dialog",
			command.Param{Name: "text", Type: command.Text, Arg: "TEXT"}), onPage(answerDialog(true))},
		{browserSpec("dialog dismiss", "dialog.dismiss", "Dismiss a page's dialog"), onPage(answerDialog(false))},
		{inPalette(browserSpec("external", "open_external", "Open the page in your own browser")), (*Server).openPageExternally},
		{command.Spec{
			Name: "open-link", Method: "browser.open_link", Target: command.Surface, Waits: true, Summary: "Open a web link where browser.openLinksIn says",
			Params: []command.Param{
				{Name: "url", Arg: "URL", Required: true},
				{Name: "external", Type: command.Switch, Flag: "external", Summary: "in your own browser, whatever the setting"},
			},
		}, (*Server).openLink},
	}
}

// pageAction does a command's work on a page, without the server's mutex.
type pageAction func(context.Context, *browser.Page, *call) (reply, error)

func onPage(act pageAction) func(*Server, *call) (reply, error) {
	return func(s *Server, c *call) (reply, error) { return s.drive(c, act) }
}

// drive runs act, and answers once the history that results is on disk.
func (s *Server) drive(c *call, act pageAction) (reply, error) {
	live, err := s.pageOf(c)
	if err != nil {
		return reply{}, err
	}
	located, page, before := s.locate(c.Place, command.Surface), live.page, *live.Surface.Browser
	return reply{later: func() (reply, error) {
		silent := api.Errorf(api.Timeout, `the page does not answer; "cmux browser reload" ends a script that hangs`)
		ctx, cancel := context.WithTimeoutCause(c.ctx, pageTimeout+waitTimeout(c), silent)
		defer cancel()
		r, err := act(ctx, page, c)
		if r.data == nil {
			r.data = object{}
		}
		if err == nil && c.params.Bool("snapshot_after") {
			addSnapshot(ctx, page, &r)
		}
		maps.Copy(r.data, located)
		if !page.History().Equal(before) {
			_, saveErr := s.again(c, func() (reply, error) {
				s.recordPage(s.surfaces[page.ID()])
				s.redraw()
				s.saveNow()
				return reply{}, nil
			})
			if errors.Is(saveErr, api.ErrStopping) { // which would have the action repeated
				saveErr = api.Errorf(api.Unavailable, "the action is done, but the server stopped before it was saved")
			}
			// A pop-up may have closed itself meanwhile, which is no failure.
			if failure, ok := errors.AsType[*api.Error](saveErr); !ok || failure.Code != api.NotFound {
				err = cmp.Or(err, saveErr)
			}
		}
		return r, pageError(err)
	}}, nil
}

// pageError gives an error of package browser its code on the socket.
func pageError(err error) error {
	if _, coded := errors.AsType[*api.Error](err); coded || err == nil {
		return err
	}
	code := api.Unavailable
	switch {
	case errors.Is(err, browser.ErrInvalid):
		code = api.InvalidParams
	case errors.Is(err, browser.ErrNotFound):
		code = api.NotFound
	case errors.Is(err, browser.ErrScript):
		code = api.JSError
	case errors.Is(err, browser.ErrTimeout):
		code = api.Timeout
	case errors.Is(err, browser.ErrDialog):
		code = api.InvalidState
	}
	return api.Errorf(code, "%v", err)
}

// navigate drives a navigation. A client does not wait for it, since it shows
// the page's progress and failure.
func (s *Server) navigate(c *call, move func(context.Context, *browser.Page) error) (reply, error) {
	return s.drive(c, func(ctx context.Context, page *browser.Page, c *call) (reply, error) {
		if c.client != nil {
			go move(s.ctx, page) //nolint:errcheck // It is in the page's Status.
			return reply{}, nil
		}
		err := move(ctx, page)
		return reply{data: object{"url": page.Status().URL}}, err
	})
}

// openBrowser adds a tab to the pane on the right if that shows a page, and
// otherwise a pane.
func (s *Server) openBrowser(c *call) (reply, error) {
	b := s.newBuilder(cmp.Or(c.cli.Directory, c.Workspace.Directory()))
	record, err := b.surface(surfacePlan{Type: "browser", URL: c.params.String("url")})
	if err != nil {
		return reply{}, err
	}
	pane, placement := c.Pane, "reuse"
	if c.Surface.Browser == nil {
		pane = c.Workspace.Neighbour(c.Pane, session.Right)
	}
	if pane != nil && pane.SelectedSurface().Browser != nil {
		pane.Insert(len(pane.Surfaces), record)
		pane.Selected = record.ID
	} else if err := roomToSplit(c.Workspace); err != nil {
		return reply{}, err
	} else {
		c.Workspace.Split(c.Pane, session.Right, session.NewPane(record))
		placement = "split"
	}
	if c.Place, err = b.finish(c, record.ID); err != nil {
		return reply{}, err
	}
	surface := s.handle(c, record.ID)
	opened := reply{
		data: object{"created_split": placement == "split", "placement": placement},
		text: fmt.Sprintf("OK surface=%s pane=%s placement=%s", surface, s.handle(c, c.Pane.ID), placement),
	}
	return s.drive(c, func(ctx context.Context, page *browser.Page, c *call) (reply, error) {
		if c.client != nil || !c.params.Has("url") {
			return opened, nil
		}
		// A site that is not up yet is for the next command to report.
		if err := page.Load(ctx); errors.Is(err, browser.ErrUnavailable) {
			return reply{}, fmt.Errorf("%s is open, but cannot load: %w", surface, err)
		}
		return opened, nil
	})
}

func (s *Server) goToAddress(c *call) (reply, error) {
	// Only a person's words are searched for: a script's mistake is an error.
	search := when(c.client != nil, cmp.Or(s.settings.Browser.SearchURL, defaultSearchURL))
	address, err := s.parseAddress(c.params.String("url"), cmp.Or(c.cli.Directory, c.Workspace.Directory()), search)
	if err != nil {
		return reply{}, err
	}
	return s.navigate(c, func(ctx context.Context, page *browser.Page) error { return page.Navigate(ctx, address) })
}

func travel(direction int) func(*Server, *call) (reply, error) {
	return func(s *Server, c *call) (reply, error) {
		steps := c.params.Int("steps")
		if c.params.Has("steps") && steps < 1 {
			return invalid("steps must be at least 1")
		}
		return s.navigate(c, func(ctx context.Context, page *browser.Page) error { return page.Go(ctx, direction*max(steps, 1)) })
	}
}

func (s *Server) reloadPage(c *call) (reply, error) {
	return s.navigate(c, func(ctx context.Context, page *browser.Page) error { return page.Reload(ctx) })
}

func stopPage(_ context.Context, page *browser.Page, _ *call) (reply, error) {
	page.Stop()
	return reply{}, nil
}

func pageURL(ctx context.Context, page *browser.Page, _ *call) (reply, error) {
	page.Refresh(ctx)
	address := cmp.Or(page.History().Current().URL, "about:blank")
	return reply{data: object{"url": address}, text: oneLine(address)}, nil
}

func pageHistory(ctx context.Context, page *browser.Page, _ *call) (reply, error) {
	page.Refresh(ctx)
	history := page.History()
	var rows []string
	for i, entry := range history.Entries {
		rows = append(rows, row(i == history.Index, strconv.Itoa(i), oneLine(entry.URL), oneLine(entry.Title)))
	}
	data := object{"entries": append([]session.Entry{}, history.Entries...), "index": history.Index}
	return reply{data: data, text: listing(rows, "No history")}, nil
}

func pageStatus(ctx context.Context, page *browser.Page, _ *call) (reply, error) {
	page.Refresh(ctx)
	status := page.Status()
	data := object{"url": status.URL, "title": status.Title, "loading": status.Loading, "zoom": status.Zoom, "error": orNull(status.Error), "dialog": nil}
	dialog := "none"
	if d := status.Dialog; d != nil {
		data["dialog"], dialog = object{"type": d.Kind, "message": d.Message, "default": d.Default}, d.Kind+" "+oneLine(d.Message)
	}
	return reply{data: data, text: fmt.Sprintf("url=%s\ntitle=%s\nloading=%t\nzoom=%g\nerror=%s\ndialog=%s",
		status.URL, status.Title, status.Loading, status.Zoom, cmp.Or(status.Error, "none"), dialog)}, nil
}

func zoomPage(_ context.Context, page *browser.Page, c *call) (reply, error) {
	step, exact := slices.BinarySearch(zoomSteps[:], page.Status().Zoom)
	zoom, err := strconv.ParseFloat(c.params.String("zoom"), 64)
	switch word := c.params.String("zoom"); {
	case word == "in" && exact:
		zoom = zoomSteps[min(step+1, len(zoomSteps)-1)]
	case word == "in":
		zoom = zoomSteps[step]
	case word == "out":
		zoom = zoomSteps[max(step-1, 0)]
	case word == "reset":
		zoom = 1
	case err != nil || !(zoom >= browser.MinZoom && zoom <= browser.MaxZoom):
		return invalid("zoom is in, out, reset, or a factor from %g to %g", browser.MinZoom, browser.MaxZoom)
	}
	page.SetZoom(zoom)
	return reply{data: object{"zoom": zoom}}, nil
}

func answerDialog(accept bool) pageAction {
	return func(_ context.Context, page *browser.Page, c *call) (reply, error) {
		text := c.params.String("text")
		if dialog := page.Status().Dialog; dialog != nil && !c.params.Has("text") {
			text = dialog.Default
		}
		return reply{}, page.Answer(accept, text)
	}
}

func (s *Server) openLink(c *call) (reply, error) {
	address := c.params.String("url")
	if !browser.IsWebAddress(address) {
		return invalid(`open-link takes an http or https address; "cmux browser open" takes others`)
	}
	if c.params.Bool("external") || s.settings.Browser.OpenLinksIn == config.LinksExternal || s.browsers.Check() != nil {
		return s.openExternally(c, address)
	}
	return s.openBrowser(c)
}

func (s *Server) openPageExternally(c *call) (reply, error) {
	live, err := s.pageOf(c)
	if err != nil {
		return reply{}, err
	}
	return s.openExternally(c, live.page.History().Current().URL)
}

// openExternally copies the address for a client whose desktop is out of
// reach, as over SSH.
func (s *Server) openExternally(c *call, address string) (reply, error) {
	env := shell.Environment(os.Environ(), s.clientEnvironment, s.Version)
	return reply{later: func() (reply, error) {
		err := browser.OpenExternally(address, env)
		if c.client == nil || !errors.Is(err, browser.ErrUnavailable) {
			return reply{}, pageError(err)
		}
		c.client.options.Event(view.Event{Kind: view.Clipboard, Text: address})
		c.client.options.Event(view.Event{Kind: view.Message, Text: "No desktop browser is in reach, so the address was sent to the clipboard."})
		return reply{}, nil
	}}, nil
}
