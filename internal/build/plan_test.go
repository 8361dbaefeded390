package build

import (
	"os"
	"reflect"
	"testing"

	"example.com/sz/internal/cli/config"
)

// A field that only [Build.Pair] fills would make Bazel's hybrids differ from the commands'.
func TestAPlanFillsEveryFieldOfAUnit(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"object": "code", "private": "f", "ties": `{"Cut": 1, "Ties": {"f": ["tag"]}}`} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	made := Products{Mixable: "object", Private: "private"}
	b := &Build{Good: &Side{}, Bad: &Side{}, settings: &config.Settings{}, splits: []Split{Functions}}
	if _, err := b.readPlan(Plan{Files: []File{{Name: "a.c", Source: "a.c", Good: made, Bad: made, Ties: "ties"}}}); err != nil {
		t.Fatal(err)
	}
	for field, value := range reflect.ValueOf(b.planned[Functions][0]).Fields() {
		// Build.Object refuses a side that leaves functions out.
		if value.IsZero() && field.Name != "Missing" {
			t.Errorf("linker.Unit.%s is lost under Bazel: have a step in steps.go write it, and readPlan read it", field.Name)
		}
	}
}
