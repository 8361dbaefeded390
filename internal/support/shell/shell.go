// Package shell splits and quotes command lines as sh does.
package shell

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Split splits the value of a flag into words as a shell would, but expands nothing.
func Split(flagName, line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, fmt.Errorf("-%s %s: %w", flagName, line, err)
	}
	return words, nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Join writes words as a command that a shell would split into the same words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
