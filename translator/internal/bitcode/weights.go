package bitcode

import (
	"sync"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// This file reads branch weights, which come from __builtin_expect or a profile. They are metadata, which is
// otherwise skipped, so a decoder reads them only on request, and parses nodes only once a branch has one.
//
// A branch's !prof attachment names a node such as !{"branch_weights", i32 2000, i32 1}. Each weight in it
// is a node again, which wraps a constant.

// Records of a metadata block.
const (
	metadataValue = 2 // [type, value]
	metadataNode  = 3 // [one more than the id of each operand]
)

// profileKind is the kind of a !prof attachment.
const profileKind = 2

// A weightNode is the part of a metadata node that matters here. Each field is one more than an id, or zero.
type weightNode struct {
	// value is the constant that a metadataValue wraps.
	value uint32
	// taken and other are the last two operands of a metadataNode that has three or four.
	taken, other uint32
}

type moduleWeights struct {
	once  sync.Once
	nodes []weightNode
}

// A numberedBranch is a branch with its index among LLVM's instructions, by which an attachment names it.
type numberedBranch struct {
	number uint32
	value  ir.Value
}

// ReadWeights sets the odds of the branches of the function just decoded.
func (d *Decoder) ReadWeights() {
	if d.attachments.BitsLeft() == 0 || len(d.branches) == 0 {
		return
	}
	d.localNodes = d.localNodes[:0]
	branches := d.branches
	r := &d.reader
	r.Enter(d.attachments, blockAttachments, &d.info)
	for len(branches) > 0 && r.NextRecord() {
		// A record is [instruction, (kind, node)...]. The function's own attachments lack the instruction.
		if len(r.Operands)%2 == 0 {
			continue
		}
		instruction := r.Operands[0]
		for len(branches) > 0 && uint64(branches[0].number) < instruction {
			branches = branches[1:]
		}
		if len(branches) == 0 || uint64(branches[0].number) != instruction {
			continue
		}
		for pairs := r.Operands[1:]; len(pairs) > 0; pairs = pairs[2:] {
			if kind, node := pairs[0], pairs[1]; kind == profileKind {
				d.setOdds(&d.f.Insts[branches[0].value], d.node(node+1))
			}
		}
	}
}

func (d *Decoder) setOdds(branch *ir.Inst, weights weightNode) {
	taken, other := d.weight(weights.taken), d.weight(weights.other)
	if taken+other > 0 {
		branch.SetOdds(ir.Odds(1 + (ir.MaxOdds-1)*taken/(taken+other) + 0.5))
	}
}

func (d *Decoder) weight(id uint32) float64 {
	if value := d.node(uint64(id)).value; value != 0 {
		return float64(d.plainInteger(value - 1))
	}
	return 0
}

// plainInteger is the value of the integer constant with an id, or zero if it is anything else.
func (d *Decoder) plainInteger(id uint32) uint32 {
	table := &d.constants
	index := uint64(id) - uint64(len(d.globals))
	if int(id) >= d.moduleValues {
		table = &d.localConstants
		index = uint64(id) - d.firstLocalConstant
	}
	if index >= uint64(len(table.entries)) || table.entries[index].code != constantInteger {
		return 0
	}
	return uint32(signed(optional(table.operandsOf(&table.entries[index]), 0)))
}

// node is the metadata node whose id is one less than the argument, or an empty one.
func (d *Decoder) node(id uint64) weightNode {
	module := &d.weights
	module.once.Do(func() {
		for _, body := range d.metadata.blocks {
			module.nodes = d.appendNodes(module.nodes, body)
		}
	})
	id--
	if id < uint64(len(module.nodes)) {
		return module.nodes[id]
	}
	if len(d.localNodes) == 0 && d.localMetadata.BitsLeft() > 0 {
		d.localNodes = d.appendNodes(d.localNodes, d.localMetadata)
	}
	id -= uint64(len(module.nodes))
	if id < uint64(len(d.localNodes)) {
		return d.localNodes[id]
	}
	return weightNode{}
}

func (d *Decoder) appendNodes(nodes []weightNode, body bitstream.Cursor) []weightNode {
	r := &d.nested
	r.Enter(body, blockMetadata, &d.info)
	for r.NextRecord() {
		switch ops := r.Operands; {
		case r.Code == metadataStrings:
			count, _ := stringsHeader(ops, r.Blob)
			nodes = append(nodes, make([]weightNode, count)...)
		case !definesNode(r.Code):
		case r.Code == metadataValue && len(ops) == 2:
			nodes = append(nodes, weightNode{value: uint32(ops[1] + 1)})
		case r.Code == metadataNode && (len(ops) == 3 || len(ops) == 4):
			nodes = append(nodes, weightNode{taken: uint32(ops[len(ops)-2]), other: uint32(ops[len(ops)-1])})
		default:
			nodes = append(nodes, weightNode{})
		}
	}
	return nodes
}
