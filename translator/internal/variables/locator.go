package variables

// This file follows a function through the back end, and then walks its code.

import (
	"cmp"
	"maps"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// A Locator keeps its buffers between functions. For one that has variables, call Selected, Allocated, Number and
// Encoded in turn. Points then visits the code, and Locate tells where a variable is at the current point.
type Locator struct {
	f       *ir.Func
	code    *mir.Func
	machine *mir.Machine
	target  *target.Debugging
	encoded *target.Code

	// homes has the virtual registers that stand for the arguments on the stack.
	homes map[mir.Reg]stackArgument
	// wanted lists the virtual registers of all other operands.
	wanted []mir.Reg
	single [1]ir.Value
	stepMaker
	solver

	// positions is indexed like instructions, and has those that the code had before they were numbered.
	positions []ir.Position
	// points is indexed by the positions that the emitter sees.
	points []point
	// current is the point that is being visited. Only the registers in trusted may be named there.
	current *point
	trusted mir.RegSet
	// trustsSlots is likewise.
	trustsSlots bool
	// isAtFirstLine is set if it is the first with a line, and in the entry block.
	isAtFirstLine bool
}

// A stackArgument is at an offset from the canonical frame address. One that is passed byval has that address for
// its value.
type stackArgument struct {
	offset    int32
	isAddress bool
}

// A point is an instruction of the final code.
type point struct {
	// instruction is one more than the index of the allocator's that it is, or with isAfter that it follows.
	instruction         uint32
	position            ir.Position
	isAfter, lacksFrame bool
}

// Selected looks at the code as the selector leaves it. It reports whether the allocator must mark its origins.
func (l *Locator) Selected(f *ir.Func, code *mir.Func, machine *mir.Machine, debugging *target.Debugging) bool {
	if l.homes == nil {
		l.homes, l.results = map[mir.Reg]stackArgument{}, map[uint32][]result{}
		l.constants, l.constantIn = map[mir.Inst]symbol{}, map[mir.Reg]symbol{}
	}
	l.f, l.code = f, code
	l.machine, l.target = machine, debugging
	l.findArguments()
	l.wanted = l.wanted[:0]
	for _, operand := range f.Source.Operands {
		if operand.Value == 0 {
			continue
		}
		base, _ := l.split(operand.Value)
		source, _ := l.sourceOf(&f.Insts[base])
		l.want(source)
		for _, v := range l.partsOf(base) {
			l.want(f.Resolve(v))
		}
	}
	return l.isFollowing()
}

func (l *Locator) want(v ir.Value) {
	r := l.regOf(v)
	if _, isFixed := l.homes[r]; r.IsVirtual() && !isFixed && l.f.Insts[v].Op != ir.Slot {
		l.wanted = append(l.wanted, r)
	}
}

func (l *Locator) isFollowing() bool { return len(l.wanted) > 0 }

func (l *Locator) regOf(v ir.Value) mir.Reg {
	if int(v) < len(l.code.ValueRegs) {
		return l.code.ValueRegs[v]
	}
	return 0
}

func (l *Locator) findArguments() {
	f := l.f
	clear(l.homes)
	l.arguments = l.arguments[:0]
	for _, v := range f.BlockCode(0) {
		if in := &f.Insts[v]; in.Op == ir.Param {
			l.homes[l.regOf(v)] = stackArgument{offset: -1, isAddress: f.Module.ByValOf(in.ParamAttr()) != nil}
		}
	}
	isOverwritten := slices.ContainsFunc(f.Code, func(v ir.Value) bool {
		return f.Insts[v].Op == ir.Call && f.Insts[v].Flags&ir.MustTail != 0
	})
	for i := range l.code.Insts[:l.code.EntryLength] {
		in := &l.code.Insts[i]
		home, isParameter := l.homes[in.Def]
		switch {
		case isParameter && in.Mode == mir.AtIncoming && (home.isAddress || !isOverwritten):
			home.offset = in.Disp()
			l.homes[in.Def] = home
		case in.Op == mir.Copy && in.Def.IsVirtual() && in.Use[0].IsPhysical():
			l.arguments = append(l.arguments, result{in.Def, in.Use[0]})
		}
	}
	maps.DeleteFunc(l.homes, func(_ mir.Reg, home stackArgument) bool { return home.offset == -1 })
}

// Allocated takes the allocator's input. The marks in the code are then no longer needed.
func (l *Locator) Allocated(input []mir.Inst) {
	if l.isFollowing() {
		l.chooseSymbols(input)
		l.makeSteps(input)
		l.solve()
	}
}

// FillPositions stands in for that of mir.Func. What the entry does before its first line stays in the prologue, so
// that a breakpoint on the function finds the parameters in their slots. Each instruction then gets its own position,
// by which it is known after the later passes.
func (l *Locator) FillPositions() {
	insts := l.code.Insts
	prologue := 1
	for prologue < len(insts) && insts[prologue].Position == 0 && insts[prologue].Op != mir.Label {
		prologue++
	}
	l.code.FillPositions()
	for i := range insts[:prologue] {
		insts[i].Position = 0
	}
	if !l.isFollowing() {
		return
	}
	l.positions = l.positions[:0]
	for i := range insts {
		l.positions = append(l.positions, insts[i].Position)
		insts[i].Position = ir.Position(i + 1)
	}
}

// Number gives each instruction of the final code the position of a point.
func (l *Locator) Number() {
	if !l.isFollowing() {
		return
	}
	p := point{lacksFrame: l.code.HasLatePrologue}
	l.points = append(l.points[:0], p)
	isBuildingFrame := false
	for i := range l.code.Insts {
		in := &l.code.Insts[i]
		switch {
		case in.Op == mir.Nop:
			continue
		case in.IsLabel() || in.Op == mir.ForgetFrame:
			p.instruction, isBuildingFrame = 0, false
			p.lacksFrame = p.lacksFrame || in.Op == mir.ForgetFrame
			in.Position = 0
			continue
		case in.Op == mir.BuildFrame || isBuildingFrame:
			p.instruction, isBuildingFrame = 0, true
			p.lacksFrame = false
		case in.Position == 0:
			p.isAfter = true
		default:
			p.instruction, p.isAfter = uint32(in.Position), false
			p.position = cmp.Or(l.positions[in.Position-1], p.position)
		}
		in.Position = ir.Position(len(l.points))
		l.points = append(l.points, p)
	}
}

// Encoded takes the finished code. It returns the marks with the positions of the source.
func (l *Locator) Encoded(code *target.Code, marks []ir.Mark) []ir.Mark {
	l.encoded, l.current = code, nil
	l.isAtFirstLine = false
	if !l.isFollowing() {
		return append(marks, code.Marks...)
	}
	for i, mark := range code.Marks {
		p := &l.points[mark.Position]
		if p.position != 0 && (len(marks) == 0 || marks[len(marks)-1].Position != p.position) {
			marks = append(marks, ir.Mark{Offset: mark.Offset, Position: p.position})
		}
		if p.instruction != 0 && !p.isAfter && l.lengthOf(i) > 0 {
			l.instructions[p.instruction-1].isEmitted = true
		}
	}
	for i := range l.instructions {
		if in := &l.instructions[i]; !in.isEmitted && !in.isBarrier && in.written != 0 {
			l.distrust(i)
		}
	}
	return marks
}

func (l *Locator) lengthOf(mark int) uint32 {
	marks, end := l.encoded.Marks, l.encoded.Size
	if mark+1 < len(marks) {
		end = min(end, marks[mark+1].Offset)
	}
	return end - min(end, marks[mark].Offset)
}

// distrust is for an instruction with no code of its own, whose write another one makes earlier or later.
func (l *Locator) distrust(index int) {
	written := l.instructions[index].written
	earlier, later := l.target.MovesUp, l.target.MovesDown
	if written.isSlot() {
		earlier, later = 0, max(earlier, later)
	}
	mark := func(in *instruction) {
		if written.isSlot() {
			in.distrustsSlots = true
		} else {
			in.distrusted |= mir.Reg(written).Bit()
		}
	}
	for i := index - 1; i >= max(index-earlier, 0) && !l.instructions[i].isBarrier; i-- {
		mark(&l.instructions[i])
	}
	for i := index + 1; i <= min(index+later, len(l.instructions)-1); i++ {
		mark(&l.instructions[i])
		if l.instructions[i].isBarrier {
			break
		}
	}
}

// Points yields the offsets from which variables may be elsewhere, in order, each with its place.
func (l *Locator) Points(yield func(offset uint32, place *ir.Place) bool) {
	places := l.f.Source.Places
	l.visitEntry()
	if !yield(0, &places[0]) {
		return
	}
	isInPrologue := true
	for i, mark := range l.encoded.Marks {
		length := l.lengthOf(i)
		if length == 0 {
			continue
		}
		if !l.isFollowing() {
			if !yield(mark.Offset, &places[mark.Position]) {
				return
			}
			continue
		}
		p := &l.points[mark.Position]
		l.visit(p, p.isAfter)
		hasLine := p.position != 0 && places[p.position].Line != 0
		isInEntry := p.instruction != 0 && l.instructions[p.instruction-1].block < l.entry
		l.isAtFirstLine = isInPrologue && hasLine && isInEntry
		isInPrologue = isInPrologue && !hasLine
		if !yield(mark.Offset, &places[p.position]) {
			return
		}
		// A caller's frame is looked up just before the return address, where the call has done its clobbering.
		if p.instruction != 0 && l.instructions[p.instruction-1].isWithin && length > 1 {
			l.visit(p, true)
			if !yield(mark.Offset+1, &places[p.position]) {
				return
			}
		}
	}
}

func (l *Locator) visitEntry() {
	l.known = l.known[:0]
	if !l.isFollowing() {
		return
	}
	l.current, l.next = &l.points[0], 0
	l.trusted, l.ahead = ^mir.RegSet(0), nil
	for _, r := range l.arguments {
		l.add(makeFact(symbol(r.virtual), location(r.physical)))
	}
}

// visit makes known what holds before a point's instruction, or else once that has done its clobbering.
func (l *Locator) visit(p *point, hasClobbered bool) {
	l.current, l.isAtFirstLine = p, false
	if p.instruction == 0 {
		l.known, l.next = l.known[:0], 0
		return
	}
	in := &l.instructions[p.instruction-1]
	l.trusted, l.trustsSlots = ^in.distrusted, !in.distrustsSlots && !p.lacksFrame
	if !hasClobbered {
		l.runTo(in.block, in.first)
		return
	}
	l.runTo(in.block, in.first+1)
	if in.isCall {
		// The unwinder may know no others.
		l.trusted &= l.machine.Allocatable[mir.Integer] | l.machine.FramePointer.Bit()
	}
}
