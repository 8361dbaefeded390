package itanium

import (
	"slices"
	"strconv"
	"strings"
)

// tokenize splits a name after its "_Z", and renumbers its substitutions. What matters is to tell the digits that
// give an identifier's length from all others, since an identifier may hold anything.
func tokenize(name string) (tokens []string, isUnderstood bool) {
	for name != "" {
		n := tokenLength(name, tokens)
		if n <= 0 || n > len(name) {
			return nil, false
		}
		tokens = append(tokens, renumbered(name[:n]))
		name = name[n:]
	}
	return tokens, true
}

// tokenLength measures the first token of a name, or returns zero.
func tokenLength(name string, before []string) int {
	through := func(end byte) int { return strings.IndexByte(name, end) + 1 }
	first, second := name[0], byte(0)
	if len(name) > 1 {
		second = name[1]
	}
	isNumbered := isDigit(second) || second == '_'
	switch {
	case first == '.': // a suffix of the compiler's
		return len(name)
	case isDigit(first) && second == '_' && slices.Contains(before, "Ul") && before[len(before)-1] == "E":
		return 2 // the number of a lambda
	case isDigit(first):
		return identifierLength(name)
	case first == 'L' && isDigit(second) && startsName(before): // internal linkage
		return 1 + identifierLength(name[1:])
	case first == 'L' && second >= 'a' && second <= 'z': // a literal of a built-in type
		return through('E')
	case first == 'L' && second != '_', first == 'X', first == 'Q', first == 'D' && (second == 'T' || second == 't'):
		return 0
	case first == 'S' && (isNumbered || second >= 'A' && second <= 'Z'), (first == 'T' || first == 'A') && isNumbered:
		return through('_')
	case first == 'D' && second == 'F':
		return strings.IndexAny(name, "_bx") + 1
	case first == 'D' && (second == 'v' || second == 'B' || second == 'U'), first == 'U' && second == 't':
		return through('_')
	case first == '_' && second == 'Z':
		return 2
	case first == '_' && strings.Trim(name, digits+"_") == "": // a discriminator
		return len(name)
	case first == 'S', first == 'D', first == 'T', first == 'C' && isDigit(second), first == 'U' && second == 'l':
		return 2
	case first == 'G' && len(before) == 0, first >= 'a' && first <= 'z' && isOperator(name, before):
		return 2
	}
	return 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func identifierLength(name string) int {
	count := len(name) - len(strings.TrimLeft(name, digits))
	length, err := strconv.Atoi(name[:count])
	if err != nil || length > len(name) {
		return -len(name)
	}
	return count + length
}

// startsName reports whether the next token may be the first of the entity's name, or a later one of a nested name.
func startsName(before []string) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	followsScope := before[0] == "N" && isIdentifier(last) && !slices.Contains(before, "E")
	return followsScope || isOneOf(last, "Z", "GV", "TH", "TW")
}

// isOperator reports whether a lower-case letter starts the name of an operator, and is not a built-in type.
func isOperator(name string, before []string) bool {
	if len(before) > 0 && before[len(before)-1] == "N" {
		return false // a qualifier
	}
	return startsName(before) && !strings.HasPrefix(name, "li")
}

// renumbered adds one to a substitution, whose number is in base 36. It leaves other tokens alone.
func renumbered(token string) string {
	if token[0] != 'S' || token[len(token)-1] != '_' {
		return token
	}
	n, err := strconv.ParseUint(token[1:len(token)-1], 36, 32)
	if err != nil {
		return "S0_"
	}
	return "S" + strings.ToUpper(strconv.FormatUint(n+1, 36)) + "_"
}
