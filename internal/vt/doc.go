// Package vt is the terminal emulator: bytes in; rows, replies and events out.
// It follows xterm's "Control Sequences" and the kitty keyboard protocol, does
// no I/O and takes no locks. Its owner serialises all calls on a [Terminal],
// reads included. A [Snapshot], a [Page], [Lines] and a [Row] may be used from
// any goroutine.
//
// # Coordinates
//
// Every stored row has an absolute number that it keeps while it scrolls from
// the screen into history:
//
//	sealed pages    open page    screen
//	|---|---|---|   |------|     |------|
//	^ First                      ^ ScreenTop
//
// A row that leaves the screen is encoded once, at the width it had, into the
// open page. A full page is sealed, and its rows never change again. The
// open page and the screen, together the tail, are renumbered by a resize.
// History is rewrapped only when it is viewed, so a [Row] of a view may hold
// part of a stored row, or several.
package vt
