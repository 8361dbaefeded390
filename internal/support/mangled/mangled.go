// Package mangled gives a symbol the name that it has in its language.
package mangled

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var (
	fortranModuleMember = regexp.MustCompile(`^__([a-z][\w$.]*?)_MOD_(.+)$`)
	v0Rust              = regexp.MustCompile(`^_R[NIMXY].*Cs?[\w]*\d`)
	legacyRust          = regexp.MustCompile(`^_ZN.*17h[0-9a-f]{16}E(?:\.[\w.]+)?$`)
)

// Demangle knows C++, both of Rust's schemes, whose hashes it leaves out, and the members of gfortran's modules.
// It returns any other symbol as it is.
func Demangle(symbol string) string {
	if match := fortranModuleMember.FindStringSubmatch(symbol); match != nil {
		return strings.ReplaceAll(match[1], ".", "::") + "::" + match[2]
	}
	return demangle.Filter(symbol)
}

// IsRust reports whether a symbol is mangled in one of Rust's schemes. The older looks much like that of C++.
func IsRust(symbol string) bool {
	return v0Rust.MatchString(symbol) || strings.Contains(symbol, "17h") && legacyRust.MatchString(symbol)
}

// IsCXX reports whether a symbol is mangled as C++.
func IsCXX(symbol string) bool { return strings.HasPrefix(symbol, "_Z") && !IsRust(symbol) }
