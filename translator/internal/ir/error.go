package ir

import (
	"fmt"
	"runtime/debug"
)

// ErrorKind tells whose fault a failure is.
type ErrorKind uint8

// The kinds of failure.
const (
	Malformed   ErrorKind = iota // the input breaks the format's rules
	Unsupported                  // the input is valid, but beyond the translator or its limits
	Forbidden                    // the input itself asks for the failure
	Bug                          // the translator broke one of its invariants
)

// An Error ends the translation of a function or a module. Passes raise it with panic, which
// spares their inner loops an error path, and Catch turns it back into a value.
type Error struct {
	Kind    ErrorKind
	Message string
}

func (e *Error) Error() string {
	prefixes := [...]string{Malformed: "malformed bitcode: ", Unsupported: "unsupported: ", Bug: "internal error: "}
	return prefixes[e.Kind] + e.Message
}

// FailMalformed gives up on malformed input.
func FailMalformed(format string, args ...any) {
	panic(&Error{Malformed, fmt.Sprintf(format, args...)})
}

// FailUnsupported gives up on a construct that cannot be translated.
func FailUnsupported(format string, args ...any) {
	panic(&Error{Unsupported, fmt.Sprintf(format, args...)})
}

// FailForbidden gives up since the input says that it must not be compiled.
func FailForbidden(format string, args ...any) {
	panic(&Error{Forbidden, fmt.Sprintf(format, args...)})
}

// FailInternal gives up since an invariant of the translator does not hold.
func FailInternal(format string, args ...any) { panic(&Error{Bug, fmt.Sprintf(format, args...)}) }

// Catch runs work and returns the Error that it raises. Any other panic becomes a Bug, so that
// one module cannot bring down a plugin that serves many.
func Catch(work func()) (failure *Error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Error:
			failure = p
		default:
			failure = &Error{Bug, fmt.Sprintf("%v\n%s", p, debug.Stack())}
		}
	}()
	work()
	return nil
}
