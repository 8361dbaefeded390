package x86

// Native Client's sandbox, whose rules package nacl386 has. The selector and the emitter work as they always do, but
// for a few instructions that they avoid or mask:
//
//	call *%eax   =>   and $-32, %eax; call *%eax
//	ret $8       =>   pop %ecx; add $8, %esp; and $-32, %ecx; jmp *%ecx
//
// Masking leaves a proper target as it is, so the register stays live. Before emission, the labels that an indirect
// jump may reach are aligned, and the constants and jump tables move to read-only data. After it, the bytes are
// decoded and padded into bundles (codebuf/bundles.go). That is also where a forbidden instruction is refused,
// whether an intrinsic or inline asm has asked for it.

import (
	"debug/elf"
	"math/bits"
	"slices"
	"strconv"

	"example.com/sz/internal/support/nacl386"
	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// OutsideSandbox removes, from a list of features, what the selector would use although the sandbox forbids it.
const OutsideSandbox = "-bmi,-bmi2,-f16c"

// TargetSandbox describes x86-32 in the sandbox.
func TargetSandbox() *target.Target {
	a := arch32
	a.sandboxes = true
	t := Target32()
	t.LegalWith = func(features cpu.Features) *legalize.Target {
		legal := a.legalOperations(features)
		legal.Gathers = false
		return legal
	}
	t.MachineWith = func(features cpu.Features) *mir.Machine {
		m := a.machine(features)
		m.Traits[opCallIndirect] &^= mir.TakesMemory
		m.Traits[opJumpIndirect] &^= mir.TakesMemory
		return m
	}
	t.Legal, t.Machine = t.LegalWith(0), t.MachineWith(0)
	t.Object.Padding = nacl386.Halt
	t.NewBackend = func(values int, optimizes bool) target.Backend {
		s := &sandboxBackend{backend: a.newBackend(values, optimizes).(*backend)}
		s.emitter.Relaxes = true
		s.emitter.Bundler = s
		return s
	}
	return t
}

// A sandboxBackend adds the steps before and after emission.
type sandboxBackend struct {
	*backend
	snippets []target.Snippet
	// snippetPlaces is indexed like snippets. snippetOrder lists those that Unit has yet to meet, but for empty ones.
	snippetPlaces []uint32
	snippetOrder  []int
}

// standIns replaces the operations that are forbidden, or that Native Client's loader would rewrite.
var standIns = map[mir.Op]mir.Op{
	opInt3: opUd2, opPrefetchnta: opPrefetcht0, opMovnti: opStore, opMovntps: opStoreups, opMovntdqa: opLoadups,
}

// Encode implements target.Backend.
func (s *sandboxBackend) Encode(f *ir.Func, code *mir.Func, snippets []target.Snippet, listing bool) *target.Code {
	for i := range code.Insts {
		if op, isReplaced := standIns[code.Insts[i].Op]; isReplaced {
			code.Insts[i].Op = op
		}
	}
	s.placeSnippets(code, snippets)
	s.alignIndirectTargets(f, code)
	tables := code.Tables
	data, tableOffsets := moveData(f, code)
	out := s.backend.Encode(f, code, snippets, listing)

	for i, places := range s.snippetPlaces {
		out.SnippetOffsets[i] += codebuf.PaddingBefore(out.SnippetOffsets[i], places)
	}
	for i := range out.Relocs {
		if r := &out.Relocs[i]; r.Type == uint32(elf.R_386_GOTPC) { // padding may have moved it from the PIC base
			r.Addend = int64(r.Offset) - int64(out.Labels[s.emitter.picBase])
		}
	}
	for _, table := range tables {
		for i, label := range code.TableLabels[table.Start:table.End] {
			at := uint64(tableOffsets[table.Label]) + 4*uint64(i)
			entry := object.Reloc{Offset: at, Type: uint32(elf.R_386_GOTOFF), Addend: int64(out.Labels[label])}
			data.Relocs = append(data.Relocs, entry)
		}
	}
	out.Data = data
	// Linkers may fill gaps with forbidden instructions, so none is left.
	out.Bytes = nacl386.FillBundle(out.Bytes)
	return out
}

func (s *sandboxBackend) placeSnippets(code *mir.Func, snippets []target.Snippet) {
	s.snippets = snippets
	s.snippetPlaces = s.snippetPlaces[:0]
	for _, snippet := range snippets {
		places, err := nacl386.PlacesOf(snippet.Bytes, snippet.Align)
		if err != nil {
			ir.FailUnsupported("inline asm that is not valid in the sandbox: %v", err)
		}
		s.snippetPlaces = append(s.snippetPlaces, places)
	}
	s.snippetOrder = s.snippetOrder[:0]
	for i := range code.Insts {
		if in := &code.Insts[i]; in.Op == opAsm && len(snippets[in.Snippet()].Bytes) > 0 {
			s.snippetOrder = append(s.snippetOrder, in.Snippet())
		}
	}
}

func (s *sandboxBackend) alignIndirectTargets(f *ir.Func, code *mir.Func) {
	isTarget := make([]bool, code.NumLabels)
	markIndirectTargets(isTarget, f, code, s.BlockLabels)
	for _, table := range code.Tables {
		for _, label := range code.TableLabels[table.Start:table.End] {
			isTarget[label] = true
		}
	}
	for i := range code.Insts {
		if in := &code.Insts[i]; in.IsLabel() && isTarget[in.Label()] {
			in.SetAlignment(max(in.Alignment(), nacl386.BundleSize))
		}
	}
}

// moveData takes the constants and jump tables from the code, which then refers to them by a symbol. The result is
// nil without any. Its tables are not yet filled in.
func moveData(f *ir.Func, code *mir.Func) (data *target.Data, tableOffsets map[mir.LabelID]int32) {
	if len(code.Constants)+len(code.Tables) == 0 {
		return nil, nil
	}
	symbol := f.Extern(".L__sz_data_", strconv.Itoa(int(f.ID)), "")
	data = &target.Data{Name: f.GlobalAt(symbol).Name, Align: halfBytes}
	if code.HasWide {
		data.Align = wideBytes
	}
	size := int32(ir.AlignUp(uint64(len(code.Constants)), 4))
	tableOffsets = map[mir.LabelID]int32{}
	for _, table := range code.Tables {
		tableOffsets[table.Label] = size
		size += 4 * int32(table.End-table.Start)
	}
	data.Bytes = make([]byte, size)
	copy(data.Bytes, code.Constants)
	for i := range code.Insts {
		in := &code.Insts[i]
		if offset, isTable := tableOffsets[in.Label()]; in.Mode == mir.AtLabel && isTable {
			in.SetDisp(in.Disp() + offset)
		} else if in.Mode != mir.AtConstant {
			continue
		}
		in.Mode = mir.AtGlobal
		in.SetGlobal(symbol)
	}
	code.Constants, code.Tables = code.Constants[:0], code.Tables[:0]
	return data, tableOffsets
}

// Unit implements codebuf.Bundler.
func (s *sandboxBackend) Unit(code []byte, at uint32) (length, places uint32) {
	if len(s.snippetOrder) > 0 && s.emitter.SnippetOffsets[s.snippetOrder[0]] == at {
		i := s.snippetOrder[0]
		s.snippetOrder = s.snippetOrder[1:]
		return uint32(len(s.snippets[i].Bytes)), s.snippetPlaces[i]
	}
	// The linker rewrites the call of ___tls_get_addr together with the lea before it.
	const tlsLea = "\x8d\x04\x1d\x00\x00\x00\x00"
	var before int
	if len(code) > len(tlsLea) && slices.Equal(code[:len(tlsLea)], []byte(tlsLea)) {
		before = len(tlsLea)
	}
	u := nacl386.DecodeUnit(code[before:])
	if err := u.Err(code[before:]); err != nil {
		ir.FailUnsupported("an instruction that is not valid in the sandbox: %v", err)
	}
	return uint32(before + u.Size()), bits.RotateLeft32(u.Places(), -before)
}

// putMasked emits an indirect call or jump. Only that of __builtin_longjmp has its target in memory.
func (e *emitter) putMasked(in *mir.Inst) {
	to := in.Use[1]
	if in.Mode != mir.NoMemory {
		to = e.scratch
		load := mir.Inst{Op: opLoad, Size: e.wordBytes, Def: to}
		load.CopyAddress(in)
		e.put(&load)
	}
	e.putImmediate(opAndImm, to, -nacl386.BundleSize)
	e.put(&mir.Inst{Op: in.Op, Use: [3]mir.Reg{1: to}})
}

// putMaskedExit emits a return, or an indirect tail jump.
func (e *emitter) putMaskedExit(exit *mir.Inst) {
	if exit.Op == opJumpIndirect {
		e.putMasked(exit)
		return
	}
	if e.Preserved.Has(e.scratch) {
		ir.FailUnsupported("a function that preserves ecx, which a return in the sandbox clobbers")
	}
	e.addCFI(codebuf.RememberState, 0, 0)
	e.putOneByte(opPop, e.scratch)
	e.defCFA(rsp, 0)
	if exit.Op == opRetImm {
		e.putImmediate(opAddImm, rsp, exit.Imm())
	}
	e.putMasked(&mir.Inst{Op: opJumpIndirect, Use: [3]mir.Reg{1: e.scratch}})
	e.addCFI(codebuf.RestoreState, 0, 0)
}

// sandboxTableEntry is TableEntry for a table in data, whose entries are distances from the GOT.
func (s *selector) sandboxTableEntry(table mir.LabelID, index mir.Reg) mir.Reg {
	at := mir.Indexed(s.got, index, 2)
	at.Mode, at.Ref = mir.AtLabel, mir.Ref(table)
	return s.alu(opAdd, s.wordBytes, s.EmitDef(mir.Integer, at.Into(opLoad, s.wordBytes)), s.got)
}

// testBitByShift is TestBit without bt, which could reach any memory and so is forbidden.
func (s *selector) testBitByShift(mask int64, index mir.Reg) lower.Condition {
	shifted := s.shiftBy(opShr, s.wordBytes, s.intConstant(mask), index)
	s.compareImmediate(s.wordBytes, s.aluImm(opAndImm, s.wordBytes, shifted, 1), 0)
	return onFlags(ifNotEqual)
}
