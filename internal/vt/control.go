package vt

// control executes a C0 control character.
func (t *Terminal) control(b byte) {
	t.printer.Last = 0
	switch b {
	case '\n', '\v', '\f':
		t.index()
		if t.modes.NewLine {
			t.carriageReturn()
		}
	case '\r':
		t.carriageReturn()
	case '\b':
		t.moveLeft(1)
	case '\t':
		t.tabForward(1)
	case bel:
		if !t.rang {
			t.rang = true
			t.emit(Event{Kind: Bell})
		}
	case 0x0e: // SO
		t.cursor.Shift = 1
	case 0x0f: // SI
		t.cursor.Shift = 0
	}
}

// escape executes ESC, an optional intermediate byte, and a final byte.
func (t *Terminal) escape(intermediate, final byte) {
	switch intermediate {
	case '(', ')', '*', '+':
		set := charset(final)
		if set != lineDrawing && set != british {
			set = 0
		}
		t.cursor.Charsets[intermediate-'('] = set
	case '#':
		if final == '8' {
			t.alignmentPattern()
		}
	case 0:
		switch final {
		case '7':
			t.saveCursor()
		case '8':
			t.restoreCursor()
		case 'D':
			t.index()
		case 'E':
			t.index()
			t.carriageReturn()
		case 'H':
			t.tabs.set(t.cursor.X)
		case 'M':
			t.reverseIndex()
		case 'N', 'O':
			t.printer.SingleShift = 2 + final - 'N'
		case 'Z':
			t.reply(primaryAttributes)
		case 'c':
			t.fullReset()
		case 'n', 'o':
			t.cursor.Shift = 2 + final - 'n'
		case '=', '>':
			t.modes.AppKeypad = final == '='
		}
	}
}

// dispatchCSI executes the parser's control sequence. rest is the output that follows it.
func (t *Terminal) dispatchCSI(final byte, rest []byte) {
	p := &t.parser
	switch {
	case p.Private != 0 || p.Intermediate != 0:
		t.extendedCSI(final, rest)
	case final == 'm':
		t.selectGraphics()
	default:
		t.plainCSI(final)
	}
	t.printer.Last = 0
}

func (t *Terminal) plainCSI(final byte) {
	p := &t.parser
	n := p.count(0)
	x, y := t.address()
	switch final {
	case 'A':
		t.moveUp(n)
	case 'B':
		t.moveDown(n)
	case 'C':
		t.moveRight(n)
	case 'D':
		t.moveLeft(n)
	case 'E':
		t.moveDown(n)
		t.carriageReturn()
	case 'F':
		t.moveUp(n)
		t.carriageReturn()
	case 'G', '`':
		t.moveTo(n-1, y)
	case 'H', 'f':
		t.moveTo(p.count(1)-1, n-1)
	case 'a':
		t.moveTo(x+n, y)
	case 'd':
		t.moveTo(x, n-1)
	case 'e':
		t.moveTo(x, y+n)
	case 'I':
		t.tabForward(n)
	case 'Z':
		t.tabBack(n)
	case 'g':
		if p.param(0) == 0 {
			t.tabs.unset(t.cursor.X)
		} else if p.param(0) == 3 {
			t.tabs = tabStops{}
		}
	case 'J':
		t.eraseInDisplay(p.param(0), false)
	case 'K':
		t.eraseInLine(p.param(0), false)
	case 'X':
		t.cursor.PendingWrap = false
		t.eraseCells(t.cursor.X, min(t.cursor.X+n, t.cols))
	case '@':
		t.shiftAtCursor(n)
	case 'P':
		t.shiftAtCursor(-n)
	case 'L':
		if t.withinMargins() {
			t.insertRows(t.cursor.Y, n)
			t.carriageReturn()
		}
	case 'M':
		if t.withinMargins() {
			t.deleteRows(t.cursor.Y, n)
			t.carriageReturn()
		}
	case 'S':
		t.scrollUp(n)
	case 'T':
		if p.Count <= 1 {
			t.insertRows(t.margins.Top, n)
		}
	case 'b':
		t.repeatLast(n)
	case 'h', 'l':
		for _, mode := range p.Params[:p.Count] {
			if flag := t.ansiMode(int(mode)); flag != nil {
				*flag = final == 'h'
			}
		}
	case 'r':
		t.setMargins(&t.margins.Top, &t.margins.Bottom, t.rows)
	case 's':
		if t.settings.SideMargins {
			t.setMargins(&t.margins.Left, &t.margins.Right, t.cols)
		} else {
			t.saveCursor()
		}
	case 'u':
		t.restoreCursor()
	case 'c':
		if p.param(0) == 0 {
			t.reply(primaryAttributes)
		}
	case 'n':
		t.reportStatus()
	case 't':
		t.windowOperation()
	}
}

// setMargins is DECSTBM or DECSLRM.
func (t *Terminal) setMargins(low, high *int, size int) {
	first, last := t.parser.count(0), min(t.parser.param(1), size)
	if last == 0 {
		last = size
	}
	if first < last {
		*low, *high = first-1, last
		t.moveTo(0, 0)
	}
}

// extendedCSI executes a sequence that has a private marker or an intermediate byte.
func (t *Terminal) extendedCSI(final byte, rest []byte) {
	p := &t.parser
	var name [3]byte
	size := 0
	for _, b := range [...]byte{p.Private, p.Intermediate, final} {
		if b != 0 {
			name[size] = b
			size++
		}
	}
	switch string(name[:size]) {
	case "?h", "?l":
		for _, mode := range p.Params[:p.Count] {
			t.setPrivateMode(int(mode), final == 'h', rest)
		}
	case "?s", "?r":
		for _, mode := range p.Params[:p.Count] {
			t.stashPrivateMode(int(mode), final == 's', rest)
		}
	case "?J":
		t.eraseInDisplay(p.param(0), true)
	case "?K":
		t.eraseInLine(p.param(0), true)
	case `"q`:
		t.cursor.Pen.ID &^= protected
		if p.param(0) == 1 {
			t.cursor.Pen.ID |= protected
		}
	case " @":
		t.shiftColumns(t.margins.Left, -p.count(0))
	case " A":
		t.shiftColumns(t.margins.Left, p.count(0))
	case "'}":
		t.shiftColumns(t.cursor.X, p.count(0))
	case "'~":
		t.shiftColumns(t.cursor.X, -p.count(0))
	case " q":
		if style := p.param(0); style <= 6 {
			t.settings.CursorShape, t.settings.CursorBlink = CursorShape((style+1)/2), style%2 == 1
		}
	case "!p":
		t.softReset()
	case ">m":
		if p.Count == 0 || p.param(0) == 4 {
			t.modes.OtherKeys = min(p.param(1), 2)
		}
	case ">n":
		if p.param(0) == 4 {
			t.modes.OtherKeys = 0
		}
	case ">u", "<u", "=u":
		t.screen.changeKeyFlags(p)
	default:
		t.answerQuery(string(name[:size]))
	}
}
