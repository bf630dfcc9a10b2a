package vt

// EventKind says what a program asked for or reported.
type EventKind uint8

// The kinds of event.
const (
	TitleChanged     EventKind = iota + 1 // Text, already made [Printable]
	DirectoryChanged                      // OSC 7: Text is the decoded absolute path, Host its machine ("" if none was named)
	Bell                                  // at most one per Write
	Clipboard                             // OSC 52: Text is the decoded content to copy
	Prompt                                // OSC 133 A
	CommandStarted                        // OSC 133 C
	CommandEnded                          // OSC 133 D: Number is the exit status, or -1 if none was given
	OSC                                   // any other OSC: Number, and Text is the raw payload after "Number;"
	Reset                                 // a full reset (RIS)
	PromptEnded                           // OSC 133 B: the cursor is where the user will type
)

// Event is something that a program asked for or reported, beyond drawing.
type Event struct {
	Kind   EventKind
	Text   string
	Host   string
	Number int
}

func (t *Terminal) emit(e Event) {
	if t.OnEvent != nil {
		t.OnEvent(e)
	}
}
