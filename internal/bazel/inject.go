package bazel

// A workspace need know nothing of us for its cc_test to be searched. We write one package, which has the rules, a
// toolchain of the installed commands, and a copy of the test that can be searched. It joins the workspace through
// --package_path, which unlike a new repository works alike with WORKSPACE and bzlmod, in every version of Bazel.
//
// The package is kept in Bazel's output base, in a directory that is named by its contents and never changes. So the
// command that a report gives goes on working, and `bazel clean --expunge` removes it. Its label is always the same,
// so that a search of another test reuses the objects of the libraries that they share.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/build/toolpath"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/shell"
	"example.com/sz/plugin/rules"
)

const (
	injectedPackage = "szbisect_rules"
	injectedTest    = "//" + injectedPackage + ":hybrid"
)

// injectedBuildFile is followed by the test. Nothing here runs szbisect, so szbuild stands in for it.
const injectedBuildFile = `load(":cc_hybrid.bzl", "cc_hybrid_test")
load(":settings.bzl", "declare_settings")
load(":toolchain.bzl", "sz_toolchain")

declare_settings()

toolchain_type(name = "toolchain_type")

sz_toolchain(
    name = "tools",
    clang = "llvm/clang",
    llc = "llvm/llc",
    llvm_files = glob(["llvm/*"]),
    plugin = "bin/szplugin",
    szbisect = "bin/szbuild",
    szbuild = "bin/szbuild",
)

toolchain(name = "toolchain", toolchain = ":tools", toolchain_type = ":toolchain_type")

`

var llvmTools = []string{"clang", "clang++", "llc", "llvm-as", "llvm-dis", "llvm-extract", "llvm-link", "opt"}

// An injection is the contents of the package, by path.
type injection struct {
	texts map[string]string
	// commands holds the paths of the installed programs that are copied in.
	commands map[string]string
}

// inject writes the package for a cc_test, given what Bazel has said of it, and returns the directory that holds it.
func inject(ctx context.Context, test survey, o build.Options) (string, error) {
	in := injection{texts: map[string]string{}, commands: map[string]string{}}
	sides, err := parseSides(o)
	if err != nil {
		return "", err
	}
	tools, err := llvm.Choose(ctx, o.Tools.LLVM, slices.Concat(sides[0].words, sides[1].words))
	if err != nil {
		return "", err
	}
	in.wrapLLVM(tools)
	in.texts["BUILD.bazel"] = injectedBuildFile + hybridRule(ctx, test.label, sides, tools, o)
	if err := errors.Join(in.addRules(test.version), in.addCommands(o.Tools.Plugin)); err != nil {
		return "", err
	}
	return in.write(filepath.Join(test.outputBase, "szbisect"))
}

func (in injection) addRules(bazelVersion string) error {
	names, err := fs.Glob(rules.Files, "*.bzl")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := rules.Files.ReadFile(name)
		if err != nil {
			return err
		}
		in.texts[name] = string(text)
	}
	in.texts["root.bzl"] = "ROOT = " + literal("//"+injectedPackage) + "\n"
	// Until Bazel 9, a workspace may have no rules_cc, or one too old to have that file.
	major, _, _ := strings.Cut(bazelVersion, ".")
	if n, err := strconv.Atoi(major); err == nil && n < 9 {
		in.texts["builtins.bzl"] = "builtins = struct(CcInfo = CcInfo)\n"
		in.texts["cc_info.bzl"] = `load(":builtins.bzl", "builtins")` + "\nCcInfo = builtins.CcInfo\n"
	}
	return nil
}

func (in injection) addCommands(plugin string) (err error) {
	in.commands["bin/szplugin"], err = toolpath.Plugin(cmp.Or(plugin, "szplugin"))
	if err == nil {
		in.commands["bin/szbuild"], err = toolpath.Plugin("szbuild")
	}
	return err
}

// wrapLLVM adds a script for each tool. Bazel hashes it in place of the tool, so it holds the tool's identity.
// A missing tool is an error only if it is run, since two gccs need none.
func (in injection) wrapLLVM(tools *llvm.Tools) {
	for _, tool := range llvmTools {
		path, err := tools.Find(tool)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		script := fmt.Sprintf("# %s\nexec %s \"$@\"", cache.Key(fingerprint.File(path)), shell.Join(path))
		if err != nil {
			script = shell.Join("echo", err.Error()) + " >&2\nexit 127"
		}
		in.texts["llvm/"+tool] = "#!/bin/sh\n" + script + "\n"
	}
}

// write puts the package in a directory of the store, unless it is there.
func (in injection) write(store string) (root string, err error) {
	var contents []string
	for _, name := range slices.Sorted(maps.Keys(in.texts)) {
		contents = append(contents, name, in.texts[name])
	}
	for _, name := range slices.Sorted(maps.Keys(in.commands)) {
		contents = append(contents, name, fingerprint.File(in.commands[name]))
	}
	root = filepath.Join(store, shortKey(contents...))
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	if err := os.MkdirAll(store, 0o777); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(store, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := in.fill(filepath.Join(draft, injectedPackage), store); err != nil {
		return "", err
	}
	// Another search may have written the same in the meantime.
	if err := os.Rename(draft, root); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return root, nil
}

func (in injection) fill(dir, store string) error {
	for _, name := range []string{"bin", "llvm"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o777); err != nil {
			return err
		}
	}
	for name, text := range in.texts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777); err != nil {
			return err
		}
	}
	for name, installed := range in.commands {
		if err := linkCopy(installed, filepath.Join(dir, name), store); err != nil {
			return err
		}
	}
	return nil
}

// linkCopy hard-links a command's one copy in the store. A symlink would dangle in a sandbox that hides the command.
func linkCopy(installed, path, store string) error {
	shared := filepath.Join(store, filepath.Base(path)+"-"+shortKey(fingerprint.File(installed)))
	if _, err := os.Stat(shared); err != nil {
		data, err := os.ReadFile(installed)
		if err != nil {
			return err
		}
		if err := outfile.Write(shared, data); err != nil {
			return err
		}
	}
	return errors.Join(os.Chmod(shared, 0o755), os.Link(shared, path))
}

func shortKey(parts ...string) string { return cache.Key(parts...)[:16] }
