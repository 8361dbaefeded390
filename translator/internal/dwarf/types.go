package dwarf

import (
	"debug/dwarf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// This file writes the entries of all entities but the functions that have code.

// attrVector is GNU's mark of an array that is a vector.
const attrVector dwarf.Attr = 0x2107

// The values of DW_AT_calling_convention for a class.
const (
	passByReference = 4
	passByValue     = 5
)

// accessibilities is indexed by ir.AccessMask.
var accessibilities = [...]uint32{1: 3, 2: 2, 3: 1}

func isComposite(tag dwarf.Tag) bool {
	return tag == dwarf.TagStructType || tag == dwarf.TagClassType || tag == dwarf.TagUnionType ||
		tag == dwarf.TagEnumerationType
}

func (u *unit) writeNode(n *node) {
	if n.Tag == dwarf.TagSubprogram {
		u.writeSubprogram(n)
		return
	}
	isVariant := n.parent.Is(dwarf.TagVariantPart) && n.parent.Related != n.Entity
	if isVariant {
		u.begin(dwarf.TagVariant, true)
		if n.Has(ir.HasNumber) {
			u.constant(dwarf.AttrDiscrValue, discriminant(n))
		}
		u.end()
	}
	n.offset = len(u.info.bytes)
	hasParameters := n.Tag == dwarf.TagSubroutineType && len(n.Members) > 0
	u.begin(n.Tag, len(n.children) > 0 || hasParameters)
	if u.HasVariables {
		u.describeEntity(n.Entity)
	} else {
		u.text(dwarf.AttrName, n.Name)
		u.flag(dwarf.AttrDeclaration, n.Tag != dwarf.TagNamespace)
	}
	u.end()
	if hasParameters {
		u.writeParameters(n.Entity)
	}
	u.writeChildren(n, hasParameters)
	if isVariant {
		u.endChildren()
	}
}

// discriminant is the value that selects a variant, at the width of the member that holds it.
func discriminant(variant *node) *ir.Entity {
	const encodingSigned = 5
	value := ir.Entity{Number: variant.Number, Flags: ir.NumberIsSigned}
	if member := variant.parent.Related; member != nil && member.Type != nil && member.Type.Number != encodingSigned {
		value = ir.Entity{Number: variant.Number & ir.LowBits(int(min(member.TypeBits(), 64)))}
	}
	return &value
}

// writeChildren also ends the list, if that has any or isOpen.
func (u *unit) writeChildren(n *node, isOpen bool) {
	for _, child := range n.children {
		u.writeNode(child)
	}
	if isOpen || len(n.children) > 0 {
		u.endChildren()
	}
}

// writeParameters writes those of a subroutine type.
func (u *unit) writeParameters(signature *ir.Entity) {
	for _, t := range signature.Members {
		if t == nil {
			u.begin(dwarf.TagUnspecifiedParameters, false)
		} else {
			u.begin(dwarf.TagFormalParameter, false)
			u.refer(dwarf.AttrType, t)
			u.flag(dwarf.AttrArtificial, t.Has(ir.IsArtificial))
		}
		u.end()
	}
}

func (u *unit) describeEntity(e *ir.Entity) {
	if e.Tag == dwarf.TagVariable {
		u.describeStatic(e)
		return
	}
	u.text(dwarf.AttrName, e.Name)
	u.refer(dwarf.AttrType, e.Type)
	u.declaredAt(e)
	u.flag(dwarf.AttrDeclaration, e.Has(ir.IsDeclaration) && e.Tag != dwarf.TagInheritance || e.Has(ir.IsStaticMember))
	u.flag(dwarf.AttrExportSymbols, e.Has(ir.ExportsSymbols))
	u.access(e)
	switch e.Tag {
	case dwarf.TagBaseType:
		u.number(dwarf.AttrEncoding, uint32(e.Number))
		u.wideNumber(dwarf.AttrByteSize, (e.Bits+7)/8)
	case dwarf.TagMember, dwarf.TagInheritance:
		u.describeMember(e)
	case dwarf.TagArrayType:
		u.flag(attrVector, e.Has(ir.IsVectorType))
	case dwarf.TagSubrangeType:
		u.describeSubrange(e)
	case dwarf.TagSubroutineType:
		u.flag(dwarf.AttrPrototyped, true)
	case dwarf.TagPtrToMemberType:
		u.refer(dwarf.AttrContainingType, e.Related)
	case dwarf.TagVariantPart:
		u.refer(dwarf.AttrDiscr, e.Related)
	case dwarf.TagImportedModule, dwarf.TagImportedDeclaration:
		u.refer(dwarf.AttrImport, e.Related)
	case dwarf.TagEnumerator, dwarf.TagTemplateValueParameter:
		if e.Has(ir.HasNumber) {
			u.constant(dwarf.AttrConstValue, e)
		}
	}
	if isComposite(e.Tag) && !e.Has(ir.IsDeclaration) {
		u.describeComposite(e)
	}
}

func (u *unit) describeComposite(e *ir.Entity) {
	u.wideNumber(dwarf.AttrByteSize, e.Bits/8)
	u.flag(dwarf.AttrEnumClass, e.Has(ir.IsEnumClass))
	u.refer(dwarf.AttrContainingType, e.Related)
	if e.Has(ir.PassedByAddress) {
		u.number(dwarf.AttrCalling, passByReference)
	} else if e.Has(ir.PassedByValue) {
		u.number(dwarf.AttrCalling, passByValue)
	}
}

func (u *unit) describeMember(e *ir.Entity) {
	u.flag(dwarf.AttrArtificial, e.Has(ir.IsArtificial))
	switch {
	case e.Has(ir.IsStaticMember):
		u.flag(dwarf.AttrExternal, true)
		if e.Has(ir.HasNumber) {
			u.constant(dwarf.AttrConstValue, e)
		}
	case e.Has(ir.IsBitField):
		u.wideNumber(dwarf.AttrBitSize, e.Bits)
		u.wideNumber(dwarf.AttrDataBitOffset, e.Offset)
	case e.Has(ir.IsVirtual):
		// The offset of a virtual base is in the virtual table, so many bytes before the address that the object has.
		way := binary.AppendUvarint([]byte{opDup, opDeref, opConstu}, e.Offset)
		u.expression(dwarf.AttrDataMemberLoc, append(way, opMinus, opDeref, opPlus)...)
		u.number(dwarf.AttrVirtuality, 1)
	default:
		u.wideNumber(dwarf.AttrDataMemberLoc, e.Offset/8)
	}
}

func (u *unit) describeSubrange(e *ir.Entity) {
	if e.Has(ir.HasLowerBound) {
		u.attribute(dwarf.AttrLowerBound, formSigned).signed(int64(e.Offset))
	}
	if e.Has(ir.HasNumber) {
		u.wideNumber(dwarf.AttrCount, e.Number)
	} else if length := u.lengths[e.Related]; length != nil && length.copies == 1 {
		u.referTo(dwarf.AttrCount, &length.offset)
	}
}

func (u *unit) describeStatic(e *ir.Entity) {
	if e.Related != nil {
		u.refer(dwarf.AttrSpecification, e.Related)
	} else {
		u.text(dwarf.AttrName, e.Name)
		u.declaredAt(e)
		u.flag(dwarf.AttrExternal, !e.Has(ir.IsLocalToUnit))
	}
	u.text(dwarf.AttrLinkageName, e.LinkageName)
	u.refer(dwarf.AttrType, e.Type)
	u.flag(dwarf.AttrDeclaration, e.Has(ir.IsDeclaration))
	u.staticLocation(e)
}

func (u *unit) declaredAt(e *ir.Entity) {
	if e.File != nil && (e.Line != 0 || e.Tag == dwarf.TagSubprogram) {
		u.number(dwarf.AttrDeclFile, u.files.number(e.File))
		u.number(dwarf.AttrDeclLine, e.Line)
	}
}

func (u *unit) access(e *ir.Entity) {
	if access := e.Flags & ir.AccessMask; access != 0 {
		u.number(dwarf.AttrAccessibility, accessibilities[access])
	}
}

func (u *unit) constant(name dwarf.Attr, e *ir.Entity) {
	switch {
	case e.Has(ir.NumberIsFloat):
		image := binary.LittleEndian.AppendUint64(nil, e.Number)[:min(e.Bits/8, 8)]
		u.attribute(name, formBlock).byte(append([]byte{byte(len(image))}, image...)...)
	case e.Has(ir.NumberIsSigned):
		u.attribute(name, formSigned).signed(int64(e.Number))
	default:
		u.wideNumber(name, e.Number)
	}
}
