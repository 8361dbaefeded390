package hybrid

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

// In a digest, one of these tags comes before what stands for a reference's target.
const (
	tagExternal = 'x' // then its name
	tagSelf     = 's'
	tagEntity   = 'e' // then its id
	tagOwned    = 'o' // then its digest
)

// digest hashes an atom: its bytes, what they refer to, and all that it owns, such as literals, jump
// tables and unwind records. Atoms with equal digests behave alike. Functions and variables must be
// paired and grouped by now.
func (a *atom) digest() *[sha256.Size]byte {
	if a.cachedDigest != nil {
		return a.cachedDigest
	}
	// A cycle that comes back to this atom finds a placeholder, which is unique to the entity and the
	// side. Its digest then matches nothing on the other side, which errs towards searching a function.
	a.cachedDigest = new([sha256.Size]byte)
	binary.LittleEndian.PutUint64(a.cachedDigest[:], uint64(a.entity.id))
	a.cachedDigest[8] = byte(a.in.side)

	content := a.bytes()
	if isUnwind(a.header()) && len(content) >= unwindHeaderSize {
		content = content[unwindHeaderSize:] // the length and the distance to the CIE depend on the neighbours
	}
	content = bytes.TrimRight(content, "\x00") // zeros may be stored or implied

	message := make([]byte, 0, 256)
	message = appendUvarints(message, a.size(), uint64(len(content)), uint64(len(a.refs)))
	message = append(message, content...)
	for _, r := range a.refs {
		reloc := a.header().Relocs[r.reloc]
		message = appendUvarints(message, reloc.Offset-a.start, uint64(reloc.Type), uint64(r.addend))
		switch target := r.target; {
		case target == nil:
			message = append(message, tagExternal)
			message = append(message, a.in.Symbols[reloc.Symbol].Name...)
			message = append(message, 0)
		case target == a:
			message = append(message, tagSelf)
		case target.entity.hasIdentity():
			message = append(message, tagEntity)
			message = appendUvarints(message, uint64(target.entity.id))
		default:
			message = append(message, tagOwned)
			message = append(message, target.digest()[:]...)
		}
	}
	for _, record := range a.unwind {
		message = append(message, record.digest()[:]...)
	}
	*a.cachedDigest = sha256.Sum256(message)
	return a.cachedDigest
}

func appendUvarints(to []byte, values ...uint64) []byte {
	for _, v := range values {
		to = binary.AppendUvarint(to, v)
	}
	return to
}

// hasIdentity reports whether a reference to the entity means the same on both sides, whatever the
// entity holds. If not, its contents count as part of those who refer to it.
func (e *entity) hasIdentity() bool { return e.isFunction() || e.isShared() && !e.literal }

// isSame reports whether it makes no difference which side provides a paired entity.
func (e *entity) isSame() bool { return *e.atoms[good].digest() == *e.atoms[bad].digest() }

// constructorDigest identifies what a file runs at start-up and exit.
func (in *input) constructorDigest() string {
	var digests []byte
	for a := range in.keptAtoms {
		if a.kind == constructors {
			digests = append(digests, a.header().Name...)
			digests = append(digests, a.digest()[:]...)
		}
	}
	return string(digests)
}
