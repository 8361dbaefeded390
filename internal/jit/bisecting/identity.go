package bisecting

import (
	"encoding/binary"
	"fmt"

	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/plan"
)

// A digest is what the ids of routines take from one global.
type digest struct {
	// sum leaves out all names, and the numbers of the globals in references.
	sum          string
	references   []int
	hasAddresses bool
}

// mayBeAddress accepts what lies among the addresses that Linux and Go choose at random.
func mayBeAddress(in *code.Inst) bool {
	const lowest, highest = 1 << 32, 1 << 48
	return in.Op == code.Const && !in.Type.IsFloat() && in.Bits() > lowest && in.Bits() < highest ||
		in.Op == code.Const && in.Type == code.Pointer && in.Bits() != 0
}

func digestOf(g *code.Global) (d digest) {
	text := fmt.Appendf(nil, "%v %x", g.Signature, g.Data)
	if f := g.Body; f != nil {
		text = fmt.Append(text, *g.Recipe, f.Runs, f.Ends, f.Pool, f.Slots)
		for _, in := range f.Insts {
			if mayBeAddress(&in) {
				d.hasAddresses = true
				in.A, in.B = 0, 0
			} else if in.Op == code.Address {
				d.references = append(d.references, in.Index())
				in.C = 0
			}
			text, _ = binary.Append(text, binary.LittleEndian, in) // it has a fixed size
		}
	}
	d.sum = plan.Sum(text)
	return d
}

// identify lists a module's routines, with their names and ids.
func identify(m *code.Module) (routines []plan.Routine) {
	digests := make([]digest, len(m.Globals))
	hasAddresses := false
	for i := range m.Globals {
		digests[i] = digestOf(&m.Globals[i])
		hasAddresses = hasAddresses || digests[i].hasAddresses
	}
	for i, g := range m.Globals {
		if g.Body == nil {
			continue
		}
		r := plan.Routine{Module: m.Name, Name: g.Name, Symbol: m.Symbol(&g), HasAddresses: hasAddresses}
		r.IDs[plan.ByCode] = sumOfReached(digests, i)
		r.IDs[plan.ByName] = plan.Sum(fmt.Appendf(nil, "%q %q", m.Name, g.Name))
		r.IDs[plan.ByNameAndCode] = plan.Sum([]byte(r.IDs[plan.ByName] + r.IDs[plan.ByCode]))
		routines = append(routines, r)
	}
	return routines
}

// sumOfReached covers a global and all that it reaches, since any of that may be inlined or folded into it. It
// numbers them as it meets them, so the rest of the module has no effect.
func sumOfReached(digests []digest, start int) string {
	numbers := map[int]int{start: 0}
	var text []byte
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		d := &digests[queue[0]]
		text = append(text, d.sum...)
		for _, global := range d.references {
			if _, isMet := numbers[global]; !isMet {
				numbers[global] = len(numbers)
				queue = append(queue, global)
			}
			text = binary.AppendUvarint(text, uint64(numbers[global]))
		}
	}
	return plan.Sum(text)
}
