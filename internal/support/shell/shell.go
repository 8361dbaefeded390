// Package shell splits and quotes command lines as sh does.
package shell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
)

// Split splits the value of a flag into words as a shell would, but expands nothing other than the
// bytes that [Join] has spelled out.
func Split(flagName, line string) ([]string, error) {
	words, err := shellquote.Split(printedBytes.ReplaceAllStringFunc(line, unprint))
	if err != nil {
		return nil, fmt.Errorf("-%s %s: %w", flagName, line, err)
	}
	return words, nil
}

var (
	plainWord    = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	nonASCII     = regexp.MustCompile(`[^[:ascii:]]+`)
	printedBytes = regexp.MustCompile(`'"\$\(printf '(?:\\[23][0-7]{2})+'\)"'`)
)

// Join writes words as a command that a shell would split into the same words. A word that is not
// UTF-8 would not survive in JSON, so it is written in ASCII: 'caf'"$(printf '\351')"'.c'.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		if !utf8.ValidString(word) {
			quoted[i] = nonASCII.ReplaceAllStringFunc(quoted[i], printBytes)
		}
	}
	return strings.Join(quoted, " ")
}

// printBytes leaves single quotes, has printf write the bytes, and enters them again. Plain sh has no $'...'.
func printBytes(text string) string {
	var escapes []byte
	for _, char := range []byte(text) {
		escapes = fmt.Appendf(escapes, `\%03o`, char)
	}
	return `'"$(printf '` + string(escapes) + `')"'`
}

// unprint is the inverse of printBytes.
func unprint(printed string) string {
	escapes := strings.Split(printed, "'")[2]
	text, _ := strconv.Unquote(`"` + escapes + `"`) // the pattern has checked it
	return text
}
