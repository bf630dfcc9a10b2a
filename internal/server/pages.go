package server

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"cmux/internal/api"
	"cmux/internal/browser"
	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/view"
)

func (s *Server) newBrowserHost() *browser.Host {
	return browser.NewHost(browser.Options{ProfileDir: filepath.Join(s.Paths.SessionDir, "browser"), Notify: s.pageEvent})
}

// newBrowser returns the record of a page, blank if there is no address.
func (s *Server) newBrowser(text, directory string) (*session.Surface, error) {
	record := &session.Surface{ID: session.NewID(), Browser: &session.Browser{}}
	if text == "" {
		return record, nil
	}
	address, err := s.parseAddress(text, directory, "")
	record.Browser.Entries = []session.Entry{{URL: address}}
	return record, err
}

func (s *Server) parseAddress(text, directory, searchURL string) (string, error) {
	if strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || strings.HasPrefix(text, "~/") {
		text = s.absolute(text, directory)
	}
	address, err := browser.ParseAddress(text, searchURL)
	return address, pageError(err)
}

func (s *Server) openPage(live *surface) {
	live.page = s.browsers.Open(live.Surface.ID, *live.Surface.Browser)
	s.recordPage(live)
}

// recordPage copies a page's history into the model, and reports whether it had changed.
func (s *Server) recordPage(live *surface) bool {
	old, now := *live.Surface.Browser, live.page.History()
	*live.Surface.Browser = now
	if now.Current().URL != old.Current().URL {
		s.publishAt("surface.navigated", live.Place, command.Surface, object{"url": now.Current().URL})
	}
	return !now.Equal(old)
}

// recordPages takes what the pages have not reported yet, before the last save.
func (s *Server) recordPages() {
	for _, live := range s.surfaces {
		if live.page != nil && s.recordPage(live) {
			s.saveSoon()
		}
	}
}

func (s *Server) closePage(live *surface) {
	*live.Surface.Browser = live.page.History() // the record may be reopened
	live.page.Close()
}

func (s *Server) pageEvent(event browser.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if event.Kind == browser.CookiesSaved {
		var banner *view.Banner
		if event.Err != nil {
			banner = &view.Banner{Warning: true, Text: event.Err.Error()}
		}
		s.setBanner("cookies", banner)
		return
	}
	live := s.surfaces[event.Page.ID()]
	present := live != nil && live.page == event.Page && !s.stopping
	switch {
	case event.Kind == browser.PoppedUp && (!present || s.roomFor(1) != nil):
		event.PopUp.Close()
	case !present:
	case event.Kind == browser.PoppedUp:
		s.addPopUp(live, event.PopUp)
	case event.Kind == browser.ClosedItself:
		s.model.CloseSurface(live.Place, time.Now(), false)
		if opener := s.surfaces[live.opener]; opener != nil && opener.Pane == live.Pane {
			opener.Pane.Selected = live.opener
		}
		s.changed()
	case s.recordPage(live):
		s.touched()
	}
}

// addPopUp makes a tab after the opener's, which takes its place on show.
func (s *Server) addPopUp(opener *surface, page *browser.Page) {
	record := &session.Surface{ID: page.ID(), Browser: new(page.History())}
	opener.Pane.Insert(session.IndexOf(opener.Pane.Surfaces, opener.Surface.ID)+1, record)
	if opener.Pane.Selected == opener.Surface.ID {
		opener.Pane.Selected = record.ID
	}
	s.surfaces[record.ID] = &surface{page: page, opener: opener.Surface.ID, drivenAt: time.Now()}
	s.changed()
}

// pageOf returns the browser surface that a command means. From a terminal,
// with no surface named, that is the workspace's page that was driven last, or
// else its first on show.
func (s *Server) pageOf(c *call) (*surface, error) {
	live := s.surfaces[c.Surface.ID]
	if live.page == nil && !c.params.Has("surface_id") && !c.params.Has("pane_id") {
		live = cmp.Or(s.likeliestPage(c.Workspace), live)
	}
	switch {
	case live.page != nil:
		live.drivenAt, c.Place = time.Now(), live.Place
		return live, nil
	case c.params.Has("surface_id") || c.params.Has("pane_id"):
		return nil, api.Errorf(api.InvalidState, `%s is a terminal, not a browser; "cmux tree" shows which is which`, s.refs.byID[c.Surface.ID])
	}
	return nil, api.Errorf(api.NotFound, `this workspace has no browser; open one with "cmux browser open URL"`)
}

func (s *Server) likeliestPage(workspace *session.Workspace) (best *surface) {
	onShow := func(live *surface) bool { return live.Pane.Selected == live.Surface.ID }
	for record := range workspace.Surfaces() {
		switch live := s.surfaces[record.ID]; {
		case live.page == nil:
		case best == nil, live.drivenAt.After(best.drivenAt), best.drivenAt.IsZero() && onShow(live) && !onShow(best):
			best = live
		}
	}
	return best
}
