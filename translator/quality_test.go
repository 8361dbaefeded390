package translator

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each file in testdata/quality has a pattern that its assembly must match, and one that it must not.
// They see the text as one line, and leave the choice of registers open. One that names no target is for x86.
func TestO2Assembly(t *testing.T) {
	for _, path := range glob(t, "testdata/quality/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source := readText(t, path)
			want, unwanted := patternAfter(t, source, "; want: "), patternAfter(t, source, "; unwanted: ")
			module := assemble(t, 19, source)
			targets := x86Targets
			if Triple(module) != "" {
				targets = []string{waysToTranslate(module)[0].Target}
			}
			for _, target := range targets {
				output := translate(t, module, Options{Target: target, FileType: Assembly})
				text := strings.Join(strings.Fields(string(output)), " ")
				if !want.MatchString(text) || unwanted.MatchString(text) {
					t.Errorf("on %s: want %s and no %s in\n%s", target, want, unwanted, text)
				}
			}
		})
	}
}

// patternAfter is the rest of the line that has a prefix.
func patternAfter(t *testing.T, source, prefix string) *regexp.Regexp {
	t.Helper()
	_, rest, found := strings.Cut(source, prefix)
	if !found {
		t.Fatalf("no line has %q", prefix)
	}
	pattern, _, _ := strings.Cut(rest, "\n")
	return regexp.MustCompile(pattern)
}

var sizeTypes = map[string]string{"x8664": "i64", "x8632": "i32", "aarch64": "i64", "arm32": "i32", "mips32": "i32"}

func TestShortComparisonsOfMemory(t *testing.T) {
	const longest = 34
	type comparison struct{ Length, At, Next int }
	var comparisons []comparison
	var want strings.Builder
	for length := range longest {
		for at := range length + 1 {
			comparisons = append(comparisons, comparison{length, at, at + 1})
		}
		want.WriteString(strings.Repeat("1 1 -1;", length) + "0 0 0;")
	}
	for _, options := range levelsAndTargets {
		source := render(t, "compare-memory", fields{"Size": sizeTypes[options.Target], "Comparisons": comparisons})
		object := translate(t, assemble(t, 19, source), options)
		if got := string(linkAndRun(t, options.Target, object)); got != want.String() {
			t.Errorf("%s: got %s, want %s", nameOf(options), got, &want)
		}
	}
}

func TestBcmpIsExpandedOnlyAsABuiltinAtO2(t *testing.T) {
	for _, options := range levelsAndTargets {
		options.FileType = Assembly
		for attribute, isCalled := range map[string]bool{"": options.Level == Om1, "nobuiltin": true} {
			source := render(t, "call-bcmp", fields{"Size": sizeTypes[options.Target], "Attribute": attribute})
			text := translate(t, assemble(t, 19, source), options)
			if regexp.MustCompile(`bcmp@PLT|\tbl?\tbcmp|%call16\(bcmp`).Match(text) != isCalled {
				t.Errorf("%s: want a call of bcmp %s to stay: %v", nameOf(options), attribute, isCalled)
			}
		}
	}
}

func codeOf(t *testing.T, object []byte) []byte {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	text := slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return s.Name == ".text" && s.Size > 0 })
	code, err := file.Sections[text].Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestBranchesAreShortWhereTheyReach(t *testing.T) {
	const (
		int3 = 0xcc
		ret  = 0xc3
	)
	for _, distance := range []int{2, 127, 128} {
		module := assemble(t, 19, render(t, "branch-distance", fields{"Breakpoints": distance - 1}))
		skipped := append(bytes.Repeat([]byte{int3}, distance-1), ret)
		for _, target := range x86Targets {
			code := codeOf(t, translate(t, module, Options{Target: target}))
			before, _, found := bytes.Cut(code, skipped)
			if !found {
				t.Fatalf("%s: the likely path is not in one piece: %x", target, code)
			}
			if !endsInShortestBranch(before, distance) {
				t.Errorf("%s: the branch over %d bytes ends %x", target, distance, before)
			}
			text := translate(t, module, Options{Target: target, FileType: Assembly})
			if assembled := codeOf(t, assembleText(t, target, text)); !bytes.Equal(assembled, code) {
				t.Errorf("%s: the text assembles to %x, want %x", target, assembled, code)
			}
		}
	}
}

// endsInShortestBranch reports whether code ends in the shortest conditional branch over so many bytes.
func endsInShortestBranch(code []byte, distance int) bool {
	const (
		shortBranch   = 0x70
		longBranch    = 0x0f80
		conditionBits = 15
	)
	n := len(code)
	if distance <= 127 {
		return code[n-2]&^conditionBits == shortBranch && int(code[n-1]) == distance
	}
	return n >= 6 &&
		binary.BigEndian.Uint16(code[n-6:])&^conditionBits == longBranch &&
		int(binary.LittleEndian.Uint32(code[n-4:])) == distance
}
