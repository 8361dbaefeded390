package cpu

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		defaults              Defaults
		processor, list, want string
	}{
		{Defaults{}, "x86-64", "+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87", ""},
		{Defaults{}, "unheard-of", "+fma", "sse3,ssse3,sse4.1,sse4.2,avx,fma"},
		{Defaults{}, "x86-64-v3", "-sse4.1,-xsave,-movbe,-bmi2", "sse3,ssse3,popcnt,crc32,lzcnt,bmi,cx16"},
		{Defaults{}, "", "+aes,+bmi,+avx,-sse2", "bmi"},
		{Defaults{}, "", "+avx512vl,-avx512bf16,-f16c", "sse3,ssse3,sse4.1,sse4.2,avx,avx2,fma"},
		{Defaults{Processor: "core2"}, "", "", "sse3,ssse3,cx16"},
		{Defaults{Processor: "core2"}, "x86-64", "", ""},
		{Defaults{Features: "-ssse3,+bmi"}, "", "+avx2", "sse3,bmi"},
	} {
		if got := c.defaults.Resolve(c.processor, c.list).String(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestKnowsEveryProcessorOfLLVM(t *testing.T) {
	help, err := exec.CommandContext(t.Context(), "llc-22", "-mtriple=x86_64", "-mcpu=help").CombinedOutput()
	names := regexp.MustCompile(`(?m)^  (\S+) +- Select the`).FindAllSubmatch(help, -1)
	if len(names) == 0 {
		t.Fatalf("llc lists no processors: %v\n%s", err, help)
	}
	for _, name := range names {
		if _, isKnown := OfProcessor(string(name[1])); !isKnown {
			t.Errorf("%s is unknown", name[1])
		}
	}
}

// clang writes out the features of the processor that a function names.
func TestProcessorsHaveWhatClangSays(t *testing.T) {
	var source strings.Builder
	for _, p := range &processors {
		name := strings.Fields(p.names)[0]
		source.WriteString(`__attribute__((target("arch=` + name + `"))) void f_` +
			strings.ReplaceAll(name, "-", "_") + "(void) {}\n")
	}
	clang := exec.CommandContext(t.Context(), "clang-22", "--target=i686-linux", "-S", "-emit-llvm", "-xc", "-o-", "-")
	clang.Stdin = strings.NewReader(source.String())
	text, err := clang.CombinedOutput()
	attributes := regexp.MustCompile(`"target-cpu"="(.*?)" "target-features"="(.*?)"`)
	found := attributes.FindAllStringSubmatch(string(text), -1)
	if len(found) != len(processors) {
		t.Fatalf("clang describes %d of %d processors: %v\n%s", len(found), len(processors), err, text)
	}
	for _, m := range found {
		if got, want := (Defaults{}).Resolve(m[1], ""), Features(0).With(m[2]); got != want {
			t.Errorf("%s has %v, want %v", m[1], got, want)
		}
	}
}
