// Inline asm is text for a full assembler, which the translator is not, and starting llvm-mc for each
// statement would take far longer than the translation. So it runs once for the module.
//
// Each statement that the back end cannot encode itself is a snippet, with its operands already filled in.
// asm_text.go joins the snippets and the module asm into one file, with a section for each snippet. The
// functions that waited are then compiled again, around the bytes of those sections. Last, asm_import.go
// moves the assembler's other sections, its symbols and its relocations into the object.

package compile

import (
	"bytes"
	"debug/elf"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/target"
)

// The names of what the assembler is given beside the module's own text. A number follows.
const (
	// snippetSection is where a snippet is assembled.
	snippetSection = ".sz.snippet."
	// standInSection has a label for a global that a directive needs defined.
	standInSection = ".sz.global."
	// standInGroup stands for a comdat of the module, which a snippet's other sections may join.
	standInGroup = ".sz.comdat."
)

// An assembly is a module's inline and module asm, assembled as one file.
type assembly struct {
	elf *elf.File
	// owners is the function and the index of the snippet in each section that holds one.
	owners map[string]snippetOwner
	// standIns is the global that each standInSection stands for.
	standIns map[string]ir.GlobalID
	// versioned maps a plain name to the versioned one that .symver gives it.
	versioned map[string]string
}

type snippetOwner struct {
	function *function
	index    int
}

// hasStatements reports whether assembly text is more than blanks and comments.
func hasStatements(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}

func awaitsAssembler(f *function) bool {
	return f.failure == nil && f.asm != nil && f.asm.assembled == nil
}

// assembleSnippets runs the assembler, if the module needs it, and finishes the functions that
// were waiting for it.
func (j *job) assembleSnippets() (*assembly, error) {
	a := &assembly{
		owners:    map[string]snippetOwner{},
		standIns:  map[string]ir.GlobalID{},
		versioned: map[string]string{},
	}
	text := j.assemblyText(a)
	if len(text) == 0 {
		return nil, nil
	}
	defer j.clock.lap("inline asm")
	triple := j.module.Triple
	if triple == "" {
		triple = j.target.Triple
	}
	assembled, err := j.options.Assemble(text, triple, j.module.LLVMVersion)
	if err != nil {
		return nil, fmt.Errorf("inline asm: %w", err)
	}
	a.elf, err = elf.NewFile(bytes.NewReader(assembled))
	if err != nil {
		return nil, fmt.Errorf("inline asm: reading the assembler's output: %w", err)
	}
	ready := a.deliverSnippets()
	if len(a.owners) > 0 && len(ready) == 0 {
		return nil, fmt.Errorf("inline asm: the assembler stopped before the functions' snippets")
	}
	j.compileAll(func(f *function) bool { return ready[f] })
	if j.firstFailure() == nil && slices.ContainsFunc(slices.Collect(maps.Keys(ready)), j.isSkipped) {
		// The sandbox has refused a snippet, whose symbols and sections must go with its function.
		for f := range ready {
			f.asm.assembled = nil
		}
		return j.assembleSnippets()
	}
	return a, nil
}

// deliverSnippets gives each function the bytes of its snippets, and returns the functions that got any.
func (a *assembly) deliverSnippets() map[*function]bool {
	served := map[*function]bool{}
	for _, section := range a.elf.Sections {
		owner, isSnippet := a.owners[section.Name]
		if !isSnippet {
			continue
		}
		asm := owner.function.asm
		if !served[owner.function] {
			served[owner.function] = true
			asm.assembled = make([]target.Snippet, len(asm.texts))
		}
		asm.assembled[owner.index] = target.Snippet{Bytes: contentsOf(section), Align: max(section.Addralign, 1)}
	}
	return served
}

func contentsOf(section *elf.Section) []byte {
	contents, err := section.Data()
	if err != nil {
		ir.FailUnsupported("asm whose section %s cannot be read back: %v", section.Name, err)
	}
	return contents
}
