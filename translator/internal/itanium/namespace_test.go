package itanium

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// symbols lists what the test's source defines, when it is compiled with a flag.
func symbols(t *testing.T, flag string) (names []string) {
	clang := exec.CommandContext(t.Context(), "clang++-22", "-S", "-emit-llvm", "-o-", "testdata/names.cpp", flag)
	text, err := clang.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for line := range strings.Lines(string(text)) {
		isVariable := strings.HasPrefix(line, "@_") && !strings.Contains(line, "= external")
		if isVariable || strings.HasPrefix(line, "define ") {
			_, name, _ := strings.Cut(line, "@")
			names = append(names, name[:strings.IndexAny(name, " (")])
		}
	}
	return names
}

func TestNamesAreThoseThatClangGivesInANamespace(t *testing.T) {
	outside, inside := symbols(t, "-UNAMESPACE"), symbols(t, "-DNAMESPACE=Subzero_")
	if len(outside) < 20 || len(outside) != len(inside) {
		t.Fatalf("clang defines %v, and in the namespace %v", outside, inside)
	}
	for _, name := range outside {
		if got, _ := InNamespace(name, "Subzero_"); !slices.Contains(inside, got) {
			t.Errorf("%s: got %q, want one of %s", name, got, inside)
		}
	}
}

func TestOtherNamesAreLeftAlone(t *testing.T) {
	for _, name := range []string{
		"main", "_Z", "_ZN", "_Z9a", "_Z1aS", "_Z1aIi", "_Z1aD", "_Z1aDF", "_ZSt4moveIiEvT_", "_ZNSt6vectorIiE5clearEv",
		"_Z1fIiEDTplfp_fp_ET_", "_ZThn8_N1A1fEv", "_Z99999999999999999999999a",
	} {
		if got, isNested := InNamespace(name, "ns"); isNested {
			t.Errorf("%s became %s", name, got)
		}
	}
}
