//go:build bazel

package endtoend

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A block of the docs that starts with a comment that names a file is pasted there.
var pasted = regexp.MustCompile("(?ms)^```\\w+\n(?:#|//) ([\\w/.]+(?:\\.\\w+))\n(.*?)^```")

func testDocs(t *testing.T, w *workspace) {
	var reference, examples string
	for _, page := range []string{"bazel-rules.md", "bazel-toolchains.md"} {
		text := string(must(os.ReadFile(filepath.Join(root, "docs", page))))
		for _, block := range pasted.FindAllStringSubmatch(text, -1) {
			w.add(block[1], block[2])
			examples += block[2]
		}
		reference += text
	}
	for _, path := range must(filepath.Glob(filepath.Join(root, "plugin/rules/*.bzl"))) {
		// The public attributes are those with a doc.
		for _, match := range regexp.MustCompile(`(\w+)(?: =|":) (?:attr\.\w+\(\s*doc|_tool\(|TARGET_ATTR)`).FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			name := match[1]
			if name == strings.ToUpper(name) {
				continue
			}
			if !strings.Contains(reference, "\n| `"+name+"` |") || !strings.Contains(examples, "    "+name+" = ") {
				t.Errorf("the attribute %s lacks a row or an example", name)
			}
		}
	}
	// The examples of toolchains expect these.
	check(os.CopyFS(filepath.Join(w.dir, "tools"), os.DirFS(tool(""))))
	w.run(t, 0, "cp", tool("szplugin"), "mine/generator")

	w.call(t, "test", "//hello/...")
	w.call(t, "test", "//hello:broken_test", "--@sz//:exclude=twice")
	w.run(t, 0, w.bazel, "run", "//hello")
	report, _ := w.search(t, []string{w.bazel, "run", "//hello:bisect", "--"})
	wantCulprit(t, report, "twice")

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
