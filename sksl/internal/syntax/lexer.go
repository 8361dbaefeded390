package syntax

import (
	"strings"
	"unicode/utf8"

	"example.com/sz/sksl/internal/source"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	identifier
	keyword
	number // not yet known to be well formed
	punctuation
	directive // from # to the end of its line or a comment
	stray     // a character that starts no token
)

type token struct {
	kind tokenKind
	at   source.Pos
	text string
}

// A lexer is a place in a file. Copying one lets the parser look ahead.
type lexer struct {
	text   string
	offset int
	errors *source.Reporter
}

func (l *lexer) next() token {
	l.skipSpace()
	rest := l.text[l.offset:]
	kind, n := scan(rest)
	t := token{kind, source.Pos(l.offset), rest[:n]}
	l.offset += n
	return t
}

func (l *lexer) skipSpace() {
	for l.offset < len(l.text) {
		rest := l.text[l.offset:]
		switch {
		case rest[0] == ' ' || '\t' <= rest[0] && rest[0] <= '\r':
			l.offset++
		case strings.HasPrefix(rest, "//"):
			l.offset += lengthBefore(rest, "\r\n")
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				l.errors.Errorf(source.Pos(l.offset), "this comment is never closed")
				l.offset = len(l.text)
				return
			}
			l.offset += end + len("/**/")
		default:
			return
		}
	}
}

// lengthBefore returns the length of s up to the first of the characters, or its end.
func lengthBefore(s, characters string) int {
	if i := strings.IndexAny(s, characters); i >= 0 {
		return i
	}
	return len(s)
}

// scan returns the kind and the length of the token that starts s.
func scan(s string) (tokenKind, int) {
	switch {
	case s == "":
		return endOfFile, 0
	case isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]):
		return number, numberLength(s)
	case isWord(s[0]):
		n := skip(s, 0, isWord)
		if isKeyword(s[:n]) {
			return keyword, n
		}
		return identifier, n
	case s[0] == '#':
		return directive, lengthBefore(s, "\r\n/")
	case strings.IndexByte("(){}[].,;:?~", s[0]) >= 0:
		return punctuation, 1
	case strings.IndexByte("+-*/%&|^<>=!", s[0]) >= 0:
		return punctuation, operatorLength(s)
	}
	_, n := utf8.DecodeRuneInString(s)
	return stray, n
}

func operatorLength(s string) int {
	switch {
	case strings.HasPrefix(s, "<<=") || strings.HasPrefix(s, ">>="):
		return 3
	case len(s) > 1 && (s[1] == '=' || s[1] == s[0] && strings.IndexByte("+-&|^<>", s[0]) >= 0):
		return 2
	}
	return 1
}

// numberLength takes any letters after the digits too, so that 1.0f is one bad number, and .0x1 one swizzle.
func numberLength(s string) int {
	n := skip(s, 0, isDigit)
	if n < len(s) && s[n] == '.' {
		n = skip(s, n+1, isDigit)
	}
	signedExponent := n+2 < len(s) && (s[n] == 'e' || s[n] == 'E') && (s[n+1] == '+' || s[n+1] == '-')
	if signedExponent && isDigit(s[n+2]) {
		n += 2
	}
	return skip(s, n, isWord)
}

func skip(s string, from int, accept func(byte) bool) int {
	for from < len(s) && accept(s[from]) {
		from++
	}
	return from
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || isDigit(c)
}

func isKeyword(word string) bool {
	switch word {
	case "true", "false", "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue",
		"discard", "return", "struct", "layout":
		return true
	}
	return qualifier(word) != 0 || isReserved(word)
}

func qualifier(word string) Qualifiers {
	switch word {
	case "const":
		return Const
	case "in":
		return In
	case "out":
		return Out
	case "inout":
		return In | Out
	case "uniform":
		return Uniform
	case "inline":
		return Inline
	case "noinline":
		return NoInline
	case "highp":
		return HighPrecision
	case "mediump":
		return MediumPrecision
	case "lowp":
		return LowPrecision
	}
	return 0
}

// isReserved reports whether GLSL ES keeps the word, or Skia has it only outside runtime effects.
func isReserved(word string) bool {
	switch word {
	case "asm", "attribute", "buffer", "cast", "class", "double", "dvec2", "dvec3", "dvec4", "enum", "extern",
		"external", "fixed", "flat", "fvec2", "fvec3", "fvec4", "goto", "hvec2", "hvec3", "hvec4", "input", "interface",
		"invariant", "long", "namespace", "noperspective", "output", "packed", "precision", "public", "readonly",
		"sampler1D", "sampler2D", "sampler3D", "samplerCube", "sizeof", "static", "superp", "template", "this",
		"typedef", "union", "unsigned", "using", "varying", "volatile", "workgroup", "writeonly":
		return true
	}
	return strings.HasPrefix(word, "gl_")
}
