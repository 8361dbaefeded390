// This file applies the attributes and module flags that concern the object, and not one function's instructions.

package compile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"math/bits"
	"strings"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// Overrides are what the user's flags add to a module's own requests.
type Overrides struct {
	// CodeModel replaces the module's, if HasCodeModel is set.
	CodeModel    ir.CodeModel
	HasCodeModel bool
	// Attrs go to every function, and FramePointer to those that have not said whether they keep one.
	Attrs, FramePointer ir.FuncAttrs
}

func (o *Overrides) apply(m *ir.Module) {
	if o.HasCodeModel {
		m.CodeModel = o.CodeModel
	}
	if o.Attrs|o.FramePointer == 0 {
		return
	}
	for id := range m.Globals {
		g := &m.Globals[id]
		g.FuncAttrs |= o.Attrs
		if g.FuncAttrs&ir.StatesFramePointer == 0 {
			g.FuncAttrs |= o.FramePointer
		}
	}
}

// checkProcessor warns, as llc does, of a -mcpu that gives no features since it is unknown.
func (j *job) checkProcessor() {
	name := j.options.CPU.Processor
	if name == "" || name == "generic" {
		return
	}
	if _, isKnown := cpu.OfProcessor(name); !isKnown || j.target.LegalWith == nil {
		const format = "the processor %q is unknown, so it adds no features; -mattr can name them"
		j.module.Warnings.Add(fmt.Sprintf(format, name))
	}
}

// checkFeatures warns, as llc does, of the names in -mattr that x86 lacks.
func (j *job) checkFeatures() {
	if j.target.LegalWith == nil {
		return
	}
	for item := range strings.SplitSeq(j.options.CPU.Features, ",") {
		if item != "" && !cpu.IsFeature(item[1:]) {
			const format = "the feature %q is unknown, and is ignored; -mattr takes LLVM's names, such as sse4.2"
			j.module.Warnings.Add(fmt.Sprintf(format, item[1:]))
		}
	}
}

// findFarVariables applies the code model. Code reaches a far variable through the GOT, which is always near.
func (j *job) findFarVariables() {
	m := j.module
	if m.CodeModel < ir.MediumModel || m.Layout.Word != ir.I64 {
		return
	}
	threshold := m.LargeDataThreshold
	if m.CodeModel == ir.MediumModel && !m.HasThreshold {
		threshold = 1 << 16
	}
	for id := range m.Globals {
		g := &m.Globals[id]
		if g.IsCode || g.Distance != ir.ByCodeModel || g.TLS != ir.NotThreadLocal {
			continue
		}
		isSmall := g.Kind == ir.Variable && m.IsSized(g.Type) && m.SizeOf(g.Type)-1 < threshold
		if !isSmall {
			g.Distance = ir.Far
		}
	}
}

// farSection is the default section of a far variable, which the linker puts beyond all the near ones.
func (m *merger) farSection(name string, flags elf.SectionFlag) (string, elf.SectionFlag) {
	if m.Machine.ELF != elf.EM_X86_64 || flags&elf.SHF_TLS != 0 {
		return name, flags
	}
	return ".l" + name[1:], flags | object.FlagLarge
}

// checkFrameSize is for -Wframe-larger-than.
func (w *worker) checkFrameSize() {
	r := w.module.Globals[w.id].Requests
	if r != nil && r.HasMaxFrame && uint64(w.code.FrameBytes) > r.MaxFrame {
		const format = "the stack frame of %s has %d bytes, which is over the limit of %d"
		w.module.Warnings.Add(fmt.Sprintf(format, w.sourceName(w.id), w.code.FrameBytes, r.MaxFrame))
	}
}

// keepsShadowStack reports whether the code may run with a shadow stack. Our __builtin_longjmp does not pop that.
func (m *merger) keepsShadowStack() bool {
	for id := range m.module.Globals {
		if is := m.module.Globals[id].Intrinsic; is == ir.BuiltinSetjmp || is == ir.BuiltinLongjmp {
			m.module.Warnings.Add("the shadow stack is turned off, since __builtin_setjmp or __builtin_longjmp is used")
			return false
		}
	}
	return true
}

// placePrefix puts the nops that stand before a patchable function. The function itself stays aligned.
func (m *merger) placePrefix(r *ir.Requests, id object.SectionID, align uint64) {
	if r == nil || r.PrefixNops == 0 {
		return
	}
	nops := bytes.Repeat([]byte(m.Machine.Nop), int(r.PrefixNops))
	section := m.Section(id)
	size := uint64(len(nops))
	padding := bytes.Repeat([]byte{m.Machine.Padding}, int(min(ir.AlignUp(size, align)-size, object.MaxFileSize)))
	offset := section.Append(append(padding, nops...), align)
	if m.Machine.CodeMarker != "" && !m.options.Text {
		m.AddSymbol(object.Symbol{Name: m.Machine.CodeMarker, Section: id, Value: offset})
	}
}

// listPatchable notes where the nops of the function at an offset in a section start, for the program that patches it.
func (m *merger) listPatchable(g *ir.Global, code object.SectionID, offset uint64) {
	r := g.Requests
	switch {
	case r == nil || r.PrefixNops+r.PatchNops == 0:
		return
	case r.PrefixNops > 0:
		offset -= r.PrefixNops * uint64(len(m.Machine.Nop))
	case g.FuncAttrs&(ir.BranchTargets|ir.Untracked) == ir.BranchTargets:
		const landingBytes = 4 // of an endbr or a bti
		offset += landingBytes
	}
	// The list is linked to the code's section, so that the linker keeps or drops them together.
	key := sectionKey{name: cmp.Or(r.PatchSection, "__patchable_function_entries"), group: m.Section(code).Group}
	key.linkedTo = code
	list := m.section(key, elf.SHT_PROGBITS, writableFlags|elf.SHF_LINK_ORDER)
	word := uint64(m.module.Layout.Word.Bytes())
	m.Relocate(list, object.Reloc{
		Offset: m.Section(list).Append(make([]byte, word), word),
		Type:   m.Machine.Absolute[bits.TrailingZeros64(word)],
		Symbol: m.Section(code).Symbol,
		Addend: int64(offset),
	})
}
