package ir

// MapOperands replaces each value that an instruction uses by what change returns for it.
// change may add instructions.
func (f *Func) MapOperands(v Value, change func(Value) Value) {
	in := f.Insts[v]
	shape := ops[in.Op].shape
	if shape&hasA != 0 {
		in.A = change(in.A)
	}
	if shape&hasB != 0 {
		in.B = change(in.B)
	}
	if shape&hasC != 0 {
		in.C = change(in.C)
	}
	if shape&hasList != 0 {
		for i := in.B; i < in.B+in.C; i++ {
			// change may reallocate the pool, so index it only afterwards.
			changed := change(f.Pool[i])
			f.Pool[i] = changed
		}
	}
	f.Insts[v] = in
}

// Replace turns old into a Copy of v, so that ResolveCopies replaces all its uses.
func (f *Func) Replace(old, v Value) { f.Insts[old] = Inst{Op: Copy, Type: f.Insts[old].Type, A: v} }

// Resolve follows copies to the value itself.
func (f *Func) Resolve(v Value) Value {
	for f.Insts[v].Op == Copy {
		v = f.Insts[v].A
	}
	return v
}

// ResolveCopies propagates copies: it replaces each use of one by its source.
func (f *Func) ResolveCopies() { f.ResolveCopiesIn(f.Code) }

// ResolveCopiesIn is ResolveCopies for some instructions.
func (f *Func) ResolveCopiesIn(code []Value) {
	insts := f.Insts
	for _, v := range code {
		in := &insts[v]
		shape := ops[in.Op].shape
		if a := in.A & shape.mask(hasA); insts[a].Op == Copy {
			in.A = f.shorten(a)
		}
		if b := in.B & shape.mask(hasB); insts[b].Op == Copy {
			in.B = f.shorten(b)
		}
		if shape < hasC {
			continue
		}
		if shape&hasC != 0 {
			in.C = f.shorten(in.C)
		}
		if shape&hasList != 0 {
			list := f.List(in)
			for i, operand := range list {
				if insts[operand].Op == Copy {
					list[i] = f.shorten(operand)
				}
			}
		}
	}
}

// Operands is the values that an instruction uses: those among A, B and C, in buffer, and its list. An absent
// operand is zero.
func (f *Func) Operands(in *Inst, buffer *[3]Value) (fixed, list []Value) {
	shape := ops[in.Op].shape
	buffer[0] = in.A
	buffer[1] = in.B
	buffer[2] = in.C
	if shape&hasList != 0 {
		return buffer[:shape&hasA], f.List(in)
	}
	return buffer[:shape-shape>>1-shape>>2], nil // the number of its bits
}

// ResolveOperands replaces each operand of v that is a Copy by its source.
func (f *Func) ResolveOperands(v Value) {
	insts := f.Insts
	in := &insts[v]
	shape := ops[in.Op].shape
	if insts[in.A&shape.mask(hasA)].Op == Copy {
		in.A = f.shorten(in.A)
	}
	if insts[in.B&shape.mask(hasB)].Op == Copy {
		in.B = f.shorten(in.B)
	}
	if shape&hasC != 0 && insts[in.C].Op == Copy {
		in.C = f.shorten(in.C)
	}
	if shape&hasList != 0 {
		list := f.List(in)
		for i, operand := range list {
			if insts[operand].Op == Copy {
				list[i] = f.shorten(operand)
			}
		}
	}
}

// shorten is Resolve, and points the copies on the way straight at the result, which keeps long chains linear.
func (f *Func) shorten(v Value) Value {
	source := f.Resolve(v)
	for v != source {
		in := &f.Insts[v]
		v = in.A
		in.A = source
	}
	return source
}
