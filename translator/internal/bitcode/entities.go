package bitcode

import (
	"debug/dwarf"

	"example.com/sz/translator/internal/ir"
)

// This file turns the nodes for types, scopes and variables into entities.
//
// They refer to each other in cycles. So all entities of a table are allocated first and filled in afterwards: the
// module's when it is opened, and a function's own when it is decoded.

// entityTags has the tag of each kind of node that is an entity. One that has a tag of its own overrides it.
var entityTags = [len(keptOperands)]dwarf.Tag{
	metadataSubrange: dwarf.TagSubrangeType, metadataEnumerator: dwarf.TagEnumerator,
	metadataBasicType: dwarf.TagBaseType, metadataDerivedType: dwarf.TagTypedef,
	metadataComposite: dwarf.TagStructType, metadataSubroutineType: dwarf.TagSubroutineType,
	metadataSubprogram: dwarf.TagSubprogram, metadataBlock: dwarf.TagLexDwarfBlock,
	metadataNamespace: dwarf.TagNamespace, metadataTemplateType: dwarf.TagTemplateTypeParameter,
	metadataTemplateValue: dwarf.TagTemplateValueParameter, metadataGlobalVariable: dwarf.TagVariable,
	metadataLocalVariable: dwarf.TagVariable, metadataImport: dwarf.TagImportedModule,
}

// undescribedType stands for the kinds of type that are not read, such as Fortran's strings.
var undescribedType = ir.Entity{Tag: dwarf.TagUnspecifiedType, Name: "<undescribed>"}

// readEntities fills in t.entities. base is the number of ids before the table's.
func (d *Decoder) readEntities(t *metadataTable, base int) {
	count := 0
	for _, entry := range t.entries {
		if entityTags[entry.code] != 0 {
			count++
		}
	}
	made := make([]ir.Entity, count)
	t.entities = append(t.entities[:0], make([]*ir.Entity, len(t.entries))...)
	for i, entry := range t.entries {
		if tag := entityTags[entry.code]; tag != 0 {
			made[0].Tag = tag
			t.entities[i], made = &made[0], made[1:]
		}
	}
	for i, e := range t.entities {
		if e != nil {
			d.readEntity(e, d.node(ref(base+i+1)))
		}
	}
}

// entity is nil unless r is one.
func (d *Decoder) entity(r ref) *ir.Entity {
	t, own := d.tableOf(r)
	if own == 0 || int(own) > len(t.entries) {
		return nil
	}
	if len(t.entities) == 0 {
		d.readEntities(t, int(r-own))
	}
	return t.entities[own-1]
}

func (d *Decoder) typeEntity(r ref) *ir.Entity {
	if e := d.entity(r); e != nil || r == 0 {
		return e
	}
	return &undescribedType
}

// scope skips the nodes that only change a lexical block's file.
func (d *Decoder) scope(r ref) *ir.Entity {
	for i := 0; i < maxScopeDepth && d.node(r).code == metadataBlockFile; i++ {
		r = d.node(r).ref(1)
	}
	return d.entity(r)
}

// list is the operands of a plain node.
func (d *Decoder) list(r ref) []uint32 {
	if n := d.node(r); n.code == metadataNode {
		return n.operands
	}
	return nil
}

func (d *Decoder) entities(r ref) (list []*ir.Entity) {
	for _, member := range d.list(r) {
		if e := d.entity(ref(member)); e != nil {
			list = append(list, e)
		}
	}
	return list
}

func (d *Decoder) readEntity(e *ir.Entity, n node) {
	switch n.code {
	case metadataBasicType: // [flags, tag, name, size, alignment, encoding]
		e.Tag, e.Name = dwarf.Tag(n.operand(1)), d.name(n.ref(2))
		e.Bits, e.Number = d.size(n, 3), uint64(n.operand(5))
	case metadataDerivedType, metadataComposite:
		d.readType(e, n)
	case metadataSubroutineType: // [version, flags, the types of the result and the parameters]
		e.Flags = ir.EntityFlags(n.operand(1)) | ir.IsPrototyped
		for _, t := range d.list(n.ref(2)) {
			e.Members = append(e.Members, d.typeEntity(ref(t)))
		}
		if len(e.Members) > 0 {
			e.Type, e.Members = e.Members[0], e.Members[1:]
		}
	case metadataSubrange:
		d.readSubrange(e, n)
	case metadataEnumerator:
		d.readEnumerator(e, n)
	case metadataSubprogram:
		d.readSubprogram(e, n)
	case metadataBlock:
		e.Scope = d.scope(n.ref(1))
	case metadataNamespace:
		e.Scope, e.Name = d.scope(n.ref(1)), d.name(n.ref(2))
		e.Flags = flagIf(n.operand(0)&2 != 0, ir.ExportsSymbols)
	case metadataTemplateType: // [is distinct, name, type]
		e.Name, e.Type = d.name(n.ref(1)), d.typeEntity(n.ref(2))
	case metadataTemplateValue: // [is distinct, tag, name, type, is default, value]
		e.Tag, e.Name = dwarf.Tag(n.operand(1)), d.name(n.ref(2))
		e.Type = d.typeEntity(n.ref(3))
		d.readNumber(e, n.ref(5))
		if e.Tag == ir.TagPack {
			e.Members = d.entities(n.ref(5))
		}
	case metadataGlobalVariable: // [version, scope, name, linkage name, file, line, type, is local, is defined, member]
		e.Scope, e.Name = d.scope(n.ref(1)), d.name(n.ref(2))
		e.LinkageName = d.name(n.ref(3))
		e.File, e.Line = d.file(n.ref(4)), n.operand(5)
		e.Type, e.Related = d.typeEntity(n.ref(6)), d.entity(n.ref(9))
		e.Flags = flagIf(n.operand(7) != 0, ir.IsLocalToUnit) | flagIf(n.operand(8) == 0, ir.IsDeclaration)
	case metadataLocalVariable: // [version, scope, name, file, line, type, position, flags]
		e.Scope, e.Name = d.scope(n.ref(1)), d.name(n.ref(2))
		e.File, e.Line = d.file(n.ref(3)), n.operand(4)
		e.Type, e.Number = d.typeEntity(n.ref(5)), uint64(n.operand(6))
		e.Flags = ir.EntityFlags(n.operand(7))
		if e.Number != 0 {
			e.Tag = dwarf.TagFormalParameter
		}
	case metadataImport: // [is distinct, tag, scope, entity, line, name]
		e.Tag, e.Scope = dwarf.Tag(n.operand(1)), d.scope(n.ref(2))
		e.Related, e.Name = d.entity(n.ref(3)), d.name(n.ref(5))
	}
}

func flagIf(isSet bool, flag ir.EntityFlags) ir.EntityFlags {
	if isSet {
		return flag
	}
	return 0
}

// readType reads [flags, tag, name, file, line, scope, base, size, alignment, offset, flags]. A derived type goes on
// with [extra], and a composite one with [members, language, holder of the virtual table, templates, id, discriminant].
func (d *Decoder) readType(e *ir.Entity, n node) {
	e.Tag, e.Name = dwarf.Tag(n.operand(1)), d.name(n.ref(2))
	e.File, e.Line = d.file(n.ref(3)), n.operand(4)
	e.Scope, e.Type = d.scope(n.ref(5)), d.typeEntity(n.ref(6))
	e.Bits, e.Offset = d.size(n, 7), d.size(n, 9)
	e.Flags = ir.EntityFlags(n.operand(10))
	switch {
	case n.code == metadataComposite:
		e.Members, e.Templates = d.entities(n.ref(11)), d.entities(n.ref(14))
		e.Related = d.entity(max(n.ref(13), n.ref(16)))
	case e.Tag == dwarf.TagPtrToMemberType:
		e.Related = d.entity(n.ref(11))
	case e.Has(ir.IsStaticMember):
		e.Tag = dwarf.TagMember // as DWARF 4 has it
		fallthrough
	case !e.Has(ir.IsBitField):
		d.readNumber(e, n.ref(11))
	}
}

// size reads that of a type, or an offset. From LLVM 21 on, a flag says that it is a node.
func (d *Decoder) size(n node, operand int) uint64 {
	isNode := uint32(2)
	if n.code == metadataComposite {
		isNode = 4
	}
	if n.operand(0)&isNode == 0 {
		return n.wide(operand)
	}
	bits, _ := d.metadataNumber(n.ref(operand))
	return bits
}

// readSubrange reads [version, length, lower bound, upper bound]. The length is -1 if there is none.
func (d *Decoder) readSubrange(e *ir.Entity, n node) {
	lower, t := d.metadataNumber(n.ref(2))
	e.Offset, e.Flags = lower, flagIf(t != ir.Void, ir.HasLowerBound)
	length, t := d.metadataNumber(n.ref(1))
	if upper, upperType := d.metadataNumber(n.ref(3)); upperType != ir.Void && e.Has(ir.HasLowerBound) {
		length, t = upper-lower+1, upperType
	}
	e.Number = length
	e.Flags |= flagIf(t != ir.Void && int64(length) >= 0, ir.HasNumber)
	e.Related = d.entity(n.ref(1))
}

// readEnumerator reads [flags, width, name, the words of the value...].
func (d *Decoder) readEnumerator(e *ir.Entity, n node) {
	const isUnsigned = 2
	e.Name, e.Number = d.name(n.ref(2)), signed(n.wide(3))
	e.Flags = ir.HasNumber
	if n.operand(0)&isUnsigned == 0 {
		unused := 64 - min(n.operand(1), 64)
		e.Number = uint64(int64(e.Number<<unused) >> unused)
		e.Flags |= ir.NumberIsSigned
	}
}

func (d *Decoder) readSubprogram(e *ir.Entity, n node) {
	e.Scope, e.Name = d.scope(n.ref(subprogramScope)), d.name(n.ref(subprogramName))
	e.LinkageName = d.name(n.ref(subprogramLinkageName))
	e.File, e.Line = d.file(n.ref(subprogramFile)), n.operand(subprogramLine)
	e.Type, e.Related = d.entity(n.ref(subprogramType)), d.entity(n.ref(subprogramDeclaration))
	e.Members, e.Templates = d.entities(n.ref(subprogramRetained)), d.entities(n.ref(subprogramTemplates))
	e.Number = uint64(n.operand(subprogramVirtualIndex))
	kind := n.operand(subprogramKind)
	e.Flags = ir.EntityFlags(n.operand(subprogramFlags)) | flagIf(kind&kindVirtual != 0, ir.IsVirtual) |
		flagIf(kind&kindLocal != 0, ir.IsLocalToUnit) | flagIf(kind&kindMain != 0, ir.IsMain) |
		flagIf(kind&kindDefinition == 0, ir.IsDeclaration)
}

// readNumber gives an entity the value of a constant, if r is one.
func (d *Decoder) readNumber(e *ir.Entity, r ref) {
	bits, t := d.metadataNumber(r)
	switch {
	case t.IsFloat():
		e.Number, e.Bits = bits, uint64(t.Bits())
		e.Flags |= ir.HasNumber | ir.NumberIsFloat
	case t != ir.Void:
		e.Number = bits
		e.Flags |= ir.HasNumber | ir.NumberIsSigned
	}
}

func (d *Decoder) metadataNumber(r ref) (bits uint64, t ir.Type) {
	if n := d.node(r); n.code == metadataValue {
		return d.numberAt(uint64(n.operand(1)))
	}
	return 0, ir.Void
}

// numberAt reads a constant of up to 64 bits without making a value of it. An integer other than an i1 is
// sign-extended. The type is void for anything else.
func (d *Decoder) numberAt(id uint64) (bits uint64, t ir.Type) {
	table, c := d.constantAt(id)
	if c == nil || !c.typ.IsNumeric() || c.typ.IsVector() || c.typ.Bits() > 64 {
		return 0, ir.Void
	}
	switch operand := optional(table.operandsOf(c), 0); {
	case c.code == constantInteger && c.typ == ir.I1:
		return signed(operand) & 1, c.typ
	case c.code == constantInteger:
		return signed(operand), c.typ
	case c.code == constantFloat, c.code == constantNull:
		return operand, c.typ
	}
	return 0, ir.Void
}
