package cross

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/proof/internal/rig"
)

var (
	headerFunction = regexp.MustCompile(`FunctionDecl .* (_mm_\w+) '(.*?) ?\((.*?)\)'`)
	headerMacro    = regexp.MustCompile(`#define (_mm_\w+)\(`)
	headerName     = regexp.MustCompile(`\b_mm_\w+`)
)

// prototype is an intrinsic's C type. A parameter that starts with = is an immediate argument.
type prototype struct {
	name, result string
	parameters   []string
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
		if last := len(p.parameters) - 1; last >= 0 && p.parameters[last][0] == '=' {
			name += "/" + p.parameters[last][1:]
		}
		cases = append(cases, Case{Name: fmt.Sprintf("%s/clang%d/%s", name, clang.LLVM, clang.Level[1:]), Clang: clang, Build: p.build})
	}
	return cases, nil
}

func headerPrototypes(target rig.Target, llvm rig.LLVM) ([]prototype, error) {
	dir, err := rig.Cached("headers", []any{llvm.Stamp(), target}, func(dir string) error {
		dump, _, err := rig.Command{
			Args:  target.Clang(llvm, "-fsyntax-only", "-Xclang", "-ast-dump", "-xc", "-"),
			Stdin: []byte("#include <emmintrin.h>"),
		}.Run()
		if err != nil {
			return err
		}
		resources, _, err := rig.Command{Args: target.Clang(llvm, "-print-resource-dir")}.Run()
		if err != nil {
			return err
		}
		var headers []byte
		for _, name := range []string{"xmmintrin.h", "emmintrin.h"} {
			text, err := os.ReadFile(filepath.Join(strings.TrimSpace(resources), "include", name))
			if err != nil {
				return err
			}
			headers = append(headers, text...)
		}
		return rig.Write(dir, "facts", strings.Join(headerFunction.FindAllString(dump, -1), "\n")+"\x00"+string(headers))
	})
	if err != nil {
		return nil, err
	}
	facts, err := os.ReadFile(filepath.Join(dir, "facts"))
	if err != nil {
		return nil, err
	}
	dump, headers, _ := strings.Cut(string(facts), "\x00")
	unseen := map[string]bool{}
	for _, name := range headerName.FindAllString(headers, -1) {
		unseen[name] = !slices.Contains(untestable, name)
	}
	var prototypes []prototype
	for _, match := range headerMacro.FindAllStringSubmatch(headers, -1) {
		macro, known := macros[match[1]]
		if !known {
			return nil, fmt.Errorf("clang %d has a macro %s of unknown type", llvm, match[1])
		}
		if !unseen[match[1]] {
			continue
		}
		unseen[match[1]] = false
		types := strings.Split(macro.types, ",")
		if macro.immediates == "" {
			prototypes = append(prototypes, prototype{match[1], types[0], types[1:]})
		}
		for immediate := range strings.FieldsSeq(macro.immediates) {
			prototypes = append(prototypes, prototype{match[1], types[0], append(slices.Clone(types[1:]), "="+immediate)})
		}
	}
	for _, match := range headerFunction.FindAllStringSubmatch(dump, -1) {
		if unseen[match[1]] {
			unseen[match[1]] = false
			parameters := slices.DeleteFunc(strings.Split(match[3], ", "), func(p string) bool { return p == "void" || p == "" })
			prototypes = append(prototypes, prototype{match[1], match[2], parameters})
		}
	}
	return prototypes, nil
}

// untestable has no defined result, or is the allocator of another header.
var untestable = []string{"_mm_undefined_ps", "_mm_undefined_pd", "_mm_undefined_si128", "_mm_malloc", "_mm_free"}

const (
	shuffleImmediates = "0 27 78 177 228 201 255"
	byteShifts        = "0 1 4 8 15 16 200"
	comparisons       = "0 1 2 3 4 5 6 7"
)

// macros gives the result and parameter types that the headers cannot, and the immediates to try.
var macros = map[string]struct{ types, immediates string }{
	"_mm_load_pd1":        {"__m128d,const double *", ""},
	"_mm_prefetch":        {"void,const char *", "0 1 2 3"},
	"_mm_extract_pi16":    {"int,__m64", "0 1 2 3"},
	"_mm_insert_pi16":     {"__m64,__m64,int", "0 1 2 3"},
	"_mm_shuffle_pi16":    {"__m64,__m64", shuffleImmediates},
	"_mm_shuffle_ps":      {"__m128,__m128,__m128", shuffleImmediates},
	"_mm_shuffle_pd":      {"__m128d,__m128d,__m128d", "0 1 2 3"},
	"_mm_shuffle_epi32":   {"__m128i,__m128i", shuffleImmediates},
	"_mm_shufflelo_epi16": {"__m128i,__m128i", shuffleImmediates},
	"_mm_shufflehi_epi16": {"__m128i,__m128i", shuffleImmediates},
	"_mm_slli_si128":      {"__m128i,__m128i", byteShifts},
	"_mm_bslli_si128":     {"__m128i,__m128i", byteShifts},
	"_mm_srli_si128":      {"__m128i,__m128i", byteShifts},
	"_mm_bsrli_si128":     {"__m128i,__m128i", byteShifts},
	"_mm_extract_epi16":   {"int,__m128i", "0 3 7"},
	"_mm_insert_epi16":    {"__m128i,__m128i,int", "0 3 7"},
	"_mm_cmp_ps":          {"__m128,__m128,__m128", comparisons},
	"_mm_cmp_ss":          {"__m128,__m128,__m128", comparisons},
	"_mm_cmp_pd":          {"__m128d,__m128d,__m128d", comparisons},
	"_mm_cmp_sd":          {"__m128d,__m128d,__m128d", comparisons},
}

func (p prototype) usesMMX() bool {
	return p.name == "_mm_empty" || p.result == "__m64" || slices.Contains(p.parameters, "__m64")
}

var (
	laneWidth = regexp.MustCompile(`p[iu](8|16|32|64)`)
	shiftName = regexp.MustCompile(`^_mm_s(ll|rl|ra)i?_`)
)

// valueType is how we fill, or read, a value of a C type.
func (p prototype) valueType(c string) Type {
	bits := 16
	if match := laneWidth.FindStringSubmatch(p.name); match != nil {
		bits = map[string]int{"8": 8, "16": 16, "32": 32, "64": 64}[match[1]]
	}
	return map[string]Type{
		"__m128": Float(32).Times(4), "__m128d": Float(64).Times(2), "__m128i": Int(bits).Times(128 / bits), "__m64": Int(bits).Times(64 / bits),
		"float": Float(32), "double": Float(64), "char": Int(8), "short": Int(16), "int": Int(32), "unsigned int": Int(32), "long long": Int(64),
	}[c]
}

func (p prototype) build() Function {
	f := Function{Rows: 200}
	// A NaN's payload is open only where clang uses plain IR arithmetic.
	if regexp.MustCompile(`^_mm_(add|sub|mul|div|sqrt|cvt)`).MatchString(p.name) {
		f.slack = anyNaN
	}
	var args []string
	for i, c := range p.parameters {
		name := fmt.Sprint("argument ", i)
		switch {
		case c[0] == '=':
			args = append(args, c[1:])
		case strings.Contains(c, "const"):
			args = append(args, fmt.Sprintf("(void *)(in + %d)", f.Input(name, Float(32).Times(4), 0).Offset))
		case strings.HasSuffix(c, "*"):
			args = append(args, fmt.Sprintf("(void *)(out + %d)", f.Output(name, Int(8).Times(16), 0).Offset))
		default:
			slot := f.Input(name, p.valueType(c), 0)
			if i == 1 && shiftName.MatchString(p.name) {
				slot.Type = Int(min(64, slot.Type.totalBits())).Times(slot.Type.totalBits() / 64)
				slot.valueBits, slot.pool = slot.Type.Bits, numbers(slot.Type.Bits, 0, 1, 7, 15, 16, 31, 32, 63, 64, 255, 256, 1<<32, -1)
			} else if slot.Type.Kind == Floating && strings.HasPrefix(p.name, "_mm_cvt") {
				slot.pool = floatFormats[slot.Type.Bits].conversions()
			}
			args = append(args, fmt.Sprintf("*(%s *)(in + %d)", c, slot.Offset))
		}
	}
	statement := fmt.Sprintf("%s(%s);", p.name, strings.Join(args, ", "))
	switch {
	case p.name == "_mm_setcsr" || p.name == "_mm_getcsr":
		// Only the rounding mode is set and read: the sticky flags depend on what ran before.
		f = Function{}
		f.Input("mode", Int(32), 0).pool = numbers(32, 0, 0x2000, 0x4000, 0x6000)
		f.Output("mode", Int(32), 0)
		statement = "unsigned old = _mm_getcsr(); _mm_setcsr(old | *(int *)in); *(int *)out = _mm_getcsr() & ~63; _mm_setcsr(old);"
	case p.result != "void":
		statement = fmt.Sprintf("*(%s *)(out + %d) = %s", p.result, f.Output("result", p.valueType(p.result), 0).Offset, statement)
	}
	if p.usesMMX() {
		statement += " _mm_empty();"
	}
	f.Text = "void FN(char *out, char *in) { " + statement + " }\n"
	return f
}
