package bitcode

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// This file translates LLVM's DIExpression to DWARF. A register's bits above its value are undefined, so it takes only
// the operations whose low bits do not depend on those.

// The operations of DWARF, and from 0x1000 on those of LLVM.
const (
	opDeref        = 0x06
	opConstu       = 0x10
	opConsts       = 0x11
	opAnd          = 0x1a
	opMinus        = 0x1c
	opMul          = 0x1e
	opNeg          = 0x1f
	opNot          = 0x20
	opOr           = 0x21
	opPlus         = 0x22
	opPlusConstant = 0x23
	opShl          = 0x24
	opShr          = 0x25
	opShra         = 0x26
	opXor          = 0x27
	opDerefSize    = 0x94
	opStackValue   = 0x9f
	opFragment     = 0x1000
	opConvert      = 0x1001

	encodingSigned = 5
)

// expression reads [version, operations...], for an operand that is the variable's address or else its value.
func (d *Decoder) expression(r ref, isAddress bool) (e ir.Expression) {
	n := d.node(r)
	end := len(n.operands)
	if end >= 4 && n.operand(end-3) == opFragment {
		e.Fragment = ir.Fragment{Offset: n.operand(end - 2), Bits: n.operand(end - 1)}
		end -= 3
	}
	if end == 4 && n.operand(1) == opConstu && n.operand(3) == opStackValue && isAddress {
		e.Operations, e.Result = string(binary.LittleEndian.AppendUint64(nil, n.wide(2))), ir.TheConstant
		return e
	}
	var encoded []byte
	var last uint32
	for i := 1; i < end && e.Result != ir.Inexpressible; i++ {
		last = n.operand(i)
		switch last {
		case opDeref, opAnd, opMinus, opMul, opNeg, opNot, opOr, opPlus, opShl, opXor:
			encoded = append(encoded, byte(last))
		case opConsts:
			i++
			encoded = binary.AppendUvarint(append(encoded, opConstu), n.wide(i))
		case opConstu, opPlusConstant, opDerefSize:
			i++
			encoded = binary.AppendUvarint(append(encoded, byte(last)), n.wide(i))
		case opConvert: // [bits, encoding]
			encoded = d.appendExtension(encoded, n.operand(i+1), n.operand(i+2) == encodingSigned)
			i += 2
		case opStackValue:
		default:
			e.Result = ir.Inexpressible
		}
	}
	const maxBytes = 64
	switch {
	case e.Result == ir.Inexpressible || len(encoded) > maxBytes:
		e.Result = ir.Inexpressible
	case last == opStackValue:
		e.Operations, e.Result = string(encoded), ir.TheValue
	case isAddress:
		e.Operations, e.Result = string(encoded), ir.TheAddress
	case last == opDeref:
		e.Operations, e.Result = string(encoded[:len(encoded)-1]), ir.TheAddress
	case end > 1:
		e.Result = ir.Inexpressible
	}
	return e
}

// appendExtension extends the low bits of a word over the rest.
func (d *Decoder) appendExtension(encoded []byte, bits uint32, isSigned bool) []byte {
	if bits >= uint32(d.word.Bits()) {
		return encoded
	}
	unused, shiftBack := byte(d.word.Bits())-byte(bits), byte(opShr)
	if isSigned {
		shiftBack = opShra
	}
	return append(encoded, opConstu, unused, opShl, opConstu, unused, shiftBack)
}
