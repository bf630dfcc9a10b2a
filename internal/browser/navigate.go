package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"cmux/internal/browser/devtools"
)

// Navigate goes to an address from ParseAddress and waits for it to load. The
// address enters the history even if it cannot be loaded.
func (p *Page) Navigate(ctx context.Context, address string) error {
	t := p.leave(ctx)
	if t == nil {
		return p.loadAfresh(ctx, address, func(h *history) { h.visit(address) })
	}
	t.update(func() { p.heading = address })
	defer t.update(func() {
		if p.heading == address {
			p.heading = ""
		}
	})
	return t.navigation(ctx, func() {
		devtools.Send(t.Session, page.Navigate, page.NavigateParams{URL: address, TransitionType: page.TransitionTypeTyped})
	})
}

// Go moves through the history, by -1 for back and 1 for forward, and waits
// for the page to load.
func (p *Page) Go(ctx context.Context, delta int) error {
	if t := p.currentTab(); t != nil {
		t.syncHistory()
	}
	from := p.History()
	index := from.Index + delta
	if index < 0 || index >= len(from.Entries) {
		return failure(ErrInvalid, `the page's history does not go that far; see "cmux browser history"`)
	}
	t := p.leave(ctx)
	p.mu.Lock()
	id, live := p.history.liveID(index)
	p.mu.Unlock()
	if t == nil || !live {
		return p.loadAfresh(ctx, "", func(h *history) { h.Index = min(index, len(h.Entries)-1) })
	}
	return t.navigation(ctx, func() {
		devtools.Send(t.Session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: id})
	})
}

// Reload loads the current entry again, always by GET, and retries whatever
// Status.Error reports.
func (p *Page) Reload(ctx context.Context) error {
	t := p.leave(ctx)
	p.mu.Lock()
	entry := p.history.Current()
	plain := t != nil && p.err == nil && !t.posted
	p.mu.Unlock()
	if plain {
		return t.navigation(ctx, func() { devtools.Send(t.Session, page.Reload, page.ReloadParams{}) })
	}
	// Page.reload would post the form again, and a navigation to the same
	// fragment would load nothing: only a new tab does neither.
	p.update(func() {
		if p.tab != nil && (strings.Contains(entry.URL, "#") || p.tab.posted) {
			p.dropTab()
		}
	})
	return p.loadAfresh(ctx, "", func(*history) {})
}

// Stop ends the load in progress.
func (p *Page) Stop() {
	if t := p.currentTab(); t != nil {
		devtools.Send(t.Session, page.StopLoading, cdp.Empty{})
	}
}

func (p *Page) currentTab() *tab {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tab
}

// leave prepares for a navigation: it dismisses a dialog, takes the last
// scroll position, and kills a page that hangs. It returns the tab if that
// shows the current entry.
func (p *Page) leave(ctx context.Context) *tab {
	t := p.currentTab()
	if t == nil {
		return nil
	}
	t.update(func() {
		if p.history.live != nil {
			t.jump = nil
		} else if t.jump != nil {
			t.jump, p.unloaded = &jump{}, true // its end, which Stop brings about, must not count
		}
	})
	_ = p.Answer(false, "") // there may be no dialog
	p.Stop()
	err := t.refresh(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tab == t && (errors.Is(err, ErrTimeout) || errors.Is(err, ErrDialog)) {
		p.dropTab()
	}
	if p.tab != t || p.history.live == nil {
		return nil
	}
	return t
}

// Refresh waits for what a loaded page has yet to report, so that History,
// Status and Console are current. It loads nothing.
func (p *Page) Refresh(ctx context.Context) {
	switch t := p.currentTab(); {
	case t == nil:
	case p.Status().Loading: // scripts are held back until the site answers
		t.syncHistory()
	default:
		_ = t.refresh(ctx) // a page that does not answer has nothing to add
	}
}

func (t *tab) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, hungTimeout, ErrTimeout)
	defer cancel()
	defer t.syncHistory()
	return t.run(ctx, nil, "report")
}

// navigation starts a navigation of the tab's own and waits for its end.
func (t *tab) navigation(ctx context.Context, start func()) error {
	p := t.page
	p.mu.Lock()
	stops, commits := t.stops, t.commits
	p.mu.Unlock()
	start()
	return t.settle(ctx, commits, func() bool { return t.stops > stops || t.commits > commits })
}

// settle waits until over is true and loading has stopped, then brings the
// history up to date. A page that has arrived but loads for ever is no failure.
func (t *tab) settle(ctx context.Context, commits int, over func() bool) error {
	p := t.page
	ctx, cancel := context.WithTimeoutCause(ctx, loadTimeout, ErrTimeout)
	defer cancel()
	err := p.await(ctx, func() bool { return p.tab != t || t.dialog != nil || over() && !t.loading })
	t.syncHistory()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && t.commits == commits {
		return failure(ErrTimeout, `the site has not answered yet; wait with "cmux browser wait", or run "cmux browser stop"`)
	}
	return p.err
}
