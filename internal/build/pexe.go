package build

import (
	"context"
	"fmt"
	"os"
	"slices"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program/irt"
	"example.com/sz/translator"
)

// A pexe is IR like any other, once it is LLVM text. Only the translator reads it as it is.

// addPexeRuntime has every link include the runtime, if the program is a pexe. It belongs to
// neither side, so it is never a suspect.
func (b *Build) addPexeRuntime(ctx context.Context) error {
	pexes := slices.DeleteFunc(slices.Clone(b.modules), func(m *module) bool { return m.language != pexe })
	if len(pexes) == 0 {
		return nil
	}
	if len(pexes) > 1 {
		return fmt.Errorf("%s and %s are each a whole program: give one pexe", pexes[0].name, pexes[1].name)
	}
	if pexes[0].triple == "" {
		_, err := pexes[0].pexeText() // which says what is wrong
		return fmt.Errorf("%s: %w", pexes[0].name, err)
	}
	cc, err := b.compiler(ctx, []string{"clang"}, c)
	if err != nil {
		return err
	}
	m := &module{name: "the pexe runtime"}
	run := compilation{cc: cc, module: m, flags: append(b.targetFlags(clang), "-O2", "-fPIE")}
	object, err := b.compileText(ctx, run, irt.Source(), "-c", "-x", "c")
	if err != nil {
		return fmt.Errorf("%s: %w", m.name, b.crossCure(err))
	}
	b.Driver.Objects = []hybrid.Object{{Name: m.name, Data: object}}
	return nil
}

// compileText is compileSource for what is in no file.
func (b *Build) compileText(ctx context.Context, run compilation, text []byte, action ...string) ([]byte, error) {
	key := cache.Key("text", run.cc.key, cache.Sum(text), flagsKey(run.dir, slices.Concat(run.flags, run.added, action)))
	return b.cache.Do(key, func() ([]byte, error) {
		result, _, err := b.invoke(ctx, run, text, append(slices.Clone(action), "-")...)
		return result, err
	})
}

func (m *module) pexeText() ([]byte, error) {
	program, err := os.ReadFile(m.path)
	if err != nil {
		return nil, err
	}
	return translator.PexeText(program)
}

// compilePexe is compileSource for a side that is a clang.
func (b *Build) compilePexe(ctx context.Context, run compilation, action []string) ([]byte, error) {
	text, err := run.pexeText()
	if err != nil {
		return nil, err
	}
	return b.compileText(ctx, run, text, slices.Concat(action, []string{"-x", "ir"})...)
}

// pexeBitcode is what llc and other people's plugins get.
func (b *Build) pexeBitcode(ctx context.Context, m *module) (ir isolatedIR, err error) {
	text, err := m.pexeText()
	if err == nil {
		ir.data, err = b.assemble(ctx, text)
	}
	return ir, err
}

// backendInput is the module that a job's backend compiles.
func (b *Build) backendInput(ctx context.Context, j job) (isolatedIR, error) {
	if j.language == pexe && j.how == asGiven && j.side.command[0] == "sz" {
		program, err := os.ReadFile(j.path)
		return isolatedIR{data: program}, err
	}
	return b.bitcode(ctx, j.module, j.how)
}
