package gui

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"cmux/internal/browser"
	"cmux/internal/session"
	"cmux/internal/view"
	"cmux/internal/vt"
)

// pageSurface is one client's view of a browser surface.
type pageSurface struct {
	stream
	page *browser.Page

	sentStatus []byte
	sentFrame  *browser.Frame
	// dialogs counts the questions, of which dialog is the latest.
	dialog  *browser.Dialog
	dialogs int
}

type pageStatus struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	URL     string          `json:"url"`
	Loading bool            `json:"loading"`
	Zoom    float64         `json:"zoom"`
	Error   string          `json:"error"`
	Cursor  string          `json:"cursor"`
	Dialog  *pageDialog     `json:"dialog,omitempty"`
	Entries []session.Entry `json:"entries"`
	Index   int             `json:"index"`
}

type pageDialog struct {
	Serial     int    `json:"serial"`
	Message    string `json:"message"`
	TakesText  bool   `json:"takesText"`
	Secret     bool   `json:"secret"`
	Text       string `json:"text"`
	CanDismiss bool   `json:"canDismiss"`
}

// picture is a binary message: a line of JSON, then a PNG.
type picture []byte

func (s *pageSurface) isLive(server view.Client, id session.ID) bool {
	return server.Page(id) == s.page
}

func (s *pageSurface) watch(changed func()) func() { return s.page.Watch(browser.Frames, changed) }

func (s *pageSurface) fit() {
	s.page.Resize(browser.Viewport{Width: s.placement.Width, Height: s.placement.Height, Scale: s.placement.Scale})
}

func (s *pageSurface) updates() (messages []any) {
	if s.fresh {
		s.sentStatus, s.sentFrame = nil, nil
	}
	if status, _ := json.Marshal(s.status()); !slices.Equal(status, s.sentStatus) {
		s.sentStatus = status
		messages = append(messages, json.RawMessage(status))
	}
	if frame := s.page.Frame(); frame != nil && frame != s.sentFrame {
		s.sentFrame = frame
		s.unpainted++
		messages = append(messages, picture(fmt.Appendf(nil, `{"type":"frame","id":%q}`+"\n%s", s.placement.ID, frame.PNG)))
	}
	return messages
}

func (s *pageSurface) status() pageStatus {
	status, history := s.page.Status(), s.page.History()
	message := pageStatus{
		Type: "page", ID: s.placement.ID, URL: status.URL, Loading: status.Loading, Zoom: status.Zoom,
		Error: status.Error, Cursor: status.Cursor, Entries: []session.Entry{}, Index: history.Index,
	}
	for _, entry := range history.Entries {
		// Without the scroll position, which changes with every frame of a scroll.
		message.Entries = append(message.Entries, session.Entry{URL: entry.URL, Title: entry.Title})
	}
	if d := status.Dialog; d != nil {
		if d != s.dialog {
			s.dialog = d
			s.dialogs++
		}
		message.Dialog = &pageDialog{s.dialogs, d.Message, d.TakesText, d.Secret, d.Default, d.Kind != "alert"}
	}
	return message
}

func (s *pageSurface) key(key vt.Key) error {
	if key.Code == 0 {
		return s.paste(key.Text)
	}
	s.page.SendKey(key)
	return nil
}

func (s *pageSurface) paste(text string) error {
	s.page.Paste(text)
	return nil
}

func (s *pageSurface) mouse(r request) {
	event := mouseOf(r)
	at := browser.Mouse{X: float64(r.X), Y: float64(r.Y), Button: event.Button, Action: event.Action, Mods: r.Mods}
	if r.Action == "wheel" {
		s.page.SendWheel(at, r.DX, r.DY)
	} else {
		s.page.SendMouse(at)
	}
}

func (s *pageSurface) selection() func(context.Context) (string, error) {
	read := s.page.StartSelection()
	return func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, selectionTimeout)
		defer cancel()
		return read(ctx)
	}
}
