package ir

import "math/bits"

// This file has a constructor for each instruction that holds more than value operands. The caller adds
// the result to a function, with Func.New or Func.Emit. Func has the constructors of the common constants.

// MakeBlockAddr makes a BlockAddr.
func MakeBlockAddr(word Type, function GlobalID, b Block) Inst {
	return Inst{Op: BlockAddr, Type: word, A: Value(function), B: b}
}

// MakeAsm makes an Asm for an index in Func.Asms.
func MakeAsm(word Type, index int) Inst {
	return Inst{Op: Asm, Type: word, A: Value(index)}
}

// MakeCompare makes an ICmp or FCmp whose result has type t.
func MakeCompare(op Op, p Pred, t Type, a, b Value) Inst {
	return Inst{Op: op, aux: uint8(p), Type: t, A: a, B: b}
}

// MakeOffset makes the Offset base + index<<scale + disp. The index may be zero, for none.
func MakeOffset(word Type, base, index Value, scale uint8, disp int32) Inst {
	return Inst{Op: Offset, aux: scale, Type: word, A: base, B: index, C: Value(disp)}
}

// MakeExtractMember makes an ExtractMember whose result has type t.
func MakeExtractMember(t Type, aggregate Value, member int) Inst {
	return Inst{Op: ExtractMember, Type: t, A: aggregate, B: Value(member)}
}

// MakeInsertMember makes an InsertMember that puts v into an aggregate of type t.
func MakeInsertMember(t Type, aggregate, v Value, member int) Inst {
	return Inst{Op: InsertMember, Type: t, A: aggregate, B: v, C: Value(member)}
}

// MakeShuffle makes a Shuffle whose mask is in the pool.
func MakeShuffle(t Type, a, b Value, mask PoolIndex) Inst {
	return Inst{Op: Shuffle, Type: t, A: a, B: b, C: Value(mask)}
}

// MakeParam makes a Param.
func MakeParam(t Type, position int, attr Attr) Inst {
	return Inst{Op: Param, Type: t, A: Value(position), B: attr}
}

// MakeResult makes a Result.
func MakeResult(t Type, position int) Inst {
	return Inst{Op: Result, Type: t, A: Value(position)}
}

// MakeAtomicRMW makes an AtomicRMW.
func MakeAtomicRMW(op RMW, flags Flags, t Type, address, operand Value) Inst {
	return Inst{Op: AtomicRMW, aux: uint8(op), Flags: flags, Type: t, A: address, B: operand}
}

// MakeAlloca makes an Alloca. The alignment is a power of two.
func MakeAlloca(word Type, size Value, align uint64) Inst {
	return Inst{Op: Alloca, aux: uint8(bits.TrailingZeros64(align)), Type: word, A: size}
}

// MakeWithList makes an instruction whose only operands are a list of n in the pool, such as a Phi or a Return.
func MakeWithList(op Op, t Type, list PoolIndex, n int) Inst {
	return Inst{Op: op, Type: t, B: Value(list), C: Value(n)}
}

// MakeCall makes a Call with n arguments in the pool, followed by their attributes.
func MakeCall(conv CallConv, flags Flags, t Type, callee Value, args PoolIndex, n int) Inst {
	return Inst{Op: Call, aux: uint8(conv), Flags: flags, Type: t, A: callee, B: Value(args), C: Value(n)}
}

// MakeIntrinsic makes an Intrinsic with n arguments in the pool.
func MakeIntrinsic(id IntrinsicID, t Type, declaration Value, args PoolIndex, n int) Inst {
	return Inst{Op: Intrinsic, aux: uint8(id), Type: t, A: declaration, B: Value(args), C: Value(n)}
}

// MakeJump makes a Jump.
func MakeJump(target Block) Inst {
	return Inst{Op: Jump, B: target}
}

// MakeBranch makes a Branch with unknown odds.
func MakeBranch(condition Value, then, otherwise Block) Inst {
	return Inst{Op: Branch, A: condition, B: then, C: otherwise}
}

// MakeSwitch makes a Switch with n cases in the pool, followed by their blocks and then the default block.
func MakeSwitch(on Value, cases PoolIndex, n int) Inst {
	return Inst{Op: Switch, A: on, B: Value(cases), C: Value(n)}
}

// MakeInvokeJump makes an InvokeJump.
func MakeInvokeJump(target, unwindTarget Block) Inst {
	return Inst{Op: InvokeJump, B: target, C: unwindTarget}
}
