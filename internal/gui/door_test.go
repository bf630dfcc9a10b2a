package gui

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"cmux/internal/view"
)

// shutServer refuses every client, after the door has let it in.
type shutServer struct{}

func (shutServer) Connect(view.Options) (view.Client, error) { return nil, errors.New("no window") }

func openDoor(t *testing.T) *door {
	d := &door{server: shutServer{}, secret: "SECRET", attached: new(sync.WaitGroup)}
	server := httptest.NewUnstartedServer(d)
	d.host = server.Listener.Addr().String()
	server.Start()
	t.Cleanup(server.Close)
	return d
}

func TestEveryFileNeedsTheSecretAndOurOwnHostAndOrigin(t *testing.T) {
	d := openDoor(t)
	for _, c := range []struct {
		method, path, host, origin string
		want                       int
	}{
		{"GET", "/SECRET/", d.host, "", http.StatusOK},
		{"GET", "/SECRET", d.host, "", http.StatusFound},
		{"GET", "/SECRET/main.js", d.host, "http://" + d.host, http.StatusOK},
		{"GET", "/SECRET/absent.js", d.host, "", http.StatusNotFound},
		{"GET", "/SECRET/../door.go", d.host, "", http.StatusBadRequest},
		{"GET", "/", d.host, "", http.StatusForbidden},
		{"GET", "/main.js", d.host, "", http.StatusForbidden},
		{"GET", "/SECRE/", d.host, "", http.StatusForbidden},
		{"GET", "/SECRET/", "rebound.test", "", http.StatusForbidden},
		{"GET", "/SECRET/", d.host, "http://127.0.0.1:1", http.StatusForbidden},
		{"GET", "/SECRET/", d.host, "null", http.StatusForbidden},
		{"POST", "/SECRET/", d.host, "", http.StatusForbidden},
	} {
		request, response := httptest.NewRequest(c.method, "http://"+c.host+c.path, nil), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		d.ServeHTTP(response, request)
		policy := response.Header().Get("Content-Security-Policy")
		if response.Code != c.want || !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") ||
			strings.Contains(policy, "unsafe") || response.Header().Get("Set-Cookie") != "" {
			t.Errorf("%+v: got %d with %v", c, response.Code, response.Header())
		}
	}
}

func TestTheSocketNeedsAProofAndOurOwnOrigin(t *testing.T) {
	d := openDoor(t)
	own := "http://" + d.host
	for _, c := range []struct {
		proof, origin string
		admitted      bool
	}{
		{d.prove("page N"), own, true},
		{d.prove("page N"), "", false},
		{d.prove("page N"), "http://127.0.0.1:1", false},
		{d.prove("page M"), own, false},
		{d.prove("server N"), own, false},
		{d.secret, own, false},
		{"", own, false},
	} {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {c.origin}}}
		conn, _, err := websocket.Dial(t.Context(), own+"/socket?nonce=N&proof="+c.proof, options) //nolint:bodyclose // Dial closes it
		if (err == nil) != c.admitted {
			t.Fatalf("%+v: %v", c, err)
		}
		if err == nil {
			if _, first, _ := conn.Read(t.Context()); string(first) != d.prove("server N") {
				t.Errorf("the server began with %q", first)
			}
			_ = conn.CloseNow()
		}
	}
}
