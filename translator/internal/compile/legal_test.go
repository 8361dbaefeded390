package compile

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

// describeLegal legalizes a module, and returns a line for each function with what describe says of its instructions.
func describeLegal(t *testing.T, machine *target.Target, text []byte, describe func(*ir.Func, *ir.Inst) string) string {
	options := &Options{Targets: []*target.Target{machine}, Optimize: true, Verify: true}
	j := openForLegalizing(t, options, tool(t, text, "llvm-as-19", "-o", "-"))
	w := j.newWorker()
	var lines string
	for i := range j.functions {
		f := &j.functions[i]
		w.compile(f)
		if f.failure != nil {
			t.Fatal(f.failure)
		}
		words := []string{j.sourceName(f.id) + ":"}
		for _, v := range w.ir.Code {
			words = append(words, describe(&w.ir, &w.ir.Insts[v]))
		}
		lines += strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), " ") + "\n"
	}
	return lines
}

// neonTarget passes values as AArch64 does.
func neonTarget() *target.Target {
	machine := x86.Target64()
	legal := *machine.Legal
	legal.Passing = legalize.Passing{
		CanReturn:       legal.Passing.CanReturn,
		Vector:          legalize.PassNEON,
		HasShortVectors: true,
		IsGroup:         legalize.IsUniformArray,
	}
	neon := *machine
	neon.Legal = &legal
	return &neon
}

func TestNEONVectorsTakeTheRegistersThatLLCGives(t *testing.T) {
	template, err := os.ReadFile("testdata/vector.ll.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for element := range strings.FieldsSeq("i1 i4 i8 i16 i24 i32 i48 i64 i128 half bfloat float double fp128") {
		for _, lanes := range []int{1, 2, 3, 4, 5, 8, 12, 16} {
			text = fmt.Appendf(text, string(template), lanes, element)
		}
	}
	got := describeLegal(t, neonTarget(), text, func(_ *ir.Func, in *ir.Inst) string {
		switch {
		case in.Op != ir.Param:
			return ""
		case in.Type.IsInt() && !in.Type.IsVector():
			return map[bool]string{false: "w", true: "x"}[in.Type == ir.I64]
		}
		return map[int]string{16: "h", 32: "s", 64: "d", 128: "q"}[in.Type.TotalBits()]
	})
	// GlobalISel, which is llc's choice at -O0, passes some of these in other ways.
	theirs := tool(t, text, "llc-19", "-mtriple=aarch64-linux-gnu", "-O0", "-global-isel=0", "-fast-isel=0",
		"-stop-before=finalize-isel", "-o", "-")
	functions := strings.Split(string(theirs), "\nname:")[1:]
	register := regexp.MustCompile(`reg: '\$([a-z])\d`)
	for i, line := range strings.Split(strings.TrimSpace(got), "\n") {
		ours := strings.Fields(line)
		want := ours[:1:1]
		for _, match := range register.FindAllStringSubmatch(functions[i], -1) {
			want = append(want, match[1])
		}
		// The rest go on the stack.
		ours = ours[:min(len(ours), 9)]
		if !slices.Equal(ours, want) {
			t.Errorf("got %s, want %s", ours, want)
		}
	}
}

func describeParameter(_ *ir.Func, in *ir.Inst) string {
	if in.Op != ir.Param {
		return ""
	}
	text := in.Type.String()
	attr := in.ParamAttr()
	if attr.GroupLength() > 0 {
		text = fmt.Sprintf("[%d,align%d]%s", attr.GroupLength(), attr.StackAlign(), text)
	}
	if attr&ir.AttrGrouped != 0 {
		text += "*"
	}
	if attr&ir.AttrSplit != 0 {
		text += "+"
	}
	return text
}

func describeAccess(f *ir.Func, in *ir.Inst) string {
	t := in.Type
	switch {
	case in.Op == ir.Call:
		return f.GlobalAt(f.Insts[in.A].Global()).Name
	case in.Op == ir.Store:
		t = f.TypeOf(in.A)
	case in.Op != ir.Intrinsic && (in.Op < ir.Load || in.Op > ir.Fence):
		return ""
	}
	text := fmt.Sprintf("%v/%v/%d", in.Op, t, in.Flags.Align())
	if in.Flags.IsAtomic() {
		text += "/" + in.Flags.Ordering().String()
	}
	if in.Flags&ir.SingleThread != 0 {
		text += "/thread"
	}
	return text
}

// Each module of the archive is followed by the description that it must get.
func TestLegalizerKeepsWhatTargetsNeed(t *testing.T) {
	data, err := os.ReadFile("testdata/legal.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, file := range txtar.Parse(data).Files {
		files[file.Name] = file.Data
	}
	for _, test := range []struct {
		module, want string
		machine      *target.Target
		describe     func(*ir.Func, *ir.Inst) string
	}{
		{"groups.ll", "groups", neonTarget(), describeParameter},
		{"accesses.ll", "accesses-x86", x86.Target64(), describeAccess},
		{"accesses.ll", "accesses-bare", bareTarget(x86.Target64(), false), describeAccess},
	} {
		if got := describeLegal(t, test.machine, files[test.module], test.describe); got != string(files[test.want]) {
			t.Errorf("%s: got\n%s\nwant\n%s", test.want, got, files[test.want])
		}
	}
}
