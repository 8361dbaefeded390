package build

import (
	"os"
	"reflect"
	"testing"
)

func readModule(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFindDisputes(t *testing.T) {
	got := findDisputes("a.ll", readModule(t, "disputes.ll"), 6)
	want := disputes{Producer: 19, Ties: map[string][]string{
		"wide": {"a.ll:wide"}, "fits": {"a.ll:wide"}, "spills": {"spills"},
		"taken half": {"taken half", "*"}, "indirect": {"*"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWideValuesAreDisputedWhereAllGoOnTheStack(t *testing.T) {
	module := readModule(t, "wide.ll")
	if got := findDisputes("a.ll", module, 6).Ties; len(got) != 0 {
		t.Errorf("with registers: got %v", got)
	}
	want := map[string][]string{"integer": {"integer"}, "quad": {"quad"}}
	if got := findDisputes("a.ll", module, 0).Ties; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
