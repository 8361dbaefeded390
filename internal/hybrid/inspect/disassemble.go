// Package inspect reads a function's disassembly and source position from an object file.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/support/mangled"
	"example.com/sz/internal/support/platform"
)

// Instruction is a line of a disassembly.
type Instruction struct {
	// Offset is in hexadecimal. It is empty where Text is the name of the function that follows.
	Offset string
	Text   string
	// Shape is Text without what changes whenever other code does: offsets and labels' numbers.
	Shape string
	// Places are its line, if that was asked for, and those of the calls through which it was inlined.
	Places []Place
}

var (
	// instructionLine captures the offset and the text, less objdump's comment.
	instructionLine = regexp.MustCompile(`^ *([0-9a-f]+):\t(.*?)(?:\s+# [0-9a-f]+ <.*>|\s+// .*|\t[@;] .*)?$`)
	// relocationLine captures the symbol and the addend. A function's section or local alias gives its name.
	relocationLine = regexp.MustCompile(`^\t+ *[0-9a-f]+: R_\w+\t` +
		`(?:\.text\.)?(.*?)(?:\$local|\.localalias)?` +
		`([+-]0x[0-9a-f]+)?$`)
	// placeLine precedes an instruction whose line is new. One for each inlined call precedes every instruction.
	placeLine    = regexp.MustCompile(`^(inlined by )?(\S.*?):(\d+)(?: \(.*\))?$`)
	branchTarget = regexp.MustCompile(`([0-9a-f]+) <.*>$`)
	localLabel   = regexp.MustCompile(`\.L[\w.]+|\$(LC|CPI|\.str)[\w.]*`)
	// poolOffset matches ARM's way to a literal pool, and pooledWord a distance in one.
	poolOffset = regexp.MustCompile(`\[pc, #-?\d+\]`)
	pooledWord = regexp.MustCompile(`^\.word 0x[0-9a-f]+  #`)
)

// objdumpFor returns the GNU objdump that knows an object's machine. The one for x86-64 knows x86-32 too.
func objdumpFor(object []byte) (program, debianPackage string) {
	machine, _ := platform.MachineOf(object)
	t := platform.OfMachine(machine)
	isX8632OnX8664 := t == platform.X8632 && platform.Host() == platform.X8664
	if t == nil || !t.Cross() || isX8632OnX8664 {
		return "objdump", "binutils"
	}
	return t.Triple + "-objdump", "binutils-" + t.Triple
}

// Disassemble lists the functions of an object file, by GNU objdump or, for Hexagon, by LLVM's.
func Disassemble(ctx context.Context, object []byte, symbols []string) ([]Instruction, error) {
	return disassemble(ctx, object, symbols)
}

// DisassembleWithLines lists one function, with the places that the object's line table gives.
func DisassembleWithLines(ctx context.Context, object []byte, symbol string) ([]Instruction, error) {
	code, err := disassemble(ctx, object, []string{symbol}, "--line-numbers", "--inlines")
	if isHexagon(object) {
		addPacketPlaces(code, object, symbol)
	}
	return code, err
}

func isHexagon(object []byte) bool {
	machine, _ := platform.MachineOf(object)
	return platform.OfMachine(machine) == platform.Hexagon
}

func disassemble(ctx context.Context, object []byte, symbols []string, flags ...string) ([]Instruction, error) {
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
	for i, symbol := range symbols {
		var function []Instruction
		if isHexagon(object) {
			function, err = listPackets(ctx, file.Name(), symbol)
		} else {
			function, err = listByGNU(ctx, object, file.Name(), symbol, flags)
		}
		if err != nil {
			return nil, err
		}
		if i > 0 {
			code = append(code, Instruction{Text: mangled.Demangle(symbol) + ":", Shape: symbol})
		}
		code = append(code, function...)
	}
	return code, nil
}

// listByGNU lists a function of an object that has been written to a path.
func listByGNU(ctx context.Context, object []byte, path, symbol string, flags []string) ([]Instruction, error) {
	objdump, debianPackage := objdumpFor(object)
	args := []string{"--reloc", "--no-show-raw-insn", "--disassemble=" + symbol, "--", path}
	cmd := exec.CommandContext(ctx, objdump, slices.Concat(flags, args)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	listing, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("objdump: %w: %s", err, exit.Stderr)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; install %s", err, debianPackage)
	}
	return parseListing(string(listing)), nil
}

// parseListing shows each relocation's target in place of the address that it has yet to fill in.
func parseListing(listing string) []Instruction {
	var code []Instruction
	var raw string // the last instruction, as objdump has it
	var places []Place
	for line := range strings.SplitSeq(listing, "\n") {
		if m := instructionLine.FindStringSubmatch(line); m != nil {
			offset, text := m[1], m[2]
			raw = strings.ReplaceAll(strings.TrimSpace(text), "\t", " ")
			code = append(code, Instruction{
				Offset: offset,
				Text:   branchTarget.ReplaceAllString(raw, "$1"),
				Shape:  poolOffset.ReplaceAllString(branchTarget.ReplaceAllString(raw, ""), "[pc]"),
				Places: slices.Clone(places),
			})
			places = places[:min(len(places), 1)]
		} else if target, ok := relocationTarget(line); ok && len(code) > 0 {
			last := &code[len(code)-1]
			last.Text = withTarget(raw, target)
			last.Shape = pooledWord.ReplaceAllString(localLabel.ReplaceAllString(last.Text, ""), ".word")
		} else if m := placeLine.FindStringSubmatch(line); m != nil {
			if m[1] == "" {
				places = nil
			}
			number, _ := strconv.Atoi(m[3]) // the pattern has checked it
			places = append(places, Place{m[2], number})
		}
	}
	return code
}

// relocationTarget returns the demangled symbol and the addend, if the line is a relocation.
func relocationTarget(line string) (target string, ok bool) {
	m := relocationLine.FindStringSubmatch(line)
	if m == nil {
		return "", false
	}
	symbol, addend := m[1], m[2]
	if addend == "-0x4" && strings.Contains(line, "R_X86_64_") {
		addend = "" // it only makes up for the field's distance from the end of the instruction
	}
	return mangled.Demangle(symbol) + addend, true
}

// withTarget puts a relocation's target in an instruction's operand, or else in a comment.
func withTarget(instruction, target string) string {
	switch {
	case branchTarget.MatchString(instruction):
		return branchTarget.ReplaceAllLiteralString(instruction, target)
	case strings.Contains(instruction, "0x0(%rip)"):
		return strings.Replace(instruction, "0x0(%rip)", target+"(%rip)", 1)
	}
	return instruction + "  # " + target
}
