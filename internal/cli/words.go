package cli

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Dialect is a way of quoting words.
type Dialect uint8

const (
	// shell is that of sh.
	shell Dialect = iota
	// Generated is that of the commands that build systems write: sh's, but # starts no comment.
	Generated
	// ResponseFile is that of a compiler's @FILE, where a backslash escapes any character anywhere.
	ResponseFile
)

// Split splits the value of a flag into words as a shell would, but expands nothing.
func Split(flagName, line string) ([]string, error) {
	words, err := shell.Split(line)
	if err != nil {
		return nil, fmt.Errorf("-%s %s: %w", flagName, line, err)
	}
	return words, nil
}

// Split returns the words of a text.
func (d Dialect) Split(text string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\' && i+1 < len(text) && (d == ResponseFile || quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			if i++; text[i] == '\n' {
				continue
			}
			word.WriteByte(text[i])
		case d == shell && char == '#' && !inWord:
			i += strings.IndexByte(text[i:]+"\n", '\n')
			continue
		case quote != 0 && char == quote:
			quote = 0
		case quote == 0 && (char == '"' || char == '\''):
			quote = char
		case quote == 0 && char < unicode.MaxASCII && unicode.IsSpace(rune(char)):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		default:
			word.WriteByte(char)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, nil
}
