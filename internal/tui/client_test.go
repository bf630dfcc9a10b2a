package tui

import (
	"io"
	"log"
	"net"
	"os"
	"strings"
	"testing"

	"cmux/internal/view"
)

// brokenServer panics as soon as a client asks for a scene.
type brokenServer struct{ view.Client }

func (b brokenServer) Connect(view.Options) (view.Client, error) { return b, nil }
func (brokenServer) Scene() *view.Scene                          { panic("a bug") }
func (brokenServer) Close()                                      {}

func TestPanicEndsOnlyTheClientAndTellsItsOuterHalf(t *testing.T) {
	log.SetOutput(io.Discard)
	defer log.SetOutput(os.Stderr)
	tty, keyboard, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	inner, outer := net.Pipe()
	go Serve(brokenServer{}, view.Options{}, tty, inner)
	if said, _ := io.ReadAll(outer); !strings.HasPrefix(string(said), verbFailed+" the client failed (a bug)") {
		t.Fatalf("the outer half was told %q", said)
	}
}
