package ir

// An Inst is one instruction.
//
// A, B and C are its value operands, as the comments on each Op describe. To keep it small, an
// operation with fewer operands stores other things in them and in aux: blocks, indices, offsets, or
// the place of a list in Func.Pool. Passes read those through the accessors in this file, and write
// them through its setters and the constructors in make.go.
type Inst struct {
	Op      Op
	aux     uint8
	Flags   Flags
	Type    Type
	A, B, C Value
}

// IsCleanup reports whether a LandingPad runs for every exception, whatever its clauses match.
func (in *Inst) IsCleanup() bool { return in.Flags&cleanup != 0 }

// MarkCleanup sets IsCleanup.
func (in *Inst) MarkCleanup() { in.Flags |= cleanup }

// HasResultInReg reports whether the result of a Call has the attribute inreg.
func (in *Inst) HasResultInReg() bool { return in.Flags&resultInReg != 0 }

// MarkResultInReg sets HasResultInReg.
func (in *Inst) MarkResultInReg() { in.Flags |= resultInReg }

// IsExact reports whether a division is known to leave no remainder.
func (in *Inst) IsExact() bool { return in.Flags&exact != 0 }

// MarkExact sets IsExact.
func (in *Inst) MarkExact() { in.Flags |= exact }

// HasNoSignedWrap reports whether an Add, Sub, Mul or Shl may give any result where it overflows as signed: nsw.
func (in *Inst) HasNoSignedWrap() bool { return in.Flags&noSignedWrap != 0 }

// MarkNoSignedWrap sets HasNoSignedWrap.
func (in *Inst) MarkNoSignedWrap() { in.Flags |= noSignedWrap }

// IsNoBuiltin reports whether a Call must stay a call, even if its callee has the name of a library function.
func (in *Inst) IsNoBuiltin() bool { return in.Flags&noBuiltin != 0 }

// MarkNoBuiltin sets IsNoBuiltin.
func (in *Inst) MarkNoBuiltin() { in.Flags |= noBuiltin }

// MaxTrapFunctions is the greatest TrapFunction.
const MaxTrapFunctions = 63

// trapFunctionShift keeps clear of the flags of memory accesses, which some intrinsics have.
const trapFunctionShift = 10

// TrapFunction is, for a Trap or DebugTrap that is to be a call, one more than an index in Module.TrapFunctions.
func (in *Inst) TrapFunction() int { return int(in.Flags >> trapFunctionShift) }

// SetTrapFunction sets TrapFunction.
func (in *Inst) SetTrapFunction(n int) { in.Flags |= Flags(n) << trapFunctionShift }

// The meanings of aux.

// Pred is the predicate of an ICmp or FCmp.
func (in *Inst) Pred() Pred { return Pred(in.aux) }

// SetPred sets Pred.
func (in *Inst) SetPred(p Pred) { in.aux = uint8(p) }

// Scale is the log2 of the factor for the index of an Offset.
func (in *Inst) Scale() uint8 { return in.aux }

// SetScale sets Scale.
func (in *Inst) SetScale(scale uint8) { in.aux = scale }

// RMW is the operation of an AtomicRMW.
func (in *Inst) RMW() RMW { return RMW(in.aux) }

// Align is the alignment of an Alloca, in bytes.
func (in *Inst) Align() uint64 { return 1 << in.aux }

// CallConv is the calling convention of a Call.
func (in *Inst) CallConv() CallConv { return CallConv(in.aux) }

// IntrinsicID is the intrinsic that an Intrinsic calls.
func (in *Inst) IntrinsicID() IntrinsicID { return IntrinsicID(in.aux) }

// Odds is the probability that a branch is taken: from 1, almost never, to MaxOdds. Zero is unknown.
type Odds uint8

// MaxOdds means that a branch is almost always taken.
const MaxOdds = 255

// Odds is how likely a Branch is to go to Then.
func (in *Inst) Odds() Odds { return Odds(in.aux) }

// SetOdds sets Odds.
func (in *Inst) SetOdds(odds Odds) { in.aux = uint8(odds) }

// HasSameAux reports whether two instructions of one Op agree in their Pred, Scale or the like.
func (in *Inst) HasSameAux(other *Inst) bool { return in.aux == other.aux }

// The meanings of A, B and C in constants.

// Bits is the value of a Const, zero-extended.
func (in *Inst) Bits() uint64 { return uint64(in.A) | uint64(in.B)<<32 }

// Bits32 is the low half of Bits.
func (in *Inst) Bits32() uint32 { return uint32(in.A) }

// Signed is the value of an integer Const, sign-extended.
func (in *Inst) Signed() int64 {
	unused := -(in.Type >> kindBits) & 63
	return int64(in.Bits()<<unused) >> unused
}

// Global is the global of an Address, or the function of a BlockAddr.
func (in *Inst) Global() GlobalID { return GlobalID(in.A) }

// AddressOffset is the offset of an Address from its global.
func (in *Inst) AddressOffset() int64 { return int64(in.B) | int64(in.C)<<32 }

// AddressedBlock is the block of a BlockAddr.
func (in *Inst) AddressedBlock() Block { return in.B }

// SlotIndex is the index of a Slot in Func.Slots.
func (in *Inst) SlotIndex() int { return int(in.A) }

// AsmIndex is the index of an Asm in Func.Asms.
func (in *Inst) AsmIndex() int { return int(in.A) }

// WideMask is, for the Parts of a vector of i1, the vector that it was narrowed from, whose lanes are
// all ones or zero. It is zero if there is none.
func (in *Inst) WideMask() Value { return in.A }

// SetWideMask sets WideMask.
func (in *Inst) SetWideMask(lanes Value) { in.A = lanes }

// The meanings of A, B and C in other instructions.

// Disp is the constant displacement of an Offset.
func (in *Inst) Disp() int32 { return int32(in.C) }

// SetDisp sets Disp.
func (in *Inst) SetDisp(disp int32) { in.C = Value(disp) }

// ExtractedMember is the index of the member that an ExtractMember reads.
func (in *Inst) ExtractedMember() int { return int(in.B) }

// InsertedMember is the index of the member that an InsertMember replaces.
func (in *Inst) InsertedMember() int { return int(in.C) }

// Position is the index of a Param among the parameters, or of a Result among the results.
func (in *Inst) Position() int { return int(in.A) }

// ParamAttr is how a Param is passed.
func (in *Inst) ParamAttr() Attr { return in.B }

// Target is the successor of a Jump, or that of an InvokeJump whose call returns.
func (in *Inst) Target() Block { return in.B }

// UnwindTarget is the landing pad of an InvokeJump.
func (in *Inst) UnwindTarget() Block { return in.C }

// Then is the successor of a Branch whose condition is true.
func (in *Inst) Then() Block { return in.B }

// Else is the successor of a Branch whose condition is false.
func (in *Inst) Else() Block { return in.C }

// IsJumpOrBranch reports whether BothTargets applies.
func (in *Inst) IsJumpOrBranch() bool { return in.Op-Jump <= Branch-Jump }

// BothTargets is Then and Else, or for a Jump its Target and the entry. No predictor can tell those two operations
// apart, so a walk that can ignore an edge to the entry is quicker with this than with Func.Successors.
func (in *Inst) BothTargets() (first, second Block) { return in.B, in.C & -Block(in.Op-Jump) }

// SetOffset makes a Nop an Offset.
func (in *Inst) SetOffset(word Type, base, index Value, scale uint8, disp int32) {
	in.Op, in.aux = Offset, scale
	in.Type = word
	in.A, in.B = base, index
	in.C = Value(disp)
}

// SetJump makes a Nop a Jump.
func (in *Inst) SetJump(target Block) { in.Op, in.B = Jump, target }

// SetBranch makes a Nop a Branch with unknown odds.
func (in *Inst) SetBranch(condition Value, then, otherwise Block) {
	in.Op, in.A = Branch, condition
	in.B, in.C = then, otherwise
}

// SetCall makes a Nop a Call, which has no arguments yet.
func (in *Inst) SetCall(conv CallConv, result Type, callee Value) {
	in.Op, in.aux = Call, uint8(conv)
	in.Type, in.A = result, callee
}

// ListStart is where the list of an instruction that has one starts in Func.Pool. See Func.List.
func (in *Inst) ListStart() PoolIndex { return PoolIndex(in.B) }

// ListLen is the length of the list, without its Func.Extras.
func (in *Inst) ListLen() int { return int(in.C) }

// SetList sets ListStart and ListLen.
func (in *Inst) SetList(start PoolIndex, n int) { in.B, in.C = Value(start), Value(n) }
