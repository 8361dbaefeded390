package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// The sample marks each line that breaks a rule with "// want" and the start of the message.
func TestReportsTheMarkedLinesAndNoOthers(t *testing.T) {
	sample, err := os.ReadFile("testdata/sample.txt")
	if err != nil {
		t.Fatal(err)
	}
	var want []violation
	for i, line := range strings.Split(string(sample), "\n") {
		if _, message, marked := strings.Cut(line, "// want "); marked {
			want = append(want, violation{i + 1, message})
		}
	}
	got, err := checkFile("sample_test.go", sample)
	if err != nil {
		t.Fatal(err)
	}
	matches := func(got, want violation) bool {
		return got.line == want.line && strings.HasPrefix(got.message, want.message)
	}
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("got %v, want %v", got, want)
	}
}
