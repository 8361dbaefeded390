package cross

// The cases for SSE are C, since each version of clang lowers the headers' intrinsics to other IR.
// Each is one call, made from the intrinsic's prototype. For example:
//
//	void FN(char *out, char *in) { *(__m128 *)(out + 0) = _mm_sqrt_ps(*(__m128 *)(in + 0)); }

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// prototype is an intrinsic's name and C types.
type prototype struct {
	name, result string
	parameters   []string
	// immediate, if set, is the value of one more argument, which must be a constant.
	immediate string
}

// SSE returns cases for every intrinsic in one clang's xmmintrin.h and emmintrin.h.
func SSE(target rig.Target, clang rig.LLC) ([]Case, error) {
	prototypes, err := headerPrototypes(target, clang.LLVM)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, p := range prototypes {
		name := "sse/" + p.name
		if p.usesMMX() {
			name = "mmx/" + p.name
		}
		if p.immediate != "" {
			name += "/" + p.immediate
		}
		name += fmt.Sprintf("/clang%d/%s", clang.LLVM, strings.TrimPrefix(clang.Level, "-"))
		cases = append(cases, Case{Name: name, Clang: clang, Build: p.build})
	}
	return cases, nil
}

func (p prototype) usesMMX() bool {
	return p.name == "_mm_empty" || p.result == "__m64" || slices.Contains(p.parameters, "__m64")
}

var (
	laneWidth = regexp.MustCompile(`p[iu](8|16|32|64)`)
	shiftName = regexp.MustCompile(`^_mm_s(ll|rl|ra)i?_`)
	// plainArithmetic matches where clang uses plain IR arithmetic, which leaves a NaN's payload open.
	plainArithmetic = regexp.MustCompile(`^_mm_(add|sub|mul|div|sqrt|cvt)`)
)

// valueType returns the type as which a value of a C type is filled in, or read.
func (p prototype) valueType(cType string) Type {
	laneBits := 16
	if match := laneWidth.FindStringSubmatch(p.name); match != nil {
		laneBits, _ = strconv.Atoi(match[1]) // the pattern matches only numbers
	}
	types := map[string]Type{
		"__m128":       Float(32).Times(4),
		"__m128d":      Float(64).Times(2),
		"__m128i":      Int(laneBits).Times(128 / laneBits),
		"__m64":        Int(laneBits).Times(64 / laneBits),
		"float":        Float(32),
		"double":       Float(64),
		"char":         Int(8),
		"short":        Int(16),
		"int":          Int(32),
		"unsigned int": Int(32),
		"long long":    Int(64),
	}
	return types[cType]
}

func (p prototype) build() Function {
	if p.name == "_mm_setcsr" || p.name == "_mm_getcsr" {
		return controlRegisterFunction()
	}
	f := Function{Rows: 200}
	if plainArithmetic.MatchString(p.name) {
		f.slack = anyNaN
	}
	var args []string
	for i := range p.parameters {
		args = append(args, p.addArgument(&f, i))
	}
	if p.immediate != "" {
		args = append(args, p.immediate)
	}
	statement := fmt.Sprintf("%s(%s);", p.name, strings.Join(args, ", "))
	if p.result != "void" {
		slot := f.Output("result", p.valueType(p.result), 0)
		statement = fmt.Sprintf("*(%s *)(out + %d) = %s", p.result, slot.Offset, statement)
	}
	if p.usesMMX() {
		statement += " _mm_empty();"
	}
	f.Text = cFunction(statement)
	return f
}

// addArgument adds the slot for a parameter to f, and returns the C expression that passes it.
func (p prototype) addArgument(f *Function, index int) string {
	name := fmt.Sprint("argument ", index)
	cType := p.parameters[index]
	switch {
	case strings.Contains(cType, "const"): // a pointer to read from
		slot := f.Input(name, Float(32).Times(4), 0)
		return fmt.Sprintf("(void *)(in + %d)", slot.Offset)
	case strings.HasSuffix(cType, "*"): // a pointer to write to
		slot := f.Output(name, Int(8).Times(16), 0)
		return fmt.Sprintf("(void *)(out + %d)", slot.Offset)
	}
	slot := f.Input(name, p.valueType(cType), 0)
	switch {
	case index == 1 && shiftName.MatchString(p.name):
		// A shift's count is an int, or 64 bits of a vector, whatever the width of the lanes.
		total := slot.Type.totalBits()
		slot.Type = Int(min(64, total)).Times(total / 64)
		slot.valueBits = slot.Type.Bits
		slot.pool = numbers(slot.Type.Bits, 0, 1, 7, 15, 16, 31, 32, 63, 64, 255, 256, 1<<32, -1)
	case slot.Type.Kind == Floating && strings.HasPrefix(p.name, "_mm_cvt"):
		slot.pool = floatFormats[slot.Type.Bits].conversions()
	}
	return fmt.Sprintf("*(%s *)(in + %d)", cType, slot.Offset)
}

// controlRegisterFunction tests _mm_setcsr and _mm_getcsr together. It sets and reads only the
// rounding mode, since the sticky flags depend on what ran before.
func controlRegisterFunction() Function {
	var f Function
	mode := f.Input("mode", Int(32), 0)
	mode.pool = numbers(32, 0, 0x2000, 0x4000, 0x6000)
	f.Output("mode", Int(32), 0)
	f.Text = cFunction(
		"unsigned old = _mm_getcsr();",
		"_mm_setcsr(old | *(int *)in);",
		"*(int *)out = _mm_getcsr() & ~63;",
		"_mm_setcsr(old);",
	)
	return f
}

func cFunction(statements ...string) string {
	return "void FN(char *out, char *in) { " + strings.Join(statements, " ") + " }\n"
}
