package cross

import (
	"fmt"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// Recent returns the cases that need LLVM 22: operations that 19 lacks, and the masked ones,
// whose alignment has moved from an argument to an attribute.
func Recent(target rig.Target) []Case {
	s := newSuite(target)
	s.masked()
	for _, t := range allFloats {
		s.addLive(intrinsic("minimumnum", t, of(t, t)))
		s.addLive(intrinsic("maximumnum", t, of(t, t)))
		s.add(intrinsic("canonicalize", t, of(t)))
		if t.Lanes > 4 {
			continue
		}
		s.add(intrinsic("atan2", t, of(t, t)))
		const pairBody = `%pair = call {$A, $A} @llvm.$NAME($A %a)
			%r = extractvalue {$A, $A} %pair, $FIELD`
		for name := range strings.FieldsSeq("sincos modf") {
			for field := range 2 {
				s.add(operation{
					name:     fmt.Sprintf("%s/%s/%d", name, t.Short(), field),
					operands: of(t),
					result:   t,
					slack:    anyNaN,
					body:     fill(pairBody, "$NAME", name, "$FIELD", field),
				})
			}
		}
	}
	for _, t := range []Type{Int(8), Int(16), Int(32), Int(64)} {
		for name := range strings.FieldsSeq("usub_cond usub_sat") {
			s.add(operation{
				name:     "atomicrmw." + name + "/" + t.Short(),
				operands: of(t, t),
				result:   t,
				memory:   t.size(),
				body:     "store $A %a, ptr %out\n%r = atomicrmw " + name + " ptr %out, $A %b seq_cst",
			})
		}
	}
	s.add(cast("ptrtoaddr", operand{Type: s.pointer}, Int(s.pointer.Bits)))
	for i := range s.cases {
		s.cases[i].Name += "/llvm22"
	}
	return s.cases
}
