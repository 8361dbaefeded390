package jit

import (
	"errors"
	"fmt"
	"runtime"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/execmem"
	"example.com/sz/internal/jit/loader"
	"example.com/sz/internal/jit/native"
	"example.com/sz/internal/jit/symbols"
	_ "example.com/sz/translator" // fills in package backend
)

// ErrClosed is the cause of the error for any use of a [Program] after Close.
var ErrClosed = native.ErrClosed

// A Program is the machine code of a module, loaded and ready to call through [Func]. It is safe for concurrent use.
type Program struct {
	*loaded
	reports []backend.Report
	frames  map[string]*code.Frame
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
}

// compile translates a module and loads it.
func compile(m *code.Module, o backend.Options) (*Program, error) {
	tools, err := symbols.Wanted()
	if err != nil {
		return nil, err
	}
	image, debug, err := translate(m, &o, tools.GDB)
	if err != nil {
		return nil, err
	}
	l := &loaded{}
	l.block, err = loader.Load(image, l.resolve, tools != symbols.Tools{})
	if err != nil {
		l.releaseImports()
		return nil, err
	}
	l.lease.Free = l.free
	l.listRoutines(m, image)
	if debug != nil {
		l.debugged = symbols.TellGDB(debug.file, debug.Sections, l.block.Address())
	}
	if tools.Perf {
		if err := symbols.TellPerf(image, l.block.Address()); err != nil {
			l.free()
			return nil, err
		}
	}
	p := &Program{loaded: l, reports: image.Reports}
	p.cleanup = runtime.AddCleanup(p, (*native.Lease).Close, &l.lease)
	return p, nil
}

// A debugObject is an image with the file that it was read from, in which gdb finds names and unwind tables.
type debugObject struct {
	*loader.Object
	file []byte
}

func translate(m *code.Module, o *backend.Options, isForGDB bool) (*backend.Image, *debugObject, error) {
	if !isForGDB {
		image, err := backend.Compile(m, o)
		return image, nil, err
	}
	file, image, err := backend.Object(m, o)
	if err != nil {
		return nil, nil, err
	}
	read, err := loader.ReadObject(file, m)
	if err != nil {
		return nil, nil, err
	}
	read.Reports = image.Reports
	return &read.Image, &debugObject{read, file}, loader.CheckLimits(image)
}

// object translates a module into a relocatable ELF file for the host.
func object(m *code.Module, o backend.Options) ([]byte, error) {
	file, _, err := backend.Object(m, &o)
	return file, err
}

func (l *loaded) listRoutines(m *code.Module, image *backend.Image) {
	l.routines = map[string]routine{}
	for i := range m.Globals {
		if g := &m.Globals[i]; g.Body != nil {
			l.routines[g.Name] = routine{signature: g.Signature}
		}
	}
	for i := range image.Symbols {
		s := &image.Symbols[i]
		if r, isOurs := l.routines[s.Name]; isOurs && s.IsRoutine {
			r.offset, r.size = s.Offset, s.Size
			l.routines[s.Name] = r
		}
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
	return p.block.Address() + uintptr(r.offset), nil
}

func (p *Program) routine(name string) (routine, error) {
	if p == nil || p.loaded == nil {
		return routine{}, errors.New("the program has not been compiled")
	}
	r, isDefined := p.routines[name]
	switch {
	case p.lease.IsClosed():
		return r, fmt.Errorf("routine %s: %w", name, ErrClosed)
	case !isDefined:
		return r, fmt.Errorf("the program has no routine %q", name)
	}
	return r, nil
}
