package build

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// A field that only compiling fills would make Bazel's hybrids differ from the commands'.
func TestAPlanFillsEveryFieldOfAUnit(t *testing.T) {
	t.Chdir(t.TempDir())
	const ties = `{"Split": "inlined", "SameIR": true, "Ties": {"f": ["tag"]}}`
	for name, text := range map[string]string{"object": "code", "private": "f", "ties": ties} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	made := program.Products{Mixable: "object", Private: "private"}
	file := program.PlannedFile{Name: "a.c", Source: "a.c", Good: made, Bad: made, Ties: "ties"}
	options := Options{Good: "sz", Bad: "sz", Tools: ToolOptions{Cache: "off"}}
	b, err := Planned(t.Context(), options, program.Plan{Files: []program.PlannedFile{file}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	pairing := &Pairing{Scope: Scope{Split: hybrid.Functions}, build: b}
	if err := pairing.takePlannedUnits(); err != nil {
		t.Fatal(err)
	}
	for field, value := range reflect.ValueOf(pairing.units[0]).Fields() {
		// Step.Object refuses a side that leaves functions out, and a plan takes every file apart.
		// Pair fills in Plain and Sandboxed afterwards, for a plan too.
		if value.IsZero() && !slices.Contains([]string{"Missing", "Outside", "Plain", "Sandboxed"}, field.Name) {
			t.Errorf("hybrid.Unit.%s is lost under Bazel: have a Step write it, and plan.go read it", field.Name)
		}
	}
}
