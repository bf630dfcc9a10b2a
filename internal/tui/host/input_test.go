package host

import (
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
)

func decodeAll(chunks ...string) (events []uv.Event, d *decoder) {
	d = new(decoder)
	for _, chunk := range chunks {
		events = d.decode(events, []byte(chunk), false)
	}
	return events, d
}

func TestInputCutAtAnyByteGivesTheSameEvents(t *testing.T) {
	const input = "a\x1b[A界\x1b[13;2u\x1bOP\x1b[<0;10;5M\x1bé\x1b\x1b[B" +
		"\x1b]11;rgb:ffff/0000/0000\x1b\\\x1bP>|kitty(1.0)\x1b\\\x1b_Gi=31;OK\x1b\\" +
		"\x1b[200~one\x1b[A\r\ntwo\x1b[201~z"
	want, _ := decodeAll(input)
	if len(want) != 13 {
		t.Fatalf("got %d events: %#v", len(want), want)
	}
	for cut := range len(input) {
		if got, _ := decodeAll(input[:cut], input[cut:]); !reflect.DeepEqual(got, want) {
			t.Errorf("cut after %q:\n got %#v\nwant %#v", input[:cut], got, want)
		}
	}
}

func TestLoneEscapeIsAKeyAfterAShortWait(t *testing.T) {
	events, d := decodeAll("\x1b")
	if len(events) != 0 || d.patience() != escapeDelay {
		t.Fatalf("events %v, patience %v", events, d.patience())
	}
	events = d.decode(nil, nil, true)
	if want := []uv.Event{uv.KeyPressEvent{Code: uv.KeyEscape}}; !reflect.DeepEqual(events, want) || d.patience() != 0 {
		t.Fatalf("events %v, patience %v", events, d.patience())
	}
}

func TestPasteWithNoEndDoesNotSwallowTheKeyboard(t *testing.T) {
	_, d := decodeAll("\x1b[200~text")
	events := d.decode(d.decode(nil, nil, true), []byte("k"), false)
	want := []uv.Event{uv.PasteEvent{Content: "text"}, uv.KeyPressEvent{Code: 'k', Text: "k"}}
	if !reflect.DeepEqual(events, want) {
		t.Fatalf("got %#v", events)
	}
}

func TestOversizedPasteIsRefusedWholeAndNeverTyped(t *testing.T) {
	half := strings.Repeat("x", MaxPaste/2+100)
	events, _ := decodeAll("\x1b[200~", half, half, "rm -rf\r\x1b[2", "01~")
	if !reflect.DeepEqual(events, []uv.Event{PasteTooLarge{}}) {
		t.Fatalf("got %d events", len(events))
	}
}

func TestCapabilitiesComeFromAnswers(t *testing.T) {
	c := Guess([]string{"TERM=xterm", "NO_COLOR=1"})
	if c.Colors != colorprofile.ANSI {
		t.Fatalf("guessed %v", c.Colors)
	}
	events, _ := decodeAll("\x1b[?5u\x1b[6;20;10t\x1bP>|kitty(1.0)\x1b\\\x1bP1+r524742=38\x1b\\\x1b_Gi=31;OK\x1b\\")
	asked := ""
	for _, event := range events {
		ask, _ := c.Learn(event)
		asked += ask
	}
	want := Capabilities{Name: "kitty(1.0)", Colors: colorprofile.TrueColor, KittyKeys: true, KittyGraphics: true, CellWidth: 10, CellHeight: 20}
	if c != want || asked != laterQueries {
		t.Fatalf("got %+v, asked %q", c, asked)
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add([]byte("\x1b[200~a\x1b[201~\x1b[M\x1b]11;?\x07\x1b[1$\x1b_G\x1b\\"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, d := decodeAll(string(data))
		if d.decode(nil, nil, true); d.patience() != 0 {
			t.Fatalf("still waiting on %q", d.pending)
		}
	})
}
