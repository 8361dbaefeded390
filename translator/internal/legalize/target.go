package legalize

import "example.com/sz/translator/internal/ir"

// A TypeSet is a set of the types that some target has registers for.
type TypeSet uint32

// registerTypes are the members of a TypeSet, by bit. Void is there for what has no result.
var registerTypes = [...]ir.Type{
	ir.Void, ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.F16, ir.BF16, ir.F32, ir.F64, ir.F80, ir.F128,
	ir.V16I8, ir.V8I16, ir.V4I32, ir.V2I64, ir.V4F32, ir.V2F64,
}

// otherType is the bit of every other type. No set has it.
const otherType = len(registerTypes)

// scalarBits maps a scalar type to its bit. It is a table since the legality scan needs it for every instruction.
var scalarBits = func() (table [ir.F128 + 1]uint8) {
	for i := range table {
		table[i] = uint8(otherType)
	}
	for bit, t := range registerTypes {
		if !t.IsVector() {
			table[t] = uint8(bit)
		}
	}
	return table
}()

func bitOf(t ir.Type) int {
	if t <= ir.F128 {
		return int(scalarBits[t])
	}
	return vectorBit(t)
}

func vectorBit(t ir.Type) int {
	for bit := otherType - 1; registerTypes[bit].IsVector(); bit-- {
		if registerTypes[bit] == t {
			return bit
		}
	}
	return otherType
}

// Types makes a set.
func Types(types ...ir.Type) (set TypeSet) {
	for _, t := range types {
		set |= 1 << bitOf(t)
	}
	return set
}

// Has reports whether t is in the set.
func (s TypeSet) Has(t ir.Type) bool { return s>>(bitOf(t)&31)&1 != 0 }

// A Target declares the operations and types that its selector takes.
type Target struct {
	// Registers is the legal types.
	Registers TypeSet
	// PassedAsWords is the floats among them that calls pass as integers.
	PassedAsWords TypeSet
	// AtomicPair is a type whose aligned load reads two words at once, or Void.
	AtomicPair ir.Type
	// CanReturn reports whether values of these types are returned in registers.
	CanReturn func(conv ir.CallConv, types []ir.Type) bool
	// legal gives, for an operation and its result's type, the types that its operand A may have.
	legal [ir.NumOps][otherType + 1]TypeSet
}

// Allow declares operations legal for each of the results with each of the first operands.
// An operation without operands has Void for one.
func (t *Target) Allow(results, operands TypeSet, ops ...ir.Op) {
	for _, op := range ops {
		for bit := range otherType {
			if results>>bit&1 != 0 {
				t.legal[op][bit] |= operands
			}
		}
	}
}

// AllowEach declares operations legal whose result has the type of their first operand.
func (t *Target) AllowEach(types TypeSet, ops ...ir.Op) {
	for bit := range otherType {
		t.Allow(types&(1<<bit), 1<<bit, ops...)
	}
}

// Allows reports whether an operation is legal for a result and a first operand.
func (t *Target) Allows(op ir.Op, result, operand ir.Type) bool {
	return t.legal[op][bitOf(result)].Has(operand)
}
