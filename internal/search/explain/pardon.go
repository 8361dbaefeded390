package explain

import (
	"context"
	"regexp"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/words"
)

// An offence is what a flag pardons, in words that follow "the program".
type offence string

// The offences.
const (
	overflow        offence = "overflows a signed integer"
	pointerOverflow offence = "overflows a pointer"
	nullPointer     offence = "uses a null pointer"
	aliasing        offence = "breaks the rules of aliasing"
	uninitialised   offence = "reads a variable before it is set"
	floatCast       offence = "converts a float that is out of range"
	invalidEnum     offence = "has an enum that is out of range"
	missingReturn   offence = "leaves a function without a value"
	outOfBounds     offence = "indexes an array out of bounds"
	restrictPointer offence = "breaks the promise of a restrict pointer"
	overlap         offence = "passes arguments that overlap, and changes one"
	deadObject      offence = "uses an object outside its lifetime"
	endlessLoop     offence = "has an endless loop that does nothing"
	foldedProduct   offence = "counts on each product being rounded, even in a constant"
	dataRace        offence = "shares memory between threads without a lock"
	floatState      offence = "counts on floating-point exceptions or rounding modes, and has not told the compiler"
	ownLibrary      offence = "defines a function of the C library, and has not told the compiler"
	// disproved stands for a licence whose converse does not break the good side.
	disproved offence = "depends on that flag"
	// licence is no offence: the flag takes back a freedom that the bad side has been given.
	licence offence = ""
)

// A pardon is a flag that defines what the language leaves undefined, or that takes back a licence.
type pardon struct {
	flag    string
	offence offence
	// applies says whether a compiler knows the flag, and could be changed by it.
	applies func(setting) bool
	// isRare is set if it is tried alone only when all the pardons together are a cure.
	isRare bool
}

// A setting is the compiler that reads the culprit's source, with what it reads and its target.
type setting struct {
	build.Compiler
	language *program.Language
	target   *platform.Target
	// hasFloatState is set if the program calls a floatStateFunction, and definesBuiltins if the culprit is a
	// builtinFunction. Their pardons change so much code that they would often cure any other program by luck.
	hasFloatState, definesBuiltins bool
}

var (
	floatStateFunction = regexp.MustCompile(`fe(testexcept|enableexcept|getexceptflag|setround|[gs]etenv|holdexcept)`)
	// The optimiser may replace the body of one of these by a call of itself, or of another.
	builtinFunction = regexp.MustCompile(`^(mem(set|cpy|move|chr|cmp)|str(len|cpy|chr)|bzero|[cm]alloc|sincos.?)$`)
)

func (s setting) has(prefixes ...string) bool { return words.AnyHasPrefix(s.Flags, prefixes...) }

func (s setting) isC() bool { return (s.GCC || s.Clang) && s.language != program.Fortran }

func (s setting) isCXX() bool { return s.isC() && s.language == program.CXX }

func (s setting) isFortran() bool { return s.GCC && s.language == program.Fortran }

func (s setting) isGCCOrClang() bool { return s.GCC || s.Clang }

// mayFuse reports whether the machine may have a fused multiply-add.
func (s setting) mayFuse() bool {
	isX86 := s.target == platform.X8664 || s.target == platform.X8632
	return s.isGCCOrClang() && (!isX86 || s.has("-mfma", "-march=", "-mavx512"))
}

// fusesConstants reports whether only folding can fuse. A cure is then more likely to be luck.
func (s setting) fusesConstants() bool { return s.Clang && !s.mayFuse() }

// under applies to a compiler that has been given one of the flags.
func under(flags ...string) func(setting) bool {
	return func(s setting) bool { return s.has(flags...) }
}

// inFastMath is under for flags that -ffast-math implies.
func inFastMath(flags ...string) func(setting) bool {
	return under(append(flags, "-ffast-math", "-Ofast", "-ffp-model=")...)
}

const unsafeMath = "-funsafe-math-optimizations"

var pardons = []pardon{
	{"-fno-strict-aliasing", aliasing, setting.isGCCOrClang, false},
	{"-fwrapv", overflow, setting.isGCCOrClang, false},
	{"-fno-delete-null-pointer-checks", nullPointer, setting.isC, false},
	{"-ftrivial-auto-var-init=zero", uninitialised, func(s setting) bool { return s.isC() && !s.isOldClang() }, false},
	{"-ftrivial-auto-var-init=pattern", uninitialised, setting.isC, false},
	{"-finit-local-zero", uninitialised, setting.isFortran, false},
	// No sanitizer sees an overlap. But only this analysis draws on Fortran's promise that there is none.
	{"-fno-tree-pta", overlap, setting.isFortran, false},
	{"-ftrapping-math", floatState, func(s setting) bool { return s.hasFloatState && s.isC() }, false},
	{"-frounding-math", floatState, func(s setting) bool { return s.hasFloatState && s.isC() }, false},
	{"-fno-builtin", ownLibrary, func(s setting) bool { return s.definesBuiltins && s.isC() }, false},

	{"-fwrapv-pointer", pointerOverflow, func(s setting) bool { return s.isC() && (s.GCC || s.Version >= 20) }, true},
	{"-fno-aggressive-loop-optimizations", outOfBounds, func(s setting) bool { return s.GCC }, true},
	{"-fno-strict-float-cast-overflow", floatCast, func(s setting) bool { return s.Clang }, true},
	{"-fno-strict-enums", invalidEnum, under("-fstrict-enums"), true},
	{"-fno-strict-return", missingReturn, func(s setting) bool { return s.isCXX() && s.Clang }, true},
	{"-fno-lifetime-dse", deadObject, func(s setting) bool { return s.isCXX() && s.GCC }, true},
	{"-fno-finite-loops", endlessLoop, setting.isC, true},
	{"-Drestrict=", restrictPointer, func(s setting) bool { return s.isC() && !s.isCXX() }, true},
	{"-D__restrict=", restrictPointer, setting.isC, true},
	{"-D__restrict__=", restrictPointer, setting.isC, true},
	{"-fno-automatic", uninitialised, setting.isFortran, true},
	{"-fno-allow-store-data-races", dataRace, setting.mayInventStores, true},
	{"-ffp-contract=off", foldedProduct, setting.fusesConstants, true},

	{"-ffp-contract=off", licence, setting.mayFuse, false},
	{"-fno-fast-math", licence, inFastMath(), false},
	{"-fno-finite-math-only", licence, inFastMath("-ffinite-math-only"), false},
	{"-fno-associative-math", licence, inFastMath(unsafeMath, "-fassociative-math"), false},
	{"-fno-reciprocal-math", licence, inFastMath(unsafeMath, "-freciprocal-math"), false},
	{"-fsigned-zeros", licence, inFastMath(unsafeMath, "-fno-signed-zeros"), false},
	{"-fno-unsafe-math-optimizations", licence, under(unsafeMath), false},
	{"-fmath-errno", licence, under("-fno-math-errno"), false},
	{"-fno-cx-limited-range", licence, under("-fcx-limited-range"), false},
	{"-fprotect-parens", licence, func(s setting) bool { return s.isFortran() && s.has("-Ofast") }, false},
	{"-ffloat-store", licence, func(s setting) bool { return s.GCC && s.usesX87() }, false},
	{"-fno-merge-all-constants", licence, under("-fmerge-all-constants"), false},
	{"-fsigned-char", licence, under("-funsigned-char"), false},
	{"-funsigned-char", licence, under("-fsigned-char"), false},
	{"-Coverflow-checks=on", licence, func(s setting) bool { return s.Rustc }, false},
	{"-Cdebug-assertions=on", licence, func(s setting) bool { return s.Rustc }, false},
}

// converses are known for the licences that change the program's meaning at every level of optimisation. Their
// cure is luck unless the converse breaks the good side.
var converses = map[string]string{
	"-fsigned-char":         "-funsigned-char",
	"-funsigned-char":       "-fsigned-char",
	"-Coverflow-checks=on":  "-Coverflow-checks=off",
	"-Cdebug-assertions=on": "-Cdebug-assertions=off",
}

func (s setting) mayInventStores() bool { return s.GCC && s.has("-Ofast", "-fallow-store-data-races") }

// isOldClang reports whether it is one that has no plain flag to fill variables with zeros.
func (s setting) isOldClang() bool { return s.Clang && s.Version < 16 }

// usesX87 reports whether floating point has more precision in registers than in memory.
func (s setting) usesX87() bool {
	return s.has("-mfpmath=387") || s.target == platform.X8632 && !s.has("-mfpmath=sse")
}

// pardonResults are what the pardons have shown.
type pardonResults struct {
	// curing are those that each cure the failure.
	curing []pardon
	// cureTogether is set if those for undefined behaviour do, all at once.
	cureTogether bool
}

// cure returns the flag that cures the failure by pardoning one of the offences, or "".
func (t pardonResults) cure(offences ...offence) string {
	for _, p := range t.curing {
		if slices.Contains(offences, p.offence) {
			return p.flag
		}
	}
	return ""
}

// soleOffence returns the first pardon that cures, if all that do are for one offence.
func (t pardonResults) soleOffence() (pardon, bool) {
	if len(t.curing) == 0 {
		return pardon{}, false
	}
	first := t.curing[0]
	return first, !slices.ContainsFunc(t.curing, func(p pardon) bool { return p.offence != first.offence })
}

// tryPardons compiles the culprit with each that applies.
func (d *diagnosis) tryPardons(ctx context.Context, s setting) (t pardonResults, _ error) {
	candidates := slices.DeleteFunc(slices.Clone(pardons), func(p pardon) bool { return !p.applies(s) })
	var together []string
	for _, p := range slices.Backward(candidates) { // of two values of a flag, the first is to win
		if p.offence != licence {
			together = append(together, p.flag)
		}
	}
	fails, err := d.variantFails(ctx, "the culprit with every pardon", build.Variant{Flags: together})
	if err := onlyFatal(ctx, err); err != nil {
		return t, err
	}
	t.cureTogether = err == nil && !fails
	for _, p := range candidates {
		if p.isRare && fails {
			continue
		}
		cured, err := d.cures(ctx, p.flag)
		if err != nil {
			return t, err
		}
		if !cured {
			continue
		}
		if converse, ok := converses[p.flag]; ok {
			matters, err := d.failsOnlyWith(ctx, "the good side", build.GoodSide, nil, converse)
			if err := onlyFatal(ctx, err); err != nil {
				return t, err
			}
			if !matters {
				p.offence = disproved
			}
		}
		t.curing = append(t.curing, p)
	}
	return t, nil
}

// findingKinds tell from UBSan's words which pardons would cure a failure that a finding causes.
var findingKinds = []struct {
	text     *regexp.Regexp
	offences []offence
}{
	{regexp.MustCompile(`signed integer overflow|negation of`), []offence{overflow}},
	{regexp.MustCompile(`pointer index expression|offset (to|from) 0x`), []offence{pointerOverflow, overflow}},
	{regexp.MustCompile(`null pointer`), []offence{nullPointer}},
}

// offences returns those whose pardon defines what the finding reports. For most findings no flag does.
func (f finding) offences() []offence {
	for _, kind := range findingKinds {
		if kind.text.MatchString(f.text) {
			return kind.offences
		}
	}
	return nil
}
