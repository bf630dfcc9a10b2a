package api

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASuccessorIsExpectedOnlyWithASocketAndAPromise(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "cmux.sock")
	if err := os.WriteFile(socket, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if successorComes(socket) {
		t.Error("after a power cut, a client would wait")
	}
	PromiseSuccessors(filepath.Dir(socket))
	if !successorComes(socket) {
		t.Error("after a kill, a client would not wait")
	}
	if err := os.Remove(socket); err != nil || successorComes(socket) {
		t.Errorf("after the server was stopped, a client would wait (%v)", err)
	}
}
