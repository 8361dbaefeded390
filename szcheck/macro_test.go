package szcheck

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

func TestMacrosExpandAsTheAssemblersDo(t *testing.T) {
	text := string(readFile(t, "testdata/macros.s"))
	var want, got, ourRegisters, theirRegisters []string
	for i, line := range strings.Split(text, "\n") {
		if code, comment, found := strings.Cut(line, "// "); found && code != "" {
			want = append(want, fmt.Sprint(i+1, " ", comment))
		}
	}
	for _, f := range mustCheck(t, []byte(text), Options{}).Findings {
		got = append(got, fmt.Sprint(f.Line, " ", f.Function, " ", f.Register))
		ourRegisters = append(ourRegisters, strings.ToUpper(f.Register))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the findings are\n%q, want\n%q", got, want)
	}
	_, messages := runLLVMMC(t, text, flagsFor(isa.V60, "-filetype=null")...)
	anyError := regexp.MustCompile("error: (?:register `(\\w+)' modified)?")
	for _, match := range anyError.FindAllStringSubmatch(messages, -1) {
		theirRegisters = append(theirRegisters, match[1])
	}
	if !slices.Equal(ourRegisters, theirRegisters) {
		t.Errorf("szcheck names %v, and llvm-mc says\n%s", ourRegisters, messages)
	}
}

func TestWhatIsNotExpandedIsReportedOnce(t *testing.T) {
	for text, want := range map[string]string{
		".macro m\nm\n.endm\nm":                        "nested more than 100 deep",
		".macro m a\nm \\a\\a\\a\\a\n.endm\nm x":       "too long",
		".macro m\n.endm\nm 1":                         "too many arguments",
		".macro m a:req\n.endm\nm":                     "needs a value for a",
		".macro m a\n.endm\nm b=1":                     "no parameter b",
		".rept n\nnop\n.endr":                          "count cannot be evaluated",
		".rept 3\nr0 = frob(r1)\n.endr":                "unknown instruction",
		".altmacro":                                    "syntax of macros",
		".ifndef n\n.error \"no n\"\n.endif":           "would stop here",
		"# if it is zero\n#if 0\n#define x r0\n#endif": "run the C preprocessor",
	} {
		found := mustCheck(t, []byte(text), Options{}).Findings
		if len(found) != 1 || found[0].Severity != Unchecked || !strings.Contains(found[0].Message, want) {
			t.Errorf("%q gives %.300v, want %q", text, found, want)
		}
	}
}

func TestLabelOfAFunctionWithoutASize(t *testing.T) {
	object := assemble(t, ".type f,@function\nf: nop\nagain: .word 0\n.globl g\ng: .word 0\n")
	var got []string
	for _, f := range mustCheck(t, object, Options{}).Findings {
		got = append(got, fmt.Sprint(f.Function, "+", f.Offset))
	}
	if want := []string{"f+4", "g+0"}; !slices.Equal(got, want) {
		t.Errorf("the places are %v, want %v", got, want)
	}
}
