package hybrid

// A Rust symbol holds a hash of rustc's version, so no name is the same between two versions. The crate's
// own functions and statics are then matched by their paths. The standard library's are not: each side keeps
// its own, since their private types and signatures change. Nor are closures, which that library calls.
//
// Under one version, the hash also counts the impl blocks before a method's, of which #[cfg] may give one side
// more. Such names are matched in the same way, where the sides are prepared and so have the same instances.

import (
	"bytes"
	"regexp"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/mangled"
)

var (
	standardPath = regexp.MustCompile(`(?:^|[^:\w])(?:core|alloc|std|hashbrown|__rustc)::|^test::assert_test_result`)
	// inherentMethod matches <Type>::, which the legacy scheme writes as Type::.
	inherentMethod = regexp.MustCompile(`^<([\w:]+)>::`)
)

func isFromRustc(f *elfedit.File) bool { return bytes.Contains(producerOf(f), []byte("rustc version")) }

// rustSpellingKey is [spellingKey] for Rust.
func rustSpellingKey(symbol string) string {
	name := inherentMethod.ReplaceAllString(mangled.Demangle(symbol), "$1::")
	owner, _, _ := strings.Cut(name, " as ")
	if standardPath.MatchString(owner) || !strings.Contains(owner, "::") || strings.Contains(name, "{closure") {
		return ""
	}
	return name
}
