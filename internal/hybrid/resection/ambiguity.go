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
//   - An index leads forward, unless its function makes negative numbers.
//   - A static that nothing seems to refer to is reached from outside its bounds.
//
// On ARM and AArch64, gcc reaches all the data near a section anchor by offsets that have no relocations, and
// LLVM does so with the variables that it merges. All within that reach are joined.

import (
	"debug/elf"
	"slices"
)

const (
	// maxScalarSize is that of the largest datum that is not taken for an array without more evidence.
	maxScalarSize = 8
	// nearBytes is how far outside an array an address may be without more evidence.
	nearBytes = 64
	// nearElements is the same for an index, from which a constant such as 'a' may have been taken.
	nearElements = 128
	// maxNeighbours bounds the search for candidates.
	maxNeighbours = 64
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
	mayBeEnd := map[place]bool{}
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
		if r.use != accessed && r.mayGoBack() {
			mayBeEnd[place{r.to, r.address}] = true
		}
		datum := r.to.regionAt(r.address)
		if !datum.holds(r.address) {
			continue
		}
		datum.mentions++
		if r.use == accessed {
			datum.accessed = true
			datum.hasParts = datum.hasParts || r.address > datum.start
		} else {
			e.addresses[userAddress{r.user, place{r.to, r.address}}] = true
			e.users[[2]*region{r.user, datum}] = true
		}
	}
	for _, l := range o.layouts {
		l.findNeededMentions(mayBeEnd)
	}
	return e
}

// findNeededMentions finds the statics that one reference must mean, or the compiler would have dropped
// them. An array may be known by its end alone, unless the next datum needs that reference in turn.
func (l *layout) findNeededMentions(mayBeEnd map[place]bool) {
	taken := int64(-1)
	for i := range slices.Backward(l.regions) {
		datum := &l.regions[i]
		isKnownByEnd := mayBeEnd[place{l, datum.end}] && datum.end != taken
		isKnownByName := datum.global || datum.named
		datum.needsMention = datum.kind == definition && datum.mentions == 1 && !isKnownByName && !isKnownByEnd
		if datum.needsMention {
			taken = datum.start
		}
	}
}

// isCandidate reports whether a reference by section may mean a datum. LLVM may refer to a global by
// a local alias, but then it does so throughout.
func (e *evidence) isCandidate(datum *region) bool {
	return !datum.global || !datum.named && !e.onlyGCC()
}

// looksScalar reports whether a datum has the size of a register, and is used as one.
func looksScalar(datum *region) bool {
	size := datum.size()
	return size == 1 || size <= maxScalarSize && size&(size-1) == 0 && datum.accessed && !datum.hasParts
}

// mayBeArray reports whether a datum may be what an address outside it belongs to. A short array may be
// loaded all at once, so it is taken for a scalar only where the address has a likelier holder.
func (e *evidence) mayBeArray(datum *region, r *reference) bool {
	if !e.isCandidate(datum) || datum.kind != definition && datum.kind != anonymous {
		return false
	}
	if !looksScalar(datum) {
		return true
	}
	holder := r.to.regionAt(r.address)
	isPlainAccess := r.use == computed && r.leadsForward
	isOdd := e.hasNoHolder(r, holder) || holder.size() <= maxScalarSize && !isPlainAccess
	isAdjacent := datum.end == r.address || r.use == indexed && datum.start > r.address
	return datum.size() > 1 && isOdd && isAdjacent
}

// hasNoHolder reports whether an address is in no datum that it may mean, or in one too small to index.
func (e *evidence) hasNoHolder(r *reference, holder *region) bool {
	isIndexed := r.use == indexed || r.scale > 1
	isTooSmall := isIndexed && (holder.size() <= r.scale || looksScalar(holder))
	return !holder.holds(r.address) || !e.isCandidate(holder) || isTooSmall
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
	if e.machine.anchorReach.size() > 0 && r.use == computed && r.from.isCode() {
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
	// Both halves of an address must have one home, and only one of them comes here.
	if last < 0 || e.machine.hasHalves {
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
	return e.mayBeArray(datum, r) && (r.to.isWritable() || e.boundsLoop(r, datum))
}

// mayMean reports whether a computed or indexed address, which is in holder or its padding, may have
// been derived from a datum.
func (e *evidence) mayMean(r *reference, holder, datum *region) bool {
	isInside := holder.holds(r.address)
	ahead := datum.start - r.address
	isFar := max(ahead, r.address-datum.end) > max(datum.size(), nearElements*max(r.scale, maxScalarSize))
	isFromCharacter := ahead == '0'*r.scale || ahead == 'A'*r.scale || ahead == 'a'*r.scale
	switch {
	case datum == holder && isInside:
		return e.isCandidate(datum)
	case datum == holder && r.address >= datum.end && (!r.to.isWritable() || e.mayBeArray(datum, r)):
		return true
	case isFar && !isUnreferenced(datum) && datum != holder:
		return false
	case r.use == indexed && isFromCharacter && datum.kind == definition:
		return e.isCandidate(datum)
	case !e.mayBeArray(datum, r):
		return false
	case isInside && holder.kind == jumpTable && holder.owner == r.user:
		return r.use == computed && !r.leadsForward && e.boundsLoop(r, datum)
	case datum.start > r.address:
		return e.mayPrecede(r, holder, datum)
	}
	return e.mayFollow(r, holder, datum)
}

// mayPrecede is mayMean for an array that starts after the address.
func (e *evidence) mayPrecede(r *reference, holder, array *region) bool {
	distance := array.start - r.address
	isInReach := distance <= nearElements*r.scale
	hasNoHolder := e.hasNoHolder(r, holder)
	switch {
	case r.address < 0:
		return distance <= nearElements*maxScalarSize || array == holder || isUnreferenced(array)
	case isUnreferenced(array) && isInReach:
		return true
	case r.address == holder.start && !hasNoHolder:
		return !r.leadsForward && distance <= nearBytes && e.boundsLoop(r, array)
	case e.boundsLoop(r, array):
		return true
	case r.use == indexed:
		return isInReach || isUnreferenced(array) || e.uses(r, array) && distance <= array.size()
	case holder.kind == anonymous && !hasNoHolder:
		return false // literals start anywhere
	case !r.from.isCode() && !hasNoHolder:
		return distance <= maxScalarSize // a pointer for indexing from 1
	}
	return distance <= min(nearBytes, array.size()) || hasNoHolder && isInReach
}

// mayFollow is mayMean for an array that ends at or before the address.
func (e *evidence) mayFollow(r *reference, holder, array *region) bool {
	distance := r.address - array.end
	hasNoHolder := e.hasNoHolder(r, holder)
	switch {
	case countsUpTo(r, array), !r.leadsForward && e.boundsLoop(r, array):
		return true
	case hasNoHolder:
		return distance <= min(nearBytes, array.size())
	case !r.mayGoBack():
		return false
	case r.address == holder.start:
		return distance == 0 && (!holder.needsMention || e.uses(r, array) || isUnreferenced(array))
	}
	return holder.kind == definition && r.from.isCode() && distance <= min(nearBytes, array.size())
}

// mayGoBack reports whether the program may reach what is before an address.
func (r *reference) mayGoBack() bool {
	if r.use == indexed || r.leadsForward && r.takesIndex {
		return r.user.negates
	}
	return !r.leadsForward
}

func (e *evidence) uses(r *reference, datum *region) bool { return e.users[[2]*region{r.user, datum}] }

// countsUpTo reports whether an indexed address leads into an array from one of its function's negative
// constants. LLVM counts an index up to zero so, to save a comparison.
func countsUpTo(r *reference, array *region) bool {
	return r.use == indexed && slices.ContainsFunc(r.user.negatives, func(first int64) bool {
		return array.holds(r.address + first*r.scale)
	})
}

// joinAnchored joins all that code may reach from an address.
func (o *file) joinAnchored(r *reference) {
	reach := o.machine.anchorReach
	switch {
	case !o.byLLVM || o.byGCC:
		r.to.joinAddresses(r.address+reach.start, r.address+reach.end-1)
	case r.to.Has(elf.SHF_WRITE) && r.user != nil:
		r.to.join(r.to.indexAt(r.address), r.to.indexAt(r.address+min(r.user.maxOffset, reach.end-1)))
	}
}
