package jit

import (
	"errors"
	"fmt"
	"strings"

	"example.com/sz/internal/jit/callsite"
)

// An Error is a mistake in the use of this package.
type Error struct {
	// File and Line are where the call at fault is.
	File string
	Line int
	// Op is the function or method that was called, such as "Add".
	Op string
	// Routine is the name of the one that was being built, if any was.
	Routine string
	Message string

	cause error
}

func (e *Error) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s:%d: jit: %s", e.File, e.Line, e.Op)
	if e.Routine != "" {
		fmt.Fprintf(&text, " in %q", e.Routine)
	}
	return text.String() + ": " + e.Message
}

// Unwrap is [ErrClosed] if the mistake is the use of a closed program, and otherwise nil.
func (e *Error) Unwrap() error { return e.cause }

func errorAt(site callsite.Site, routine, format string, args ...any) error {
	call := site.Entry()
	message := fmt.Errorf(format, args...)
	e := &Error{File: call.File, Line: call.Line, Op: call.Callee, Routine: routine, Message: message.Error()}
	if errors.Is(message, ErrClosed) {
		e.cause = ErrClosed
	}
	return e
}

// misuse blames the call that is in progress.
func misuse(format string, args ...any) error {
	return errorAt(callsite.Here(), "", format, args...)
}

// failIn keeps the module's first error. Later ones mostly follow from it.
func (m *Module) failIn(routine, format string, args ...any) {
	if m.err == nil {
		m.err = errorAt(callsite.Here(), routine, format, args...)
	}
}

func (m *Module) fail(format string, args ...any) { m.failIn("", format, args...) }

// fail returns what an operation gives once it has failed.
func (f *Function) fail(format string, args ...any) Value {
	if f.module == nil {
		// There is no module to keep the error.
		panic(misuse("the Function does not come from a Module"))
	}
	f.module.failIn(f.name, format, args...)
	return Value{}
}
