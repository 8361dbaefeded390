package resection

// A reference to a static is an offset in its section, and the offset need not be inside the static:
//
//	static int a[8], b[8];        .bss+32 is b, and the end of a
//	b[i - 1]                      .bss+28 is a[7], and the base of this access
//
// A load or a store at a constant address is of the datum that is there. For any other address, the
// candidates are the datum that holds it and the arrays near it. The evidence rules some out, and
// those that are left are joined, which is right whichever was meant.
//
//   - A global is referred to by its own symbol, so it is no candidate.
//   - The start of a datum mostly means that datum. It may be the end of an array just before it,
//     unless the code reads forward from it, or nothing else refers to the datum.
//   - A loop's two bounds are an array's size apart, whichever field they point to.
//   - A static that nothing seems to refer to is reached from outside its bounds.
//
// On AArch64, gcc reaches all the data near a section anchor by offsets that have no relocations, and
// LLVM does so with the variables that it merges. All within that reach are joined.

import "debug/elf"

const (
	// maxScalarSize is that of the largest datum that is not taken for an array without more evidence.
	maxScalarSize = 8
	// nearBytes is how far outside an array an address may be without more evidence.
	nearBytes = 64
	// nearElements is the same for an index, from which a constant such as 'a' may have been taken.
	nearElements = 128
	// maxNeighbours bounds the search for candidates.
	maxNeighbours = 64

	// These are the offsets that code may add to an anchor.
	minAnchorOffset, maxAnchorOffset = -256, 4095
)

// evidence is what the object as a whole says about its addresses.
type evidence struct {
	*file
	// addresses holds those that each function or datum computes or indexes.
	addresses map[userAddress]bool
	// users holds the data in which those lie.
	users map[[2]*region]bool
}

type userAddress struct {
	user *region
	place
}

func (o *file) gatherEvidence() *evidence {
	e := &evidence{file: o, addresses: map[userAddress]bool{}, users: map[[2]*region]bool{}}
	for i := range o.references {
		r := &o.references[i]
		if r.to.whole || r.to.isCode() || r.use == described || r.use == paged {
			continue
		}
		if !r.bySection {
			datum := r.to.regionAt(int64(o.Symbols[r.entry().Symbol].Value))
			datum.named = true
			continue
		}
		datum := r.to.regionAt(r.address)
		if !datum.holds(r.address) {
			continue
		}
		datum.mentions++
		if r.use == accessed {
			datum.accessed = true
		} else {
			e.addresses[userAddress{r.user, place{r.to, r.address}}] = true
			e.users[[2]*region{r.user, datum}] = true
		}
	}
	return e
}

// isCandidate reports whether a reference by section may mean a datum. LLVM may refer to a global by
// a local alias, but then it does so throughout.
func (e *evidence) isCandidate(datum *region) bool {
	return !datum.global || !datum.named && !e.onlyGCC()
}

func (e *evidence) mayBeArray(datum *region) bool {
	isLarge := datum.size() > maxScalarSize || datum.size() > 1 && !datum.accessed
	return isLarge && e.isCandidate(datum) && (datum.kind == definition || datum.kind == anonymous)
}

func isUnreferenced(datum *region) bool {
	return datum.kind == definition && datum.mentions == 0 && !datum.named && !datum.global
}

// boundsLoop reports whether an address outside a datum is its size away from one that the same
// function has inside it.
func (e *evidence) boundsLoop(r *reference, datum *region) bool {
	other := r.address - datum.size()
	if r.address < datum.start {
		other = r.address + datum.size()
	}
	return datum.holds(other) && e.addresses[userAddress{r.user, place{r.to, other}}]
}

// attribute handles a reference by section to data.
func (e *evidence) attribute(r *reference) {
	l := r.to
	i := l.indexAt(r.address)
	holder := &l.regions[i]
	if e.machine.hasAnchors && r.use == computed && r.from.isCode() {
		e.joinAnchored(r)
	}
	if r.use == accessed || r.use == described || r.use == paged {
		holder.keepsPadding = holder.keepsPadding || r.use != paged && r.address >= holder.end
		return
	}

	first, last := len(l.regions), -1
	for j := max(i-maxNeighbours, 0); j < min(i+maxNeighbours, len(l.regions)); j++ {
		if e.mayMean(r, holder, &l.regions[j]) {
			first = min(first, j)
			last = j
		}
	}
	// Both halves of an AArch64 address must have one home, and only one of them comes here.
	if last < 0 || e.machine.hasAnchors {
		first = min(first, i)
		last = max(last, i)
	}
	l.join(first, last)
	r.home = l.regions[first].start
	if r.address >= holder.end && first <= i && i <= last && !e.isEndOf(r, holder) {
		holder.keepsPadding = true
	}
}

// isEndOf reports whether an address in an array's padding is surely not that of a constant which
// looks like padding, such as an empty string.
func (e *evidence) isEndOf(r *reference, datum *region) bool {
	return e.mayBeArray(datum) && (r.to.isWritable() || e.boundsLoop(r, datum))
}

// mayMean reports whether a computed or indexed address, which is in holder or its padding, may have
// been derived from a datum.
func (e *evidence) mayMean(r *reference, holder, datum *region) bool {
	isInside := holder.holds(r.address)
	switch {
	case datum == holder && isInside:
		return e.isCandidate(datum)
	case datum == holder && r.address >= datum.end && !e.isEndOf(r, datum) && !r.to.isWritable():
		return true
	case !e.mayBeArray(datum):
		return false
	case isInside && holder.kind == jumpTable && holder.owner == r.user:
		return r.use == computed && !r.leadsForward && e.boundsLoop(r, datum)
	case isInside && r.address == holder.start && e.isCandidate(holder):
		return e.startMayMean(r, holder, datum)
	}

	distance := max(datum.start-r.address, r.address-datum.end)
	isAfter := datum.start > r.address
	isUsed := e.users[[2]*region{r.user, datum}]
	switch {
	case e.boundsLoop(r, datum):
		return true
	case isInside && holder.kind == anonymous && r.use != indexed:
		return distance == 0 // literals start anywhere
	case !r.from.isCode() && isInside && e.isCandidate(holder):
		return isAfter && distance <= maxScalarSize && datum.size() > distance // a pointer for indexing from 1
	case isAfter && (r.use == indexed || r.address < 0):
		return distance <= nearElements*r.scale || isUnreferenced(datum) || isUsed && distance <= datum.size()
	}
	return distance <= min(nearBytes, datum.size()) || isAfter && isUnreferenced(datum) && distance <= nearElements*r.scale
}

// startMayMean is mayMean for the very start of holder, and an array other than that.
func (e *evidence) startMayMean(r *reference, holder, datum *region) bool {
	if datum.start > r.address {
		distance := datum.start - r.address
		isTooSmallToIndex := (r.use == indexed || r.scale > 1) && holder.size() <= max(r.scale, maxScalarSize)
		if isTooSmallToIndex || isUnreferenced(datum) {
			return distance <= nearElements*r.scale
		}
		isOneElement := distance == r.scale || distance == holder.size() && holder.accessed && distance <= maxScalarSize
		return isOneElement && r.from.isCode() && r.scale > 1 || !r.leadsForward && distance <= nearBytes && e.boundsLoop(r, datum)
	}
	if r.leadsForward {
		return false
	}
	if e.boundsLoop(r, datum) {
		return true
	}
	if datum.end != r.address {
		return false
	}
	isOnlyMention := holder.mentions == 1 && !holder.global && holder.kind == definition
	isUsed := e.users[[2]*region{r.user, datum}] || isUnreferenced(datum)
	// LLVM counts a loop's index up to zero, from an array's end. It does not scale that index.
	return isUsed || !isOnlyMention && (r.use != indexed || !e.onlyGCC())
}

// joinAnchored joins all that AArch64 code may reach from an address.
func (o *file) joinAnchored(r *reference) {
	switch {
	case !o.byLLVM || o.byGCC:
		r.to.joinAddresses(r.address+minAnchorOffset, r.address+maxAnchorOffset)
	case r.to.Has(elf.SHF_WRITE) && r.user != nil:
		r.to.join(r.to.indexAt(r.address), r.to.indexAt(r.address+min(r.user.maxOffset, maxAnchorOffset)))
	}
}
