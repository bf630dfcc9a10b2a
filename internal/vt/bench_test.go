package vt

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"cmux/bench/workload"
)

// throughPTY returns output as a terminal receives it.
func throughPTY(output []byte) []byte { return bytes.ReplaceAll(output, []byte("\n"), []byte("\r\n")) }

// BenchmarkWrite is what the reader of a PTY pays, with history on at its default limit.
func BenchmarkWrite(b *testing.B) { benchmarkOutput(b, func(*Terminal) {}) }

// BenchmarkWriteAndCompress adds the saver's part for every page, as when output is too slow for any to be skipped.
func BenchmarkWriteAndCompress(b *testing.B) { benchmarkOutput(b, compressAll) }

// benchmarkOutput feeds reads of the size that a PTY gives.
func benchmarkOutput(b *testing.B, afterwards func(*Terminal)) {
	run := func(name string, output []byte) {
		b.Run(name, func(b *testing.B) {
			term := New(120, 40, 100_000)
			b.SetBytes(int64(len(output)))
			start := cpuTime()
			for b.Loop() {
				for chunk := range slices.Chunk(output, 4096) {
					_, _ = term.Write(chunk)
				}
				afterwards(term)
			}
			b.ReportMetric(float64(b.N*len(output))/1e6/(cpuTime()-start).Seconds(), "MB/CPU-s")
		})
	}
	for _, kind := range workload.Kinds {
		run(kind.Name, throughPTY(kind.Bytes(4<<20)))
	}
	run("one line", bytes.ReplaceAll(workload.Plain.Bytes(4<<20), []byte("\n"), []byte(" ")))
	for _, name := range recordings {
		run(name, bytes.Repeat(readFile(b, "testdata/"+name+".in"), 50))
	}
}

// compressAll does vt's share of a save.
func compressAll(term *Terminal) {
	for _, page := range term.Snapshot().Pages() {
		page.Compress()
	}
}

// cpuTime includes the collector's share, and means the same on a busy machine.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func filled(lines int) *Terminal {
	term := New(120, 40, lines)
	_, _ = term.Write(throughPTY(workload.Coloured.Lines(lines, 0)))
	compressAll(term)
	return term
}

// atEachLength runs a benchmark on a short and a long history, to show what does not grow with it.
func atEachLength(b *testing.B, run func(b *testing.B, term *Terminal)) {
	for _, lines := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(lines), func(b *testing.B) {
			b.ReportAllocs()
			run(b, filled(lines))
		})
	}
}

func BenchmarkResize(b *testing.B) {
	atEachLength(b, func(b *testing.B, term *Terminal) {
		for i := 0; b.Loop(); i++ {
			term.Resize(60+60*(i%2), 40)
		}
	})
}

func BenchmarkScrollPage(b *testing.B) {
	atEachLength(b, func(b *testing.B, term *Terminal) {
		term.Resize(50, 40)
		top := term.ScreenTop()
		for b.Loop() {
			if top = term.Scroll(top, -40); top == term.First() {
				top = term.ScreenTop()
			}
			term.View(top, 40)
		}
	})
}

func BenchmarkSnapshot(b *testing.B) {
	atEachLength(b, func(b *testing.B, term *Terminal) {
		for b.Loop() {
			term.Snapshot()
		}
	})
}

func BenchmarkRestore(b *testing.B) {
	atEachLength(b, func(b *testing.B, term *Terminal) {
		pages, saved := term.Snapshot().Pages(), term.Snapshot().Tail().Encode()
		for b.Loop() {
			tail, _ := DecodeLines(saved)
			Restore(120, 40, 100_000, pages, tail)
		}
	})
}

func BenchmarkSearchWithoutMatch(b *testing.B) {
	atEachLength(b, func(b *testing.B, term *Terminal) {
		for b.Loop() {
			for range term.Snapshot().Search(context.Background(), "needle in a haystack") {
			}
		}
	})
}

func BenchmarkText(b *testing.B) {
	atEachLength(b, func(b *testing.B, term *Terminal) {
		for name, styled := range map[string]bool{"plain": false, "ANSI": true} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					term.Text(TextOptions{Scrollback: true, ANSI: styled})
				}
			})
		}
	})
}
