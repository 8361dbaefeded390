package bitcode

import "example.com/sz/translator/internal/ir"

// This file reads branch weights, which come from __builtin_expect or a profile. They are metadata, which is
// otherwise skipped, so a decoder reads them only on request, and parses nodes only once a branch has one.
//
// A branch's !prof attachment names a node such as !{"branch_weights", i32 2000, i32 1}. Each weight in it
// is a node again, which wraps a constant.

// profileKind is the kind of a !prof attachment.
const profileKind = 2

// A numberedValue is an instruction with its index among LLVM's, by which an attachment names it.
type numberedValue struct {
	number uint32
	value  ir.Value
}

// ReadWeights sets the odds of the branches of the function just decoded.
func (d *Decoder) ReadWeights() {
	d.eachAttachment(d.branches, profileKind, func(branch *ir.Inst, r ref) { d.setOdds(branch, d.node(r)) })
}

// eachAttachment visits the nodes of one kind that are attached to some instructions, which are in order.
func (d *Decoder) eachAttachment(values []numberedValue, wanted uint64, visit func(*ir.Inst, ref)) {
	if d.attachments.BitsLeft() == 0 || len(values) == 0 {
		return
	}
	r := &d.reader
	r.Enter(d.attachments, blockAttachments, &d.info)
	for len(values) > 0 && r.NextRecord() {
		// A record is [instruction, (kind, node)...]. The function's own attachments lack the instruction.
		if len(r.Operands)%2 == 0 {
			continue
		}
		instruction := r.Operands[0]
		for len(values) > 0 && uint64(values[0].number) < instruction {
			values = values[1:]
		}
		if len(values) == 0 || uint64(values[0].number) != instruction {
			continue
		}
		for pairs := r.Operands[1:]; len(pairs) > 0; pairs = pairs[2:] {
			if kind, id := pairs[0], pairs[1]; kind == wanted {
				visit(&d.f.Insts[values[0].value], ref(id+1))
			}
		}
	}
}

// setOdds reads the last two operands of a node that has three or four.
func (d *Decoder) setOdds(branch *ir.Inst, weights node) {
	n := len(weights.operands)
	if weights.code != metadataNode || n != 3 && n != 4 {
		return
	}
	taken, other := d.weight(weights.ref(n-2)), d.weight(weights.ref(n-1))
	if taken+other > 0 {
		branch.SetOdds(ir.Odds(1 + (ir.MaxOdds-1)*taken/(taken+other) + 0.5))
	}
}

// weight is the integer that a node wraps, or zero if it is anything else.
func (d *Decoder) weight(r ref) float64 {
	value := d.node(r)
	id := uint64(value.operand(1))
	switch {
	case value.code != metadataValue:
		return 0
	case id >= uint64(d.moduleValues):
		return float64(d.localConstants.integer(id - d.firstLocalConstant))
	}
	return float64(d.constants.integer(id - uint64(len(d.globals))))
}
