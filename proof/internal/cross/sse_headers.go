package cross

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/sz/proof/internal/rig"
)

// baseline stands for the features of the headers that need none beyond SSE2.
const baseline = "sse2"

// headerFeatures has the headers under proof, with the features that their intrinsics need.
var headerFeatures = map[string]string{
	"mmintrin.h": baseline, "xmmintrin.h": baseline, "emmintrin.h": baseline,
	"pmmintrin.h": "sse3", "tmmintrin.h": "ssse3", "smmintrin.h": "sse4.2", "crc32intrin.h": "crc32",
	"popcntintrin.h": "popcnt", "lzcntintrin.h": "lzcnt", "bmiintrin.h": "bmi", "bmi2intrin.h": "bmi2",
	"adxintrin.h": "adx", "adcintrin.h": "adx",
	"__wmmintrin_aes.h": "aes", "__wmmintrin_pclmul.h": "pclmul", "shaintrin.h": "sha",
	"avxintrin.h": "avx", "avx2intrin.h": "avx2", "f16cintrin.h": "f16c", "fmaintrin.h": "fma",
	"vaesintrin.h": "vaes,avx2", "vpclmulqdqintrin.h": "vpclmulqdq",
	"gfniintrin.h": "gfni,avx", "avxvnniintrin.h": "avxvnni",
}

var (
	lineMarker     = regexp.MustCompile(`^# \d+ "(?:.*/)?([^/]*)"`)
	attribute      = regexp.MustCompile(`__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)`)
	headerFunction = regexp.MustCompile(`(?:static\s+_*inline_*\s+)+([\w\s]+?)\s+(_\w+)\s*\(([^)]*)\)\s*\{`)
	headerMacro    = regexp.MustCompile(`(?m)^#define (_mm\w+|_cvtss_sh|__lzcnt\d+)\(`)
	parameterName  = regexp.MustCompile(`\s*\b__\w+$`)
	// untestable matches the intrinsics whose results are in part undefined, those that need privileges, and AVX-512's.
	untestable = regexp.MustCompile(`undefined|cast\w+128_\w+256|_mm_monitor|_mm_mwait|512|_maskz?_gf`)
)

// parsedHeaders keeps what headerPrototypes has found, which several proofs ask for at each level.
var parsedHeaders sync.Map

// headerPrototypes returns the prototype of each intrinsic in one clang's headers. Those of the
// functions come from the headers' text, and those of the macros from a table.
func headerPrototypes(target rig.Target, llvm rig.LLVM) (prototypes []prototype, err error) {
	key := fmt.Sprint(target.Name, llvm)
	if known, ok := parsedHeaders.Load(key); ok {
		return known.([]prototype), nil
	}
	headers, err := readHeaders(target, llvm)
	if err != nil {
		return nil, err
	}
	for header, text := range headers {
		found := functionPrototypes(text)
		for _, match := range headerMacro.FindAllStringSubmatch(text, -1) {
			m, isKnown := findMacro(match[1])
			switch {
			case isKnown:
				found = append(found, m.prototypes(match[1])...)
			case !untestable.MatchString(match[1]):
				return nil, fmt.Errorf("clang %d has a macro %s of unknown type", llvm, match[1])
			}
		}
		for _, p := range found {
			p.features = headerFeatures[header]
			if !untestable.MatchString(p.name) {
				prototypes = append(prototypes, p)
			}
		}
	}
	slices.SortStableFunc(prototypes, func(a, b prototype) int { return strings.Compare(a.name, b.name) })
	parsedHeaders.Store(key, prototypes)
	return prototypes, nil
}

func functionPrototypes(text string) (prototypes []prototype) {
	for _, match := range headerFunction.FindAllStringSubmatch(attribute.ReplaceAllString(text, " "), -1) {
		p := prototype{name: match[2], result: match[1]}
		for _, parameter := range splitParameters(strings.Join(strings.Fields(match[3]), " ")) {
			cType := parameterName.ReplaceAllString(parameter, "")
			if !strings.HasSuffix(cType, "*") {
				cType = strings.TrimSpace(strings.ReplaceAll(cType, "const", ""))
			}
			p.parameters = append(p.parameters, cType)
		}
		prototypes = append(prototypes, p)
	}
	return prototypes
}

func splitParameters(list string) []string {
	if list == "" || list == "void" {
		return nil
	}
	return strings.Split(list, ", ")
}

// readHeaders returns the preprocessed text of each header under proof, with its macros' definitions.
func readHeaders(target rig.Target, llvm rig.LLVM) (map[string]string, error) {
	dir, err := rig.Cached("immintrin", []any{llvm.Stamp(), target}, func(dir string) error {
		args := target.Clang(llvm, "-E", "-dD", "-include", "immintrin.h", "-xc", os.DevNull, "-o", "all")
		return rig.Run(dir, args...)
	})
	if err != nil {
		return nil, err
	}
	all, err := os.ReadFile(filepath.Join(dir, "all"))
	if err != nil {
		return nil, err
	}
	lines := map[string][]string{}
	var header string
	for line := range strings.Lines(string(all)) {
		if match := lineMarker.FindStringSubmatch(line); match != nil {
			header = match[1]
		} else if headerFeatures[header] != "" {
			lines[header] = append(lines[header], line)
		}
	}
	headers := map[string]string{}
	for header := range lines {
		headers[header] = strings.Join(lines[header], "")
	}
	return headers, nil
}
