package translator

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// expecting is a function whose branch has weights, as __builtin_expect leaves them.
func expecting(first, second int) string {
	return fmt.Sprintf(`define i32 @f(i32 %%x, ptr %%p) {
  %%c = icmp ugt i32 %%x, 9
  br i1 %%c, label %%first, label %%second, !prof !0
first:
  store i32 111, ptr %%p
  br label %%done
second:
  store i32 222, ptr %%p
  br label %%done
done:
  ret i32 %%x
}
!0 = !{!"branch_weights", !"expected", i32 %d, i32 %d}`, first, second)
}

// The patterns leave the choice of registers open.
func TestO2Assembly(t *testing.T) {
	for name, c := range map[string]struct{ source, want, unwanted string }{
		"a load is folded": {
			"define i32 @f(i32 %x, ptr %p) { %at = getelementptr i32, ptr %p, i32 25\n %y = load i32, ptr %at\n %r = sub i32 %x, %y\n ret i32 %r }",
			`subl 100\(%\w+\), %`, `movl 100\(`,
		},
		"a volatile load is not": {
			"define i32 @f(i32 %x, ptr %p) { %at = getelementptr i32, ptr %p, i32 25\n %y = load volatile i32, ptr %at\n %r = sub i32 %x, %y\n ret i32 %r }",
			`movl 100\(%\w+\), %`, `subl 100\(`,
		},
		"memory is updated in place": {
			"define void @f(ptr %p) { %x = load i16, ptr %p\n %r = add i16 %x, 5\n store i16 %r, ptr %p\n ret void }",
			`addw \$5, \(%\w+\)`, `movz?w`,
		},
		"a constant divisor multiplies": {
			"define i32 @f(i32 %x) { %r = sdiv i32 %x, 7\n ret i32 %r }", `mul`, `div`,
		},
		"a sibling call jumps": {
			"declare hidden i32 @g()\n define i32 @f() { %r = tail call i32 @g()\n ret i32 %r }", `jmp "?g`, `call|ret`,
		},
		"a row's address leaves the loop": {
			`define void @f(ptr %p, i32 %row) { br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %at = getelementptr [77 x i8], ptr %p, i32 %row, i32 %i
  store i8 5, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 77
  br i1 %more, label %loop, label %done
done:
  ret void }`,
			`imul. \$77.*: .*movb \$5`, `imul. \$77[^:]*movb \$5`,
		},
		"one instruction gives both words of a product, and two add to it": {
			`define i64 @f(i32 %a, i32 %b, i64 %c, ptr %p) { %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %r = add i64 %product, %c
  ret i64 %r }`,
			`imul`, `mul.*mul|set|cmp`,
		},
		"overflow is read from the flags": {
			`define i32 @f(i32 %a, i32 %b) { %pair = call {i32, i1} @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %o = extractvalue {i32, i1} %pair, 1
  %r = select i1 %o, i32 %a, i32 %b
  ret i32 %r }`,
			`cmovo`, `set|sar`,
		},
		"a negated product is subtracted": {
			`define void @f(ptr %p, double %a, double %b) { %n = fneg double %a
  %r = call double @llvm.fmuladd.f64(double %n, double %b, double %a)
  store double %r, ptr %p
  ret void }`,
			`subsd`, `xorp`,
		},
		"bytes are multiplied and limited in narrow lanes": {
			`define void @f(ptr %p) { %a = load <4 x i8>, ptr %p
  %x = zext <4 x i8> %a to <4 x i32>
  %m = mul <4 x i32> %x, splat (i32 -77)
  %low = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %m, <4 x i32> zeroinitializer)
  %high = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %low, <4 x i32> splat (i32 255))
  %r = trunc <4 x i32> %high to <4 x i8>
  store <4 x i8> %r, ptr %p
  ret void }`,
			`movss.*pmaddwd.*packssdw.*packuswb.*movss`, `pcmp|pmuludq|pm(in|ax)|mov[dq] %xmm`,
		},
		"bytes are shifted and multiplied in whole registers": {
			"define <16 x i8> @f(<16 x i8> %a, <16 x i8> %b) { %s = ashr <16 x i8> %a, splat (i8 3)\n %t = shl <16 x i8> %s, %b\n %r = mul <16 x i8> %t, %b\n ret <16 x i8> %r }",
			`psrlw.*psllw.*pmullw`, `pextrw|pinsrw`,
		},
		"a choice of the lesser lanes is a minimum": {
			"define <4 x float> @f(<4 x float> %a) { %r = call <4 x float> @llvm.minnum.v4f32(<4 x float> %a, <4 x float> splat (float 5.0))\n ret <4 x float> %r }",
			`minps`, `cmp`,
		},
		"the library's square root is the rare way": {
			"declare double @sqrt(double)\n define double @f(double %a) { %r = tail call double @sqrt(double %a)\n ret double %r }", `sqrtsd.*ret.*call`, `jmp "?sqrt`,
		},
		"an executable knows where its thread-local variables are": {
			`@v = dso_local thread_local global i32 0
define i32 @f() { %r = load i32, ptr @v
  ret i32 %r }
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIE Level", i32 2}`,
			`TPOFF`, `tls_get_addr`,
		},
		"a library does not, whatever its other metadata says": {
			`@v = internal thread_local global i32 0
define i32 @f() { %r = load i32, ptr @v
  ret i32 %r }
!llvm.module.flags = !{!0}
!notes = !{!1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!"no PIE Level here", !"PIE ", !"Level"}`,
			`tls_get_addr`, `TPOFF`,
		},
		"the first path is cold":  {expecting(1, 2000), `\$222.* ret.*\$111`, `\$111.*\$222`},
		"the second path is cold": {expecting(2000, 1), `\$111.* ret.*\$222`, `\$222.*\$111`},
	} {
		module := assemble(t, 19, c.source)
		for target := range triples {
			text := strings.Join(strings.Fields(string(translate(t, module, Options{Target: target, FileType: Assembly}))), " ")
			if !regexp.MustCompile(c.want).MatchString(text) || regexp.MustCompile(c.unwanted).MatchString(text) {
				t.Errorf("%s, on %s: want %s and no %s in\n%s", name, target, c.want, c.unwanted, text)
			}
		}
	}
}

// For each length, the program raises one byte after another, lowers the next, and prints what the comparison saw.
func TestShortComparisonsOfMemory(t *testing.T) {
	const longest = 34
	for _, options := range levelsAndTargets {
		size := map[string]string{"x8664": "i64", "x8632": "i32"}[options.Target]
		declarations := fmt.Sprintf("@a = global [40 x i8] zeroinitializer\n@b = global [40 x i8] zeroinitializer\n"+
			"declare i32 @bcmp(ptr, ptr, %s)\ndeclare i32 @memcmp(ptr, ptr, %[1]s)\n", size)
		var main, want strings.Builder
		for length := range longest {
			for at := range length + 1 {
				fmt.Fprintf(&main, `store i8 -128, ptr getelementptr (i8, ptr @a, i32 %d)
store i8 -1, ptr getelementptr (i8, ptr @b, i32 %[4]d)
%%r%[2]d_%[1]d = call i32 @bcmp(ptr @a, ptr @b, %[3]s %[2]d)
%%s%[2]d_%[1]d = call i32 @memcmp(ptr @a, ptr @b, %[3]s %[2]d)
%%t%[2]d_%[1]d = call i32 @memcmp(ptr @b, ptr @a, %[3]s %[2]d)
call void @show(i32 %%r%[2]d_%[1]d, i32 %%s%[2]d_%[1]d, i32 %%t%[2]d_%[1]d)
store i8 0, ptr getelementptr (i8, ptr @a, i32 %[1]d)
store i8 0, ptr getelementptr (i8, ptr @b, i32 %[4]d)
`, at, length, size, at+1)
			}
			want.WriteString(strings.Repeat("1 1 -1;", length) + "0 0 0;")
		}
		module := assemble(t, 19, declarations+`declare i32 @printf(ptr, ...)
@format = constant [10 x i8] c"%d %d %d;\00"
define void @show(i32 %r, i32 %s, i32 %t) { %differs = call i32 @llvm.ucmp.i32.i32(i32 %r, i32 0)
  %forwards = call i32 @llvm.scmp.i32.i32(i32 %s, i32 0)
  %backwards = call i32 @llvm.scmp.i32.i32(i32 %t, i32 0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %differs, i32 %forwards, i32 %backwards)
  ret void }
define i32 @main() {`+main.String()+"ret i32 0 }")
		if got := string(linkAndRun(t, options.Target, translate(t, module, options))); got != want.String() {
			t.Errorf("%s: got %s, want %s", nameOf(options), got, &want)
		}
		for attribute, isCalled := range map[string]bool{"": options.Level == Om1, "nobuiltin": true} {
			module = assemble(t, 19, fmt.Sprintf("%sdefine i32 @f() { %%r = call i32 @bcmp(ptr @a, ptr @b, %s 4) %s\nret i32 %%r }", declarations, size, attribute))
			options.FileType = Assembly
			if bytes.Contains(translate(t, module, options), []byte("bcmp@PLT")) != isCalled {
				t.Errorf("%s: want a call of bcmp %s to stay: %v", nameOf(options), attribute, isCalled)
			}
		}
	}
}

func codeOf(t *testing.T, object []byte) []byte {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	code, err := file.Sections[slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return s.Name == ".text" && s.Size > 0 })].Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// Each function branches over a run of one-byte instructions to a trap.
func TestBranchesAreShortWhereTheyReach(t *testing.T) {
	const int3, ret, shortBranch, longBranch = 0xcc, 0xc3, 0x70, 0x0f80
	for _, distance := range []int{2, 127, 128} {
		module := assemble(t, 19, "define void @f(i1 zeroext %c) { br i1 %c, label %far, label %near, !prof !0\nnear:\n"+
			strings.Repeat("call void @llvm.debugtrap()\n", distance-1)+"ret void\nfar:\n unreachable }\n"+`!0 = !{!"branch_weights", i32 1, i32 2000}`)
		for target := range triples {
			code := codeOf(t, translate(t, module, Options{Target: target}))
			before, _, found := bytes.Cut(code, append(bytes.Repeat([]byte{int3}, distance-1), ret))
			if !found {
				t.Fatalf("%s: the likely path is not in one piece: %x", target, code)
			}
			n := len(before)
			isRight := before[n-2]&^15 == shortBranch && int(before[n-1]) == distance
			if distance > 127 {
				isRight = n >= 6 && binary.BigEndian.Uint16(before[n-6:])&^15 == longBranch && int(binary.LittleEndian.Uint32(before[n-4:])) == distance
			}
			if !isRight {
				t.Errorf("%s: the branch over %d bytes ends %x", target, distance, before)
			}
			text := translate(t, module, Options{Target: target, FileType: Assembly})
			if assembled := codeOf(t, assembleText(t, target, text)); !bytes.Equal(assembled, code) {
				t.Errorf("%s: the text assembles to %x, want %x", target, assembled, code)
			}
		}
	}
}
