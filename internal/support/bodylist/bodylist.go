// Package bodylist is the format in which a hybrid tells szcheck which of its code it has chosen.
//
// A hybrid holds both sides' bodies of a function, and neither its symbols nor its code show which one counts: the
// file may be stripped, and a function that only one side has belongs to whichever bodies reach it. So each object
// of the link lists its bodies in a section that is not loaded, and the system linker joins those lists. A record is
// a header, the ids that the body needs, and its name, padded to a word.
package bodylist

import (
	"encoding/binary"
	"errors"
	"slices"
)

// The sections of the list, and of the switchboard's slots.
const (
	Section     = ".sz_bodies"
	SlotSection = "sz_switchboard"
)

// RuntimeSection marks a sandboxed program that is linked with its runtime and a C library, which break the rules.
// Only the code in its list counts.
const RuntimeSection = ".sz_runtime"

// A Choice says when a body counts, besides whenever one that needs it does.
type Choice uint32

// The choices. The last two depend on the first jump of the body's slot.
const (
	IfNeeded Choice = iota
	Always
	IfJumpKept
	IfJumpBypassed
)

// A Header is the fixed part of a record.
type Header struct {
	// Base is the address of the body's section, or 0 if the link has dropped that. It is the first field, and
	// the only one with a relocation.
	Base, Offset, Size uint32
	ID                 uint32
	Choice             Choice
	// Jump is an offset among the slots, and Bypass the word that a probe writes there.
	Jump, Bypass uint32
}

// A Body is one side's code for a function.
type Body struct {
	Header
	// Needs are the ids of the bodies that it reaches with no choice on the way.
	Needs []uint32
	Name  string
}

type record struct {
	Header
	NeedCount, NameLength uint32
}

const wordSize = 4

var errDamaged = errors.New("damaged section " + Section)

// Append adds the body's record to a list.
func (b *Body) Append(list []byte) []byte {
	fixed := record{b.Header, uint32(len(b.Needs)), uint32(len(b.Name))}
	list, _ = binary.Append(list, binary.LittleEndian, fixed) // it fails only for a type of no fixed size
	for _, id := range b.Needs {
		list = binary.LittleEndian.AppendUint32(list, id)
	}
	list = append(list, b.Name...)
	return append(list, make([]byte, -len(list)&(wordSize-1))...)
}

func parse(list []byte) (bodies []Body, _ error) {
	for len(list) > 0 {
		var r record
		fixed, err := binary.Decode(list, binary.LittleEndian, &r)
		nameStart := uint64(fixed) + wordSize*uint64(r.NeedCount)
		nameEnd := nameStart + uint64(r.NameLength)
		end := nameEnd + -nameEnd&(wordSize-1)
		if err != nil || end > uint64(len(list)) || r.Choice > IfJumpBypassed {
			return nil, errDamaged
		}
		body := Body{Header: r.Header, Name: string(list[nameStart:nameEnd])}
		for id := range slices.Chunk(list[fixed:nameStart], wordSize) {
			body.Needs = append(body.Needs, binary.LittleEndian.Uint32(id))
		}
		bodies = append(bodies, body)
		list = list[end:]
	}
	return bodies, nil
}

func (b *Body) isChosen(slots []byte) (bool, error) {
	if b.Choice == IfNeeded || b.Choice == Always {
		return b.Choice == Always, nil
	}
	if uint64(b.Jump)+wordSize > uint64(len(slots)) {
		return false, errDamaged
	}
	isBypassed := binary.LittleEndian.Uint32(slots[b.Jump:]) == b.Bypass
	return isBypassed == (b.Choice == IfJumpBypassed), nil
}

// Read divides the bodies of a linked hybrid, given the contents of its two sections. A plain link has no slots.
func Read(list, slots []byte) (chosen, others []Body, _ error) {
	bodies, err := parse(list)
	if err != nil {
		return nil, nil, err
	}
	needs := map[uint32][]uint32{}
	var pending []uint32
	for _, b := range bodies {
		needs[b.ID] = b.Needs
		isChosen, err := b.isChosen(slots)
		if err != nil {
			return nil, nil, err
		}
		if isChosen {
			pending = append(pending, b.ID)
		}
	}
	counts := map[uint32]bool{}
	for len(pending) > 0 {
		id := pending[0]
		pending = pending[1:]
		if !counts[id] {
			counts[id] = true
			pending = append(pending, needs[id]...)
		}
	}
	for _, b := range bodies {
		switch {
		case b.Base == 0:
		case counts[b.ID]:
			chosen = append(chosen, b)
		default:
			others = append(others, b)
		}
	}
	return chosen, others, nil
}
