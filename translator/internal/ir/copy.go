package ir

// CopyFrom makes f a copy of another function, in f's own memory. It leaves Externs alone.
func (f *Func) CopyFrom(from *Func) {
	f.Reset(from.Module, from.ID)
	f.HasStrictFloats = from.HasStrictFloats
	f.Insts = append(f.Insts[:0], from.Insts...)
	f.Code = append(f.Code, from.Code...)
	f.Blocks = append(f.Blocks, from.Blocks...)
	f.Order = append(f.Order, from.Order...)
	f.Pool = append(f.Pool, from.Pool...)
	f.Bytes = append(f.Bytes, from.Bytes...)
	f.Slots = append(f.Slots, from.Slots...)
	f.Asms = append(f.Asms, from.Asms...)
	f.Source.Frames = append(f.Source.Frames, from.Source.Frames...)
	f.Source.Places = append(f.Source.Places, from.Source.Places...)
	f.Source.positions = append(f.Source.positions, from.Source.positions...)
	f.Source.Operands = append(f.Source.Operands, from.Source.Operands...)
}

// SetPosition gives one instruction a position.
func (f *Func) SetPosition(v Value, p Position) {
	if p != f.PositionOf(v) {
		f.SetPositions(Value(len(f.Insts)), 0)
		f.Source.positions[v] = p
	}
}

// PoolLen is the number of entries that an instruction has in the pool, from PoolStart on.
func (in *Inst) PoolLen() int {
	n := in.ListLen()
	switch in.Op {
	case Members, Parts, Intrinsic, Return, IndirectJump, AsmJump:
		return n
	case Phi, LandingPad:
		return 2 * n
	case Switch:
		return 2*n + 1
	case Call:
		if in.Flags&HasOwnFacts != 0 {
			return 2*n + 1
		}
		return 2 * n
	case Shuffle:
		return in.Type.Lanes()
	}
	return 0
}

// CopyEntries gives an instruction of another function, or of f, its own copy in f of its entries in the pool.
func (f *Func) CopyEntries(in *Inst, from *Func) {
	n := Value(in.PoolLen())
	start := &in.B
	switch {
	case in.Op == Shuffle:
		start = &in.C
	case n == 0:
		if ops[in.Op].shape&hasList != 0 || in.Op == IndirectJump {
			in.B = 0
		}
		return
	}
	*start = Value(f.NewList(from.Pool[*start : *start+n]...))
}

// MapSuccessors replaces each target of a terminator by what change returns for it.
func (f *Func) MapSuccessors(in *Inst, change func(Block) Block) {
	switch in.Op {
	case Jump:
		in.B = change(in.B)
	case Branch, InvokeJump:
		in.B = change(in.B)
		in.C = change(in.C)
	default:
		var buffer [2]Block
		targets := f.Successors(in, &buffer)
		for i, b := range targets {
			targets[i] = change(b)
		}
	}
}

// DefaultTarget is where a Switch goes if no case matches.
func (f *Func) DefaultTarget(in *Inst) Block { return f.Pool[in.B+2*in.C] }

// TargetFor is where a Branch, or a Switch on up to 64 bits, goes for a value.
func (f *Func) TargetFor(in *Inst, value uint64) Block {
	switch {
	case in.Op == Branch && value != 0:
		return in.Then()
	case in.Op == Branch:
		return in.Else()
	}
	for i, c := range f.List(in) {
		if f.Insts[f.Resolve(c)].Bits() == value {
			return f.Extras(in)[i]
		}
	}
	return f.DefaultTarget(in)
}
