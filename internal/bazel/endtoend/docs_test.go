//go:build bazel

package endtoend

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/support/shell"
)

// reference returns the text of the pages that describe the rules.
func reference() (text string) {
	for _, page := range []string{"bazel-rules.md", "bazel-toolchains.md", "bazel-suite.md"} {
		text += readFile(filepath.Join(root, "docs/reference", page))
	}
	return text
}

// pasted matches a block of the docs whose first line is a comment that names a file. It captures that
// name and the rest of the block, which the tests paste into the file.
var pasted = regexp.MustCompile("(?ms)^```\\w+\n(?:#|//) ([\\w/.]+(?:\\.\\w+))\n(.*?)^```")

// captures returns what a pattern's first group matches in a text.
func captures(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

// Patterns for the names of public attributes. A rule's have a doc, and a macro's are in its docstring.
const (
	ruleAttribute  = `\b([a-z_]+)(?: =|":) (?:attr\.\w+\(\s*doc|_tool\(|TARGET_ATTR)`
	macroAttribute = `(?m)^      (\w+): `
)

// attributesWithRows returns the attributes in the tables of the sections that are named after the rules.
func attributesWithRows(rules []string) []string {
	const row = "(?m)^\\| `(\\w+)` \\|[^|\n]*\\|[^|\n]*\\|$"
	var names []string
	for section := range strings.SplitSeq(reference(), "\n## ") {
		title, _, _ := strings.Cut(section, "\n")
		if slices.Contains(rules, title) {
			names = append(names, captures(row, section)...)
		}
	}
	return names
}

// attributesInExamples returns the attributes that the docs' examples give to the rules.
func attributesInExamples(rules []string) []string {
	var examples string
	for _, block := range pasted.FindAllStringSubmatch(reference(), -1) {
		examples += block[2]
	}
	calls := captures(`(?ms)^(?:`+strings.Join(rules, "|")+`)\((.*?)^\)`, examples)
	return captures(`(?m)^    (\w+) = `, strings.Join(calls, ""))
}

func TestEveryAttributeHasARowAndAnExample(t *testing.T) {
	cases := []struct {
		rules         []string
		file, pattern string
	}{
		{[]string{"sz_binary", "sz_test"}, "binary.bzl", ruleAttribute},
		{[]string{"sz_bisect"}, "search.bzl", macroAttribute},
		{[]string{"sz_suite"}, "suite.bzl", macroAttribute},
		{[]string{"sz_toolchain"}, "toolchain.bzl", ruleAttribute},
		{[]string{"sz_installed_toolchain", "installed"}, "repositories.bzl", ruleAttribute},
	}
	for _, c := range cases {
		rows := attributesWithRows(c.rules)
		used := attributesInExamples(c.rules)
		declared := captures(c.pattern, readFile(filepath.Join(root, "plugin/rules", c.file)))
		if len(declared) == 0 {
			t.Errorf("%s declares no attribute", c.file)
		}
		for _, name := range slices.Concat(declared, rows) {
			documented := slices.Contains(rows, name) && slices.Contains(used, name)
			if name != "name" && !documented {
				t.Errorf("%s of %s lacks a row or an example", name, strings.Join(c.rules, "|"))
			}
		}
	}
}

func (w *workspace) pasteDocs(t *testing.T) {
	for _, block := range pasted.FindAllStringSubmatch(reference(), -1) {
		w.add(block[1], block[2])
	}
	// The examples expect these.
	check(os.CopyFS(filepath.Join(w.dir, "tools"), os.DirFS(tool(""))))
	w.run(t, 0, "cp", tool("szplugin"), "mine/generator")
}

func testDocs(t *testing.T, w *workspace) {
	w.pasteDocs(t)
	w.call(t, "test", "//hello/...")
	wantText(t, w.run(t, 0, w.bazel, "run", "//hello"), "Hello, world 42")
	for _, line := range captures(`(?m)^bazel ((?:run|test) .*)$`, reference()) {
		_, expected, _ := strings.Cut(line, "# ")
		wantText(t, w.run(t, 0, "sh", "-c", shell.Join(w.bazel)+" "+line), expected)
	}
	if *long {
		wantText(t, w.run(t, 0, w.bazel, "test", "//bench:builtin"), "1 test passes")
	}

	for _, toolchain := range []string{"//mine:toolchain", "@sz_19//:toolchain"} {
		spawns := w.call(t, "test", "//ir:ir_test", "--extra_toolchains="+toolchain)
		if !slices.ContainsFunc(spawns, hasDocsPlugin) {
			t.Errorf("no action had the plugin of %s", toolchain)
		}
	}
}

// hasDocsPlugin reports whether an action has the plugin of a toolchain in the docs' examples.
func hasDocsPlugin(s spawn) bool {
	return slices.ContainsFunc(s.Inputs, func(i input) bool {
		return i.Path == "mine/generator" || strings.HasSuffix(i.Path, "sz_19/szplugin")
	})
}
