package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cmux/e2e/rig"
)

// openTerminals grows a session to count terminals, five to a workspace, and returns them.
func openTerminals(s *rig.Session, count int) []string {
	surfaces := []string{firstSurface(s)}
	for i := 1; i < count; i++ {
		method, params := "surface.split", map[string]any{"surface_id": surfaces[i-1], "direction": []string{"right", "down"}[i%2]}
		if i%5 == 0 {
			method, params = "workspace.create", nil
		}
		surfaces = append(surfaces, create(s, method, params))
	}
	return surfaces
}

// fillHistories has each terminal print coloured lines, then its own number, and waits until that is on disk.
func fillHistories(s *rig.Session, surfaces []string, lines int) {
	var text strings.Builder
	for n := range lines {
		fmt.Fprintf(&text, "\x1b[3%dm%7d\x1b[m compiled package %x in %d ms\n", n%8, n, n*2654435761, n%977)
	}
	path := s.WriteFile("lines", text.String())
	for batch := range slices.Chunk(surfaces, 20) {
		for _, surface := range batch {
			s.SendLine(surface, "cat "+path+`; echo "this is $CMUX_SURFACE_ID"`)
		}
		for _, surface := range batch {
			waitSaved(s, surface, "this is "+surface)
		}
	}
}

// bytesWritten returns what the server has sent to the disk, as Linux counts it.
func bytesWritten(s *rig.Session) (total int) {
	_, rest, _ := strings.Cut(s.ReadFile(fmt.Sprintf("/proc/%d/io", s.Status().ServerPID)), "\nwrite_bytes:")
	_, _ = fmt.Sscan(rest, &total)
	return total
}

// typeLine types a comment into the client, erases it, and returns how long each key took to show.
func typeLine(client *rig.Client, line int) (echoes []time.Duration) {
	typed := fmt.Sprintf("#%d:", line)
	client.Type(typed)
	client.WaitText(typed)
	for _, key := range "abcdefghij" {
		<-time.After(30 * time.Millisecond) // a fast typist
		typed += string(key)
		began := time.Now()
		client.Type(string(key))
		client.WaitText(typed)
		echoes = append(echoes, time.Since(began))
	}
	client.Press("ctrl+u")
	return echoes
}

// CMUX_TEST_SAVING=10m runs it: 100 terminals with full histories, of which 10 print 200 lines a second.
func TestSavingDoesNotHurt(t *testing.T) {
	duration, err := time.ParseDuration(os.Getenv("CMUX_TEST_SAVING"))
	if _, noProc := os.Stat("/proc/self/io"); err != nil || noProc != nil {
		t.Skip("set CMUX_TEST_SAVING to a duration, on Linux")
	}
	s, lines := rig.New(t), scale("CMUX_TEST_LINES", 100_000)
	s.WriteFile(s.SettingsFile, fmt.Sprintf(`{"terminal": {"scrollbackLines": %d}}`, lines))
	client := s.Attach(rig.Size(160, 50))
	surfaces := openTerminals(s, 100)
	fillHistories(s, surfaces, lines)
	printing := surfaces[1:11]
	for _, surface := range printing {
		s.SendLine(surface, "while head -20 lines; do read -t 0.1; done")
	}

	const periods = 4
	var held []usage
	for period := range periods {
		before, began := bytesWritten(s), time.Now()
		var echoes []time.Duration
		for time.Since(began) < duration/periods {
			echoes = append(echoes, typeLine(client, len(echoes))...)
		}
		slices.Sort(echoes)
		held = append(held, measure(s))
		t.Logf("%+v; %.0f KB/s written; key echo, to within the test's polling: median %v, worst %v", held[period],
			float64(bytesWritten(s)-before)/1e3/time.Since(began).Seconds(), echoes[len(echoes)/2], echoes[len(echoes)-1])
	}
	if early, late := held[0], held[periods-1]; late.memoryKB > early.memoryKB*5/4 || late.diskKB > early.diskKB*5/4 {
		t.Error("usage grows")
	}

	for _, surface := range printing {
		s.Run("send-key", "--surface", surface, "ctrl+c")
		waitPrompt(s, surface)
	}
	waitForIdleDisk(s)
	before := bytesWritten(s)
	<-time.After(duration / periods)
	if written := bytesWritten(s) - before; written > 0 {
		t.Errorf("%d bytes were written while idle", written)
	}
}
