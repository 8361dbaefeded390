package hybrid

import (
	"debug/elf"
	"maps"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

// arches has an entry for each file arch_NAME.go.
var arches = map[elf.Machine]*arch{
	elf.EM_X86_64:  &x8664,
	elf.EM_386:     &x8632,
	elf.EM_AARCH64: &aarch64,
	elf.EM_ARM:     &arm32,
	elf.EM_MIPS:    &mips32,
	elf.EM_QDSP6:   &hexagon,
}

// arch is all that this package knows about an architecture.
type arch struct {
	format elfformat.Format
	// forms omits most direct relocations. Those of TLS are among them: each names the variable,
	// whatever it computes from it.
	forms map[uint32]relocForm
	// codeBias is added to the addend of a relative relocation in code to get the target. Some types
	// have moreBias on top of that.
	codeBias int64
	moreBias map[uint32]int64
	// packetOffset, if set, gives the distance to a relocated word from the pc, which the addend makes up for.
	packetOffset func(code []byte, at int64) int64
	// hasShortAddend holds the types whose addends must fit 16 bits. See shortaddend.go.
	hasShortAddend map[uint32]bool
	// isMovable, if set, recognises a relocation that looks absolute, but suits any address.
	isMovable func(in *elfedit.Section, symbol string) bool

	// jump is the switchboard's instruction, and jumpReloc gives it a target. nop is as long, unless
	// there is a skip: jump is then several instructions, and skip replaces the first with a branch past the rest.
	jump, nop, skip []byte
	jumpReloc       elfedit.Reloc
	// moreJumpRelocs come before jumpReloc, if the jump has several fields.
	moreJumpRelocs []elfedit.Reloc
	// notBoardFlags are those of e_flags that the switchboard does not take over from the program.
	notBoardFlags uint32
	// landingPad is what a function must start with, where indirect branches may be checked.
	landingPad []byte
	// trap fills the space between slots. No instruction is shorter.
	trap []byte
	// fillsAlignment is set if the last slot is padded too, since a linker's own padding may not be allowed.
	fillsAlignment bool
	// tracer is nil if a switchboard cannot show which functions run.
	tracer *tracer
	// bodyListReloc is the type for a 32-bit address, if szcheck has rules for the machine. See bodylist.go.
	bodyListReloc uint32

	// omittedReloc recognises an instruction at code[at] that takes an address in its own section,
	// for which the assembler leaves no relocation. It is nil if no instruction does that.
	omittedReloc func(code []byte, at int) (omission, bool)
	// markerPrefixes are those of local symbols that mark a place in a section and define nothing,
	// such as mapping symbols and section anchors.
	markerPrefixes []string
	// thunkPrefixes are those of routines that compilers add to any file, each in a COMDAT group.
	// All copies are alike, the C library's too, so they are left to the system linker.
	thunkPrefixes []string
	// privatePrefix starts the names that LLVM keeps to one file, if that is not ".L".
	privatePrefix string
	// padsSections is set if GNU as rounds a section's size up to its alignment.
	padsSections bool
	// lacksLibraries is set if a link cannot count on libm and libatomic.
	lacksLibraries bool
}

// An omission is a relocation that the assembler has resolved. It has no symbol, and its addend counts from
// the target, which is an offset in the same section.
type omission struct {
	elfedit.Reloc
	target int64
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
	// pooled is relative to any instruction of the function. Its symbol is taken for the target.
	pooled
	// viaGOT: the GOT slot that holds the symbol's address. The addend is no part of the target.
	viaGOT
	// toGOT: the distance to the GOT from the place that lies the addend before the relocation.
	toGOT
)

// formsByType inverts a table of relocation types by form.
func formsByType[Type ~int](types map[relocForm][]Type) map[uint32]relocForm {
	forms := map[uint32]relocForm{}
	for form, list := range types {
		maps.Copy(forms, byType(form, list...))
	}
	return forms
}

// byType returns a table that has one value for some types of relocation.
func byType[Value any, Type ~int](value Value, types ...Type) map[uint32]Value {
	table := map[uint32]Value{}
	for _, t := range types {
		table[uint32(t)] = value
	}
	return table
}

// bypass returns what is written over a jump, so that control goes on after it.
func (a *arch) bypass() []byte {
	if a.skip != nil {
		return a.skip
	}
	return a.nop
}

// isMarker reports whether a symbol only marks a place. A marker has no size, which tells it from
// a static that the program calls $data. Only the start of the variables that LLVM has merged has one.
func (a *arch) isMarker(s *elfedit.Symbol) bool {
	if s.Type == elf.STT_SECTION || s.Local() && strings.HasPrefix(s.Name, ".L_MergedGlobals") {
		return true
	}
	return s.Local() && s.Size == 0 && hasAnyPrefix(s.Name, a.markerPrefixes)
}

func (a *arch) isThunk(name string) bool { return hasAnyPrefix(name, a.thunkPrefixes) }
