package legalize

import "example.com/sz/translator/internal/ir"

// Restrictions is the attributes that take operations or registers away from a function.
const Restrictions = ir.NoImplicitFloat | ir.NoVectorRegisters

// Restricted is t for a function that has some of the Restrictions.
//
// A kernel does not save the vector registers of the program that it has interrupted, so its code must not touch them.
// Without them, vectors become scalars and floats integers. Arithmetic on floats would then call a library that
// these machines lack, so checkNotSoftFloat refuses it.
func (t *Target) Restricted(attrs ir.FuncAttrs) *Target {
	restricted := *t
	restricted.Atomics.PairLoad = ir.Void
	general := Types(ir.Void, ir.I1, ir.I8, ir.I16, ir.I32, ir.I64)
	for _, op := range t.ThroughVectors {
		for bit := range restricted.legal[op] {
			restricted.legal[op][bit] &^= general
		}
	}
	if attrs&ir.NoVectorRegisters == 0 {
		return &restricted
	}
	restricted.Registers &= general
	restricted.Unaligned &= general
	restricted.Masked = 0
	for op := range restricted.legal {
		for bit := range restricted.legal[op] {
			restricted.legal[op][bit] &= general
			if general>>bit&1 == 0 {
				restricted.legal[op][bit] = 0
			}
		}
	}
	return &restricted
}
