package bazel

// This file turns -good and -bad into the attributes of the rule that copies a cc_test.

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/shell"
)

// A side is a SPEC before Bazel has expanded it. It has no words if it is the rule's default.
type side struct {
	name, spec string
	words      []string
}

const pluginPrefix = "plugin:"

var (
	// firstWord matches the program of a SPEC, however it is quoted.
	firstWord = regexp.MustCompile(`^\s*(?:'[^']*'|"(?:\\.|[^"])*"|\\.|\S)+`)
	// namedTarget matches a label in a SPEC.
	namedTarget = regexp.MustCompile(`\$\((?:execpath|location)s? ([^)]+)\)`)
)

func parseSides(o build.Options) (sides [2]side, err error) {
	for i, spec := range []string{o.Good, o.Bad} {
		s := side{name: program.Roles[i].String(), spec: spec}
		s.words, err = shell.Split(s.name, spec)
		if err == nil && len(s.words) > 0 {
			err = s.makeAbsolute()
		}
		if err != nil {
			return sides, err
		}
		sides[i] = s
	}
	return sides, nil
}

// makeAbsolute mends a program's path from the working directory, where no action runs.
func (s *side) makeAbsolute() error {
	path, isPlugin := strings.CutPrefix(s.words[0], pluginPrefix)
	if !strings.Contains(path, "/") || filepath.IsAbs(path) || strings.HasPrefix(path, "$") {
		return nil
	}
	path, err := filepath.Abs(path)
	if isPlugin {
		path = pluginPrefix + path
	}
	s.words[0] = path
	s.spec = strings.ReplaceAll(shell.Join(path), "$", "$$") + firstWord.ReplaceAllString(s.spec, "")
	return err
}

// identity changes when a side's program does, which Bazel cannot see unless it is a target. Without it, a search
// after the compiler has been rebuilt would be one of the old compiler's objects.
func (s side) identity(ctx context.Context, tools *llvm.Tools) string {
	if len(s.words) == 0 || s.words[0] == "sz" { // the toolchain's plugin is an input
		return ""
	}
	files := fingerprint.NewSet("")
	if path, isPlugin := strings.CutPrefix(s.words[0], pluginPrefix); isPlugin {
		files.AddProgram(path)
		return shortKey(files.Sum())
	}
	command, flags := program.SplitCommand(s.words)
	finder := &toolchain.Toolchain{Target: platform.X8664, LLVM: tools}
	cc, err := finder.Find(ctx, program.C, command...)
	if err != nil { // Bazel provides it, or else will report it
		return ""
	}
	if cc.Family == toolchain.GCC {
		for _, name := range []string{"cc1", "cc1plus"} {
			path, _, _ := cc.Run(ctx, "", nil, append(slices.Clone(flags), "-print-prog-name="+name)...)
			files.AddFile(strings.TrimSpace(string(path)))
		}
	}
	return shortKey(cc.Key, files.Sum())
}

// hybridRule declares the copy of a cc_test.
func hybridRule(ctx context.Context, label string, sides [2]side, tools *llvm.Tools, o build.Options) string {
	var named []string
	identities := map[string]string{}
	attributes := []string{
		`name = "hybrid"`,
		"test = " + literal(label),
		"split = " + literal(string(o.Split)),
		"target = " + literal(o.Target),
	}
	for _, s := range sides {
		for _, match := range namedTarget.FindAllStringSubmatch(s.spec, -1) {
			named = append(named, match[1])
		}
		identities[s.name] = s.identity(ctx, tools)
		if s.spec != "" {
			attributes = append(attributes, s.name+" = "+literal(s.spec))
		}
	}
	slices.Sort(named)
	attributes = append(attributes,
		"tools = "+listLiteral(slices.Compact(named)),
		"identities = "+dictLiteral(identities))
	return fmt.Sprintf("cc_hybrid_test(\n    %s,\n)\n", strings.Join(attributes, ",\n    "))
}
