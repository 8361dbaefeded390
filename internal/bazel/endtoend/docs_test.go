//go:build bazel

package endtoend

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/cli"
)

// reference is the pages that describe the rules.
func reference() (text string) {
	for _, page := range []string{"bazel-rules.md", "bazel-toolchains.md", "bazel-suite.md"} {
		text += string(must(os.ReadFile(filepath.Join(root, "docs", page))))
	}
	return text
}

// A block of the docs that starts with a comment that names a file is pasted there.
var pasted = regexp.MustCompile("(?ms)^```\\w+\n(?:#|//) ([\\w/.]+(?:\\.\\w+))\n(.*?)^```")

// captures returns what a pattern's first group matches in a text.
func captures(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestEveryAttributeHasARowAndAnExample(t *testing.T) {
	// A rule's public attributes are those with a doc, and a macro's are those in its docstring.
	const ofRule, ofMacro = `\b([a-z_]+)(?: =|":) (?:attr\.\w+\(\s*doc|_tool\(|TARGET_ATTR)`, `(?m)^      (\w+): `
	var examples string
	for _, block := range pasted.FindAllStringSubmatch(reference(), -1) {
		examples += block[2]
	}
	for _, c := range []struct{ rules, file, attributes string }{
		{"sz_binary|sz_test", "binary.bzl", ofRule},
		{"sz_bisect", "search.bzl", ofRule},
		{"sz_suite", "suite.bzl", ofMacro},
		{"sz_toolchain", "toolchain.bzl", ofRule},
		{"sz_installed_toolchain|installed", "repositories.bzl", ofRule},
	} {
		var rows []string
		for section := range strings.SplitSeq(reference(), "\n## ") {
			if title, _, _ := strings.Cut(section, "\n"); slices.Contains(strings.Split(c.rules, "|"), title) {
				rows = append(rows, captures("(?m)^\\| `(\\w+)` \\|[^|\n]*\\|[^|\n]*\\|$", section)...)
			}
		}
		used := captures(`(?m)^    (\w+) = `, strings.Join(captures(`(?ms)^(?:`+c.rules+`)\((.*?)^\)`, examples), ""))
		declared := captures(c.attributes, string(must(os.ReadFile(filepath.Join(root, "plugin/rules", c.file)))))
		if len(declared) == 0 {
			t.Errorf("%s declares no attribute", c.file)
		}
		for _, name := range slices.Concat(declared, rows) {
			if name != "name" && (!slices.Contains(rows, name) || !slices.Contains(used, name)) {
				t.Errorf("%s of %s lacks a row or an example", name, c.rules)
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
		_, promised, _ := strings.Cut(line, "# ")
		wantText(t, w.run(t, 0, "sh", "-c", cli.Join(w.bazel)+" "+line), promised)
	}
	if *long {
		wantText(t, w.run(t, 0, w.bazel, "test", "//bench:builtin"), "1 test passes")
	}

	for _, toolchain := range []string{"//mine:toolchain", "@sz_19//:toolchain"} {
		used := false
		for _, s := range w.call(t, "test", "//ir:ir_test", "--extra_toolchains="+toolchain) {
			for _, input := range s.Inputs {
				used = used || input.Path == "mine/generator" || strings.HasSuffix(input.Path, "sz_19/szplugin")
			}
		}
		if !used {
			t.Errorf("no action had the plugin of %s", toolchain)
		}
	}
}
