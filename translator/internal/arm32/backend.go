package arm32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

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
	b.Handlers.ListsFilterTypes = true
	b.emitter.Attach(&b.Selector, &b.emitter, &b.emitter.Buffer)
	b.emitter.Init(&b.emitter.assembler, frames, values, true)
	return b
}

// Encode implements target.Backend.
func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	e := &b.emitter
	e.literalPool = literalPool{f: f, code: code, literals: e.literals[:0]}
	noteScratch(code)
	if mayBeFar(code, assembled) {
		e.far = 1
	}
	e.Run(f, code, assembled, listing)
	finished := e.Finish(code, &b.Selection)
	e.relocateLiterals()
	e.unwinding = appendUnwinding(e.unwinding[:0], e.ListFrame())
	finished.Unwinding = e.unwinding
	return finished
}

// noteScratch notes the scratch registers that a function writes, since a callee must save those here.
func noteScratch(code *mir.Func) {
	var written mir.RegSet
	for i := range code.Insts {
		written |= code.Insts[i].Def.Bit()
	}
	code.Clobbered |= written & allScratch
}

// mayBeFar reports whether a bound on a function's bytes is beyond nearBytes.
func mayBeFar(code *mir.Func, assembled []target.Snippet) bool {
	const prologueBytes, plainBytes, pseudoBytes = 1 << 10, 32, 160
	size := prologueBytes + len(code.Constants) + wordBytes*len(code.TableLabels) + plainBytes*len(code.Insts)
	for _, snippet := range assembled {
		size += len(snippet.Bytes) + int(snippet.Align)
	}
	if size+pseudoBytes*len(code.Insts) < nearBytes {
		return false
	}
	for i := range code.Insts {
		in := &code.Insts[i]
		mayBeLong := in.Op >= risc.TailJump && in.Op < risc.FirstTargetOp && in.Op != risc.CallSite
		if mayBeLong || in.IsLabel() && in.Alignment() > plainBytes {
			size += pseudoBytes
		}
	}
	return size >= nearBytes
}

func traitsOf(op mir.Op) mir.Traits {
	if op >= numOps {
		return neonEncodingOf(op).traits
	}
	return encodings[op].traits
}

func opName(op mir.Op) string {
	if op >= numOps {
		return neonEncodingOf(op).name
	}
	return encodings[op].name
}

// isArithmetic accepts the operations on integers and on vectors that have nothing to do with the flags.
func isArithmetic(op mir.Op) bool {
	isOnLanes := op >= opAddLanes && op < firstIntrinsic
	return (op >= opAdd && op <= opThreadPointer || isOnLanes) && traitsOf(op) == mir.Pure
}

func isWorthHoisting(in *mir.Inst) bool {
	return in.Def.IsVirtual() && !in.Rematerializable && isArithmetic(in.Op)
}
