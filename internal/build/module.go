package build

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program/platform"
	"example.com/sz/plugin"
)

// module is one file of the program.
type module struct {
	// name is what messages call it, and path is where it is, from dir.
	name, path string
	language   language
	// triple is the one that an input of IR names.
	triple string
	// dir and flags come from a compile database. An empty dir is the working directory.
	dir   string
	flags []string
	// output is the object that the user's own build makes of it.
	output string
	// finished holds the objects of two build trees, by the side's name.
	finished map[string][]byte
	// optional modules are linked only if they are needed, as the members of an archive are.
	optional bool
	// excluded ones have been found to belong to another program.
	excluded bool

	// ir holds the bitcode for each isolation, which serves both sides.
	ir [inlining + 1]struct {
		once sync.Once
		isolatedIR
		err error
	}
}

type language uint8

const (
	c language = iota
	cxx
	assembly
	textIR
	bitcode
	pexe
)

var languages = map[string]language{
	".c": c, ".i": c, ".cpp": cxx, ".cc": cxx, ".cxx": cxx, ".c++": cxx, ".cp": cxx, ".CPP": cxx, ".C": cxx, ".ii": cxx,
	".s": assembly, ".S": assembly, ".sx": assembly, ".ll": textIR, ".bc": bitcode, ".pexe": pexe,
}

func checkInputs(paths []string) ([]*module, error) {
	var modules []*module
	seen := map[string]bool{}
	for _, path := range paths {
		language, ok := languages[filepath.Ext(path)]
		if !ok {
			return nil, fmt.Errorf("%s: an input must be a .c, .cpp, .ll, .bc or .pexe file; objects and libraries go in -ldflags", path)
		}
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		if seen[filepath.Clean(path)] {
			return nil, fmt.Errorf("%s is given twice", path)
		}
		seen[filepath.Clean(path)] = true
		modules = append(modules, &module{name: path, path: path, language: language})
	}
	return modules, nil
}

// job is one object to make.
type job struct {
	side *Side
	*module
	how isolation
}

func (b *Build) compileModule(ctx context.Context, j job) (object, error) {
	if j.side.kind == backend && j.language != assembly {
		return b.translate(ctx, j)
	}
	command, args := j.side.command, j.side.args
	if j.side.kind == backend {
		command, args = []string{"clang"}, nil
	}
	cc, err := b.compiler(ctx, command, j.language)
	if err != nil {
		return object{}, err
	}
	if j.language >= textIR && cc.family != clang {
		return object{}, errors.New("only clang, an llc or a plugin can compile IR")
	}
	run := compilation{cc, j.module, b.flags(cc, j.module, nil, args), nil}
	var o object
	switch {
	case j.how == asGiven || j.language == assembly || cc.family == other:
		o.data, err = b.compileSource(ctx, run, "-c")
	case cc.family == gcc && b.Target == platform.X8632:
		run.added = slices.Concat(sectionFlags, gccIsolation[j.how])
		if j.how == sealed {
			run.added = append(run.added, keepStatics)
		}
		var result []byte
		result, err = b.compileSource(ctx, run, dumpSymbols, "-w", "-c")
		locals, data, _ := bytes.Cut(result, []byte("\n"))
		o.data, o.private = data, strings.Fields(string(locals))
	case cc.family == gcc:
		run.added = slices.Concat(sectionFlags, gccIsolation[j.how])
		o.data, err = b.compileSource(ctx, run, "-w", "-c")
	default:
		var ir isolatedIR
		ir, err = b.compileIsolated(ctx, run, j.how, append(slices.Clone(sectionFlags), "-c")...)
		if err == nil {
			o.data, err = hybrid.Rebind(ir.data, ir.bindings)
		}
	}
	return o, err
}

// translate has a backend compile a module's IR.
func (b *Build) translate(ctx context.Context, j job) (o object, err error) {
	ir, err := b.backendInput(ctx, j)
	if err != nil {
		return o, err
	}
	// An entry is a line that lists what was skipped, and the object.
	request := b.request(j.module, ir.data, j.side.args)
	entry, err := b.cache.Do(cache.Key("translation", j.side.key, request.Triple, cache.Sum(ir.data)), func() ([]byte, error) {
		result, err := j.side.backend.Compile(ctx, request)
		if err != nil {
			return nil, err
		}
		b.warn(j.name, result.Diagnostics)
		skipped, err := json.Marshal(result.Skipped)
		return slices.Concat(skipped, []byte("\n"), result.Object), err
	})
	if err != nil {
		return o, err
	}
	skipped, data, _ := bytes.Cut(entry, []byte("\n"))
	if err := json.Unmarshal(skipped, &o.skipped); err != nil {
		return o, err
	}
	o.data = data
	if len(ir.bindings) > 0 {
		o.data, err = hybrid.Rebind(data, ir.bindings)
	}
	return o, err
}

func (b *Build) request(m *module, ir []byte, args []string) *plugin.Request {
	return &plugin.Request{Name: m.name, Module: ir, Args: args, Sections: true, Triple: b.defaultTriple(m)}
}

// isolatedIR is a module, or its object, with the bindings that isolation took from its symbols.
type isolatedIR struct {
	data     []byte
	bindings map[string]elf.SymBind
}

// bitcode returns the IR that backends get.
func (b *Build) bitcode(ctx context.Context, m *module, how isolation) (isolatedIR, error) {
	ir := &m.ir[how]
	ir.once.Do(func() { ir.isolatedIR, ir.err = b.makeBitcode(ctx, m, how) })
	return ir.isolatedIR, ir.err
}

func (b *Build) makeBitcode(ctx context.Context, m *module, how isolation) (ir isolatedIR, err error) {
	if m.language == pexe && how == asGiven {
		return b.pexeBitcode(ctx, m)
	}
	if m.language >= textIR && how == asGiven {
		ir.data, err = os.ReadFile(m.path)
		if err == nil && m.language == textIR {
			ir.data, err = b.assemble(ctx, ir.data)
		}
		return ir, err
	}
	cc, err := b.compiler(ctx, []string{"clang"}, m.language)
	if err != nil {
		return ir, err
	}
	run := compilation{cc, m, b.flags(cc, m, []string{"-O2"}, nil), nil}
	switch {
	case how == asGiven:
		ir.data, err = b.compileSource(ctx, run, "-emit-llvm", "-c")
		return ir, err
	case m.language >= textIR:
		run.flags = append(run.flags, noPasses...) // a backend gets the user's IR unoptimised
	}
	return b.compileIsolated(ctx, run, how, "-emit-llvm", "-c")
}

func (b *Build) assemble(ctx context.Context, text []byte) ([]byte, error) {
	as, err := b.compiler(ctx, []string{"llvm-as"}, textIR)
	if err != nil {
		return nil, err
	}
	return b.cache.Do(cache.Key("assemble", as.key, cache.Sum(text)), func() ([]byte, error) {
		bitcode, _, err := as.run(ctx, "", bytes.TrimPrefix(text, []byte("\ufeff")), "-o", "-")
		return bitcode, err
	})
}
