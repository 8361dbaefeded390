package object

import (
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// QuoteName spells a symbol's or a section's name for an assembler.
func QuoteName(name string) string {
	for i, c := range []byte(name) {
		if !isNameStart(c) && (i == 0 || !isNameRest(c)) {
			return `"` + name + `"`
		}
	}
	return name
}

// isNameStart reports whether a character needs no quotes anywhere in a name.
func isNameStart(c byte) bool {
	lower := c | 0x20
	return 'a' <= lower && lower <= 'z' || c == '_' || c == '.'
}

// isNameRest reports whether a character needs no quotes, unless it comes first.
func isNameRest(c byte) bool { return c == '$' || '0' <= c && c <= '9' }

// isQuotable reports whether assemblers read a quoted name back as it is.
func isQuotable(name string) bool { return !strings.ContainsAny(name, "\"\\\n\r") }

// mustQuote is QuoteName, but fails for a name that quotes cannot protect.
func mustQuote(name string) string {
	if !isQuotable(name) {
		ir.FailUnsupported("the name %q in assembly text; use -filetype=obj", name)
	}
	return QuoteName(name)
}

// WithOffset spells a name plus a number.
func WithOffset(name string, offset int64) string {
	switch {
	case offset > 0:
		return name + "+" + strconv.FormatInt(offset, 10)
	case offset < 0:
		return name + strconv.FormatInt(offset, 10)
	}
	return name
}
