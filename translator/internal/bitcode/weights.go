package bitcode

import (
	"sync"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Branch weights say what __builtin_expect or a profile knows. They are metadata, which is
// otherwise skipped, so a decoder reads them only if asked, and only as far as a branch has one.

const (
	blockAttachments            = 16
	metadataValue, metadataNode = 2, 3
	profileKind                 = 2
)

// A weightNode is what matters here of a node of metadata: the value that it wraps, or the last
// two of its three or four operands. Each is one more than an id, or zero.
type weightNode struct{ value, taken, other uint32 }

type moduleWeights struct {
	once  sync.Once
	nodes []weightNode
}

// A numberedBranch has the place among the function's instructions by which metadata names it.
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
	branches, r := d.branches, &d.reader
	for r.Enter(d.attachments, blockAttachments, &d.info); len(branches) > 0 && r.NextRecord(); {
		// A function's own attachments have no instruction first.
		if len(r.Operands)%2 == 0 {
			continue
		}
		for len(branches) > 0 && uint64(branches[0].number) < r.Operands[0] {
			branches = branches[1:]
		}
		if len(branches) == 0 || uint64(branches[0].number) != r.Operands[0] {
			continue
		}
		for pairs := r.Operands[1:]; len(pairs) > 0; pairs = pairs[2:] {
			if pairs[0] == profileKind {
				d.weigh(&d.f.Insts[branches[0].value], d.node(pairs[1]+1))
			}
		}
	}
}

func (d *Decoder) weigh(branch *ir.Inst, weights weightNode) {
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

// plainInteger is the number that a value is, or zero if it is anything else.
func (d *Decoder) plainInteger(id uint32) uint32 {
	table, index := &d.constants, uint64(id)-uint64(len(d.globals))
	if int(id) >= d.moduleValues {
		table, index = &d.localConstants, uint64(id)-d.firstLocalConstant
	}
	if index >= uint64(len(table.entries)) || table.entries[index].code != constantInteger {
		return 0
	}
	return uint32(signed(optional(table.operandsOf(&table.entries[index]), 0)))
}

// node takes one more than an id.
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
	for r.Enter(body, blockMetadata, &d.info); r.NextRecord(); {
		switch ops := r.Operands; {
		case r.Code == metadataStrings:
			nodes = append(nodes, make([]weightNode, stringCount(ops, r.Blob))...)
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
