package frame

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cmux/internal/vt"
)

func plain(s vt.Style) vt.Style { return s }

// TestHostAlwaysShowsTheFrame draws at random, sends only the differences to an
// emulator, and compares what that then holds with the frame.
func TestHostAlwaysShowsTheFrame(t *testing.T) {
	const cols, rows = 30, 6
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"plain", "日本語", "e\u0301e\u0301", "👩‍🚀x", "🙂", "──│", "a\x1b[2Jb", strings.Repeat("界", 20), "            "}
	styles := []vt.Style{{}, {Attrs: vt.Bold}, {Fg: vt.Indexed(200), Bg: vt.RGB(1, 2, 3)}, {Underline: vt.CurlyUnderline}}
	f, host := New(cols, rows), vt.New(cols, rows, 0)
	var w Writer
	w.Reset(plain)
	_, _ = host.Write([]byte("left over\x1b[?7l"))
	for step := range 3000 {
		part := f.Canvas().Sub(random.IntN(cols+4)-2, random.IntN(rows), random.IntN(cols+4), 1+random.IntN(2))
		switch style := styles[random.IntN(len(styles))]; random.IntN(5) {
		case 0:
			part.Fill(style)
		case 1:
			part.Runs(0, []vt.Run{{Text: "link", Link: "https://example.com/", Style: style, Cols: 4}})
		case 2:
			part.SetCursor(vt.Cursor{X: random.IntN(5), Visible: true, Shape: vt.CursorShape(random.IntN(4))})
		default:
			part.Text(random.IntN(4), 0, texts[random.IntN(len(texts))], style)
		}
		if random.IntN(3) > 0 {
			continue
		}
		_, _ = host.Write(w.Append(nil, f))
		shown := New(cols, rows)
		for y := range rows {
			if shown.Canvas().Runs(y, host.Row(y).Runs); !slices.Equal(shown.row(y), f.row(y)) {
				t.Fatalf("step %d, row %d is %q:\n got %v\nwant %v", step, y, host.Row(y).Text(), shown.row(y), f.row(y))
			}
		}
		if got := host.Cursor(); got.Visible != f.cursor.Visible || got.Visible && (got.X != f.cursor.X || got.Y != f.cursor.Y || got.Shape != f.cursor.Shape) {
			t.Fatalf("step %d: the cursor is %+v, want %+v", step, got, f.cursor)
		}
		if again := w.Append(nil, f); len(again) > 0 {
			t.Fatalf("step %d: an unchanged frame sent %q", step, again)
		}
	}
}

func TestWrapBreaksAtSpacesAndInsideLongWords(t *testing.T) {
	got := Wrap("one two three\nabcdefghij 日本語日本語", 7)
	if want := []string{"one two", "three", "abcdefg", "hij", "日本語", "日本語"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestWrapAddsNoLineForSpacesAtTheEnd(t *testing.T) {
	if got, want := Wrap("one two  \n\nend", 7), []string{"one two", "", "end"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

// A web page chooses the length of what its alert says.
func BenchmarkWrapLongLine(b *testing.B) {
	text := strings.Repeat("слово ", 10_000)
	for b.Loop() {
		Wrap(text, 56)
	}
}

func BenchmarkFullFrame(b *testing.B) {
	f, line := New(240, 70), strings.Repeat("the quick brown fox ", 13)
	var w Writer
	w.Reset(plain)
	var out []byte
	for n := 0; b.Loop(); n++ {
		for y := range f.rows {
			f.Canvas().Runs(y, []vt.Run{{Text: line[(n+y)%20:]}})
		}
		out = w.Append(out[:0], f)
	}
}
