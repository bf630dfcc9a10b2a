package terminal

import (
	"syscall"
	"time"

	"cmux/internal/proc"
	"cmux/internal/vt"
)

const (
	// KeyEvidence is how long after a key an exit may be the user's wish.
	KeyEvidence = 10 * time.Second

	tokenSize  = 16
	statusSize = 64
	// A shell that exits because of signal n uses the status signalBase+n.
	signalBase = 128
	maxSignal  = 64
)

// Exit is how a terminal's process ended.
type Exit struct {
	// Code is -1 if the status is not known, and 0 with a Signal.
	Code   int
	Signal syscall.Signal
	// Deliberate means that the user had just typed, and that nothing points
	// to a signal or a crash. When in doubt it is false.
	Deliberate bool
}

// facts is what a terminal has learnt about its process. It lives in the
// journal's header too, so it holds no pointer and changes only together with
// journalVersion.
type facts struct {
	LastKeyAt int64 // in Unix nanoseconds
	// LastStatus is that of the last command, which a bare exit passes on.
	LastStatus int32
	// Waiting means that the shell shows a prompt, and has been given no line.
	Waiting bool
	// EndOfFile means that the last key was Ctrl-D, perhaps ahead of the prompt.
	EndOfFile bool
	// Signalled means that the shell said that a signal is ending it.
	Signalled bool

	Idle idleness
	// PromptEnd is where the cursor rests after the idle prompt, if PromptDrawn;
	// before the first prompt it is where the shell started.
	PromptDrawn bool
	PromptEnd   vt.Position

	Token [tokenSize]byte // signs the shell's reports
	// Status is the start of the program's last OSC 7501 report, padded with zeros.
	Status [statusSize]byte
}

func (f *facts) noteKeys(now time.Time, submits, eof bool) {
	f.LastKeyAt, f.EndOfFile = now.UnixNano(), eof
	f.Waiting = f.Waiting && !submits
	f.Idle = notIdle
}

// judge decides whether the user wanted an exit. The status alone proves
// little: on SIGHUP zsh exits 1 and fish 0, while Ctrl-C, Ctrl-D makes bash exit 130.
func (f *facts) judge(exit proc.Exit, now time.Time) Exit {
	if exit.Unknown {
		return Exit{Code: -1}
	}
	age := now.Sub(time.Unix(0, f.LastKeyAt))
	typed := age >= 0 && age <= KeyEvidence && (!f.Waiting || f.EndOfFile)
	signal := exit.Code - signalBase
	statusOfSignal := signal > 0 && signal <= maxSignal && signal != int(syscall.SIGINT) && exit.Code != int(f.LastStatus)
	return Exit{Code: exit.Code, Signal: exit.Signal, Deliberate: typed && exit.Signal == 0 && !f.Signalled && !statusOfSignal}
}
