package hybrid

// A Rust symbol holds a hash of rustc's version, so no name is the same between two versions. The crate's
// own functions and statics are then matched by their paths. The standard library's are not: each side keeps
// its own, since their private types and signatures change. Nor are closures, which that library calls.

import (
	"regexp"
	"strings"

	"example.com/sz/internal/support/mangled"
)

var (
	standardPath = regexp.MustCompile(`(?:^|[^:\w])(?:core|alloc|std|hashbrown|__rustc)::|^test::assert_test_result`)
	// inherentMethod matches <Type>::, which the legacy scheme writes as Type::.
	inherentMethod = regexp.MustCompile(`^<([\w:]+)>::`)
)

// rustSpellingKey is [spellingKey] for Rust.
func rustSpellingKey(symbol string) string {
	name := inherentMethod.ReplaceAllString(mangled.Demangle(symbol), "$1::")
	owner, _, _ := strings.Cut(name, " as ")
	if standardPath.MatchString(owner) || !strings.Contains(owner, "::") || strings.Contains(name, "{closure") {
		return ""
	}
	return name
}
