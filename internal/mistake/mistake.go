// Package mistake describes bad input: where it is, what is wrong, and what was probably meant.
package mistake

import (
	"errors"
	"fmt"
)

// ErrBadInput matches every error of this package under errors.Is.
var ErrBadInput = errors.New("bad input")

// Error is a fault in the user's input. File and Line are empty where they do not apply.
type Error struct {
	File  string
	Line  int
	Cause error
}

// At returns a mistake at a place in a file. The format may use %w.
func At(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Cause: fmt.Errorf(format, args...)}
}

// New returns a mistake that belongs to no file, such as a bad flag.
func New(format string, args ...any) error { return At("", 0, format, args...) }

func (e *Error) Error() string {
	switch {
	case e.File == "":
		return e.Cause.Error()
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Is reports that a mistake is ErrBadInput.
func (e *Error) Is(target error) bool { return target == ErrBadInput }
