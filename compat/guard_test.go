// These tests check the guard itself: that each kind of break is found, and that additions are not.

package compat_test

import (
	"cmp"
	"encoding/json"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// An edit replaces a text of the original. want is part of the break that it makes, or empty for none.
type edit struct{ name, from, to, want string }

func checkEdits(t *testing.T, original string, edits []edit, breaks func(t *testing.T, edited string) []string) {
	for _, e := range append(edits, edit{name: "no change"}) {
		t.Run(e.name, func(t *testing.T) {
			if !strings.Contains(original, e.from) {
				t.Fatalf("the original lacks %q", e.from)
			}
			found := strings.Join(breaks(t, strings.ReplaceAll(original, e.from, e.to)), "\n")
			if !strings.Contains(found, e.want) || e.want == "" && found != "" {
				t.Errorf("found %q, want %s", found, cmp.Or(e.want, "nothing"))
			}
		})
	}
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func TestGoBreaks(t *testing.T) {
	const original = `package inner
type Board struct{ Size int; cache *int }
func (*Board) Select(bad []int) error
type Unused struct{}
type Moved struct{ Jobs int }
---
package public
import inner "m/internal/old"
const Version, Half = 1, 0.5
type Switchboard = inner.Board
type Options struct{ Jobs int; state inner.Unused }
type Backend interface{ Compile() }
type List[T any] struct{ inner.Board; Items []T }
func (l *List[T]) First() T
func Pair(names ...string) *inner.Board`
	stubOf := func(t *testing.T, text string) []byte {
		internal, public, _ := strings.Cut(text, "---\n")
		return stub(typeCheck(t, "m/public", []byte(public), importerFunc(func(path string) (*types.Package, error) {
			return typeCheck(t, path, []byte(internal), nil), nil
		})))
	}
	checkEdits(t, original, []edit{
		{"new function", "func Pair", "func Other()\nfunc Pair", ""},
		{"new field", "Jobs int", "Jobs, More int", ""},
		{"internal package moved", "m/internal/old", "m/internal/search/new", ""},
		{"unexposed type renamed", "Unused", "Spare", ""},
		{"type moved inside", "Options struct{ Jobs int; state inner.Unused }", "Options = inner.Moved", ""},
		{"alias made a type", "= inner.Board", "struct{ Size int }", "Switchboard: changed"},
		{"function renamed", "Pair", "Match", "Pair: removed"},
		{"parameter changed", "...string", "[]string", "Pair: changed"},
		{"field renamed", "Jobs", "Workers", "Jobs: removed"},
		{"constant changed", "0.5", "0.25", "Half: value changed"},
		{"interface grown", "Compile()", "Compile(); Close()", "Close: added"},
		{"equality lost", "Unused struct{}", "Unused []int", "comparable"},
		{"exposed method renamed", "Select", "Choose", "Select: removed"},
		{"exposed field changed", "Size int", "Size uint", "Size: changed"},
		{"generic method renamed", "First", "Head", "First: removed"},
	}, func(t *testing.T, edited string) []string {
		return goBreaks(t, "m/public", stubOf(t, original), stubOf(t, edited), nil)
	})
}

func TestBazelBreaks(t *testing.T) {
	const original = `load("@other//:defs.bzl", "CcInfo")
Info = provider(fields = ["files"])
binary = rule(None, executable = True, attrs = {
    "good": attr.string(default = "llc"),
    "split": attr.string(values = ["a", "b"]),
    "srcs": attr.label_list(allow_files = [".c", ".ll"]),
    "_tool": attr.label(),
})
def suite(name, programs, size = "small", tags = [], **kwargs):
    for program in programs:
        binary(name = name + "_" + program, **kwargs)
---
flag = rule(None, build_setting = config.string(flag = True))
flag(name = "bad", build_setting_default = "", visibility = ["//visibility:public"])`
	const wrapper = "def binary(name, **kwargs):\n    _binary(name = name, **kwargs)\n_binary = rule"
	describe := func(t *testing.T, text string) map[string]definition {
		dir := t.TempDir()
		defs, build, _ := strings.Cut(text, "---\n")
		must(t, os.WriteFile(filepath.Join(dir, "defs.bzl"), []byte(defs), 0o666))
		must(t, os.WriteFile(filepath.Join(dir, "BUILD.bazel"), []byte(build), 0o666))
		return describeBazel(t, dir, []string{"defs.bzl"})
	}
	checkEdits(t, original, []edit{
		{"new attribute", `"_tool"`, `"tool"`, ""},
		{"new value", `"b"]`, `"b", "c"]`, ""},
		{"any file", `[".c", ".ll"]`, "True", ""},
		{"new last parameter", "[], **", "[], more = 1, **", ""},
		{"rule wrapped in a macro", "binary = rule", wrapper, ""},
		{"rule renamed", "binary", "program_rule", "binary: it is gone"},
		{"attribute renamed", `"good"`, `"fine"`, "good is gone"},
		{"type changed", "attr.label_list", "attr.label", "srcs was"},
		{"default changed", `"llc"`, `"gcc"`, "good was"},
		{"made mandatory", `default = "llc"`, "mandatory = True", "good is newly mandatory"},
		{"new mandatory attribute", `"_tool": attr.label(`, `"tool": attr.label(mandatory = True`, "newly mandatory"},
		{"value dropped", `"a", `, "", "split was"},
		{"file type dropped", `, ".ll"`, "", "srcs was"},
		{"provider required", "allow_files", "providers = [CcInfo], allow_files", "srcs was"},
		{"no longer executable", "executable = True", "executable = False", "executable"},
		{"parameters reordered", `size = "small", tags = []`, `tags = [], size = "small"`, "size was"},
		{"kwargs dropped", ", **kwargs", "", "suite: the attribute good is gone"},
		{"target renamed", `"_" +`, `"-" +`, "declares NAME_X"},
		{"provider field renamed", `"files"`, `"paths"`, "field files"},
		{"setting hidden", ":public", ":private", "//:bad: it is gone"},
		{"setting's type changed", "config.string", "config.int", "value was"},
	}, func(t *testing.T, edited string) []string {
		return bazelBreaks(describe(t, original), describe(t, edited))
	})
}

func TestJSONBreaks(t *testing.T) {
	const original = `{"runs": 9, "culprits": [{"kind": "set", "confirmed": true, "notes": ["a"]}]}`
	checkEdits(t, original, []edit{
		{"new field", `"kind"`, `"cures": true, "kind"`, ""},
		{"new element", `[{`, `[{"kind": "data"}, {`, ""},
		{"other count", "9", "12", ""},
		{"other prose", `"a"`, `"b"`, ""},
		{"field renamed", "confirmed", "proved", "r.culprits.confirmed is gone"},
		{"type changed", "9", `"9"`, "r.runs was a number, and is a string"},
		{"word changed", "set", "several", "r.culprits.kind was set"},
		{"boolean changed", "true", "false", "r.culprits.confirmed was true"},
		{"array emptied", `["a"]`, "[]", "r.culprits.notes is empty"},
		{"array made null", `["a"]`, "null", "r.culprits.notes was an array"},
	}, func(t *testing.T, edited string) []string {
		var released, today any
		must(t, json.Unmarshal([]byte(original), &released))
		must(t, json.Unmarshal([]byte(edited), &today))
		return jsonBreaks("r", released, today, isStableInReport)
	})
}

func TestProtocolBreaks(t *testing.T) {
	const original = `{"name": "p.proto", "package": "p", "syntax": "proto3",
	"messageType": [{"name": "M",
		"field": [{"name": "a", "number": 1, "label": "LABEL_OPTIONAL", "type": "TYPE_BYTES"}]}],
	"service": [{"name": "S", "method": [{"name": "Do", "inputType": ".p.M", "outputType": ".p.M"}]}]}`
	load := func(t *testing.T, text string) protoreflect.FileDescriptor {
		path := filepath.Join(t.TempDir(), descriptorFile)
		must(t, os.WriteFile(path, []byte(text), 0o666))
		file, err := loadDescriptor(path)
		must(t, err)
		return file
	}
	checkEdits(t, original, []edit{
		{"new field", `"field": [`, `"field": [{"name": "b", "number": 2, "type": "TYPE_BOOL"}, `, ""},
		{"field renumbered", `"number": 1`, `"number": 2`, `is "bytes a = 2"`},
		{"field renamed", `"a"`, `"b"`, "p.M.a is gone"},
		{"type changed", "BYTES", "STRING", `is "string a = 1"`},
		{"made repeated", "OPTIONAL", "REPEATED", "repeated bytes"},
		{"service renamed", `"S"`, `"T"`, "p.S.Do is gone"},
		{"made a stream", `"inputType"`, `"clientStreaming": true, "inputType"`, "Do(stream M)"},
	}, func(t *testing.T, edited string) []string {
		return protocolBreaks(load(t, original), load(t, edited))
	})

	const source = "service S {\n  rpc Do(M) returns (M);\n}\nmessage M {\n  bytes a = 1;\n}\n"
	checkEdits(t, source, []edit{
		{"source grown", "1;", "1;\n  bool b = 2;", ""},
		{"source renumbered", "= 1", "= 10", `lacks "bytes a = 1"`},
		{"source made repeated", "bytes", "repeated bytes", `lacks "bytes a = 1"`},
	}, func(t *testing.T, edited string) []string {
		return protoSourceBreaks(load(t, original), edited)
	})
}

// checkCommandBreaks claims that szbuild once had what it never did.
func checkCommandBreaks(t *testing.T, p product) {
	found := newCommand(t, p, "szbuild").breaks(map[string]option{
		"bad":     {Flag: valuedFlag, Default: "gcc"},
		"cflags":  {Flag: valuedFlag, Key: true, Variable: "SZ_NEVER"},
		"flaky":   {Key: true},
		"good":    {Flag: valuedFlag, Default: "llc -O2", Key: true, Variable: "SZ_GOOD"},
		"ldflags": {Flag: boolFlag},
		"list":    {Flag: valuedFlag},
		"never":   {Flag: boolFlag, Key: true},
	})
	want := `szbuild: the default of -bad was gcc, and is sz -O2
szbuild: SZ_NEVER does not override sz.yaml
szbuild: the key flaky of sz.yaml is not read
szbuild: the flag -ldflags was bool, and is valued
szbuild: the flag -list was valued, and is bool
szbuild: the flag -never was bool, and is gone
szbuild: the key never of sz.yaml is not read`
	if got := strings.Join(found, "\n"); got != want {
		t.Errorf("found\n%s\nwant\n%s", got, want)
	}
}
