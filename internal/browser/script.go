package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"cmux/internal/browser/devtools"
)

// Our scripts run in a world of their own, which shares the page's DOM but
// which the page's scripts can neither see nor call.
const (
	world   = "cmux"
	binding = "cmuxReport"
)

//go:embed script/*.js
var scriptFiles embed.FS

// scripts joins the modules into the one plain script that the protocol takes.
var scripts = sync.OnceValue(func() string {
	var source strings.Builder
	for _, name := range []string{"dom", "act", "snapshot", "text", "watch"} {
		module, _ := scriptFiles.ReadFile("script/" + name + ".js")
		source.Write(module)
	}
	return regexp.MustCompile(`(?m)^import [^;]*;|^export `).ReplaceAllString(source.String(), "")
})

// unblocked returns a context that ends with ErrDialog when a dialog opens,
// since the page then answers nothing.
func (t *tab) unblocked(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if t.page.await(ctx, func() bool { return t.dialog != nil }) == nil {
			cancel(ErrDialog)
		}
	}()
	return ctx, func() { cancel(nil) }
}

// run calls a function of our scripts in the main frame, and decodes its
// result into result unless that is nil.
func (t *tab) run(ctx context.Context, result any, function string, args ...any) error {
	ctx, cancel := t.unblocked(ctx)
	defer cancel()
	ours, err := devtools.Call(ctx, t.Session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: t.mainFrame, WorldName: world})
	if err != nil {
		return err
	}
	list, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	// One string crosses the protocol several times faster than a large object.
	reply, err := devtools.Call(ctx, t.Session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("Promise.resolve(%s(...%s)).then(JSON.stringify)", function, list),
		ContextID:  ours.ExecutionContextID, AwaitPromise: new(true),
	})
	switch {
	case err != nil:
		return err
	case reply.ExceptionDetails != nil:
		return scriptFailure(reply.ExceptionDetails)
	case result == nil:
		return nil
	}
	return json.Unmarshal([]byte(describe(reply.Result)), result)
}

// runWhenReady is run for a document that has only just been committed, and
// that a dialog may hold up.
func (t *tab) runWhenReady(result any, function string, args ...any) error {
	p := t.page
	for deadline := time.Now().Add(loadTimeout); ; time.Sleep(pollInterval) {
		err := t.run(t.Context(), result, function, args...)
		if errors.Is(err, ErrDialog) {
			_ = p.await(t.Context(), func() bool { return t.dialog == nil })
		} else if err == nil || t.Context().Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func scriptFailure(details *runtime.ExceptionDetails) error {
	text, _, _ := strings.Cut(describeException(details), "\n    at ")
	// script/dom.js throws these two.
	if message, ok := strings.CutPrefix(text, "Missing: "); ok {
		return failure(ErrNotFound, "%s", clip(message))
	}
	if message, ok := strings.CutPrefix(text, "Unfit: "); ok {
		return failure(ErrInvalid, "%s", clip(message))
	}
	return failure(ErrScript, "%s", clip(text))
}
