package hybrid

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

// arches has an entry for each file arch_NAME.go.
var arches = map[elf.Machine]*arch{
	elf.EM_X86_64:  &x8664,
	elf.EM_386:     &x8632,
	elf.EM_AARCH64: &aarch64,
}

// arch is all that this package knows about an architecture.
type arch struct {
	format elfformat.Format
	// forms omits most direct relocations. Those of TLS are among them: each names the variable,
	// whatever it computes from it.
	forms map[uint32]relocForm
	// codeBias is added to the addend of a relative relocation in code to get the target.
	codeBias int64

	// jump is the switchboard's instruction, and jumpReloc gives it a target. nop is as long.
	jump, nop []byte
	jumpReloc elfedit.Reloc
	// landingPad is what a function must start with, where indirect branches may be checked.
	landingPad []byte
	// trap fills the space between slots. No instruction is shorter.
	trap []byte
	// tracer is nil if a switchboard cannot show which functions run.
	tracer *tracer

	// omittedReloc recognises an instruction at code[at] that takes an address in its own section,
	// for which the assembler leaves no relocation. It returns that relocation, without a symbol and
	// with an addend that counts from the section's start. It is nil if no instruction does that.
	omittedReloc func(code []byte, at int) (elfedit.Reloc, bool)
	// markerPrefixes are those of local symbols that mark a place in a section and define nothing,
	// such as mapping symbols and section anchors.
	markerPrefixes []string
	// thunkPrefixes are those of routines that compilers add to any file, each in a COMDAT group.
	// All copies are alike, the C library's too, so they are left to the system linker.
	thunkPrefixes []string
}

// relocForm says what a relocation's addend means, and whether it is position-independent.
type relocForm uint8

const (
	// direct: the target is the symbol plus the addend.
	direct relocForm = iota
	// absolute is direct, and possible only in an executable that is linked at a fixed address.
	absolute
	// pointer is absolute in a read-only section. Elsewhere it can become a dynamic relocation.
	pointer
	// relative: the target less a base, which is near the instruction in code, and anywhere in data.
	relative
	// viaGOT: the GOT slot that holds the symbol's address. The addend is no part of the target.
	viaGOT
	// toGOT: the distance to the GOT from the place that lies the addend before the relocation.
	toGOT
)

// formsByType inverts a table of relocation types by form.
func formsByType[Type ~int](types map[relocForm][]Type) map[uint32]relocForm {
	byType := map[uint32]relocForm{}
	for form, list := range types {
		for _, t := range list {
			byType[uint32(t)] = form
		}
	}
	return byType
}

// isMarker reports whether a symbol only marks a place. A marker has no size, which tells it from
// a static that the program calls $data.
func (a *arch) isMarker(s *elfedit.Symbol) bool {
	if s.Type == elf.STT_SECTION {
		return true
	}
	return s.Local() && s.Size == 0 && hasAnyPrefix(s.Name, a.markerPrefixes)
}

func (a *arch) isThunk(name string) bool { return hasAnyPrefix(name, a.thunkPrefixes) }
