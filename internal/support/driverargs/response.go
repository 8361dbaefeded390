package driverargs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// splitResponseFile splits an @FILE as a compiler would. Unlike in a shell, a backslash escapes any
// character, even within quotes.
func splitResponseFile(text string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\' && i+1 < len(text):
			i++
			if text[i] == '\n' {
				continue
			}
			word.WriteByte(text[i])
		case quote != 0 && char == quote:
			quote = 0
		case quote == 0 && (char == '"' || char == '\''):
			quote = char
		case quote == 0 && strings.IndexByte(" \t\r\n\v\f", char) >= 0:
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

// ExpandResponseFiles replaces each @FILE with the words in it. Relative paths start at dir.
func ExpandResponseFiles(words []string, dir string) ([]string, error) {
	return expandResponseFiles(words, dir, 0)
}

func expandResponseFiles(words []string, dir string, depth int) ([]string, error) {
	const maxDepth = 16
	var expanded []string
	for _, word := range words {
		path, ok := strings.CutPrefix(word, "@")
		if !ok {
			expanded = append(expanded, word)
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("the response file %s: %w; the build may have to run first",
				path, errors.Unwrap(err))
		}
		if depth == maxDepth {
			return nil, fmt.Errorf("the response file %s includes itself", path)
		}
		inner, err := splitResponseFile(strings.TrimPrefix(string(data), "\ufeff"))
		if err != nil {
			return nil, fmt.Errorf("the response file %s: %w", path, err)
		}
		inner, err = expandResponseFiles(inner, dir, depth+1)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, inner...)
	}
	return expanded, nil
}
