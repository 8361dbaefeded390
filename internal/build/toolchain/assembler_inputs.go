package toolchain

// The assembler's .incbin and .include read files that no rule for make lists, and macros of C or of
// the assembler may compute their names. So what mentions either is never cached.

import (
	"bytes"
	"regexp"

	"example.com/sz/internal/build/cache"
)

// CacheFor returns the cache for the result of compiling a source or a module, which may be none.
func (t *Toolchain) CacheFor(input []byte) *cache.Cache {
	if t.Cache == nil || hasAssemblerInputs(input) {
		return nil
	}
	return t.Cache
}

// assemblerInput does not match a member of a struct, as in "options.include = 1".
var assemblerInput = regexp.MustCompile(`^\.(?i:incbin\b|include(?:[ \t]*["\\]|[ \t]+[\w#%]))`)

func hasAssemblerInputs(input []byte) bool {
	if bytes.HasPrefix(input, []byte("BC\xc0\xde")) || bytes.HasPrefix(input, []byte("\xde\xc0\x17\x0b")) {
		return bitcodeHas(input, ".incbin") || bitcodeHas(input, ".include")
	}
	// The pattern is slow on megabytes of IR, so it gets only the likely places.
	for _, start := range []string{".inc", ".INC", ".Inc"} {
		for rest := input; ; rest = rest[1:] {
			at := bytes.Index(rest, []byte(start))
			if at < 0 {
				break
			}
			rest = rest[at:]
			if assemblerInput.Match(rest) {
				return true
			}
		}
	}
	return false
}

// bitcodeHas looks for printable text in a module's assembly. LLVM writes that in unabbreviated records,
// where each such character takes two chunks of six bits, and a record may start at any bit.
func bitcodeHas(bitcode []byte, text string) bool {
	for shift := range 8 {
		var pattern []byte
		pending, width := 0, shift
		for _, char := range []byte(text) {
			pending |= (int(char)&31 | 32 | int(char)>>5<<6) << width
			for width += 12; width >= 8; width -= 8 {
				pattern = append(pattern, byte(pending))
				pending >>= 8
			}
		}
		if bytes.Contains(bitcode, pattern[1:]) { // the first byte is shared with what stands before
			return true
		}
	}
	return false
}
