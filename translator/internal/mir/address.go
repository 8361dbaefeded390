package mir

import "example.com/sz/translator/internal/ir"

// An Address is a memory operand. It has no more than four fields, so that Go keeps it in registers.
type Address struct {
	Mode Mode
	Disp int32
	Ref  Ref
	AddressRegs
}

// AddressRegs is the part Base + Index<<Scale of an Address.
type AddressRegs struct {
	Base, Index Reg
	Scale       uint8
}

// Indexed is the address base + index<<scale.
func Indexed(base, index Reg, scale uint8) Address {
	return Address{Mode: AtRegister, AddressRegs: AddressRegs{base, index, scale}}
}

// Based is the address in a register.
func Based(r Reg) Address { return Indexed(r, 0, 0) }

// InSlot is the address of a stack slot.
func InSlot(slot SlotID) Address { return Address{Mode: AtSlot, Ref: Ref(slot)} }

// Slot is the stack slot of an address whose mode is AtSlot.
func (a Address) Slot() SlotID { return SlotID(a.Ref) }

// Global is the global of an address whose mode is AtGlobal.
func (a Address) Global() ir.GlobalID { return ir.GlobalID(a.Ref) }

// Plus adds to the displacement.
func (a Address) Plus(offset int32) Address {
	a.Disp += offset
	return a
}

// Into is an instruction with this memory operand.
func (a Address) Into(op Op, size uint8) Inst { return a.With(op, size, 0) }

// With is an instruction with this memory operand, which also reads the register source.
func (a Address) With(op Op, size uint8, source Reg) Inst {
	in := Inst{Op: op, Size: size, Use: [3]Reg{source}}
	return *a.Set(&in)
}

// Set makes this the memory operand of an instruction, and returns the instruction.
func (a Address) Set(in *Inst) *Inst {
	in.Mode = a.Mode
	in.Scale = a.Scale
	in.Use[1], in.Use[2] = a.Base, a.Index
	in.SetDisp(a.Disp)
	in.SetRef(a.Ref)
	return in
}
