package cross

// The cases for SSE are C, since each version of clang lowers the headers' intrinsics to other IR.
// Each is one call, made from the intrinsic's prototype. For example:
//
//	void FN(char *out, char *in) { *(__m128 *)(out + 0) = _mm_sqrt_ps(*(__m128 *)(in + 0)); }

import (
	"fmt"
	"path"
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
	// features is those of the function that calls it, with commas.
	features string
}

// SSE returns cases for every intrinsic in one clang's mmintrin.h, xmmintrin.h and emmintrin.h.
func SSE(target rig.Target, clang rig.LLC) (cases []Case, err error) {
	prototypes, err := headerPrototypes(target, clang.LLVM)
	for _, p := range prototypes {
		if p.features == baseline {
			cases = append(cases, p.asCase(clang))
		}
	}
	return cases, err
}

// Extensions returns cases for the intrinsics of the later headers, each in a function with the features that it needs.
// At -O2 those that need no AVX2, from SSE's on, also come in a function that has it, since their code differs there.
func Extensions(target rig.Target, clang rig.LLC) (cases []Case, err error) {
	prototypes, err := headerPrototypes(target, clang.LLVM)
	for _, p := range prototypes {
		if p.features != baseline {
			cases = append(cases, p.asCase(clang))
		}
		if clang.Level == "-O2" && strings.HasPrefix(p.name, "_mm") && !strings.Contains(p.features, "avx2") {
			p.features += ",avx2"
			cases = append(cases, p.asCase(clang))
		}
	}
	return cases, err
}

func (p prototype) asCase(clang rig.LLC) Case {
	set := strings.ReplaceAll(p.features, ",", "+")
	if p.features == baseline {
		set = "sse"
		if p.usesMMX() {
			set = "mmx"
		}
	}
	compiler := fmt.Sprintf("clang%d/%s", clang.LLVM, strings.TrimPrefix(clang.Level, "-"))
	return Case{Name: path.Join(set, p.name, p.immediate, compiler), Clang: clang, Build: p.build}
}

func (p prototype) usesMMX() bool {
	return p.name == "_mm_empty" || p.result == "__m64" || slices.Contains(p.parameters, "__m64")
}

var (
	laneWidth = regexp.MustCompile(`p[iu](8|16|32|64)`)
	shiftName = regexp.MustCompile(`^_mm(256)?_s(ll|rl|ra)i?_`)
	// takesBitCounts matches where the operands after the first count bits, or give a field of them.
	takesBitCounts = regexp.MustCompile(`_s(ll|rl|ra)v_|bextr|bzhi`)
	// plainArithmetic matches where clang uses plain IR arithmetic, or the operands may be swapped. Either leaves a
	// NaN's payload open.
	plainArithmetic = regexp.MustCompile(`^_(mm_|mm256_)?(add|sub|mul|div|sqrt|cvt|fn?m)`)
	converts        = regexp.MustCompile(`cvt|round|ceil|floor`)
)

// valueType returns the type as which a value of a C type is filled in, or read.
func (p prototype) valueType(cType string) Type {
	laneBits := 16
	if match := laneWidth.FindStringSubmatch(p.name); match != nil {
		laneBits, _ = strconv.Atoi(match[1]) // the pattern matches only numbers
	}
	types := map[string]Type{
		"__m256":    Float(32).Times(8),
		"__m256d":   Float(64).Times(4),
		"__m256i":   Int(laneBits).Times(256 / laneBits),
		"__m128":    Float(32).Times(4),
		"__m128d":   Float(64).Times(2),
		"__m128i":   Int(laneBits).Times(128 / laneBits),
		"__m64":     Int(laneBits).Times(64 / laneBits),
		"float":     Float(32),
		"double":    Float(64),
		"char":      Int(8),
		"short":     Int(16),
		"int":       Int(32),
		"long long": Int(64),
	}
	return types[strings.TrimPrefix(cType, "unsigned ")]
}

// atOffset is the C expression for a value in a buffer, which is aligned to only 16 bytes.
func atOffset(cType, buffer string, slot *Slot) string {
	if strings.HasPrefix(cType, "__m256") {
		cType += "_u"
	}
	return fmt.Sprintf("*(%s *)(%s + %d)", cType, buffer, slot.Offset)
}

func (p prototype) build() Function {
	if p.name == "_mm_setcsr" || p.name == "_mm_getcsr" {
		return p.controlRegisterFunction()
	}
	f := Function{Rows: 100}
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
		statement = atOffset(p.result, "out", slot) + " = " + statement
	}
	if p.usesMMX() {
		statement += " _mm_empty();"
	}
	f.Text = p.targetAttribute() + cFunction(statement)
	return f
}

func (p prototype) targetAttribute() string {
	return fmt.Sprintf("__attribute__((target(%q))) ", p.features)
}

// addArgument adds the slot for a parameter to f, and returns the C expression that passes it.
func (p prototype) addArgument(f *Function, index int) string {
	name := fmt.Sprint("argument ", index)
	cType := p.parameters[index]
	switch {
	case gatherName.MatchString(p.name) && strings.HasSuffix(cType, "*"): // the middle of a table
		slot := f.Input(name, Float(64).Times(16), 0)
		return fmt.Sprintf("(void *)(in + %d)", slot.Offset+slot.Type.size()/2)
	case strings.Contains(cType, "const") || p.name == "_mm_stream_load_si128": // a pointer to read from
		slot := f.Input(name, Float(32).Times(p.vectorBytes()/4), 0)
		return fmt.Sprintf("(void *)(in + %d)", slot.Offset)
	case strings.HasSuffix(cType, "*"): // a pointer to write to
		slot := f.Output(name, Int(8).Times(p.vectorBytes()), 0)
		return fmt.Sprintf("(void *)(out + %d)", slot.Offset)
	}
	slot := f.Input(name, p.valueType(cType), 0)
	p.choosePool(slot, index)
	return atOffset(cType, "in", slot)
}

func (p prototype) vectorBytes() int {
	if strings.HasPrefix(p.name, "_mm256") {
		return 32
	}
	return 16
}

// choosePool gives counts, indices, strings and the operands of conversions the values that matter to them.
func (p prototype) choosePool(slot *Slot, index int) {
	switch gather := gatherName.FindStringSubmatch(p.name); {
	case gather != nil && index > 0 && strings.HasSuffix(p.parameters[index-1], "*"):
		slot.valueBits, _ = strconv.Atoi(gather[3]) // the pattern matches only numbers
		slot.Type = Int(slot.valueBits).Times(slot.Type.totalBits() / slot.valueBits)
		slot.pool = numbers(slot.valueBits, -8, -3, -1, 0, 1, 2, 5, 7)
	case index > 0 && takesBitCounts.MatchString(p.name):
		slot.pool = numbers(slot.Type.Bits, 0, 1, 7, 31, 32, 63, 64, 256, 0x0804, 0x2010, 0xff1f, 1<<32, -1)
	case strings.Contains(p.name, "str") && slot.Type.Lanes == 0:
		slot.pool = numbers(32, -20, -3, 0, 1, 7, 8, 15, 16, 20)
	case strings.Contains(p.name, "istr") || strings.Contains(p.name, "estr"):
		slot.pool = numbers(16, 0, 0x61, 0x6161, 0x6261, 0x6162, 0x6363, 0x7a61, 0x6180, 0x6262, 0x6463, 0x6364)
	case index == 1 && shiftName.MatchString(p.name):
		// A shift's count is an int, or 64 bits of a vector, whatever the width of the lanes.
		total := slot.Type.totalBits()
		slot.Type = Int(min(64, total)).Times(total / 64)
		slot.valueBits = slot.Type.Bits
		slot.pool = numbers(slot.Type.Bits, 0, 1, 7, 15, 16, 31, 32, 63, 64, 255, 256, 1<<32, -1)
	case slot.Type.Kind == Floating && converts.MatchString(p.name):
		slot.pool = floatFormats[slot.Type.Bits].conversions()
	}
}

// controlRegisterFunction tests _mm_setcsr and _mm_getcsr together. It sets and reads only the
// rounding mode, since the sticky flags depend on what ran before.
func (p prototype) controlRegisterFunction() Function {
	var f Function
	mode := f.Input("mode", Int(32), 0)
	mode.pool = numbers(32, 0, 0x2000, 0x4000, 0x6000)
	f.Output("mode", Int(32), 0)
	f.Text = p.targetAttribute() + cFunction(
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
