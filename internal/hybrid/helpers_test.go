package hybrid_test

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/hybrid"
)

func output(t *testing.T, stdin []byte, command ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return out
}

func driver(flags ...string) hybrid.Driver {
	return hybrid.Driver{C: "clang-19", CXX: "clang++-19", Flags: flags}
}

func pair(t *testing.T, units ...hybrid.Unit) *hybrid.Program {
	t.Helper()
	p, err := hybrid.Pair(units)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// groupsOf lists the groups of more than one function.
func groupsOf(p *hybrid.Program) (groups []string) {
	members := make([][]string, len(p.Items()))
	for _, item := range p.Items() {
		if !item.Data {
			members[item.Group] = append(members[item.Group], item.Symbol)
		}
	}
	for _, symbols := range members {
		if len(symbols) > 1 {
			groups = append(groups, strings.Join(symbols, " "))
		}
	}
	return groups
}

// unit compiles a file of testdata/units, with a macro X that is 1 on the good side and 2 on the bad.
func unit(t *testing.T, name string, flags ...string) hybrid.Unit {
	t.Helper()
	return compileUnit(t, nil, append([]string{filepath.Join("testdata", "units", name)}, flags...))
}

// unitFromText is unit for a source that is in no file.
func unitFromText(t *testing.T, language, source string) hybrid.Unit {
	t.Helper()
	return compileUnit(t, []byte(source), []string{"-x", language, "-"})
}

func compileUnit(t *testing.T, stdin []byte, args []string) hybrid.Unit {
	t.Helper()
	compile := func(x string) []byte {
		command := []string{"clang-19", "-O1", "-DX=" + x, "-ffunction-sections", "-fdata-sections", "-c", "-o", "-"}
		return output(t, stdin, append(command, args...)...)
	}
	return hybrid.Unit{Name: "a", Good: compile("1"), Bad: compile("2"), SameIR: true}
}

func indexOf(t *testing.T, p *hybrid.Program, symbol string) int {
	t.Helper()
	i := slices.IndexFunc(p.Items(), func(item hybrid.Item) bool { return item.Symbol == symbol })
	if i < 0 {
		t.Fatalf("no %s in %v", symbol, p.Items())
	}
	return i
}

// printed links and runs the hybrid in which some symbols are bad.
func printed(t *testing.T, p *hybrid.Program, badSymbols ...string) string {
	t.Helper()
	var bad []int
	for _, symbol := range badSymbols {
		bad = append(bad, indexOf(t, p, symbol))
	}
	exe := filepath.Join(t.TempDir(), "exe")
	if err := p.Link(t.Context(), driver(), bad, exe); err != nil {
		t.Fatal(err)
	}
	return string(output(t, nil, exe))
}

func checkNoSwitchboard(t *testing.T, p *hybrid.Program) {
	t.Helper()
	_, err := p.LinkSwitchboard(t.Context(), driver(), filepath.Join(t.TempDir(), "exe"))
	if !errors.Is(err, hybrid.ErrNoSwitchboard) {
		t.Errorf("got %v, want ErrNoSwitchboard", err)
	}
}
