package toolchain

import (
	"slices"
	"testing"
)

// A false alarm in a common header would have every file preprocessed, or never cached.
func TestOnlyComputedQueriesNeedThePreprocessor(t *testing.T) {
	cases := []struct {
		line       string
		names      []string
		isComputed bool
	}{
		{line: `# include_next<a//b.h> // __has_include`, names: []string{"a//b.h"}},
		{line: `#if defined __has_include && __has_include ("a.h") || __has_embed(<b>)`, names: []string{"a.h", "b"}},
		{line: `#ifndef __has_include /* or __has_include_next */`},
		{line: `#define __has_include(x) 0`},
		{line: `#endif // __has_include`},
		{line: `#define HAS __has_include`, isComputed: true},
		{line: `#elif __has_include(NAME)`, isComputed: true},
	}
	for _, c := range cases {
		var h header
		h.scanDirective(c.line)
		if !slices.Equal(h.names, c.names) || h.hasComputedQuery != c.isComputed {
			t.Errorf("%s: got %q, computed %v", c.line, h.names, h.hasComputedQuery)
		}
	}
}

func TestAssemblerInputsAreNotMembersOfStructs(t *testing.T) {
	for text, want := range map[string]bool{
		`for.inc: o.include = o.includes;`: false,
		`a.inc; asm(".include \"x\"")`:     true,
		`module asm "\09.include \22x\22"`: true,
		`.INCBIN NAME`:                     true,
	} {
		if hasAssemblerInputs([]byte(text)) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
