package aarch64

import (
	"debug/elf"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

// relocName corrects the names that package elf has from a draft of the ABI.
func relocName(kind uint32) string {
	name := elf.R_AARCH64(kind).String()
	if strings.HasPrefix(name, "R_AARCH64_TLSDESC_") {
		return strings.TrimSuffix(name, "_NC")
	}
	return name
}

// properties is the GNU property that tells the linker which protections all of an object's code has.
func properties(common ir.FuncAttrs) (kind, value uint32) {
	const featureAnd, bti, pac, gcs = 0xc0000000, 1, 2, 4
	if common&ir.BranchTargets != 0 {
		value |= bti
	}
	if common&ir.SignReturnAddress != 0 {
		value |= pac
	}
	if common&ir.ShadowStack != 0 {
		value |= gcs
	}
	return featureAnd, value
}

// A backend implements target.Backend for one worker.
type backend struct {
	selector
	risc.Passes
	combiner combiner
	emitter  emitter
}

func newBackend(values int, optimizes bool) target.Backend {
	b := new(backend)
	b.Passes = risc.Passes{Machine: description(), Folds: &b.combiner}
	b.Init(&b.selector, b.Machine, values, optimizes)
	b.emitter.Attach(&b.Selector, &b.emitter, &b.emitter.Buffer)
	b.emitter.Init(&b.emitter.assembler, frames, values, true)
	return b
}

// Encode implements target.Backend.
func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	e := &b.emitter
	if listing {
		e.globalName = func(id ir.GlobalID) string { return f.GlobalAt(id).Name }
	}
	e.Run(f, code, assembled, listing)
	if e.Here() > uint32(dataReach.Max)/2 {
		e.UseScratch()
	}
	return e.Finish(code, &b.Selection)
}

func traitsOf(op mir.Op) mir.Traits { return encodingOf(op).traits }

// isWorthHoisting accepts arithmetic on integers, and on vectors of them.
func isWorthHoisting(in *mir.Inst) bool {
	if in.Rematerializable || !in.Def.IsVirtual() || encodingOf(in.Op).traits&^mir.Tied != mir.Pure {
		return false
	}
	isScalar := in.Op >= opAdd && in.Op < opLoad || in.Op == opThreadPointer || in.Op == opTLSAdd
	isOnLanes := in.Op >= opAndLanes && in.Op < firstPseudo
	return isScalar || isOnLanes || in.Op == opFmovIn
}
