// This file takes optional passes out of a recipe, for -disable-pass.

package compile

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sz/translator/internal/optimise"
)

// flagName is a pass's name as one word of a command.
func flagName(name string) string { return strings.ReplaceAll(name, " ", "-") }

// ParseOptionalPasses splits a list of optional passes at its commas, and checks the names.
func ParseOptionalPasses(list string) ([]string, error) {
	names := strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
	choices := optimise.Names()
	for _, name := range optionalPasses {
		choices = append(choices, flagName(name))
	}
	for _, name := range names {
		if !slices.Contains(choices, name) {
			return nil, fmt.Errorf("%q is not an optional pass; choose among %s", name, strings.Join(choices, ", "))
		}
	}
	return names, nil
}

// disablePasses edits the job's recipe, and logs the optional passes that are left if that is asked for.
func (j *job) disablePasses() {
	isDisabled := func(p pass) bool { return slices.Contains(j.options.DisabledPasses, flagName(p.name)) }
	j.recipe = slices.DeleteFunc(slices.Clone(j.recipe), isDisabled)
	if !j.options.ListPasses {
		return
	}
	for _, name := range j.options.Passes.Names() {
		j.log([]byte("optional pass: " + name + " (optimiser)\n"))
	}
	for _, p := range j.recipe {
		if slices.Contains(optionalPasses, p.name) {
			j.log([]byte("optional pass: " + flagName(p.name) + "\n"))
		}
	}
}
