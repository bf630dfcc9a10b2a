package agent

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"testing"
	"time"
)

func TestResumeReportsMustBeSignedAndRecent(t *testing.T) {
	sign := func(body, token string) string {
		return fmt.Sprintf("%s:mac=%x", body, sha256.Sum256([]byte(body+":"+token)))
	}
	now := time.Unix(1000, 0)
	got, ok := ParseResume(sign("pid=7:time=990:argv=bnZpbQ==,LVM:cwd=L3A=:later=1", "t"), "t", now)
	if want := (ResumeReport{7, []string{"nvim", "-S"}, "/p"}); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, ok)
	}
	if got, ok := ParseResume(sign("pid=7:time=990:clear=1", "t"), "t", now); !ok || got.Args != nil {
		t.Errorf("a withdrawal gives %+v, %v", got, ok)
	}
	for _, body := range []string{
		"pid=7:time=990:argv=eA==", sign("pid=7:time=990:argv=eA==", "other"), sign("pid=7:time=900:argv=eA==", "t"),
		sign("pid=7:time=990:argv=eA==:need=later", "t"), sign("pid=7:time=990:argv=*", "t"), sign("pid=7:time=990", "t"), sign("time=990:argv=eA==", "t"),
	} {
		if _, ok := ParseResume(body, "t", now); ok {
			t.Errorf("%s is accepted", body)
		}
	}
}

func TestStatusReports(t *testing.T) {
	for body, want := range map[string]ProgramStatus{
		"state=blocked:kind=permission:app=pi:msg=T0s/": {State: NeedsInput, App: "pi", Message: "OK?"},
		"state=done:msg=G1sySg==":                       {State: Idle, Finished: true},
		"state=clear":                                   {},
	} {
		if got, ok := ParseStatus(body); !ok || got != want {
			t.Errorf("%s: got %+v, %v", body, got, ok)
		}
	}
	for _, body := range []string{"", "state=novel", "state=working:id=child"} {
		if _, ok := ParseStatus(body); ok {
			t.Errorf("%q is accepted", body)
		}
	}
}

func TestRecognizeSeesThroughInterpreters(t *testing.T) {
	defs := Catalog{}.All()
	for line, want := range map[string]string{
		"/usr/bin/node --max-old-space-size=9 /x/bin/gemini --resume abc": "gemini abc",
		"/x/bin/claude.exe -r abc":               "claude abc",
		"node /v/cursor-agent/1.0/index.js":      "cursor ",
		"python3.12 /x/hermes chat --resume abc": "hermes-agent abc",
		"codex resume abc":                       "codex abc",
		"copilot --resume=abc":                   "copilot abc",
		"pi --session /a/file":                   "pi ",
		"sh -c claude":                           "",
		"vim /x/claude":                          "",
	} {
		got := ""
		if def, args := Recognize(defs, words(t, line)); def != nil {
			got = def.Name + " " + def.ResumedID(args)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
