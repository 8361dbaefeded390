package resection

// A relocation against a section symbol must be moved to the new section of its target, but its addend
// is not always the target's offset. A relative one also holds the distance from its field to its base:
//
//	movl $1, n(%rip)             .bss + n - 8         the base is the instruction's end
//	table+8: .long .L3 - table   .text + .L3 + 8      the base is the start of the table
//	.long f - .                  .text + f            the base is the field
//
// The decoder knows the first. In data, the base is taken to be the last address before the field
// that the program refers to, if all the entries from there then have likely targets. Failing that,
// it is the field, on the same condition. Failing that too, all the possible targets are joined.

import (
	"debug/elf"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// use says what is done with an address.
type use uint8

const (
	undecoded use = iota
	accessed      // loaded from, stored to or branched to
	indexed       // accessed after a register is added
	computed      // put in a register, or kept in data
	paged         // the high half of an address, whose partner has the same address and tells the use
	described     // by metadata, which mean just that address
)

// operand is how an instruction uses a relocation.
type operand struct {
	use use
	// bias is the distance from a relative field to its base.
	bias int64
	// scale is that of an index which is added to the address.
	scale int64
	// leadsForward is set if a computed address is then used as the start of something.
	leadsForward bool
	// takesIndex is set if that use adds an index.
	takesIndex bool
	// mayBeRebased is set if a datum's address may be any distance outside it. For Hexagon, LLVM shares one absolute
	// address among accesses, at whatever offset suits them all.
	mayBeRebased bool
}

// A reference is a relocation whose symbol is defined in this object.
type reference struct {
	operand
	from, to *layout
	reloc    int
	// address is the target's offset, and home is an offset in the region that it moves with.
	address, home int64
	// bySection is set if the relocation does not say which definition it means.
	bySection bool
	// user is the function or datum that holds the relocation, or nil if its section has no regions.
	user *region
}

func (r *reference) entry() *elfedit.Reloc { return &r.from.Relocs[r.reloc] }

func (r *reference) offset() int64 { return int64(r.entry().Offset) }

// place is an address in one of the original sections.
type place struct {
	in      *layout
	address int64
}

func isDebug(s *elfedit.Section) bool {
	isDWARF := strings.HasPrefix(s.Name, ".debug_") || strings.HasPrefix(s.Name, ".zdebug_")
	return isDWARF && !s.Has(elf.SHF_ALLOC)
}

// findReferences lists the references in the order of their sections and offsets.
func (o *file) findReferences() {
	for _, from := range o.layouts {
		for i, reloc := range from.Relocs {
			s := &o.Symbols[reloc.Symbol]
			if !s.InSection() || !o.Sections[s.Section].Has(elf.SHF_ALLOC) {
				continue
			}
			r := reference{from: from, to: o.layouts[s.Section], reloc: i, bySection: s.Type == elf.STT_SECTION}
			o.classify(&r)
			r.address = int64(s.Value) + reloc.Addend + r.bias
			r.home = r.address
			o.references = append(o.references, r)
		}
	}
	o.rebaseTables()
}

func (o *file) classify(r *reference) {
	form, _ := o.machine.form(r.entry().Type)
	isUnderstood := form != unknownForm
	switch {
	case !r.from.Has(elf.SHF_ALLOC):
		r.use = described
		return
	case r.from.Name == unwindTables, r.from.isUnwindIndex():
		r.use = described
	case r.from.operands != nil:
		r.operand = r.from.operands[r.reloc]
		r.user = r.from.regionAt(r.offset())
		hasRightBias := (form == relative) == (r.bias != 0) || o.machine.hasPackets
		isUnderstood = isUnderstood && r.use != undecoded && hasRightBias && (!r.mayBeRebased || r.to.isCode())
	default:
		r.operand = operand{use: computed, scale: 1}
	}
	if r.bySection && !isUnderstood {
		r.to.whole = true
	}
}

// mentionedPlaces returns the addresses that the program computes or indexes, each with a function
// that does so, if any does.
func (o *file) mentionedPlaces() map[place][]*region {
	users := map[place][]*region{}
	for i := range o.references {
		r := &o.references[i]
		if !r.to.isCode() && r.use != described && !o.isRelativeData(r) {
			p := place{r.to, r.address}
			users[p] = append(users[p], r.user)
		}
	}
	return users
}

func (o *file) isRelativeData(r *reference) bool {
	form, _ := o.machine.form(r.entry().Type)
	return form == relative && r.use == computed && !r.from.isCode()
}

// rebaseTables finds the targets of the relative relocations in data.
func (o *file) rebaseTables() {
	users := o.mentionedPlaces()
	starts := map[place]bool{}
	for _, s := range o.Symbols {
		if s.InSection() && s.Size > 0 {
			starts[place{o.layouts[s.Section], int64(s.Value)}] = true
		}
	}
	for i := 0; i < len(o.references); {
		first := &o.references[i]
		if !o.isRelativeData(first) {
			i++
			continue
		}
		end := i + 1
		for ; end < len(o.references) && o.follows(end); end++ {
			at := place{first.from, o.references[end].offset()}
			if users[at] != nil || starts[at] {
				break
			}
		}
		o.rebase(o.references[i:end], users[place{first.from, first.offset()}], starts)
		i = end
	}
}

// follows reports whether a reference comes right after the one before it, in a table of one type.
func (o *file) follows(i int) bool {
	previous, r := &o.references[i-1], &o.references[i]
	form, size := o.machine.form(r.entry().Type)
	previousForm, _ := o.machine.form(previous.entry().Type)
	return r.from == previous.from && form == previousForm && r.offset() == previous.offset()+size
}

// rebase handles a run of relative entries, to whose start the users refer.
func (o *file) rebase(table []reference, users []*region, starts map[place]bool) {
	base := table[0].offset()
	isJumpTable := false
	fitsStart, fitsField := true, true
	for i := range table {
		r := &table[i]
		address := r.address - (r.offset() - base)
		if !r.bySection || r.to.whole && !r.to.isCode() {
			continue
		}
		for _, user := range users[:min(len(users), maxOwners)] {
			isJumpTable = isJumpTable || r.to.regions != nil && r.to.regionAt(address) == user
		}
		fitsStart = fitsStart && starts[place{r.to, address}]
		fitsField = fitsField && starts[place{r.to, r.address}]
	}
	for i := range table {
		r := &table[i]
		switch {
		case !r.bySection:
		case isJumpTable, fitsStart && users != nil:
			r.address -= r.offset() - base
			r.home = r.address
		case !fitsField:
			r.use = undecoded // the base is somewhere in the section, before the field
		}
	}
}

// maxOwners bounds the search among a table's users for the function that it belongs to.
const maxOwners = 8

// attributeReferences gives each reference its home, and joins the regions that it leaves in doubt.
func (o *file) attributeReferences() {
	evidence := o.gatherEvidence()
	for i := range o.references {
		r := &o.references[i]
		switch {
		case r.to.whole, !r.from.Has(elf.SHF_ALLOC):
		case r.from.Name == unwindTables && r.to.isCode():
			o.joinUnwindRange(r)
		case r.from.isUnwindIndex() && r.to.isCode():
		case !r.bySection:
			if strings.HasPrefix(o.Symbols[r.entry().Symbol].Name, ".LANCHOR") {
				o.joinAnchored(r)
			}
		case r.use == undecoded:
			r.to.joinAddresses(r.address-r.offset(), r.address)
		case r.to.isCode():
			attributeToCode(r)
		default:
			evidence.attribute(r)
		}
	}
}

// joinUnwindRange joins the functions that one FDE covers. Its length follows its address.
func (o *file) joinUnwindRange(r *reference) {
	const addressField = 8 // after the record's length and its pointer to a CIE
	_, size := o.machine.form(r.entry().Type)
	length := span{r.offset() + size, r.offset() + 2*size}
	if r.offset() < addressField || length.end > int64(len(r.from.Data)) {
		return
	}
	// A CIE's pointer to a personality routine follows its augmentation string instead.
	toCIE := signed(r.from.Data, span{r.offset() - 4, r.offset()})
	if toCIE > 0 && toCIE < r.offset() {
		r.to.joinAddresses(r.address, r.address+max(signed(r.from.Data, length)-1, 0))
	}
}

func attributeToCode(r *reference) {
	l := r.to
	i := l.indexAt(r.address)
	end := l.regions[i].end
	isCase := r.user != nil && r.user.kind == jumpTable
	switch {
	case isCase && r.address == r.user.owner.end && l.regionAt(r.address-1) == r.user.owner:
		r.home-- // a case that cannot happen
	case r.address > end, r.address == end && r.user == nil:
		l.joinAddresses(r.address, l.limit(i)) // it may be a prefix of the next function
	}
}
