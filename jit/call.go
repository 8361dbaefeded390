package jit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"

	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/native"
)

// Func returns a routine as a Go function of the type F, which must match its signature:
//
//	add, err := jit.Func[func(a, b int32) int32](p, "add")
//
// A bool or a number is the [Type] of that name. An int is an Int64, a uint or uintptr a Uint64, and any pointer a
// Pointer. A slice or a string is two parameters: a Pointer to its start, and its length as an Int64. Vectors cannot
// be passed, but pointers to them can.
//
// A call fails with a [*Fault], or with [ErrClosed]. If F has an error as one more, last result, that is returned, and
// otherwise the call panics with it. A callback's panic passes through the routine as it is.
//
// The function may be called from any number of goroutines, and from within callbacks. Each call has a stack of 8 MiB.
// To the runtime it is a system call, so it may take any time without delaying the collector or other goroutines.
//
// # Go's pointers
//
// Until it returns, a routine may read and write all that can be reached from its arguments, or from a pointer that a
// callback has returned, as long as Go code leaves it reachable. It may return such a pointer, or give it to a
// callback. It must not store a Go pointer anywhere but in its own variables, overwrite one in Go's memory, or keep
// one for a later call, since the collector would not notice. The race detector does not see its accesses.
func Func[F any](p *Program, name string) (f F, err error) {
	r, err := p.routine(name)
	if err != nil {
		return f, err
	}
	if r.frame != nil {
		return f, misuse("%q is a coroutine, which must be begun", name)
	}
	return bind[F](p, name, r)
}

func bind[F any](p *Program, name string, r routine) (f F, err error) {
	s, err := goSignatureOf(reflect.TypeFor[F]())
	if err != nil {
		return f, misuse("%v", err)
	}
	if s.code.Result != r.signature.Result || !slices.Equal(s.code.Params, r.signature.Params) {
		return f, misuse("routine %q is a %s, not a %v", name, describe(r.signature), reflect.TypeFor[F]())
	}
	return native.Bind[F](native.Routine{
		Entry:   p.block.Address() + uintptr(r.offset),
		Lease:   &p.lease,
		CallsC:  p.callsC,
		Explain: func(cause error) error { return p.explain(name, cause) }, // this also keeps p from its cleanup

		IsCoroutine: r.frame != nil,
	}, s.native), nil
}

type goSignature struct {
	native *native.Signature
	code   code.Signature
}

// goSignatures has a *goSignature for each reflect.Type that Func has accepted.
var goSignatures sync.Map

func goSignatureOf(t reflect.Type) (*goSignature, error) {
	if known, isKnown := goSignatures.Load(t); isKnown {
		return known.(*goSignature), nil
	}
	checked, err := native.NewSignature(t)
	if err != nil {
		return nil, err
	}
	s := &goSignature{checked, signatureOf(checked)}
	goSignatures.Store(t, s)
	return s, nil
}

func describe(s code.Signature) string {
	var params []string
	for _, t := range s.Params {
		params = append(params, t.String())
	}
	text := "func(" + strings.Join(params, ", ") + ")"
	if s.Result != code.Void {
		text += " " + s.Result.String()
	}
	return text
}

// A Fault is the error of a call that the processor has stopped: for a bad address, a trap, or an overflow of the
// stack. The program remains usable. What the call had written stays written, and a C function keeps its locks.
type Fault struct {
	// Routine is the one that faulted. If that was other code, such as a C function, it is the one that Go called.
	Routine string
	// Signal is what the kernel raised, such as SIGSEGV.
	Signal syscall.Signal
	// PC is the address of the instruction. Address, for SIGSEGV and SIGBUS, is the one that it could not access.
	PC, Address uintptr
	// StackOverflow is set if the call has used up its stack.
	StackOverflow bool
}

// Error implements error.
func (f *Fault) Error() string {
	what := "reached a trap, or an instruction that this processor lacks"
	switch {
	case f.StackOverflow:
		what = fmt.Sprintf("overflowed the stack of %d MiB", native.StackBytes>>20)
	case f.Signal == syscall.SIGFPE:
		what = "raised an arithmetic exception"
	case f.Signal == syscall.SIGSEGV, f.Signal == syscall.SIGBUS:
		what = fmt.Sprintf("accessed an invalid or misaligned address, %#x", f.Address)
	}
	return fmt.Sprintf("jit: routine %s %s (pc %#x)", f.Routine, what, f.PC)
}

func (p *Program) explain(name string, cause error) error {
	f, isFault := errors.AsType[*native.Fault](cause)
	if !isFault {
		return fmt.Errorf("jit: routine %s: %w", name, cause)
	}
	if faulty, isFound := p.routineAt(f.PC, map[*loaded]bool{}); isFound {
		name = faulty
	}
	return &Fault{Routine: name, Signal: f.Signal, PC: f.PC, Address: f.Address, StackOverflow: f.IsStackOverflow}
}

// routineAt looks in l and in all that it imports.
func (l *loaded) routineAt(pc uintptr, seen map[*loaded]bool) (name string, isFound bool) {
	seen[l] = true
	for name, r := range l.routines {
		if pc-l.block.Address()-uintptr(r.offset) < uintptr(r.size) {
			return name, true
		}
	}
	for _, imported := range l.imports {
		if seen[imported] {
			continue
		}
		if name, isFound := imported.routineAt(pc, seen); isFound {
			return name, true
		}
	}
	return "", false
}
