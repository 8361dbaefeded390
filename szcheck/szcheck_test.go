package szcheck

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

// summary has the rule and the register of each finding.
func summary(findings []Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, strings.TrimSpace(f.Rule+" "+f.Register))
	}
	return strings.Join(slices.Compact(parts), ", ")
}

func TestEachRuleIsNamed(t *testing.T) {
	for line := range strings.Lines(string(readFile(t, "testdata/rules/v60.s"))) {
		packet, want, _ := strings.Cut(strings.TrimSpace(line), "// ")
		if got := summary(mustCheck(t, []byte(line), Options{CPU: "v60"}).Findings); packet != "" && got != want {
			t.Errorf("%s breaks %q, want %q", packet, got, want)
		}
	}
}

func TestTextAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{ R0 = ADD( SP , #4 )\r\n r0=#1 }\r\n":                      "double-write r0",
		"{ lr:fp = r1 : 0 ; LR = #1 }":                                     "double-write r31",
		"a: { b: 1: r0 = #1 /* } \n */\n \"c d\": r0 = /**/ #2 } // {":     "double-write r0",
		"# 1 \"a;b\"\n.data\n.string \"{ // \\\" }\"\n.byte '}', ';'\nnop": "",
		"r0 = #1; r0 = #2": "",
		"{ if p0 r0 = #1; if !p0.new r0 = #2; p0 = r1 }":                      "",
		"{ jump 1f }  : EndLoop0 :endloop1":                                   "loop-branch",
		"{ r8 = #(1<<15)-1; r9 = #-0x8000; r10 = #'a'; r11 = #0b1 }":          "",
		"{ r8 = #1<<15; r9 = #0; r10 = #0; r11 = #0 }":                        "size",
		".set n, 2*4\n{ r8 = #n; r9 = #0; r10 = #0; r11 = #0 }":               "",
		"{ r8.h = #HI(x); r9.l = #lo(0x12345); r10 = #x@TPREL; r11 = #0 }":    "",
		"{ r0 = memw(r1<<#2+##x+4); r2 = asl(r1,#b-a) }":                      "",
		"{ immext(#64); r8 = ##64; r9 = #0; r10 = #0 }":                       "",
		"{ r0 = CONST32(#x); r3:2 = CONST64(#1) }":                            "",
		"{ r0 = frob(r1); memw(r2) = r0.new; r3 = #1; r3 = #1 }":              "unknown, double-write r3",
		".macro m\n{ r0 = #1; r0 = #1 }\n.endm\nm":                            "double-write r0",
		".if 1-1\npc = r0\n.elseif 2\n{ r0 = #1; r0 = #1 }\n.else\nx\n.endif": "double-write r0",
		".ifdef x\npc = r0\n.endif\n.rept 2\nnop\n.endr":                      "",
		".if x\npc = r0\n.endif":                                              "unknown",
		".include \"a.s\"":                                                    "unknown",
		".section .rodata\n.word 1\n.previous\n.word 2":                       "unknown",
		".attribute 4, 60\nr1:0 = vsplatb(r0)":                                "version",
		"r1:0 = vsplatb(r0); z = vmem(r0+#0)":                                 "",
		"{" + strings.Repeat("nop;", 100) + "}":                               "size",
	} {
		if got := summary(mustCheck(t, []byte(text), Options{}).Findings); got != want {
			t.Errorf("%q breaks %q, want %q", text, got, want)
		}
	}
}

func assemble(t testing.TB, text string) []byte {
	t.Helper()
	object, messages := llvmMC(t, text, flagsFor(isa.V67, "-filetype=obj")...)
	if len(messages) > 0 {
		t.Fatal(messages)
	}
	return object
}

func TestWordsThatTextCannotSay(t *testing.T) {
	for words, want := range map[string]string{
		"0x00004000, 0x7f00c000":                         "extender",
		"0x7f004000, 0x0000c000":                         "extender",
		"0x9b81d000":                                     "extender",
		"0x7f004000, 0xa1a0d400":                         "new-value",
		"0x7f004000, 0xa1a0d200":                         "new-value",
		"0x7f004000, 0x7f004000":                         "size",
		"0x7f004000, 0x7f004000, 0x7f008000, 0x7f00c000": "suffix",
		"0x00000000":                                     "double-write r0",
		"0xffffffff":                                     "unknown",
		"0x7f00c000; .byte 1":                            "unknown",
	} {
		if got := summary(mustCheck(t, assemble(t, "f: .word "+words+"\n"), Options{}).Findings); got != want {
			t.Errorf("%s breaks %q, want %q", words, got, want)
		}
	}
}

func TestDamagedInput(t *testing.T) {
	object := string(assemble(t, "nop\n"))
	for text, want := range map[string]string{
		"nop\n{ nop\n":               "line 2: the packet has no }",
		"{ nop\n{ nop }":             "line 2: a { inside the packet of line 1",
		"nop }":                      "line 1: a } without a {",
		"/* a\n":                     "line 1: a comment is not closed",
		".string \"a\n":              "line 1: a string is not closed",
		".if 1\n":                    "line 1: the block has no .endif",
		".macro m\n.rept 2\n.endr\n": "line 1: the block has no .endm",
		".macro m\n}\n.endm\nm":      "line 4: a } without a {",
		".macro\n.endm":              "line 1: a macro has no name",
		"f:\npushl %ebp\nmovl %esp, %ebp\nnop\nret": `not Hexagon's assembly (line 2 has "pushl %ebp")`,
		"push {r4}\nldr r0, [r1]\nbl g":             "not Hexagon's assembly",
		".endr":                                     "line 1: .endr belongs to no block",
		".attribute 4, 73":                          "no rules for the processor hexagonv73",
		"BC\xc0\xde\x00":                            "neither ELF nor assembly text",
		"!<arch>\n":                                 "archive",
		object[:30]:                                 "cut short",
		object[:len(object)-8]:                      "cut short",
		object[:18] + "\x3e" + object[19:]:          "no rules for its machine, EM_X86_64",
		object[:36] + "\x73" + object[37:]:          "no rules for the processor hexagonv73",
	} {
		if _, err := Check([]byte(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

// checkAnything holds Check to what it promises for all input.
func checkAnything(t *testing.T, contents []byte) {
	result, err := Check(contents, Options{})
	if (result == nil) == (err == nil) {
		t.Fatalf("the result is %v, and the error %v", result, err)
	}
	if err != nil {
		return
	}
	for _, f := range result.Findings {
		if f.Rule == "" || f.Message == "" || f.Line > 1+bytes.Count(contents, []byte("\n")) {
			t.Errorf("malformed finding: %+v", f)
		}
	}
}

func FuzzText(f *testing.F) {
	for line := range bytes.Lines(readFile(f, "testdata/rules/v60.s")) {
		f.Add(line)
	}
	f.Add([]byte(".set n, (1<<2)/'a'\n.if n\n\"a\": if !p0 r1:0 = ##hi(n) /* c */\n.else\n.word 1\n.endif\n"))
	f.Add(readFile(f, "testdata/macros.s"))
	f.Fuzz(checkAnything)
}

func FuzzELF(f *testing.F) {
	g := newGenerator(1, isa.V67)
	for range 4 {
		var text strings.Builder
		for i := range 8 {
			fmt.Fprintf(&text, ".type f%d,@function\nf%[1]d:\n", i)
			for _, word := range g.encoded() {
				fmt.Fprintf(&text, ".word %#x\n", word)
			}
			fmt.Fprintf(&text, ".size f%d, .-f%[1]d\n", i)
		}
		f.Add(assemble(f, text.String()))
	}
	f.Fuzz(checkAnything)
}

func ExampleCheck() {
	result, err := Check([]byte("{ r1:0 = #1; r1 = #2 }"), Options{CPU: "hexagonv67"})
	if err != nil {
		panic(err)
	}
	for _, f := range result.Findings {
		fmt.Println(f.Line, f.Severity, f.Rule, f.Register)
	}
	// Output: 1 error double-write r1
}
