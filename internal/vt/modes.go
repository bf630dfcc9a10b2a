package vt

import (
	"bytes"
	"slices"
)

// MouseMode says which mouse events a program wants.
type MouseMode uint8

// The mouse modes.
const (
	MouseOff    MouseMode = iota
	MouseX10              // presses
	MouseNormal           // and releases
	MouseButton           // and drags
	MouseAny              // and all motion
)

// MouseFormat is the encoding of mouse reports: the number of its mode, or 0 for the original.
type MouseFormat int

const (
	mouseUTF8  MouseFormat = 1005
	mouseSGR   MouseFormat = 1006
	mouseURXVT MouseFormat = 1015
)

// KeyFlags are the enhancements of the kitty keyboard protocol.
type KeyFlags uint8

// The keyboard enhancements.
const (
	DisambiguateKeys KeyFlags = 1 << iota
	ReportKeyActions
	ReportAlternateKeys
	ReportAllKeys
	ReportKeyText

	allKeyFlags KeyFlags = 1<<iota - 1
)

// Modes are the settings of a program that matter outside the emulator.
type Modes struct {
	AltScreen       bool
	AlternateScroll bool // on the alternate screen, the wheel sends arrow keys
	Synchronized    bool // an update is open; see [Terminal.Frame]
	ReverseVideo    bool
	BracketedPaste  bool
	FocusEvents     bool
	Mouse           MouseMode
	MouseFormat     MouseFormat
	AppCursor       bool
	AppKeypad       bool
	NewLine         bool // Enter sends CR LF
	OtherKeys       int  // xterm's modifyOtherKeys: 0, 1 or 2
	KeyFlags        KeyFlags
}

// settings are the modes that only the emulator needs.
type settings struct {
	Autowrap, ReverseWrap, Insert, SideMargins bool
	CursorVisible, CursorBlink                 bool
	CursorShape                                CursorShape
	ReportTheme, ReportSize                    bool
	Stashed                                    map[int]bool // by XTSAVE; only modes that exist
}

// Modes returns the current modes.
func (t *Terminal) Modes() Modes {
	m := t.modes
	m.KeyFlags = t.screen.keyFlags()
	return m
}

func (t *Terminal) ansiMode(mode int) *bool {
	switch mode {
	case 4:
		return &t.settings.Insert
	case 20:
		return &t.modes.NewLine
	}
	return nil
}

// privateFlag returns the variable of a private mode that is a plain switch.
func (t *Terminal) privateFlag(mode int) *bool {
	switch mode {
	case 1:
		return &t.modes.AppCursor
	case 5:
		return &t.modes.ReverseVideo
	case 6:
		return &t.cursor.Origin
	case 7:
		return &t.settings.Autowrap
	case 12:
		return &t.settings.CursorBlink
	case 25:
		return &t.settings.CursorVisible
	case 45:
		return &t.settings.ReverseWrap
	case 66:
		return &t.modes.AppKeypad
	case 69:
		return &t.settings.SideMargins
	case 1004:
		return &t.modes.FocusEvents
	case 1007:
		return &t.modes.AlternateScroll
	case 2004:
		return &t.modes.BracketedPaste
	case 2026:
		return &t.modes.Synchronized
	case 2031:
		return &t.settings.ReportTheme
	case 2048:
		return &t.settings.ReportSize
	}
	return nil
}

// mouseModeOf returns the mouse mode that a private mode selects, or MouseOff.
func mouseModeOf(mode int) MouseMode {
	return MouseMode(slices.Index([]int{9, 1000, 1002, 1003}, mode) + 1)
}

func isMouseFormat(mode int) bool {
	return slices.Contains([]MouseFormat{mouseUTF8, mouseSGR, mouseURXVT}, MouseFormat(mode))
}

// privateMode returns whether a private mode is set, and whether it exists.
func (t *Terminal) privateMode(mode int) (on, known bool) {
	switch flag := t.privateFlag(mode); {
	case flag != nil:
		return *flag, true
	case mouseModeOf(mode) != MouseOff:
		return t.modes.Mouse == mouseModeOf(mode), true
	case isMouseFormat(mode):
		return t.modes.MouseFormat == MouseFormat(mode), true
	case mode == 47 || mode == 1047 || mode == 1049:
		return t.modes.AltScreen, true
	}
	return false, false
}

// setPrivateMode is DECSET or DECRST. rest is the output that follows.
func (t *Terminal) setPrivateMode(mode int, on bool, rest []byte) {
	if mode == 2026 {
		t.synchronize(on, rest)
	}
	if flag := t.privateFlag(mode); flag != nil {
		*flag = on
	}
	switch {
	case mode == 6:
		t.moveTo(0, 0)
	case mode == 69 && !on:
		t.margins.Left, t.margins.Right = 0, t.cols
	case mode == 2048:
		t.reportSize()
	case mode == 47:
		t.useAlternate(on)
	case mode == 1048 && on:
		t.saveCursor()
	case mode == 1048:
		t.restoreCursor()
	case mode == 1049 && on:
		t.saveCursor()
		t.useAlternate(true)
		t.eraseRows(0, t.rows)
	case mode == 1047 || mode == 1049:
		if t.useAlternate(on); !on {
			t.alternate.lines = nil
		}
		if mode == 1049 {
			t.restoreCursor()
		}
	case mouseModeOf(mode) != MouseOff:
		t.modes.Mouse = pick(on, mouseModeOf(mode), MouseOff)
	case isMouseFormat(mode) && (on || t.modes.MouseFormat == MouseFormat(mode)):
		t.modes.MouseFormat = pick(on, MouseFormat(mode), 0)
	}
}

// stashPrivateMode is XTSAVE or XTRESTORE.
func (t *Terminal) stashPrivateMode(mode int, save bool, rest []byte) {
	on, known := t.privateMode(mode)
	stashed, ok := t.settings.Stashed[mode]
	switch {
	case known && save:
		if t.settings.Stashed == nil {
			t.settings.Stashed = map[int]bool{}
		}
		t.settings.Stashed[mode] = on
	case ok && stashed != on:
		t.setPrivateMode(mode, stashed, rest)
	}
}

func (s *screen) keyFlags() KeyFlags {
	if len(s.KeyFlags) == 0 {
		return 0
	}
	return s.KeyFlags[len(s.KeyFlags)-1]
}

// changeKeyFlags pushes (>), pops (<) or sets (=) the kitty keyboard flags.
func (s *screen) changeKeyFlags(p *parser) {
	flags := KeyFlags(p.param(0)) & allKeyFlags
	switch p.Private {
	case '>':
		s.KeyFlags = pushBounded(s.KeyFlags, flags, maxKeyStack)
	case '<':
		s.KeyFlags = s.KeyFlags[:max(len(s.KeyFlags)-p.count(0), 0)]
	default:
		switch p.count(1) {
		case 2:
			flags |= s.keyFlags()
		case 3:
			flags = s.keyFlags() &^ flags
		}
		s.KeyFlags = append(s.KeyFlags[:max(len(s.KeyFlags)-1, 0)], flags)
	}
}

// pushBounded pushes onto a stack that forgets its oldest entry when full.
func pushBounded[T any](stack []T, v T, limit int) []T {
	if len(stack) >= limit {
		stack = slices.Delete(stack, 0, 1)
	}
	return append(stack, v)
}

// frame is the screen as it was when a synchronized update began.
type frame struct {
	lines    *Lines
	versions []uint64
	cursor   Cursor
}

// Frame counts the synchronized updates that have begun. While one is open, Row,
// RowVersion, Cursor and View show the last whole frame, so clients may read at
// any time and never see half of one.
func (t *Terminal) Frame() uint64 { return t.frames }

// EndFrame ends a synchronized update that a program has left open too long.
func (t *Terminal) EndFrame() { t.modes.Synchronized, t.frozen = false, nil }

func (t *Terminal) synchronize(on bool, rest []byte) {
	if !on {
		t.EndFrame()
		return
	}
	if t.modes.Synchronized {
		return
	}
	t.frames++
	// Nobody can look before this Write returns, so an update that ends within it needs no copy.
	if bytes.Contains(rest, []byte("\x1b[?2026l")) {
		return
	}
	f := &frame{lines: t.encode(t.screen), versions: make([]uint64, t.rows), cursor: t.Cursor()}
	for y := range f.versions {
		f.versions[y] = t.RowVersion(y)
	}
	t.frozen = f
}
