package jit

import (
	"fmt"
	"io"
	"runtime"
	"strings"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/loader"
	"example.com/sz/internal/jit/native"
	"example.com/sz/internal/jit/symbols"
	_ "example.com/sz/translator" // fills in package backend
)

// Compile finishes the module, and loads its machine code. The edits apply to this compilation alone.
// It works on the caller's goroutine.
//
// If the environment variable SZJIT_SYMBOLS lists perf or gdb, with commas, those are told the routines' names.
func (m *Module) Compile(edits ...Edit) (*Program, error) {
	module, err := m.finish(edits...)
	if err != nil {
		return nil, err
	}
	tools, err := symbols.Wanted()
	if err != nil {
		return nil, fmt.Errorf("jit: %w", err)
	}
	image, debug, err := translate(module, tools.GDB)
	if err != nil {
		return nil, err
	}
	defer image.Release()
	l := &loaded{}
	l.block, err = loader.Load(image, l.resolve, tools != symbols.Tools{})
	if err != nil {
		l.releaseImports()
		return nil, m.blameDeclaration(err)
	}
	// An address may lead to C, and from there to any program's callback.
	l.callsC = l.callsC || m.callsAddresses && native.HasC()
	l.lease.Free = l.free
	l.listRoutines(module, image)
	if debug != nil {
		l.debugged = symbols.TellGDB(debug.file, debug.Sections, l.block.Address())
	}
	if tools.Perf {
		if err := symbols.TellPerf(image, l.block.Address()); err != nil {
			l.free()
			return nil, fmt.Errorf("jit: %w", err)
		}
	}
	p := &Program{loaded: l}
	p.cleanup = runtime.AddCleanup(p, (*native.Lease).Close, &l.lease)
	return p, nil
}

// A debugObject is an image with the file that it was read from, in which gdb finds names and unwind tables.
type debugObject struct {
	*loader.Object
	file []byte
}

func translate(m *code.Module, isForGDB bool) (*backend.Image, *debugObject, error) {
	if compile := compileByPlan.Load(); compile != nil {
		image, err := (*compile)(m)
		return image, nil, err
	}
	if !isForGDB {
		image, err := backend.Compile(m, backend.Options{})
		return image, nil, err
	}
	file, image, err := backend.Object(m.WithSymbols(), backend.Options{})
	if err != nil {
		return nil, nil, err
	}
	loader.RestoreNames(image)
	read, err := loader.ReadObject(file, m)
	if err != nil {
		return nil, nil, err
	}
	read.Reports = image.Reports
	return &read.Image, &debugObject{read, file}, loader.CheckLimits(image)
}

// WriteObject finishes the module, and writes the code that [Module.Compile] would load as a relocatable ELF file.
// Each routine is a global function of the C ABI, and all that the module declares is left to the linker.
//
// It fails for a module that has a [Function.Printf], or that gives the name of a C function which its code calls,
// such as fmod for [Function.Rem], to another.
func (m *Module) WriteObject(w io.Writer, edits ...Edit) error {
	module, err := m.finish(edits...)
	if err != nil {
		return err
	}
	if m.firstPrintf != nil {
		return errorAt(m.firstPrintf, "", "it needs Go, so the module cannot be written as an object")
	}
	file, _, err := backend.Object(module, backend.Options{})
	if err != nil {
		return misuse("%v", err)
	}
	_, err = w.Write(file)
	return err
}

// DisableFeatures keeps the module's code from using some extensions of the processor, and those that build on them.
// Otherwise it uses all that the host has of sse3, ssse3, sse4.1, sse4.2, popcnt, cx16, avx, avx2, fma, bmi, bmi2 and
// lzcnt on x86-64, and lse on AArch64. The names of the other machine are accepted too.
func (m *Module) DisableFeatures(names ...string) {
	list := m.module.Features
	for _, name := range names {
		list += ",-" + name
	}
	if _, err := backend.Features(list); err != nil {
		m.fail("%v", err)
	} else if m.isOpen() {
		m.module.Features = list
	}
}

// VectorBytes is the size of the widest vector that the module's code keeps in one register: 32 with AVX2, and
// otherwise 16. Vectors of any size work, in pieces of that size.
func (m *Module) VectorBytes() int { return vectorBytes(m.module.Features) }

// VectorBytes is [Module.VectorBytes] for a module that has disabled no features.
func VectorBytes() int { return vectorBytes("") }

func vectorBytes(list string) int {
	if features, _ := backend.Features(list); strings.Contains(features, "+avx2") { // the list has been checked
		return 32
	}
	return 16
}
