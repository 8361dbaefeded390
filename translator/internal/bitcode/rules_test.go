package bitcode

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
)

func run(t *testing.T, input string, args ...string) []byte {
	t.Helper()
	var messages strings.Builder
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, &messages)
	}
	return output
}

func layoutOf(string) ir.Layout {
	return ir.Layout{Word: ir.I64, I64Align: 8, WideIntAlign: 16, F80Align: 16}
}

func TestEachRuleIsComplete(t *testing.T) {
	for s, rows := range rules {
		isListed := map[string]bool{}
		for _, r := range rows {
			isComplete := r.why != ""
			switch r.verdict {
			case honoured:
				hasReader := r.read != nil || r.readFlag != nil
				isComplete = isComplete || hasReader || r.attr != 0 || r.funcAttrs|r.clears != 0
			case dropped, refused:
				isComplete = r.what != ""
			}
			for _, name := range r.names {
				if !isComplete || isListed[name] {
					t.Errorf("the %v %s is listed twice, or lacks an effect or a reason", subject(s), name)
				}
				isListed[name] = true
			}
		}
	}
	for _, name := range enumNames[1:] {
		if ruleFor(enumAttribute, name) == nil {
			t.Errorf("no rule has the attribute %q", name)
		}
	}
}

// arguments has what the attributes need in text, beside their names.
var arguments = map[string]string{
	"align": " 8", "alignstack": "(8)", "allockind": `("free")`, "allocsize": "(0)", "byref": "(i8)", "byval": "(i8)",
	"captures": "(none)", "dereferenceable": "(8)", "dereferenceable_or_null": "(8)", "elementtype": "(i8)",
	"inalloca": "(i8)", "initializes": "((0, 8))", "memory": "(none)", "nofpclass": "(nan)", "preallocated": "(i8)",
	"range": "(i8 0, 8)", "sret": "(i8)", "vscale_range": "(1)",
}

// onParameters is the attributes that a call itself cannot have.
var onParameters = strings.Fields(`align allocalign allocptr byref byval captures dead_on_return dead_on_unwind
	dereferenceable dereferenceable_or_null elementtype immarg inalloca initializes inreg nest noalias noext nofpclass
	nonnull noundef range readnone readonly returned signext sret swiftasync swifterror swiftself writable writeonly
	zeroext`)

// The installed library names its attributes, and llvm-as gives the number that each has in bitcode.
func TestEveryAttributeOfLLVMHasItsNumber(t *testing.T) {
	lister := filepath.Join(t.TempDir(), "attributes")
	run(t, "", "clang-22", "testdata/attributes.c", "-o", lister, fmt.Sprint("-lLLVM-", NewestVersion))
	want := strings.Fields(string(run(t, "", lister)))
	var source strings.Builder
	for _, name := range want {
		format := "call void @f(ptr null) %s\n"
		if slices.Contains(onParameters, name) {
			format = "call void @f(ptr %s null)\n"
		}
		fmt.Fprintf(&source, format, name+arguments[name])
	}
	frame, err := os.ReadFile("testdata/calls.ll")
	if err != nil {
		t.Fatal(err)
	}
	module := run(t, strings.Replace(string(frame), "; CALLS", source.String(), 1), "llvm-as-22", "-disable-verify")
	var got []string
	eachGroup(module, func(ops []uint64) { // [id, position, form, key, ...]
		got = append(got, enumNames[min(ops[3], uint64(len(enumNames)-1))])
	})
	if len(want) < 100 || !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func eachGroup(module []byte, visit func(ops []uint64)) {
	f := new(File)
	var top bitstream.Reader
	top.Enter(bitstream.NewCursor(module, len(magic)), 0, &f.info)
	for nextTopLevelBlock(&top) {
		if top.Code != blockModule {
			continue
		}
		r := f.reader(top.Body, blockModule)
		for entry := r.Next(); entry != bitstream.End; entry = r.Next() {
			if entry == bitstream.SubBlock && r.Code == blockAttributeGroup {
				f.eachRecord([]bitstream.Cursor{r.Body}, blockAttributeGroup, visit)
			}
		}
	}
}

// Even an empty module lists all the bundles and kinds of metadata that its LLVM knows.
func TestEveryBundleAndKindOfLLVMHasARule(t *testing.T) {
	f := Open(run(t, "", "llvm-as-22"), cpu.Defaults{}, layoutOf)
	for s, all := range map[subject][]string{
		operandBundle: f.bundleNames(), metadataKindName: slices.Collect(maps.Values(f.kindNames())),
	} {
		if len(all) < 10 {
			t.Errorf("LLVM lists only %v", all)
		}
		for _, name := range all {
			if ruleFor(s, name) == nil {
				t.Errorf("no rule has the %v %q", s, name)
			}
		}
	}
	for kind, name := range f.kindNames() {
		if r := ruleFor(metadataKindName, name); r != nil && r.verdict >= dropped && kind < firstRareKind {
			t.Errorf("the metadata %q would not be looked for", name)
		}
	}
}
