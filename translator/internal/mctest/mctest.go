// Package mctest compares an encoder's bytes with those that llvm-mc makes of its listing.
package mctest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"example.com/sz/translator/internal/object"
)

// Assemble returns the section .text and its relocations. Those of a 32-bit machine have only offsets and types.
func Assemble(t *testing.T, triple, text string) (code []byte, relocs []elf.Rela64) {
	t.Helper()
	var messages bytes.Buffer
	cmd := exec.Command("llvm-mc-19", "-triple="+triple, "-filetype=obj", "-o", "-")
	cmd.Stdin = strings.NewReader(text + "\n")
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("llvm-mc: %v\n%.2000s", err, &messages)
	}
	file, err := elf.NewFile(bytes.NewReader(output))
	if err != nil {
		t.Fatal(err)
	}
	relocs = read[elf.Rela64](t, file, ".rela.text")
	for _, r := range read[elf.Rel32](t, file, ".rel.text") {
		relocs = append(relocs, elf.Rela64{Off: uint64(r.Off), Info: uint64(elf.R_TYPE32(r.Info))})
	}
	return read[byte](t, file, ".text"), relocs
}

// read returns the entries of a section, which may be missing.
func read[T any](t *testing.T, file *elf.File, name string) []T {
	section := file.Section(name)
	if section == nil {
		return nil
	}
	entries := make([]T, section.Size/uint64(binary.Size(new(T))))
	if err := binary.Read(section.Open(), file.ByteOrder, entries); err != nil {
		t.Fatal(err)
	}
	return entries
}

// AtOffsets is the text of a listing, with each line pinned to its offset.
func AtOffsets(listing []object.Line) string {
	var text strings.Builder
	for _, line := range listing {
		fmt.Fprintf(&text, "\t.org\t%d\n%s\n", line.Offset, line.Text)
	}
	return text.String()
}

// CompareCode reports each line whose bytes differ.
func CompareCode(t *testing.T, listing []object.Line, ours, theirs []byte) {
	t.Helper()
	for _, line := range listing {
		got, want := ours[line.Offset:][:line.Length], theirs[line.Offset:][:line.Length]
		if !bytes.Equal(got, want) {
			t.Errorf("%s: we give % x, and llvm-mc % x", line.Text, got, want)
		}
	}
}

// CompareRelocs reports the first relocation that differs.
func CompareRelocs(t *testing.T, ours []object.Reloc, theirs []elf.Rela64) {
	t.Helper()
	if len(ours) != len(theirs) {
		t.Fatalf("we give %d relocations, and llvm-mc %d", len(ours), len(theirs))
	}
	for i, r := range theirs {
		if r.Off != ours[i].Offset || elf.R_TYPE64(r.Info) != ours[i].Type || r.Addend != ours[i].Addend {
			t.Fatalf("we give the relocation %+v, and llvm-mc %+v", ours[i], r)
		}
	}
}
