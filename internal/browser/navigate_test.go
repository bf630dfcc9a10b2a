package browser

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cmux/internal/session"
	"cmux/internal/vt"
)

func TestNavigationThatThePageMakesIsHistory(t *testing.T) {
	d, s := visit(t, map[string]string{
		"start":  `<a href="/moved">go</a>`,
		"bounce": `<script>location.replace("/landed")</script>`,
	})
	s.Handle("/moved", http.RedirectHandler("/b", http.StatusFound))
	d.must(d.Click(d.ctx, "a"))
	d.wantHistory("start [b]")
	d.eval(`history.pushState(0, "", "/pushed"); document.title = "Pushed"`)
	d.eval(`location.hash = "part"`)
	d.eval(`history.pushState(0, "", "/draft"); history.replaceState(0, "", "/final")`)
	d.must(d.Navigate(d.ctx, s.URL+"/bounce"))
	d.wantHistory("start b pushed pushed#part final [landed]")
	d.eval(`history.go(-3)`)
	d.wantHistory("start b [pushed] pushed#part final landed")
	if got := d.History().Entries; got[0].Title != "start" || got[3].Title != "Pushed" {
		t.Errorf("titles are wrong: %+v", got)
	}

	d = d.restored()
	d.wantValue("location.pathname", "/pushed")
	d.must(d.Go(d.ctx, 1))
	d.wantValue("location.hash", "#part")
	d.wantHistory("start b pushed [pushed#part] final landed")
	d.must(d.Go(d.ctx, -3))
	d.wantHistory("[start] b pushed pushed#part final landed")
	if err := d.Go(d.ctx, -1); !errors.Is(err, ErrInvalid) {
		t.Errorf("going back from the first page gives %v", err)
	}
	d.must(d.Navigate(d.ctx, s.URL+"/new"))
	d.must(d.Go(d.ctx, -1))
	d.wantHistory("[start] new")
}

func TestZoomAndScrollComeBackOnAPageThatFillsInLate(t *testing.T) {
	d, s := visit(t, map[string]string{
		"start": `<body><script>fetch("/data").then(() => document.body.style.height = "9000px")</script>`,
	})
	d.SetZoom(2)
	d.wantValue("scrollTo(0, 1234), scrollY", "1234")
	d.must(d.Navigate(d.ctx, s.URL+"/b"))
	d = d.restored()
	d.must(d.Go(d.ctx, -1))
	d.wantValue("[scrollY, innerWidth, devicePixelRatio]", "[1234,640,2]")
	if got := d.History().Current().ScrollY; got != 1234 {
		t.Errorf("the saved position became %v", got)
	}
}

func TestAFormIsNeverPostedTwice(t *testing.T) {
	d, s := visit(t, map[string]string{"start": `<form method=post action=/order><button>Buy</button></form>`})
	s.HandleFunc("/order", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprintf(w, "<html>%s", r.Method)
	})
	posts := 0
	for name, again := range map[string]func(){
		"reload":  func() { d.must(d.Reload(d.ctx)) },
		"restore": func() { d = d.restored() },
		"reload at a fragment": func() {
			d.eval(`location.hash = "total"`)
			d.must(d.Reload(d.ctx))
		},
		"back, then reload": func() {
			d.must(d.Navigate(d.ctx, s.URL+"/elsewhere"))
			if err := d.Go(d.ctx, -1); err == nil || !strings.Contains(err.Error(), "never sent twice") {
				t.Errorf("going back to a post gives %v", err)
			}
			d.must(d.Reload(d.ctx))
		},
	} {
		d.must(d.Navigate(d.ctx, s.URL+"/start"))
		d.must(d.Click(d.ctx, "button"))
		d.wantValue("document.body.innerText", "POST")
		again()
		d.wantValue("document.body.innerText", "GET")
		if posts++; s.count("POST /order") != posts {
			t.Fatalf("%s posted the form again", name)
		}
	}
}

func TestAFailedLoadKeepsTheEntry(t *testing.T) {
	d, s := visit(t, map[string]string{"start": `<body style="height: 5000px">`})
	d.eval("scrollTo(0, 700)")
	d.must(d.Navigate(d.ctx, s.URL+"/b"))
	want := d.History().Entries[0]
	s.Close()
	for range 2 {
		_ = d.Go(d.ctx, -1) // the cache may still have it
		if err := d.Reload(d.ctx); err == nil || !strings.Contains(d.Status().Error, "nothing is listening") {
			t.Fatalf("reload gives %v, and the status %+v", err, d.Status())
		}
		if got := d.History(); got.Current() != want || len(got.Entries) != 2 || want.ScrollY != 700 {
			t.Fatalf("the history became %+v, want %+v first", got, want)
		}
		d = d.restored()
	}
}

func TestASavedScriptAddressIsNotRun(t *testing.T) {
	_, s := visit(t, nil)
	d := drive(t, shared.Open("imported", session.Browser{Entries: []session.Entry{{URL: `javascript:fetch("` + s.URL + `/ran")`}}}))
	if err := d.Load(d.ctx); !errors.Is(err, ErrInvalid) || s.count("GET /ran") != 0 {
		t.Errorf("loading gives %v", err)
	}
}

func TestCredentialsInAnAddressAreUsedButNotKept(t *testing.T) {
	d, s := visit(t, nil)
	s.HandleFunc("/private", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); password != "opensesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			fmt.Fprintf(w, "<html>hello %s", user)
		}
	})
	d.must(d.Navigate(d.ctx, strings.Replace(s.URL, "//", "//ann:opensesame@", 1)+"/private"))
	d.wantValue("document.body.innerText", "hello ann")
	if kept := fmt.Sprint(d.History(), d.Status()); strings.Contains(kept, "opensesame") {
		t.Errorf("the password is in %s", kept)
	}

	// Under another name it is another site, which has to ask.
	d.must(d.Navigate(d.ctx, strings.Replace(s.URL, "127.0.0.1", "localhost", 1)+"/private"))
	d.wantDialog("login")
	d.must(d.Answer(true, "bob:opensesame"))
	d.wantValue("document.body?.innerText", "hello bob")
}

func TestDialogsAreAnsweredAndBlockNoCommand(t *testing.T) {
	d, s := visit(t, map[string]string{
		"start": `<button onclick="answer = prompt('Name?', 'Ann')">ask</button><input type=file>`,
		"greet": `<script>alert("hello")</script>`,
	})
	d.must(d.Click(d.ctx, "button"))
	if got := d.wantDialog("prompt"); got.Message != "Name?" || got.Default != "Ann" {
		t.Errorf("the dialog is %+v", got)
	}
	if _, err := d.Eval(d.ctx, "1"); !errors.Is(err, ErrDialog) {
		t.Errorf("a script behind a dialog gives %v", err)
	}
	d.must(d.Answer(true, "Bob"))
	d.wantValue("answer", "Bob")

	d.must(d.Click(d.ctx, "input"))
	d.wantDialog("file")
	if d.Answer(true, "no such file") == nil {
		t.Error("a missing file was accepted")
	}
	d.must(d.Answer(true, shared.dir+"/profile/stderr.log"))
	d.wantValue("document.querySelector('input').files[0]?.name", "stderr.log")

	d.eval(`onbeforeunload = (e) => e.preventDefault()`)
	d.must(d.Navigate(d.ctx, s.URL+"/greet"))
	d.wantDialog("beforeunload")
	d.must(d.Answer(true, ""))
	d.wantDialog("alert")
	d.must(d.Navigate(d.ctx, s.URL+"/away"))
	d.wantHistory("start greet [away]")

	d = d.restored()
	d.must(d.Go(d.ctx, -1))
	d.wantDialog("alert")
	d.must(d.Answer(true, ""))
	d.wantValue("document.title", "greet")
	d.wantHistory("start [greet] away")

	// Refusing to leave for an entry from before the restore keeps the page.
	d.must(d.Press(d.ctx, vt.Key{Code: 'a'}))
	d.eval(`draft = "unsaved"; onbeforeunload = (e) => e.preventDefault()`)
	d.must(d.Go(d.ctx, 1))
	d.wantDialog("beforeunload")
	d.must(d.Answer(false, ""))
	d.wantHistory("start [greet] away")
	d.wantValue("draft", "unsaved")
}

func TestAPopUpIsAPageThatCanTalkToItsOpenerAndClose(t *testing.T) {
	d, _ := visit(t, map[string]string{
		"start":  `<button onclick="window.open('/signin')">sign in</button><a href=/linked target=_blank>link</a>`,
		"signin": `<button onclick="opener.token = 'granted'; window.close()">allow</button>`,
	})
	d.must(d.Click(d.ctx, "button"))
	popUp := drive(t, shared.event(t, PoppedUp, d.Page).PopUp)
	popUp.wantHistory("[signin]")
	popUp.must(popUp.Click(d.ctx, "button"))
	shared.event(t, ClosedItself, popUp.Page)
	d.wantValue("token", "granted")

	d.must(d.Click(d.ctx, "a"))
	drive(t, shared.event(t, PoppedUp, d.Page).PopUp).wantHistory("[linked]")
	d.wantHistory("[start]")

	d.eval(`open().document.body.append("written by the opener")`)
	written := drive(t, shared.event(t, PoppedUp, d.Page).PopUp)
	defer written.Watch(Text, func() {})()
	waitFor(t, "the text", "written by the opener", func() string { return plainText(written.Document()) })
}

func TestAPageThatHangsCanBeLeft(t *testing.T) {
	d, s := visit(t, map[string]string{"start": `<script>
		onkeydown = () => { const request = new XMLHttpRequest(); request.open("GET", "/silent", false); request.send() }
	</script>`})
	d.TapKey(vt.Key{Code: 'a'})
	eventually(t, "the hang", func() bool { return s.count("GET /silent") == 1 })
	d.must(d.Navigate(d.ctx, s.URL+"/b"))
	d.wantHistory("start [b]")
}

func TestASiteThatNeverAnswersCanBeLeft(t *testing.T) {
	d, s := visit(t, nil)
	saved := d.History().Entries[0]
	d = drive(t, shared.Open("restored", session.Browser{Entries: []session.Entry{saved, {URL: s.URL + "/silent"}}, Index: 1}))
	defer d.Watch(Text, func() {})()
	eventually(t, "the request", func() bool { return s.count("GET /silent") == 1 && d.Status().Loading })
	d.must(d.Go(d.ctx, -1))
	d.wantValue("document.title", "start")
	d.wantHistory("[start] silent")
}
