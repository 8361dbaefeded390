package build

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"example.com/sz/internal/cli"
)

// expandResponseFiles replaces each @FILE with the words in it.
func expandResponseFiles(words []string, dir string, depth int) ([]string, error) {
	const maxDepth = 16
	var expanded []string
	for _, word := range words {
		path, ok := strings.CutPrefix(word, "@")
		if !ok {
			expanded = append(expanded, word)
			continue
		}
		path = within(dir, path)
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("the response file %s: %w; the build may have to run first", path, errors.Unwrap(err))
		}
		if depth == maxDepth {
			return nil, fmt.Errorf("the response file %s includes itself", path)
		}
		inner, err := cli.ResponseFile.Split(strings.TrimPrefix(string(data), "\ufeff"))
		if err != nil {
			return nil, fmt.Errorf("the response file %s: %w", path, err)
		}
		if inner, err = expandResponseFiles(inner, dir, depth+1); err != nil {
			return nil, err
		}
		expanded = append(expanded, inner...)
	}
	return expanded, nil
}
