// Package cpu names the extensions of x86 that a function may use, and the processors that have them.
package cpu

import (
	"math/bits"
	"strings"
)

// Features is a set of extensions beyond SSE2, so the empty set is the translator's baseline. It holds only those
// that matter to the translator, and is closed under implication: a set with AVX2 has AVX and SSE4.2 too.
type Features uint64

// The extensions, in the order of the table below.
const (
	SSE3 Features = 1 << iota
	SSSE3
	SSE41
	SSE42
	SSE4A
	AVX
	AVX2
	F16C
	FMA
	FMA4
	XOP
	AVXVNNI
	// AVX512F and AVX512BW are never used, but they change how llc passes vectors.
	AVX512F
	AVX512BW
	AES
	PCLMUL
	SHA
	GFNI
	VAES
	VPCLMULQDQ
	POPCNT
	CRC32
	LZCNT
	BMI
	BMI2
	ADX
	MOVBE
	CX16
	RDRND
	RDSEED
	XSAVE
)

// extensions has LLVM's name for each extension, and those that it directly implies, which come before it.
var extensions = [...]struct {
	name    string
	implies Features
}{
	{"sse3", 0}, {"ssse3", SSE3}, {"sse4.1", SSSE3}, {"sse4.2", SSE41}, {"sse4a", SSE3},
	{"avx", SSE42}, {"avx2", AVX}, {"f16c", AVX}, {"fma", AVX}, {"fma4", AVX | SSE4A}, {"xop", FMA4}, {"avxvnni", AVX2},
	{"avx512f", AVX2 | F16C | FMA}, {"avx512bw", AVX512F},
	{"aes", 0}, {"pclmul", 0}, {"sha", 0}, {"gfni", 0}, {"vaes", AVX2 | AES}, {"vpclmulqdq", AVX | PCLMUL},
	{"popcnt", 0}, {"crc32", 0}, {"lzcnt", 0}, {"bmi", 0}, {"bmi2", 0}, {"adx", 0}, {"movbe", 0}, {"cx16", 0},
	{"rdrnd", 0}, {"rdseed", 0}, {"xsave", 0},
}

// needSSE2 is the extensions that go when SSE2 does.
const needSSE2 = POPCNT - 1

// Has reports whether f has all of wanted. A callee may be inlined if its caller Has its features.
func (f Features) Has(wanted Features) bool { return f&wanted == wanted }

// String lists the extensions by LLVM's names, with commas.
func (f Features) String() string {
	var names []string
	for ; f != 0; f &= f - 1 {
		names = append(names, extensions[bits.TrailingZeros64(uint64(f))].name)
	}
	return strings.Join(names, ",")
}

// Named is the extension that LLVM calls name, without what it implies, or zero if it is none of ours.
func Named(name string) Features {
	for i := range extensions {
		if extensions[i].name == name {
			return 1 << i
		}
	}
	return 0
}

// With applies a list such as "+avx2,-fma" from left to right. As in LLVM, "+" also adds what an extension implies,
// and "-" also removes what implies it.
func (f Features) With(list string) Features {
	for item := range strings.SplitSeq(list, ",") {
		name, removes := strings.CutPrefix(item, "-")
		name = strings.TrimPrefix(name, "+")
		switch {
		case !removes:
			f = (f | Named(name) | impliedByUnlisted(name)).closed()
		case name == "sse" || name == "sse2":
			f &^= needSSE2
		default:
			f = f.without(Named(name))
		}
	}
	return f
}

// impliedByUnlisted is what follows from an extension that has no bit of its own.
func impliedByUnlisted(name string) Features {
	switch name {
	case "avx512vbmi", "avx512vbmi2", "avx512bitalg", "avx512bf16", "avx512fp16":
		return AVX512BW
	case "avxifma", "avxneconvert", "avxvnniint8", "avxvnniint16", "sha512", "sm4":
		return AVX2
	case "sm3":
		return AVX
	case "xsavec", "xsaveopt", "xsaves":
		return XSAVE
	}
	switch {
	case strings.HasPrefix(name, "avx10"):
		return AVX512BW
	case strings.HasPrefix(name, "avx512"):
		return AVX512F
	}
	return 0
}

// closed adds all that f implies.
func (f Features) closed() Features {
	for i := len(extensions) - 1; i >= 0; i-- {
		if f.Has(1 << i) {
			f |= extensions[i].implies
		}
	}
	return f
}

// without removes some extensions, and all that imply them.
func (f Features) without(removed Features) Features {
	for i := range extensions {
		if extensions[i].implies&removed != 0 {
			removed |= 1 << i
		}
	}
	return f &^ removed
}

// Defaults are llc's -mcpu and -mattr.
type Defaults struct {
	// Processor serves for a function that names none.
	Processor string
	// Features is applied after a function's own list, and so overrides it.
	Features string
}

// Resolve gives the extensions of a function from its "target-cpu" and "target-features", which may be empty.
// As in LLVM, a processor that is unknown has none.
func (d Defaults) Resolve(processor, list string) Features {
	if processor == "" {
		processor = d.Processor
	}
	features, _ := OfProcessor(processor)
	return features.With(list).With(d.Features)
}
