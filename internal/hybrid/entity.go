package hybrid

// An entity is a function or datum of the program: an atom from each side, or from only one.
type entity struct {
	id    int
	atoms [2]*atom // by side
	name  string
	// parent links the entities of a group, as a disjoint-set forest. rank bounds a root's height.
	parent *entity
	rank   uint8
	// perSide is set if the sides cannot share one copy. Each keeps its own, and its users move as
	// one group.
	perSide bool
	// literal marks a constant that was paired by its content.
	literal bool
	// promoted is set if some reference needs a global name that the compiler did not give.
	promoted bool
	// inUnpairedSet marks an entry of a linker set that did not pair in full. It is linked from one
	// side only, even if it has no partner.
	inUnpairedSet bool
	// missing marks the root of a group that the bad side cannot provide.
	missing bool
}

// addEntity makes an entity of the atoms, of which one may be nil.
func (p *Program) addEntity(atoms [2]*atom) *entity {
	e := &entity{id: len(p.entities), atoms: atoms}
	for _, a := range atoms {
		if a == nil {
			continue
		}
		a.entity = e
		if e.name == "" {
			e.name = a.name()
		}
	}
	p.entities = append(p.entities, e)
	return e
}

func (e *entity) isPaired() bool { return e.atoms[good] != nil && e.atoms[bad] != nil }

// isPaired may be called before every atom has an entity.
func (a *atom) isPaired() bool { return a.entity != nil && a.entity.isPaired() }

// first returns the good side's atom if there is one, and else the bad side's.
func (e *entity) first() *atom {
	if e.atoms[good] != nil {
		return e.atoms[good]
	}
	return e.atoms[bad]
}

// isFunction reports whether the entity is code that either side can provide.
func (e *entity) isFunction() bool { return e.isPaired() && e.first().kind == code }

// isShared reports whether both sides must reach one and the same definition.
func (e *entity) isShared() bool { return e.isPaired() && !e.perSide }

// root returns the entity that stands for e's group. It writes nothing, since links run concurrently.
func (e *entity) root() *entity {
	for e.parent != nil {
		e = e.parent
	}
	return e
}

// join merges the groups of two entities. The lower tree goes under the higher, which keeps paths short.
func join(a, b *entity) {
	a, b = a.root(), b.root()
	if a == b {
		return
	}
	if a.rank < b.rank {
		a, b = b, a
	}
	b.parent = a
	a.rank = max(a.rank, b.rank+1)
}
