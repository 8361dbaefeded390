package ir

// An Aggregate is a struct (Fields) or an array (Element and Length), with its layout.
type Aggregate struct {
	Fields  []Type
	Offsets []uint64
	Element Type
	Length  uint64
	Size    uint64
	Align   uint64
	// Nodes counts the members at every depth, saturating: the cost of splitting a value into scalars.
	Nodes uint64
	// Unsized is set when a member is opaque or the size overflows.
	Unsized bool
}

// Aggregate is the description of a struct or array type.
func (m *Module) Aggregate(t Type) *Aggregate { return &m.Aggregates[t.index()] }

// Member is the type and byte offset of member i of an aggregate.
func (m *Module) Member(t Type, i uint64) (Type, uint64) {
	a := m.Aggregate(t)
	if a.Fields != nil {
		return a.Fields[i], a.Offsets[i]
	}
	return a.Element, i * m.SizeOf(a.Element)
}

// IsSized reports whether values of t can be in memory.
func (m *Module) IsSized(t Type) bool {
	return t.IsNumeric() || t.IsAggregate() && !m.Aggregate(t).Unsized
}

// SizeOf is the distance between elements of an array of t.
func (m *Module) SizeOf(t Type) uint64 {
	switch t {
	case I8, I16, I32, I64, F32, F64:
		return uint64(t >> kindBits / 8)
	}
	if t.IsAggregate() {
		return m.Aggregate(t).Size
	}
	return AlignUp(uint64(t.Bytes()), m.AlignOf(t))
}

// AlignOf is the ABI alignment of t.
func (m *Module) AlignOf(t Type) uint64 {
	switch {
	case t.IsAggregate():
		return m.Aggregate(t).Align
	case t.IsVector() && t.TotalBits() == 128 && m.Layout.Vector128Align != 0:
		return m.Layout.Vector128Align
	case t.IsVector() || t == F128:
		return CeilPow2(uint64(t.Bytes()))
	case t == F80:
		return m.Layout.F80Align
	case t.IsInt() && t.Bits() > 64:
		return m.Layout.WideIntAlign
	}
	return min(CeilPow2(uint64(t.Bytes())), m.Layout.I64Align)
}

// Layout is what differs between the data layouts that the translator accepts. Word is the type of a pointer.
type Layout struct {
	Word                             Type
	I64Align, WideIntAlign, F80Align uint64
	// Vector128Align is the alignment of vectors of 128 bits, or zero if it is their size, as for all others.
	Vector128Align uint64
}
