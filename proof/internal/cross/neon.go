package cross

// The cases for NEON are C, as those for SSE are, and come from the prototypes in arm_neon.h.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/proof/internal/rig"
)

var (
	neonFunction = regexp.MustCompile(`(?m)target\("neon"\)\)\) (\w+) (v\w+)\((.*)\) \{$`)
	// A macro copies each operand that is a value to a variable of its type.
	neonMacro   = regexp.MustCompile(`(?m)^#define (v\w+)\(([\w,]+)\) __extension__ \(\{ (?:(\w+) __ret\w*;)?(.*)$`)
	neonOperand = regexp.MustCompile(`(\w+) __s\w+ = (__p\d)\w*;`)
	// neonExtension matches the macros that need more than ARMv8.0, which the header does not say.
	neonExtension = regexp.MustCompile(`^v(cmla|dot|usdot|sudot|qrdml[as]h|xar|sm3|luti|ldap1|stl1)|_(b?f16|mf8|p\d+)`)
	neonType      = regexp.MustCompile(`^(u?int|float)(8|16|32|64)(?:x(\d+))?(?:x(\d))?_t$`)
)

// neonPrototype is an intrinsic's name and C types. A parameter with none is an address or a constant.
type neonPrototype struct {
	name, result string
	parameters   []string
	// flushes is set on ARM32, where llc computes with NEON on floats and szc does not.
	flushes bool
}

// NEON returns a case for each intrinsic of ARMv8.0 on integers, floats and doubles in one clang's arm_neon.h.
func NEON(target rig.Target, clang rig.LLC) ([]Case, error) {
	dir, err := rig.Cached("neon", []any{clang.LLVM.Stamp(), target}, func(dir string) error {
		args := target.Clang(clang.LLVM, "-E", "-dD", "-P", "-include", "arm_neon.h", "-xc", os.DevNull, "-o", "header")
		return rig.Run(dir, args...)
	})
	if err != nil {
		return nil, err
	}
	header, err := os.ReadFile(filepath.Join(dir, "header"))
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, p := range neonPrototypes(string(header)) {
		p.flushes = target.IsARM32()
		isOther := func(cType string) bool { return cType != "" && !neonType.MatchString(cType) }
		if !isOther(p.result) && !slices.ContainsFunc(p.parameters, isOther) && !neonExtension.MatchString(p.name) {
			name := fmt.Sprintf("%s/clang%d/%s", p.name, clang.LLVM, strings.TrimPrefix(clang.Level, "-"))
			cases = append(cases, Case{Name: name, Clang: clang, Build: p.build})
		}
	}
	return cases, nil
}

func neonPrototypes(header string) (prototypes []neonPrototype) {
	for _, match := range neonFunction.FindAllStringSubmatch(header, -1) {
		p := neonPrototype{name: match[2], result: match[1]}
		for _, parameter := range splitParameters(match[3]) {
			p.parameters = append(p.parameters, strings.Fields(parameter)[0])
		}
		prototypes = append(prototypes, p)
	}
	for _, match := range neonMacro.FindAllStringSubmatch(header, -1) {
		p := neonPrototype{name: match[1], result: match[3]}
		types := map[string]string{}
		for _, operand := range neonOperand.FindAllStringSubmatch(match[4], -1) {
			types[operand[2]] = operand[1]
		}
		for parameter := range strings.SplitSeq(match[2], ",") {
			// A macro that uses others numbers its parameters, as in __p0_12.
			p.parameters = append(p.parameters, types[parameter[:len("__p0")]])
		}
		prototypes = append(prototypes, p)
	}
	return prototypes
}

// neonValueType is the type as which a value is filled in, or read. A tuple of vectors is one long vector.
func neonValueType(cType string) Type {
	match := neonType.FindStringSubmatch(cType)
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // none reads as zero
		return n
	}
	element := Int(number(match[2]))
	if match[1] == "float" {
		element = Float(element.Bits)
	}
	return element.Times(number(match[3]) * max(number(match[4]), 1))
}

func (p neonPrototype) build() Function {
	f := Function{Rows: 100, slack: anyNaN}
	var args, statements []string
	if p.flushes {
		// In this mode, all instructions flush tiny floats to zero as those of NEON do.
		statements = append(statements, "__builtin_arm_set_fpscr(1 << 24);")
	}
	for i, cType := range p.parameters {
		name := fmt.Sprint("argument ", i)
		// The most that an intrinsic loads or stores is four registers.
		memory := Int(8).Times(64)
		switch {
		case cType != "":
			// The slot of a tuple may be less aligned than its type.
			slot := f.Input(name, neonValueType(cType), 0)
			p.choosePool(slot, i)
			const load = "%s a%d; __builtin_memcpy(&a%[2]d, in + %d, sizeof a%[2]d);"
			statements = append(statements, fmt.Sprintf(load, cType, i, slot.Offset))
			args = append(args, fmt.Sprint("a", i))
		case i == 0 && strings.HasPrefix(p.name, "vld"):
			args = append(args, fmt.Sprintf("(void *)(in + %d)", f.Input(name, memory, 0).Offset))
		case i == 0 && strings.HasPrefix(p.name, "vst"):
			args = append(args, fmt.Sprintf("(void *)(out + %d)", f.Output(name, memory, 0).Offset))
		case i == 0: // vcreate
			args = append(args, fmt.Sprintf("*(uint64_t *)(in + %d)", f.Input(name, Int(64), 0).Offset))
		default:
			args = append(args, p.constant(i))
		}
	}
	call := fmt.Sprintf("%s(%s);", p.name, strings.Join(args, ", "))
	if p.result != "" {
		slot := f.Output("result", neonValueType(p.result), 0)
		call = fmt.Sprintf("%s r = %s __builtin_memcpy(out + %d, &r, sizeof r);", p.result, call, slot.Offset)
	}
	f.Text = cFunction(append(statements, call)...)
	return f
}

var neonShift = regexp.MustCompile(`^vq?r?shl[qbhsd]?_[su]`)

// choosePool gives the operands of conversions, shifts and tables the values that matter to them.
func (p neonPrototype) choosePool(slot *Slot, index int) {
	isLast := index == len(p.parameters)-1
	switch {
	case slot.Type.Kind == Floating && (strings.HasPrefix(p.name, "vcvt") || strings.HasPrefix(p.name, "vrnd")):
		slot.pool = floatFormats[slot.Type.Bits].conversions()
	case isLast && (neonShift.MatchString(p.name) || strings.Contains(p.name, "tb")) && slot.Type.Kind == Integer:
		slot.pool = numbers(slot.Type.Bits, 0, 1, 7, 8, 15, 16, 23, 31, 32, 47, 63, 64, -1, -7, -8, -32, -64)
	}
}

// constant is a count of bits, or else the last lane of the operand before.
func (p neonPrototype) constant(index int) string {
	if strings.Contains(p.name, "_n_") {
		return "3"
	}
	lanes, _ := strconv.Atoi(neonType.FindStringSubmatch(p.parameters[index-1])[3]) // a vector's
	return strconv.Itoa(lanes - 1)
}
