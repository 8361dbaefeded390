package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongShape = regexp.MustCompile(`cannot unmarshal !!(\w+).* into (\S+)$`)

	// These give the decoder's names, for YAML's nodes and for our types, in a manifest's own terms.
	foundShapes  = map[string]string{"seq": "a list", "map": "keys and values"}
	wantedShapes = map[string]string{
		"string":              "one string",
		"[]string":            "a string or a list of them",
		"[]*manifest.Program": "a list of programs",
	}
)

const quotingAdvice = "YAML needs quotes around a value that starts with *, { or [, and around ${NAME} inside [...]"

// reword says what is wrong with a manifest without naming Go's types.
func reword(err error) error {
	mismatch, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return fmt.Errorf("%w\n%s", err, quotingAdvice)
	}
	var lines []string
	for _, line := range mismatch.Errors {
		if match := wrongShape.FindStringSubmatch(line); match != nil {
			found := cmp.Or(foundShapes[match[1]], "a single value")
			wanted := cmp.Or(wantedShapes[match[2]], "keys and values")
			line = strings.TrimSuffix(line, match[0]) + fmt.Sprintf("expected %s, and found %s", wanted, found)
		}
		lines = append(lines, unknownKey.ReplaceAllString(line, `unknown key "$1"`))
	}
	return errors.New(strings.Join(lines, "\n"))
}
