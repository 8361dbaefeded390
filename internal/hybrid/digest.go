package hybrid

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

// digest sums up an atom: its bytes, what they refer to, and all that it owns. Atoms with equal
// digests behave alike. Functions and variables must be paired and grouped by now.
func digest(a *atom) *[sha256.Size]byte {
	if a.digest != nil {
		return a.digest
	}
	// Until it is done, an atom that is reached again stands for itself alone. Its sum then
	// matches nothing on the other side, which errs towards searching a function.
	a.digest = new([sha256.Size]byte)
	binary.LittleEndian.PutUint64(a.digest[:], uint64(a.entity.id))
	a.digest[8] = byte(a.in.side)

	content := a.bytes()
	if isUnwind(a.header()) && len(content) >= 8 {
		content = content[8:] // the length and the distance to the CIE depend on the neighbours
	}
	content = bytes.TrimRight(content, "\x00") // zeros may be stored or implied
	sum := numbers(make([]byte, 0, 256), a.size(), uint64(len(content)), uint64(len(a.refs)))
	sum = append(sum, content...)
	for _, r := range a.refs {
		reloc := a.header().Relocs[r.reloc]
		sum = numbers(sum, reloc.Offset-a.start, uint64(reloc.Type), uint64(r.addend))
		switch t := r.target; {
		case t == nil:
			sum = append(append(append(sum, 'x'), a.in.Symbols[reloc.Symbol].Name...), 0)
		case t == a:
			sum = append(sum, 's')
		case t.entity.isFunction() || t.entity.shared() && !t.entity.literal:
			sum = numbers(append(sum, 'e'), uint64(t.entity.id))
		default:
			sum = append(append(sum, 'o'), digest(t)[:]...)
		}
	}
	for _, record := range a.unwind {
		sum = append(sum, digest(record)[:]...)
	}
	*a.digest = sha256.Sum256(sum)
	return a.digest
}

func numbers(to []byte, values ...uint64) []byte {
	for _, v := range values {
		to = binary.AppendUvarint(to, v)
	}
	return to
}

// same reports whether it makes no difference which side provides a paired entity.
func (e *entity) same() bool { return *digest(e.atoms[good]) == *digest(e.atoms[bad]) }

// constructorDigest sums up what a file runs at start-up and exit.
func (in *input) constructorDigest() string {
	var sum []byte
	for a := range in.all {
		if a.kind == constructors {
			sum = append(append(sum, a.header().Name...), digest(a)[:]...)
		}
	}
	return string(sum)
}
