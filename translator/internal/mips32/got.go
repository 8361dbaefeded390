package mips32

import (
	"debug/elf"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

// Every global is found through the GOT, at which $gp points. A global symbol has an entry of its own. For a local one
// the GOT has only a page of 64 KiB, and another instruction adds the rest:
//
//	lw $t0, %got(shared)($gp)
//	lw $t0, %got(static+8)($gp); addiu $t0, $t0, %lo(static+8)
//
// A displacement reaches 16,384 entries. With -mxgot, or in a module that might need more, a global symbol's is found
// in two halves. Linkers put the pages first.
//
//	lui $t0, %got_hi(shared); addu $t0, $t0, $gp; lw $t0, %got_lo(shared)($t0)
//
// A function computes $gp on entry, from its own address in $t9. Any call may leave it pointing at another GOT, so it
// has a slot, and is reloaded after each call that a use may follow. The allocators know nothing of that: to them, an
// address depends on no register, so they recompute it in place of spilling it.

// A gotPlan says where a function sets $gp.
type gotPlan struct {
	isUsed bool
	// slot keeps it, if isSaved is set.
	slot    mir.SlotID
	isSaved bool
	// reloads says of each call and asm statement that is yet to be emitted whether a reload follows. The next is last.
	reloads []bool
	// labels is indexed by label.
	labels []labelState
	// access is the latest one of the slot. On the stack, it would escape through the Encoder.
	access mir.Inst
}

type labelState uint8

const (
	isScanned    labelState = 1 << iota
	needsGOT                // $gp is live there
	isLandingPad            // the unwinder leaves any value in $gp
)

// plan finds where $gp is live, in one backward scan. It takes it to be live wherever a jump goes back to.
func (p *gotPlan) plan(code *mir.Func, snippets []target.Snippet, isNaked bool) {
	*p = gotPlan{reloads: p.reloads[:0], labels: arena.Remake(p.labels, int(code.NumLabels))}
	isLiveAt := func(label mir.LabelID) bool { return p.labels[label]&(isScanned|needsGOT) != isScanned }
	isLive := false
	for insts := code.Insts; len(insts) > 0; insts = insts[:len(insts)-1] {
		in := &insts[len(insts)-1]
		switch {
		case !changesLiveness[in.Op]:
		case in.IsLabel() && isLive:
			p.labels[in.Label()] |= isScanned | needsGOT
		case in.IsLabel():
			p.labels[in.Label()] |= isScanned
		case in.Op == mir.Jump:
			isLive = isLiveAt(in.Label())
		case in.Op == risc.Branch, in.Op == risc.BranchOnRegister:
			isLive = isLive || isLiveAt(in.Label())
		case in.Op == risc.CallSite:
			p.labels[in.Label()] |= isLandingPad
			p.isSaved = true
		case in.Op == opJr, in.Op == mir.BranchTargets:
			isLive = true
		case in.Op == risc.Return, in.Op == risc.TailJump, in.Op == opTrap:
			isLive = false
		case in.Op == risc.Call, in.Op == risc.Asm:
			// Macros in asm may use the GOT, and make calls.
			hasCode := in.Op == risc.Call || len(snippets[in.Snippet()].Bytes) > 0
			p.reloads = append(p.reloads, isLive && hasCode)
			p.isSaved = p.isSaved || isLive && hasCode
			p.isUsed = p.isUsed || in.Op == risc.Asm && hasCode
			isLive = in.Op == risc.Asm && (hasCode || isLive)
		}
		if modesWithGOT>>in.Mode&1 != 0 {
			isLive, p.isUsed = true, true
		}
	}
	p.isUsed = p.isUsed && !isNaked
	p.isSaved = p.isSaved && p.isUsed
	if p.isSaved {
		p.slot = code.NewSlot(wordBytes, wordBytes)
	}
}

// modesWithGOT has a bit for each addressing mode that reads $gp.
const modesWithGOT uint32 = 1<<mir.AtGlobal | 1<<risc.AtForeignBlock | 1<<risc.AtGOT | 1<<atTLSIndex | 1<<atTLSOffset

// changesLiveness has the operations that plan looks at. One test passes over the rest, which are most.
var changesLiveness = [numOps]bool{
	mir.Label: true, mir.LocalLabel: true, mir.Jump: true, mir.BranchTargets: true,
	risc.Branch: true, risc.BranchOnRegister: true, risc.Call: true, risc.CallSite: true, risc.Asm: true,
	risc.Return: true, risc.TailJump: true, opJr: true, opTrap: true,
}

// BeforeFrame implements risc.Hooks. The linker makes _gp_disp the distance from its first use to the GOT.
func (e *emitter) BeforeFrame() {
	if e.Lists {
		e.List(e.Here(), "\t.set\tnoreorder; .set nomacro; .set noat")
	}
	if !e.got.isUsed {
		return
	}
	id, fromEntry := e.f.Extern("", "_gp_disp", ""), int32(e.Here())
	e.putRelocatedOn(opLui, gp, 0, relocation{elf.R_MIPS_HI16, id, fromEntry})
	e.putRelocatedOn(opAddiu, gp, gp, relocation{elf.R_MIPS_LO16, id, fromEntry})
	e.recent.close()
	e.putOn(opAddu, gp, gp, t9, 0)
}

// AfterFrame implements risc.Hooks.
func (e *emitter) AfterFrame() { e.moveGOTPointer(opStore) }

// AfterLabel implements risc.Hooks.
func (e *emitter) AfterLabel(label mir.LabelID) {
	e.recent.close()
	if state := e.got.labels[label]; state&isLandingPad != 0 && state&needsGOT != 0 {
		e.moveGOTPointer(opLoad)
	}
}

// AfterAsm implements risc.Hooks.
func (e *emitter) AfterAsm() {
	e.recent.close()
	e.afterCall()
}

func (e *emitter) afterCall() {
	last := len(e.got.reloads) - 1
	if e.got.reloads[last] {
		e.moveGOTPointer(opLoad)
	}
	e.got.reloads = e.got.reloads[:last]
}

// moveGOTPointer stores $gp in its slot, or loads it from there.
func (e *emitter) moveGOTPointer(op mir.Op) {
	if e.got.isSaved {
		e.got.access = mir.Inst{Op: op, Size: wordBytes}
		in := mir.InSlot(e.got.slot).Set(&e.got.access)
		if op == opLoad {
			in.Def = gp
		} else {
			in.Use[0] = gp
		}
		e.Access(in)
	}
}

func (e *emitter) isLocal(id ir.GlobalID) bool { return e.f.GlobalAt(id).Linkage.IsLocal() }

// loadEntry loads an entry of the GOT.
func (e *emitter) loadEntry(r mir.Reg, kind elf.R_MIPS, id ir.GlobalID, addend int32) {
	e.putRelocatedOn(opLoad, r, gp, relocation{kind, id, addend})
}

// loadGlobalEntry loads that of a global symbol. kind is R_MIPS_GOT16, or R_MIPS_CALL16 if it may be bound lazily.
func (e *emitter) loadGlobalEntry(r mir.Reg, kind elf.R_MIPS, id ir.GlobalID) {
	if e.Attrs&ir.LargeGOT == 0 && !e.hasManyEntries() {
		e.loadEntry(r, kind, id, 0)
		return
	}
	high, low := elf.R_MIPS_GOT_HI16, elf.R_MIPS_GOT_LO16
	if kind == elf.R_MIPS_CALL16 {
		high, low = elf.R_MIPS_CALL_HI16, elf.R_MIPS_CALL_LO16
	}
	e.putRelocatedOn(opLui, r, 0, relocation{high, id, 0})
	e.putOn(opAddu, r, r, gp, 0)
	e.putRelocatedOn(opLoad, r, r, relocation{low, id, 0})
}

// hasManyEntries reports whether the module has more global symbols than a small GOT is sure to hold.
func (e *emitter) hasManyEntries() bool {
	const limit = 12_000 // which leaves room for pages, helpers and thread-local variables
	m := e.f.Module
	if len(m.Globals) > limit && m != e.counted {
		e.counted, e.globalSymbols = m, 0
		for i := range m.Globals {
			if !m.Globals[i].Linkage.IsLocal() {
				e.globalSymbols++
			}
		}
	}
	return m == e.counted && e.globalSymbols > limit
}

// putGlobalAddress sets a register to the address of a global, plus a number.
func (e *emitter) putGlobalAddress(r mir.Reg, id ir.GlobalID, offset int32) {
	if e.isLocal(id) {
		e.loadEntry(r, elf.R_MIPS_GOT16, id, offset)
		e.putRelocatedOn(opAddiu, r, r, relocation{elf.R_MIPS_LO16, id, offset})
		return
	}
	e.loadGlobalEntry(r, elf.R_MIPS_GOT16, id)
	if offset != 0 {
		e.AddOffset(r, r, offset, at)
	}
}

// address emits a risc.Address.
func (e *emitter) address(in *mir.Inst) {
	switch r, id := in.Def, in.Global(); in.Mode {
	case mir.AtLabel:
		e.putLabelAddress(r, in.Label())
	case risc.AtForeignBlock:
		// Text cannot name another function's block, so a listing has bytes for it.
		page, rest := wordAccess(opLoad, r, mir.Based(gp)), instruction(opAddiu, r, r, 0, 0)
		e.RelocateBlock(e.Here(), uint32(elf.R_MIPS_GOT16), id, in.ForeignBlock(), 0)
		e.putWord(encode(&page))
		e.RelocateBlock(e.Here(), uint32(elf.R_MIPS_LO16), id, in.ForeignBlock(), 0)
		e.putWord(encode(&rest))
	case atTLSIndex:
		e.putRelocatedOn(opAddiu, r, gp, relocation{elf.R_MIPS_TLS_GD, id, 0})
	case atTLSOffset:
		e.loadEntry(r, elf.R_MIPS_TLS_GOTTPREL, id, 0)
	case atFixedTLSOffset:
		e.putRelocatedOn(opLui, r, 0, relocation{elf.R_MIPS_TLS_TPREL_HI16, id, 0})
		e.putRelocatedOn(opAddiu, r, r, relocation{elf.R_MIPS_TLS_TPREL_LO16, id, 0})
	default:
		e.putGlobalAddress(r, id, in.Disp())
	}
}

// accessLocal emits a load or a store of a local global, whose displacement adds the rest to the page.
func (e *emitter) accessLocal(in *mir.Inst) {
	page := at
	if in.Def != 0 && !isFloat(in.Def) {
		page = in.Def
	}
	e.loadEntry(page, elf.R_MIPS_GOT16, in.Global(), in.Disp())
	access := *in
	e.putRelocated(mir.Based(page).Set(&access), relocation{elf.R_MIPS_LO16, in.Global(), in.Disp()})
}

// loadCallee puts in $t9 the function that a direct call names.
func (e *emitter) loadCallee(id ir.GlobalID) {
	if e.isLocal(id) {
		e.putGlobalAddress(t9, id, 0)
	} else {
		e.loadGlobalEntry(t9, elf.R_MIPS_CALL16, id)
	}
}

// call emits a risc.Call.
func (e *emitter) call(in *mir.Inst) {
	callee := in.Use[0]
	if in.Mode == mir.AtGlobal {
		callee = t9
		e.loadCallee(in.Global())
	} else {
		e.Move(t9, callee)
	}
	if in.Mode == mir.AtGlobal && e.f.GlobalAt(in.Global()).Name == "_mcount" {
		// The hook of -pg takes its argument in $at, and pops two words.
		e.Move(at, a0)
		e.AddOffset(sp, sp, -2*wordBytes, 0)
	}
	e.jumpTo(opJalr, callee, e.fillerFor(effect{reads: callee.Bit(), writes: ra.Bit()}))
	e.afterCall()
}

// exit emits a risc.Return or a risc.TailJump. At any level, the end of the epilogue goes into the delay slot: the
// unwinder is told that the frame lasts until then.
func (e *emitter) exit(in *mir.Inst) {
	to := ra
	if in.Op == risc.TailJump {
		to = t9
	}
	if in.Mode == mir.AtGlobal {
		e.loadCallee(in.Global())
	}
	e.jumpTo(opJr, to, e.takeFiller(effect{reads: to.Bit()}))
}
