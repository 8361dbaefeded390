package translator

import (
	"bytes"
	"debug/elf"
	"fmt"
	"testing"
)

// The proofs compare the lines and frames themselves with llc's.

func debugModule(t *testing.T, version int, target string, flags ...string) []byte {
	clang := []string{fmt.Sprint("clang-", version), "--target=" + triples[target], "-c", "-emit-llvm", "-o", "-"}
	return command(t, nil, append(append(clang, flags...), "testdata/debug/mixed.cpp")...)
}

// loadedSections is the name and the contents of each section that a program loads. It also reports whether
// the object has lines.
func loadedSections(t *testing.T, object []byte) (loaded []byte, hasLines bool) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOBITS {
			loaded = append(loaded, section.Name...)
			loaded = append(loaded, object[section.Offset:][:section.Size]...)
		}
	}
	return loaded, file.Section(".debug_line") != nil
}

func TestDebugInformationChangesNothingElse(t *testing.T) {
	// Bitcode has calls of llvm.dbg.value up to LLVM 18, and records for them later.
	for _, version := range []int{14, 22} {
		for target := range triples {
			for _, level := range []string{"-O0", "-O2"} {
				module := debugModule(t, version, target, level, "-g")
				stripped := command(t, module, fmt.Sprint("opt-", version), "-strip-debug", "-o", "-")
				for _, options := range waysToTranslate(module) {
					t.Run(fmt.Sprint("clang", version, level, "/", nameOf(options)), func(t *testing.T) {
						checkDebugInformation(t, module, stripped, options)
					})
				}
			}
		}
	}
}

func checkDebugInformation(t *testing.T, module, stripped []byte, options Options) {
	options.Threads = 1
	object := translate(t, module, options)
	got, hasLines := loadedSections(t, object)
	want, strippedHasLines := loadedSections(t, translate(t, stripped, options))
	if !bytes.Equal(got, want) {
		t.Error("the code differs from that of the stripped module")
	}
	if !hasLines || strippedHasLines {
		t.Errorf("lines with debug information: %v; without: %v", hasLines, strippedHasLines)
	}
	options.Threads = 4
	if !bytes.Equal(translate(t, module, options), object) {
		t.Error("the object depends on the number of threads")
	}
	command(t, object, "llvm-dwarfdump-22", "--verify", "-")
}

// For its remarks clang keeps the positions, but asks for no DWARF.
func TestPositionsForRemarksGiveNoLines(t *testing.T) {
	module := debugModule(t, 19, "x8664", "-O2", "-Rpass=none")
	if _, hasLines := loadedSections(t, translate(t, module, Options{})); hasLines {
		t.Error("the object has lines")
	}
}
