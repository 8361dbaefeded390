// Package translator turns an LLVM module or a PNaCl pexe into x86, AArch64, ARM32 or MIPS32 code, very quickly.
//
// It makes all code itself. It starts llvm-as only for a module given as text, and llvm-mc only
// for the text of inline and module asm.
package translator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/compile"
	"example.com/sz/translator/internal/llvmtool"
	"example.com/sz/translator/internal/pexe"
)

// MaxInputSize is the size in bytes of the largest module that Translate takes.
const MaxInputSize = 2<<30 - 1

// Skipped is a function that was left out, with the reason.
type Skipped struct {
	Symbol, Reason string
}

// Result is a finished translation.
type Result struct {
	Output  []byte
	Skipped []Skipped
	// Warnings says what the module asks for and the output lacks, such as some hardening, once for each cause.
	Warnings []string
}

// Translate compiles a module, given as bitcode, as text or as a PNaCl pexe. Its errors name the
// function and the construct at fault. The output does not depend on the number of threads.
func Translate(ctx context.Context, module []byte, options Options) (*Result, error) {
	resolved, err := options.resolve()
	if err != nil {
		return nil, err
	}
	module, err = asBitcode(ctx, module)
	if err != nil {
		return nil, err
	}
	resolved.Assemble = func(text []byte, triple string, llvmVersion int) ([]byte, error) {
		return llvmtool.AssembleMachineCode(ctx, text, triple, llvmVersion)
	}
	var warnings []string
	resolved.Warn = func(text string) { warnings = append(warnings, text) }
	output, skipped, err := compile.Run(ctx, module, resolved)
	if err != nil {
		return nil, err
	}
	result := &Result{Output: output}
	switch {
	case options.NoWarnings:
	case options.FatalWarnings && len(warnings) > 0:
		return nil, fmt.Errorf("warnings are fatal: %s", strings.Join(warnings, "; "))
	default:
		result.Warnings = warnings
	}
	for _, s := range skipped {
		result.Skipped = append(result.Skipped, Skipped(s))
	}
	return result, nil
}

// byteOrderMark may start a module in text.
const byteOrderMark = "\ufeff"

// asBitcode tells the kinds of input apart by their content, and assembles text.
func asBitcode(ctx context.Context, input []byte) ([]byte, error) {
	text := bytes.TrimPrefix(input, []byte(byteOrderMark))
	switch {
	case len(input) > MaxInputSize:
		return nil, fmt.Errorf("the input is larger than the limit of %d bytes", MaxInputSize)
	case bitcode.IsBitcode(input), pexe.IsPexe(input):
		return input, nil
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the input is empty")
	case bytes.HasPrefix(input, []byte("\x7fELF")):
		return nil, errors.New("the input is an ELF file, not LLVM bitcode; compile with -emit-llvm")
	case bytes.HasPrefix(input, []byte("!<arch>\n")):
		return nil, errors.New("the input is an archive, not LLVM bitcode; extract or llvm-link its members")
	case bytes.HasPrefix([]byte("BC\xc0\xde"), input):
		return nil, errors.New("the input is bitcode that is truncated within its magic number")
	case bytes.IndexByte(input, 0) >= 0:
		return nil, errors.New("the input is neither LLVM bitcode nor LLVM text")
	}
	return llvmtool.AssembleIR(ctx, text)
}
