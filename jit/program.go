package jit

import (
	"fmt"
	"runtime"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/execmem"
	"example.com/sz/internal/jit/native"
	"example.com/sz/internal/jit/symbols"
)

// ErrClosed is the cause of the error for any use of a [Program] after Close.
var ErrClosed = native.ErrClosed

// A Program is the machine code of a module, loaded and ready to call through [Func]. It is safe for concurrent use.
type Program struct {
	*loaded
	cleanup runtime.Cleanup
}

// loaded is the part of a Program that its cleanup and its importers hold.
type loaded struct {
	lease    native.Lease
	block    execmem.Block
	routines map[string]routine
	// imports are held until the code is freed, and so are callbacks, whose addresses it has.
	imports   []*loaded
	callbacks []*native.Callback
	callsC    bool
	debugged  *symbols.Entry
}

// A routine is where one is in its block.
type routine struct {
	offset, size int
	signature    code.Signature
	// frame is set for a coroutine.
	frame  *code.Frame
	report Report
}

// A Report counts what the optimiser has left in a routine. Values that the back end spills are not among them.
type Report struct {
	// Variables are those that stay on the stack, arrays included.
	Variables     int
	Loads, Stores int
}

func (l *loaded) listRoutines(m *code.Module, image *backend.Image) {
	l.routines = map[string]routine{}
	for i := range m.Globals {
		if g := &m.Globals[i]; g.Body != nil {
			l.routines[g.Name] = routine{signature: g.Signature, frame: g.Frame}
		}
	}
	for i := range image.Symbols {
		s := &image.Symbols[i]
		if r, isOurs := l.routines[s.Name]; isOurs && s.IsRoutine {
			r.offset, r.size = s.Offset, s.Size
			l.routines[s.Name] = r
		}
	}
	for _, report := range image.Reports {
		r := l.routines[report.Name]
		r.report = Report{report.Slots, report.Loads, report.Stores}
		l.routines[report.Name] = r
	}
}

func (l *loaded) free() {
	if l.debugged != nil {
		l.debugged.Remove()
	}
	l.block.Free()
	l.releaseImports()
	l.callbacks = nil
}

func (l *loaded) releaseImports() {
	for _, imported := range l.imports {
		imported.lease.Release()
	}
}

// Close frees the program's code. Any later call of one of its routines from Go fails with [ErrClosed].
//
// It does not wait. Calls that are under way finish, and programs that have imported a routine keep working: the code
// is freed after the last of them. Closing again does nothing, and the error is always nil.
//
// A program that is not closed is freed once neither it nor a function from [Func] can be reached.
func (p *Program) Close() error {
	if p != nil && p.loaded != nil {
		p.cleanup.Stop()
		p.lease.Close()
	}
	return nil
}

// Address is where a routine starts. It is a function of the C ABI, which other routines and the C functions that they
// call may call by that address. The address does not keep the program from being freed.
func (p *Program) Address(name string) (uintptr, error) {
	r, err := p.routine(name)
	if err != nil {
		return 0, err
	}
	if r.frame != nil {
		return 0, misuse("%q is a coroutine, which only Go can begin", name)
	}
	return p.block.Address() + uintptr(r.offset), nil
}

// Report tells how well a routine has been optimised.
func (p *Program) Report(name string) (Report, error) {
	r, err := p.routine(name)
	return r.report, err
}

func (p *Program) routine(name string) (routine, error) {
	if p == nil || p.loaded == nil {
		return routine{}, misuse("the Program is nil, or does not come from Compile")
	}
	r, isDefined := p.routines[name]
	switch {
	case p.lease.IsClosed():
		return r, fmt.Errorf("jit: routine %s: %w", name, ErrClosed)
	case !isDefined:
		return r, misuse("the program has no routine %q", name)
	}
	return r, nil
}
