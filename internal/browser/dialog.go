package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"cmux/internal/browser/devtools"
)

// Dialog is a question from a page. It is immutable, and safe to print.
type Dialog struct {
	// Kind is alert, confirm, prompt, beforeunload, login (HTTP authentication)
	// or file (the choice of a file to upload).
	Kind    string
	Message string // may span lines
	// TakesText says that the answer has text, which starts as Default and is
	// to be hidden while it is typed if Secret is set.
	TakesText, Secret bool
	Default           string

	answer func(accept bool, text string) error
}

// Answer accepts or dismisses the pending dialog.
func (p *Page) Answer(accept bool, text string) error {
	err := failure(ErrInvalid, "the page shows no dialog")
	p.update(func() {
		if t := p.tab; t != nil && t.dialog != nil {
			if err = t.dialog.answer(accept, text); err == nil {
				t.dialog = nil
			}
		}
	})
	return err
}

func (t *tab) ask(d *Dialog) {
	d.Message, d.Default = Printable(clip(d.Message)), oneLine(clip(d.Default))
	t.update(func() {
		if t.dialog != nil {
			_ = t.dialog.answer(false, "")
		}
		t.dialog = d
	})
}

func (t *tab) followDialogs() {
	devtools.On(t.Session, page.JavascriptDialogOpening, t.askForScript)
	devtools.On(t.Session, fetch.AuthRequired, t.askForLogin)
	devtools.On(t.Session, page.FileChooserOpened, t.askForFile)
	devtools.On(t.Session, page.JavascriptDialogClosed, func(page.EventJavascriptDialogClosed) {
		t.update(func() { t.dialog = nil })
	})
	devtools.Send(t.Session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
}

func (t *tab) askForScript(e page.EventJavascriptDialogOpening) {
	d := &Dialog{Kind: string(e.Type), Message: e.Message, TakesText: e.Type == page.DialogTypePrompt, Default: e.DefaultPrompt}
	if e.Type == page.DialogTypeBeforeunload {
		d.Message = "Leave this page? It may have unsaved changes."
	}
	d.answer = func(accept bool, text string) error {
		devtools.Send(t.Session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
		return nil
	}
	t.ask(d)
}

func (t *tab) askForLogin(e fetch.EventAuthRequired) {
	t.ask(&Dialog{
		Kind: "login", TakesText: true, Secret: true,
		Message: fmt.Sprintf("%s asks you to sign in. Type USER:PASSWORD.", e.AuthChallenge.Origin),
		answer: func(accept bool, text string) error {
			response := &fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth}
			if accept {
				response.Response = fetch.AuthChallengeResponseResponseProvideCredentials
				response.Username, response.Password, _ = strings.Cut(text, ":")
			}
			devtools.Send(t.Session, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.RequestID, AuthChallengeResponse: response})
			return nil
		},
	})
}

func (t *tab) askForFile(e page.EventFileChooserOpened) {
	t.ask(&Dialog{
		Kind: "file", TakesText: true, Message: "The page asks for a file. Type its full path.",
		answer: func(accept bool, path string) error {
			if !accept {
				return nil
			}
			if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
				return failure(ErrInvalid, "there is no file at %q; give its full path", path)
			}
			devtools.Send(t.Session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: e.BackendNodeID})
			return nil
		},
	})
}
