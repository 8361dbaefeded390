package dwarf

import (
	"debug/dwarf"

	"example.com/sz/translator/internal/ir"
)

// This file finds the entities that a unit needs, and puts them in a tree. Each is in the order of its first use.
//
// A local variable is no node: each copy of its scope has an entry for it. A local type belongs to its function.

// A node is an entity that has an entry in a unit.
type node struct {
	*ir.Entity
	// parent is that of the node which has it among its children, or nil at the top.
	parent   *ir.Entity
	children []*node
	// offset is that of its entry, once it is written.
	offset int
	// bodies is the copies of a function that are not inlined.
	bodies    []*Function
	isInlined bool
}

// A length is a variable that an array's type refers to. Only if it has one copy can the type say which it means.
type length struct{ copies, offset int }

// findNodes starts from the functions and what the unit retains, and follows all references.
func (u *unit) findNodes() {
	for _, f := range u.functions {
		own := u.node(f.frames[0].Entity, maxBlockDepth)
		own.bodies = append(own.bodies, f)
		f.root.each(func(s *scope) { u.needScope(f, s) })
	}
	for _, e := range u.Retained {
		u.needRetained(e)
	}
	for len(u.pending) > 0 && u.HasVariables {
		n := u.pending[0]
		u.pending = u.pending[1:]
		u.follow(n)
	}
}

// needRetained leaves out using-declarations. The standard headers have hundreds, which hardly help a debugger.
func (u *unit) needRetained(e *ir.Entity) {
	isImport := e.Tag == dwarf.TagImportedDeclaration || e.Tag == dwarf.TagImportedModule
	if !isImport || e.Related.Is(dwarf.TagNamespace) {
		u.need(e)
	}
}

func (u *unit) needScope(f *Function, s *scope) {
	if s.block == nil && s.frame != 0 {
		u.node(f.frames[s.frame].Entity, maxBlockDepth).isInlined = true
	}
	for i := range s.locals {
		v := s.locals[i].Entity
		u.need(v.Type)
		if v.Has(ir.IsArtificial) && v.Tag == dwarf.TagVariable {
			if u.lengths[v] == nil {
				u.lengths[v] = new(length)
			}
			u.lengths[v].copies++
		}
	}
	for _, v := range f.staticsOf(s) {
		u.need(v.Type)
	}
}

func (u *unit) need(e *ir.Entity) {
	if e != nil && u.HasVariables {
		u.node(e, maxBlockDepth)
	}
}

func (u *unit) node(e *ir.Entity, depth int) *node {
	if n := u.nodes[e]; n != nil {
		return n
	}
	parent, scope := &u.top, e.Scope
	for ; scope.Is(dwarf.TagLexDwarfBlock) && depth > 0; depth-- {
		scope = scope.Scope
	}
	// The definition of a member stands apart from its declaration.
	isApart := e.Related != nil && (e.Tag == dwarf.TagSubprogram || e.Tag == dwarf.TagVariable) && u.HasVariables
	isInFunction := scope.Is(dwarf.TagSubprogram) && (!u.HasVariables || e.Tag == dwarf.TagSubprogram)
	if scope != nil && depth > 0 && !isApart && !isInFunction {
		parent = u.node(scope, depth-1)
	}
	return u.adopt(parent, e)
}

// adopt adds a node with its members, unless the entity has one.
func (u *unit) adopt(parent *node, e *ir.Entity) *node {
	if n := u.nodes[e]; n != nil {
		return n
	}
	n := &node{Entity: e, parent: parent.Entity}
	u.nodes[e] = n
	u.pending = append(u.pending, n)
	parent.children = append(parent.children, n)
	if !u.HasVariables {
		return n
	}
	if e.Tag == dwarf.TagVariantPart && e.Related != nil {
		u.adopt(n, e.Related)
	}
	if e.Tag != dwarf.TagSubprogram && e.Tag != dwarf.TagSubroutineType {
		u.adoptAll(n, e.Members)
	}
	u.adoptAll(n, e.Templates)
	return n
}

// adoptAll gives a node entries of its own for the members that LLVM shares among types, such as subranges.
func (u *unit) adoptAll(parent *node, members []*ir.Entity) {
	for _, e := range members {
		// Only leaves and outermost packs are copied, so damaged input cannot make copies without end.
		mayCopy := len(e.Members)+len(e.Templates) == 0 || e.Tag == ir.TagPack && parent.Tag != e.Tag
		if e.Scope == nil && mayCopy && u.nodes[e] != nil {
			own := *e
			own.Templates = nil
			e = &own
		}
		if e.Tag != dwarf.TagFriend {
			u.adopt(parent, e)
		}
	}
}

// follow needs all that a node's entry refers to.
func (u *unit) follow(n *node) {
	signature := n.Entity
	if n.Tag == dwarf.TagSubprogram {
		signature = n.Type
		for _, e := range n.Members {
			if e.Tag != dwarf.TagVariable && e.Tag != dwarf.TagFormalParameter {
				u.needRetained(e)
			}
		}
	}
	if signature != nil {
		u.need(signature.Type)
	}
	if signature.Is(dwarf.TagSubroutineType) {
		for _, t := range signature.Members {
			u.need(t)
		}
	}
	if n.Tag != dwarf.TagSubrangeType {
		u.need(n.Related)
	}
}
