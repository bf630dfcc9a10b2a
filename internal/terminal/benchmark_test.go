package terminal

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"cmux/internal/vt"
)

// Each benchmark runs one script on a bare PTY, read by a blocking loop, and in a Terminal.

func barePTY(b *testing.B, dir, script string) (master int) {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin"}
	file, err := pty.Start(cmd)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { file.Close(); _ = cmd.Wait() })
	master, err = syscall.Dup(int(file.Fd()))
	if err != nil {
		b.Fatal(err)
	}
	file.Close() // takes it out of the poller
	b.Cleanup(func() { syscall.Close(master) })
	return master
}

func readBareUntil(master int, last byte, buffer []byte) {
	for {
		if n, err := syscall.Read(master, buffer); err != nil && err != syscall.EINTR || n > 0 && buffer[n-1] == last {
			return
		}
	}
}

func BenchmarkFlood(b *testing.B) {
	const script = `stty -echo; while read line; do cat flood; done`
	var flood bytes.Buffer
	for i := 0; flood.Len() < 16<<20; i++ {
		fmt.Fprintf(&flood, "%d %s\n", i*7919, strings.Repeat("some words ", i%11))
	}
	flood.WriteString("\a")
	prepare := func(b *testing.B) *world {
		w := newWorld(b)
		w.check(os.WriteFile(w.home+"/flood", flood.Bytes(), 0o600))
		b.SetBytes(int64(flood.Len()))
		return w
	}
	b.Run("bare", func(b *testing.B) {
		master, buffer := barePTY(b, prepare(b).home, script), make([]byte, maxRead)
		for b.Loop() {
			_, _ = syscall.Write(master, []byte("\n"))
			readBareUntil(master, '\a', buffer)
		}
	})
	b.Run("terminal", func(b *testing.B) {
		w, done := prepare(b), make(chan struct{})
		w.host.Notify = func(e Event) {
			if e.Kind == Bell {
				done <- struct{}{}
			}
		}
		w.run(script)
		for b.Loop() {
			w.send("\n")
			<-done
		}
	})
}

func BenchmarkEcho(b *testing.B) {
	const script = `stty raw -echo; printf x; exec cat`
	b.Run("bare", func(b *testing.B) {
		master, buffer := barePTY(b, "/", script), make([]byte, maxRead)
		readBareUntil(master, 'x', buffer)
		for b.Loop() {
			_, _ = syscall.Write(master, []byte("x"))
			readBareUntil(master, 'x', buffer)
		}
	})
	b.Run("terminal", func(b *testing.B) {
		w, echoed := newWorld(b), make(chan struct{}, 1)
		w.run(script)
		w.see("x")
		defer w.Watch(func() { echoed <- struct{}{} })()
		for b.Loop() {
			_ = w.SendKey(vt.Key{Code: 'x'})
			<-echoed
		}
	})
}
