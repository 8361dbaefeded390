// Package itanium rewrites the mangled names of C++, as the Itanium ABI has them.
//
// Putting a name into a namespace adds one component to it, and makes it a nested name if it was not:
//
//	_Z3barPiS_       bar(int*, int*)       _ZN2ns3barEPiS0_
//	_ZNK3Foo3getEv   Foo::get() const      _ZNK2ns3Foo3getEv
//
// A name refers to its earlier components by number: S_, S0_, S1_ and so on. The namespace becomes the first of them,
// so each such substitution goes up by one. To find them it is enough to split the name into tokens.
package itanium

import (
	"slices"
	"strconv"
	"strings"
)

const digits = "0123456789"

// InNamespace is the name that a function or a variable would have if it were declared within a namespace. The types
// of its parameters stay where they are. It reports false for a name that is not mangled, is of the standard library,
// is a thunk's, or has an expression in it.
func InNamespace(name, namespace string) (string, bool) {
	rest, isMangled := strings.CutPrefix(name, "_Z")
	tokens, isUnderstood := tokenize(rest)
	if !isMangled || !isUnderstood {
		return "", false
	}
	// Tables, guards and local names lead with the name of what they belong to.
	start := 0
	for start < len(tokens) && isOneOf(tokens[start], "TV", "TT", "TI", "TS", "TH", "TW", "GV", "Z") {
		start++
	}
	component := strconv.Itoa(len(namespace)) + namespace
	isNested := start < len(tokens) && tokens[start] == "N"
	if isNested {
		start++
		for start < len(tokens) && isOneOf(tokens[start], "r", "V", "K", "R", "O", "H") {
			start++
		}
	}
	end := endOfUnqualified(tokens, start)
	if end == start {
		return "", false
	}
	lead := "_Z" + strings.Join(tokens[:start], "")
	if isNested {
		return lead + component + strings.Join(tokens[start:], ""), true
	}
	return lead + "N" + component + strings.Join(tokens[start:end], "") + "E" + strings.Join(tokens[end:], ""), true
}

func isOneOf(token string, choices ...string) bool { return slices.Contains(choices, token) }

// endOfUnqualified skips a name, its ABI tags and its template arguments. It returns start if there is no name.
func endOfUnqualified(tokens []string, start int) int {
	at := func(i int) string {
		if i < len(tokens) {
			return tokens[i]
		}
		return "."
	}
	end := start
	switch first := at(start); {
	case isIdentifier(first), first[0] == 'L' && isIdentifier(first[1:]):
		end++
	case first == "l" && at(start+1) == "i": // a literal's suffix
		end += 3
	case first[0] >= 'a' && first[0] <= 'z' && len(first) == 2:
		end++ // an operator
	default:
		return start
	}
	for at(end) == "B" {
		end += 2
	}
	for depth := 0; depth > 0 || at(end) == "I"; end++ {
		switch token := at(end); {
		case token == ".":
			return start
		case token == "E":
			depth--
			if depth == 0 {
				return end + 1
			}
		case isOneOf(token, "I", "N", "J", "F", "L", "Z", "Ul"):
			depth++
		}
	}
	return min(end, len(tokens))
}

func isIdentifier(token string) bool { return token != "" && token[0] >= '1' && token[0] <= '9' }
