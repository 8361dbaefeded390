// Package inspect reads, from an object file, what people want to know of a function.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"example.com/sz/internal/program/platform"
)

// Instruction is a line of a disassembly.
type Instruction struct {
	// Offset is in hexadecimal. It is empty where Text is the name of the function that follows.
	Offset string
	Text   string
	// Shape is Text without what changes whenever other code does: offsets and labels' numbers.
	Shape string
}

var (
	instructionLine = regexp.MustCompile(`^ *([0-9a-f]+):\t(.*?)(?:\s+# [0-9a-f]+ <.*>|\s+// .*)?$`)
	relocationLine  = regexp.MustCompile(`^\t+ *[0-9a-f]+: R_\w+\t(?:\.text\.)?(.*?)(?:\$local|\.localalias)?([+-]0x[0-9a-f]+)?$`)
	branchTarget    = regexp.MustCompile(`([0-9a-f]+) <.*>$`)
	localLabel      = regexp.MustCompile(`\.L[\w.]+`)
)

// objdumpFor returns the GNU objdump that knows an object's machine. The one for x86-64 knows x86-32 too.
func objdumpFor(object []byte) (program, debianPackage string) {
	machine, _ := platform.MachineOf(object)
	t := platform.OfMachine(machine)
	if t == nil || !t.Cross() || t == platform.X8632 && platform.Host() == platform.X8664 {
		return "objdump", "binutils"
	}
	return t.Triple + "-objdump", "binutils-" + t.Triple
}

// Disassemble lists the functions of an object file, by GNU objdump.
func Disassemble(ctx context.Context, object []byte, symbols []string) ([]Instruction, error) {
	file, err := os.CreateTemp("", "sz-*.o")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(object)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	var code []Instruction
	objdump, debianPackage := objdumpFor(object)
	for i, symbol := range symbols {
		cmd := exec.CommandContext(ctx, objdump, "--reloc", "--no-show-raw-insn", "--disassemble="+symbol, "--", file.Name())
		cmd.Env = append(os.Environ(), "LC_ALL=C")
		listing, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return nil, fmt.Errorf("objdump: %w: %s", err, exit.Stderr)
		} else if err != nil {
			return nil, fmt.Errorf("%w; install %s", err, debianPackage)
		}
		if i > 0 {
			code = append(code, Instruction{Text: demangle.Filter(symbol) + ":", Shape: symbol})
		}
		code = append(code, parseListing(string(listing))...)
	}
	return code, nil
}

// parseListing shows each relocation's target in place of the address that it has yet to fill in.
func parseListing(listing string) (code []Instruction) {
	var raw string
	for line := range strings.SplitSeq(listing, "\n") {
		if m := instructionLine.FindStringSubmatch(line); m != nil {
			raw = strings.ReplaceAll(strings.TrimSpace(m[2]), "\t", " ")
			code = append(code, Instruction{m[1], branchTarget.ReplaceAllString(raw, "$1"), branchTarget.ReplaceAllString(raw, "")})
		} else if m := relocationLine.FindStringSubmatch(line); m != nil && len(code) > 0 {
			last, referent := &code[len(code)-1], demangle.Filter(m[1])
			// That is what a reference to the symbol itself has, at the end of an x86-64 instruction.
			if m[2] != "-0x4" || !strings.Contains(line, "R_X86_64_") {
				referent += m[2]
			}
			switch {
			case branchTarget.MatchString(raw):
				last.Text = branchTarget.ReplaceAllLiteralString(raw, referent)
			case strings.Contains(raw, "0x0(%rip)"):
				last.Text = strings.Replace(raw, "0x0(%rip)", referent+"(%rip)", 1)
			default:
				last.Text = raw + "  # " + referent
			}
			last.Shape = localLabel.ReplaceAllString(last.Text, "")
		}
	}
	return code
}
