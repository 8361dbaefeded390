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

// headerPrototypes returns the prototype of each intrinsic in one clang's SSE headers. Those of the
// functions come from clang's syntax tree, and those of the macros from a table.
func headerPrototypes(target rig.Target, llvm rig.LLVM) ([]prototype, error) {
	declarations, headers, err := readHeaders(target, llvm)
	if err != nil {
		return nil, err
	}
	// wanted holds the names in the headers that have no prototype yet.
	wanted := map[string]bool{}
	for _, name := range headerName.FindAllString(headers, -1) {
		wanted[name] = !slices.Contains(untestable, name)
	}
	var prototypes []prototype
	for _, match := range headerMacro.FindAllStringSubmatch(headers, -1) {
		name := match[1]
		m, known := macros[name]
		if !known {
			return nil, fmt.Errorf("clang %d has a macro %s of unknown type", llvm, name)
		}
		if wanted[name] {
			wanted[name] = false
			prototypes = append(prototypes, m.prototypes(name)...)
		}
	}
	for _, match := range headerFunction.FindAllStringSubmatch(declarations, -1) {
		p := prototype{name: match[1], result: match[2], parameters: splitParameters(match[3])}
		if wanted[p.name] {
			wanted[p.name] = false
			prototypes = append(prototypes, p)
		}
	}
	return prototypes, nil
}

func splitParameters(list string) []string {
	if list == "" || list == "void" {
		return nil
	}
	return strings.Split(list, ", ")
}

// factSeparator divides the cached file: the declarations come before it, and the headers after.
const factSeparator = "\x00"

// readHeaders returns the lines of clang's syntax tree that declare intrinsics, and the headers' text.
func readHeaders(target rig.Target, llvm rig.LLVM) (declarations, headers string, err error) {
	dir, err := rig.Cached("headers", []any{llvm.Stamp(), target}, func(dir string) error {
		return writeHeaderFacts(dir, target, llvm)
	})
	if err != nil {
		return "", "", err
	}
	facts, err := os.ReadFile(filepath.Join(dir, "facts"))
	if err != nil {
		return "", "", err
	}
	declarations, headers, _ = strings.Cut(string(facts), factSeparator)
	return declarations, headers, nil
}

func writeHeaderFacts(dir string, target rig.Target, llvm rig.LLVM) error {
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
	declarations := strings.Join(headerFunction.FindAllString(dump, -1), "\n")
	return rig.Write(dir, "facts", declarations+factSeparator+string(headers))
}

// untestable lists the intrinsics that have no defined result, and the allocator of another header.
var untestable = []string{"_mm_undefined_ps", "_mm_undefined_pd", "_mm_undefined_si128", "_mm_malloc", "_mm_free"}

const (
	shuffleImmediates = "0 27 78 177 228 201 255"
	byteShifts        = "0 1 4 8 15 16 200"
	comparisons       = "0 1 2 3 4 5 6 7"
)

// macro describes an intrinsic that is a macro, and so has no types in the headers.
type macro struct {
	// types are the result's and the parameters', separated by commas.
	types string
	// immediates are the values to try for a last, constant argument, separated by spaces.
	immediates string
}

// prototypes returns one prototype for each immediate, or just one if the macro takes none.
func (m macro) prototypes(name string) []prototype {
	types := strings.Split(m.types, ",")
	p := prototype{name: name, result: types[0], parameters: types[1:]}
	if m.immediates == "" {
		return []prototype{p}
	}
	var all []prototype
	for immediate := range strings.FieldsSeq(m.immediates) {
		p.immediate = immediate
		all = append(all, p)
	}
	return all
}

var macros = map[string]macro{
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
