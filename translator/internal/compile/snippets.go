package compile

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/target"
)

// snippetSection starts the name of the section that each snippet is assembled in.
const snippetSection = ".sz.snippet."

// An assembly is a module's inline and module asm, assembled as one file.
type assembly struct {
	elf *elf.File
	// owners gives the function and the index of the snippet in each section that holds one.
	owners map[string]snippetOwner
}

type snippetOwner struct {
	function *function
	index    int
}

// hasStatements reports whether assembly text is more than blanks and comments.
func hasStatements(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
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
	text, owners := j.assemblyText()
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
	file, err := elf.NewFile(bytes.NewReader(assembled))
	if err != nil {
		return nil, fmt.Errorf("inline asm: reading the assembler's output: %w", err)
	}
	waiting := map[*function]bool{}
	for _, section := range file.Sections {
		owner, isSnippet := owners[section.Name]
		if !isSnippet {
			continue
		}
		asm := owner.function.asm
		if !waiting[owner.function] {
			waiting[owner.function], asm.assembled = true, make([]target.Snippet, len(asm.texts))
		}
		asm.assembled[owner.index] = target.Snippet{Bytes: contentsOf(section), Align: max(section.Addralign, 1)}
	}
	if len(owners) > 0 && len(waiting) == 0 {
		return nil, fmt.Errorf("inline asm: the assembler stopped before the functions' snippets")
	}
	j.compileAll(func(f *function) bool { return waiting[f] })
	return &assembly{file, owners}, nil
}

func contentsOf(section *elf.Section) []byte {
	contents, err := section.Data()
	if err != nil {
		ir.Refuse("asm whose section %s cannot be read back: %v", section.Name, err)
	}
	return contents
}

func (j *job) assemblyText() (text []byte, owners map[string]snippetOwner) {
	if hasStatements(j.module.Asm) {
		text = fmt.Appendf(text, "# 1 \"module asm\"\n%s\n.att_syntax\n", j.module.Asm)
	}
	owners = map[string]snippetOwner{}
	for i := range j.functions {
		f := &j.functions[i]
		if !awaitsAssembler(f) {
			continue
		}
		for index, snippet := range f.asm.texts {
			name := snippetSection + strconv.Itoa(len(owners))
			owners[name] = snippetOwner{f, index}
			enter := ".section " + name + `,"ax",@progbits`
			// The line marker makes the assembler's messages name the function. The subtraction
			// fails if the snippet leaves the code that follows it in another section.
			text = fmt.Appendf(text, "%s\n.L%[2]s:\n# 1 %q\n%s\n.skip (.-.L%[2]s)&0\n",
				enter, name, "function "+j.sourceName(f.id), returnToSnippet(snippet, enter))
		}
	}
	return text, owners
}

// returnToSnippet makes ".text" mean the snippet's own section, as it means the function's to its author.
func returnToSnippet(snippet, enter string) string {
	var out strings.Builder
	for line := range strings.Lines(snippet) {
		for statement := range strings.SplitAfterSeq(line, ";") {
			if strings.Trim(statement, " \t\r\n;") == ".text" {
				statement = strings.Replace(statement, ".text", enter, 1)
			}
			out.WriteString(statement)
		}
	}
	return out.String()
}
