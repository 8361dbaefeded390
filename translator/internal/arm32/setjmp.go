package arm32

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
)

// The offsets in the buffer of __builtin_setjmp. The front end stores the first and the last.
const (
	savedFrame = iota * wordBytes
	savedResume
	savedStack
)

// setjmp is __builtin_setjmp. It clobbers every register, since longjmp restores only the frame and stack pointers.
func (s *selector) setjmp(buffer mir.Reg) mir.Reg {
	s.KeepFramePointer()
	s.InRegs(mir.Inst{Op: opSetjmp}, r0, 1, callerSaved|calleeSaved, buffer)
	s.AlwaysSaved = calleeSaved
	s.Out.ReturnsTwice = true
	return s.CopyFrom(r0, mir.Integer)
}

// setjmp stores the stack pointer again, since llvm.stacksave gives the top of the outgoing arguments.
func (e *emitter) setjmp() {
	// The pc reads as two instructions ahead.
	const toResume, toEnd = 2 * wordBytes, 2 * wordBytes
	e.Move(ip, sp)
	e.putAccess(opStore, ip, mir.Based(r0).Plus(savedStack))
	e.putImm(opAdd, ip, pc, toResume)
	e.putAccess(opStore, ip, mir.Based(r0).Plus(savedResume))
	e.putConstant(r0, 0)
	e.branchBy(nzcv.Always, toEnd)
	e.putConstant(r0, 1)
}

// longjmp also restores r7, which is the frame pointer if the setjmp was in Thumb code.
func (e *emitter) longjmp() {
	const thumbFramePointer = r0 + 7
	e.putAccess(opLoad, fp, mir.Based(r0).Plus(savedFrame))
	e.Move(thumbFramePointer, fp)
	e.putAccess(opLoad, ip, mir.Based(r0).Plus(savedResume))
	e.putAccess(opLoad, r0, mir.Based(r0).Plus(savedStack))
	e.Move(sp, r0)
	e.putOn(opBx, 0, ip, 0)
}
