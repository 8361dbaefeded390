package szcc

// This file reports the translator's warnings as the job's -W flags ask.

import (
	"fmt"
	"os"
	"strings"
)

// warningGroups has clang's names for the warnings that its back end gives too, each with a part of our text.
var warningGroups = []struct{ name, text string }{
	{"attribute-warning", "is declared with the attribute warning: "},
	{"frame-larger-than", "the stack frame of "},
}

type severity int

const (
	asWarning severity = iota
	asError
	asNothing
)

// severityOf applies the flags for a group in order. As in clang, one that names the group wins over -Werror.
func (c *compilation) severityOf(group string) severity {
	var isOff, allAreErrors, isError, isSpared bool
	for _, flag := range c.flags {
		switch flag {
		case "-w":
			return asNothing
		case "-Werror", "-Wno-error":
			allAreErrors = flag == "-Werror"
		case "-W" + group, "-Wno-" + group:
			isOff = flag != "-W"+group
		case "-Werror=" + group:
			isOff = false
			isError, isSpared = true, false
		case "-Wno-error=" + group:
			isError, isSpared = false, true
		}
	}
	switch {
	case isOff:
		return asNothing
	case isError, allAreErrors && !isSpared:
		return asError
	}
	return asWarning
}

// reportWarnings fails if one of them is an error. Those that clang would not give never are.
func (s *session) reportWarnings(c *compilation, warnings []string) (err error) {
	for _, warning := range warnings {
		level, name := asWarning, ""
		for _, group := range warningGroups {
			if strings.Contains(warning, group.text) {
				level, name = c.severityOf(group.name), group.name
				break
			}
		}
		switch level {
		case asWarning:
			s.warn("%s: %s", c.source, warning)
		case asError:
			fmt.Fprintf(os.Stderr, "%s: error: %s: %s [-Werror,-W%s]\n", s.Name, c.source, warning, name)
			err = exitStatus(1)
		case asNothing:
		}
	}
	return err
}
