package browser

import "fmt"

// kindError is a whole sentence for the user that errors.Is matches to a kind.
type kindError struct {
	kind error
	text string
}

func (e kindError) Error() string { return e.text }
func (e kindError) Unwrap() error { return e.kind }

// failure makes an error of a kind. Its text may quote the page, so it is made safe to print.
func failure(kind error, format string, args ...any) error {
	return kindError{kind, oneLine(fmt.Sprintf(format, args...))}
}
