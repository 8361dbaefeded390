package variables

// This file writes locations as DWARF's expressions. The frame base is the canonical frame address.

import (
	"debug/dwarf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/unwind"
)

// The operations.
const (
	opDeref         = 0x06
	opConstu        = 0x10
	opConsts        = 0x11
	opAnd           = 0x1a
	opPlus          = 0x22
	opShl           = 0x24
	opShr           = 0x25
	opShra          = 0x26
	opReg0          = 0x50
	opRegx          = 0x90
	opFrameOffset   = 0x91
	opBregx         = 0x92
	opPiece         = 0x93
	opDerefSize     = 0x94
	opImplicitValue = 0x9e
	opStackValue    = 0x9f
)

// A Location is an expression, which is empty if there is none. Unless Global is ir.NoGlobal, the address of that
// must be pushed before it.
type Location struct {
	Global     ir.GlobalID
	Expression []byte
}

// IsFixed reports whether a variable has one location, or none, wherever its scope has code.
func (l *Locator) IsFixed(frame *ir.Frame, v *ir.LocalVariable) bool {
	operands := l.f.Source.OperandsOf(frame)
	if len(v.Pieces) == 0 {
		return true
	}
	home := &operands[v.Pieces[0].Home]
	base, _ := l.split(home.Value)
	_, isArgument := l.homes[l.regOf(base)]
	isInFrame := l.f.Insts[base].Op == ir.Slot || isArgument
	return v.Pieces[0].Bits == 0 && isInFrame && home.StaleUntil == 0
}

// Locate finds a variable at the current point, which is at a moment of its frame. The expression is in buffer.
func (l *Locator) Locate(buffer []byte, frame *ir.Frame, v *ir.LocalVariable, moment ir.Moment) Location {
	out := l.locate(buffer, frame, v, moment)
	// The first line may be the copy of a loop's test, which has no bindings. A breakpoint on the function stops there.
	isOwnParameter := v.Tag == dwarf.TagFormalParameter && frame.Origin == 0 && frame.FirstOperand == 0
	if l.isAtFirstLine && isOwnParameter && len(out.Expression) == 0 {
		return l.locate(out.Expression, frame, v, 0)
	}
	return out
}

func (l *Locator) locate(buffer []byte, frame *ir.Frame, v *ir.LocalVariable, moment ir.Moment) Location {
	out := Location{Global: ir.NoGlobal, Expression: buffer[:0]}
	operands := l.f.Source.OperandsOf(frame)
	size := uint32(min(v.TypeBits()/8, 1<<28))
	covered := uint32(0)
	for i := range v.Pieces {
		p := &v.Pieces[i]
		offset, bytes := p.Offset/8, p.Bits/8
		if offset < covered || p.Bits != 0 && offset >= size {
			continue
		}
		before := len(out.Expression)
		if offset > covered {
			out.Expression = appendPiece(out.Expression, offset-covered)
		}
		piece := piecing{size: size, isWhole: p.Bits == 0}
		if !piece.isWhole {
			piece.size = min(bytes, size-offset)
		}
		home, bound := &operands[p.Home], p.BindingAt(moment)
		isStale := moment >= home.StaleFrom && moment < home.StaleUntil
		switch {
		case !isStale && l.appendBound(&out, &frame.Variables.Bindings[p.Home], home, piece):
		case l.appendBound(&out, &frame.Variables.Bindings[bound], &operands[bound], piece):
		default:
			out.Expression = out.Expression[:before]
			continue
		}
		if piece.isWhole {
			return out
		}
		covered = offset + piece.size
	}
	if covered != 0 && covered < size {
		out.Expression = appendPiece(out.Expression, size-covered)
	}
	return out
}

// piecing is the size of what is being located, and whether that is all of the variable.
type piecing struct {
	size    uint32
	isWhole bool
}

func appendPiece(out []byte, size uint32) []byte {
	return binary.AppendUvarint(append(out, opPiece), uint64(size))
}

// split takes a constant offset off the address of a slot.
func (l *Locator) split(v ir.Value) (base ir.Value, offset int32) {
	v = l.f.Resolve(v)
	if in := &l.f.Insts[v]; in.Op == ir.Offset && in.B == 0 && l.f.Insts[l.f.Resolve(in.A)].Op == ir.Slot {
		return l.f.Resolve(in.A), in.Disp()
	}
	return v, 0
}

// partsOf is the words of a wide scalar, or else the value itself.
func (l *Locator) partsOf(v ir.Value) []ir.Value {
	if in := &l.f.Insts[v]; in.Op == ir.Parts && in.Type.IsNumeric() && !in.Type.IsVector() {
		return l.f.List(in)
	}
	l.single[0] = v
	return l.single[:]
}

// appendBound appends a location with any DW_OP_piece, and reports whether there is one. If not, it appends nothing.
func (l *Locator) appendBound(out *Location, b *ir.Binding, operand *ir.Operand, p piecing) bool {
	start := len(out.Expression)
	in := &operand.Constant
	v := l.f.Resolve(operand.Value)
	if v != 0 {
		in = &l.f.Insts[v]
	}
	var isFound bool
	switch {
	case in.Op == ir.Nop || b.Result > ir.TheAddress:
	case b.Result == ir.TheOperand && (!in.Type.IsNumeric() || sizeOf(in.Type) < p.size):
	case in.Op == ir.Parts && b.Result == ir.TheOperand:
		if l.appendParts(out, l.partsOf(v), p.size) {
			return true
		}
	case in.Op == ir.Address && !p.isWhole:
	default:
		isFound = l.appendScalar(out, b, v, in, p.size)
	}
	if !isFound {
		out.Global, out.Expression = ir.NoGlobal, out.Expression[:start]
	} else if !p.isWhole {
		out.Expression = appendPiece(out.Expression, p.size)
	}
	return isFound
}

// sizeOf counts the padding of a long double.
func sizeOf(t ir.Type) uint32 {
	if t == ir.F80 {
		return 16
	}
	return uint32(t.Bytes())
}

func (l *Locator) appendParts(out *Location, parts []ir.Value, size uint32) bool {
	for _, part := range parts {
		v := l.f.Resolve(part)
		in := &l.f.Insts[v]
		if size == 0 {
			break
		}
		bytes := min(size, uint32(in.Type.Bytes()))
		if in.Op == ir.Address || !l.appendScalar(out, &ir.Binding{}, v, in, bytes) {
			return false
		}
		out.Expression = appendPiece(out.Expression, bytes)
		size -= bytes
	}
	return len(out.Expression) > 0
}

// A holder is where the machine has a value: in a register, in the frame, or nowhere.
type holder struct {
	isInRegister, isInFrame bool
	register                uint64
	offset                  int32
}

func (l *Locator) appendScalar(out *Location, b *ir.Binding, v ir.Value, in *ir.Inst, size uint32) bool {
	word := l.f.Module.Layout.Word
	e := out.Expression
	h := l.holderOf(v)
	isPlain := b.Result == ir.TheOperand
	switch {
	case isPlain && in.Op == ir.Const:
		e = append(e, opImplicitValue, byte(in.Type.Bytes()))
		out.Expression = binary.LittleEndian.AppendUint64(e, in.Bits())[:len(e)+in.Type.Bytes()]
		return true
	case isPlain && h.isInRegister && h.register < 32:
		out.Expression = append(e, opReg0+byte(h.register))
		return true
	case isPlain && h.isInRegister:
		out.Expression = binary.AppendUvarint(append(e, opRegx), h.register)
		return true
	case isPlain && h.isInFrame:
		out.Expression = appendFrameOffset(e, h.offset)
		return true
	case !in.Type.IsInt() || in.Type > word || b.Result != ir.TheAddress && size > uint32(word.Bytes()):
		return false
	case in.Op == ir.Const:
		e = binary.AppendUvarint(append(e, opConstu), in.Bits())
	case in.Op == ir.Address:
		out.Global = in.Global()
		e = append(binary.AppendUvarint(append(e, opConstu), uint64(in.AddressOffset())), opPlus)
	case h.isInRegister || h.isInFrame:
		e = h.push(e, in.Type)
	default:
		e = l.appendFrameAddress(e, v)
	}
	if len(e) == len(out.Expression) {
		e = l.appendDerived(e, in)
	}
	if len(e) == len(out.Expression) {
		return false
	}
	out.Expression = append(e, b.Operations...)
	if b.Result != ir.TheAddress {
		out.Expression = append(out.Expression, opStackValue)
	}
	return true
}

// push appends the operations that put an integer on the stack, with any bits above it.
func (h holder) push(out []byte, t ir.Type) []byte {
	if h.isInRegister {
		return append(binary.AppendUvarint(append(out, opBregx), h.register), 0)
	}
	return append(appendFrameOffset(out, h.offset), opDerefSize, byte(t.Bytes()))
}

// sourceOf is the value that an instruction extends or adds a constant to, or zero. A selector often folds such a one
// into its users.
func (l *Locator) sourceOf(in *ir.Inst) (source ir.Value, addend int64) {
	switch {
	case in.Op == ir.ZExt || in.Op == ir.SExt:
	case in.Op == ir.Offset && in.B == 0:
		addend = int64(in.Disp())
	case in.Op == ir.Add && l.f.Insts[in.B].Op == ir.Const:
		addend = l.f.Insts[in.B].Signed()
	default:
		return 0, 0
	}
	return l.f.Resolve(in.A), addend
}

// appendDerived appends nothing unless an instruction can be computed again from its source.
func (l *Locator) appendDerived(out []byte, in *ir.Inst) []byte {
	source, addend := l.sourceOf(in)
	h, t := l.holderOf(source), l.f.TypeOf(source)
	if !h.isInRegister && !h.isInFrame {
		return out
	}
	out = h.push(out, t)
	unused := byte(l.f.Module.Layout.Word.Bits() - t.Bits())
	switch in.Op {
	case ir.ZExt:
		return append(out, opConstu, unused, opShl, opConstu, unused, opShr)
	case ir.SExt:
		return append(out, opConstu, unused, opShl, opConstu, unused, opShra)
	}
	return append(unwind.AppendSLEB(append(out, opConsts), addend), opPlus)
}

func appendFrameOffset(out []byte, offset int32) []byte {
	return unwind.AppendSLEB(append(out, opFrameOffset), int64(offset))
}

// appendFrameAddress appends nothing unless v is the address of a slot, or of an argument that is passed byval.
func (l *Locator) appendFrameAddress(out []byte, v ir.Value) []byte {
	base, offset := l.split(v)
	if home := l.homes[l.regOf(base)]; home.isAddress {
		return appendFrameOffset(out, home.offset)
	}
	in := &l.f.Insts[base]
	if in.Op != ir.Slot {
		return out
	}
	wanted, id := &l.f.Slots[in.SlotIndex()], l.code.FirstSlot+mir.SlotID(in.SlotIndex())
	padding := int32(wanted.Align) - int32(l.code.Slots[id].Align)
	if padding <= 0 {
		return appendFrameOffset(out, l.offsetOf(id)+offset)
	}
	out = appendFrameOffset(out, l.offsetOf(id)+padding)
	out = append(binary.AppendUvarint(append(out, opConstu), -wanted.Align), opAnd)
	return append(binary.AppendUvarint(append(out, opConstu), uint64(offset)), opPlus)
}

func (l *Locator) offsetOf(slot mir.SlotID) int32 {
	return l.code.Slots[slot].Offset - l.encoded.BaseToCFA
}

// holderOf prefers the location that is likely to last the longest.
func (l *Locator) holderOf(v ir.Value) (best holder) {
	r := l.regOf(v)
	if home, isArgument := l.homes[r]; isArgument {
		return holder{isInFrame: !home.isAddress, offset: home.offset}
	}
	if !r.IsVirtual() || !l.isFollowing() || l.current == nil {
		return best
	}
	s := l.symbolOf(r)
	for _, phi := range l.ahead {
		if phi.to == s {
			return best
		}
	}
	for _, f := range l.factsOf(s) {
		if in := f.location(); in.isSlot() {
			if l.trustsSlots {
				return holder{isInFrame: true, offset: l.offsetOf(in.slot())}
			}
			continue
		}
		physical := mir.Reg(f.location())
		isBetter := l.trusted.Has(physical) && (!best.isInRegister || l.machine.CalleeSaved.Has(physical))
		if l.current.lacksFrame && l.code.SavesLate.Has(physical) {
			physical = l.code.StandIns[physical]
		}
		if number, isNamed := l.nameOf(physical, lower.ClassOf(l.f.TypeOf(v))); isNamed && isBetter {
			best = holder{isInRegister: true, register: uint64(number)}
		}
	}
	return best
}

// nameOf leaves out the scratch registers, which emitters overwrite without saying so.
func (l *Locator) nameOf(r mir.Reg, class mir.RegClass) (number uint16, isNamed bool) {
	m := l.machine
	isKept := m.Allocatable[class].Has(r) || r == m.FramePointer
	if r == 0 || !isKept || class > mir.Vector {
		return 0, false
	}
	return l.target.Register(r, class)
}
