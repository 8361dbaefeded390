package hybrid

import "strings"

// root returns the entity that stands for e's group.
func (e *entity) root() *entity {
	for e.parent != nil {
		if e.parent.parent != nil {
			e.parent = e.parent.parent
		}
		e = e.parent
	}
	return e
}

func join(a, b *entity) {
	a, b = a.root(), b.root()
	if a != b {
		b.parent = a
	}
}

// atoms yields every atom of both sides that reaches the executable.
func (p *Program) atoms(yield func(*atom) bool) {
	for _, inputs := range p.inputs {
		for _, in := range inputs {
			for a := range in.all {
				if !yield(a) {
					return
				}
			}
		}
	}
}

// grouping spreads boundness from data to the data that point at them, and through the functions
// that only one side has to their callers.
type grouping struct {
	// users holds those who refer to an entity by a route that no selection can redirect.
	users   map[*entity][]*entity
	pending []*entity
	// variables holds the C++ variables that may have a guard, by file and name.
	variables map[variable]*entity
}

type variable struct {
	unit int
	name string
}

func (g *grouping) bind(e *entity) {
	if k := e.first().kind; !e.bound && (k == constant || k == state || k == code && !e.paired()) {
		e.bound = true
		g.pending = append(g.pending, e)
	}
}

// group joins what must come from one side, or mixing itself would break the program.
func (p *Program) group() {
	g := grouping{users: map[*entity][]*entity{}, variables: map[variable]*entity{}}
	for _, e := range p.entities {
		if a := e.first(); e.paired() && a.kind != code && strings.HasPrefix(e.name, "_Z") {
			g.variables[variable{a.in.unit, e.name}] = e
		}
	}
	for a := range p.atoms {
		if a.kind == metadata {
			continue
		}
		if a.entity.walked && !a.entity.paired() {
			g.bind(a.entity)
		}
		p.joinConstructors(a)
		if a.kind == code {
			// The assembler has resolved the calls within a section.
			join(a.in.atoms[a.section][0].entity, a.entity)
		}
		p.joinNamesakes(a, &g)
		for _, r := range a.refs {
			g.follow(a, r)
		}
	}
	for i := 0; i < len(g.pending); i++ {
		for _, user := range g.users[g.pending[i]] {
			join(g.pending[i], user)
			g.bind(user)
		}
	}
}

// constructors returns the entity that stands for a file's constructors, or nil if it has none.
func (p *Program) constructors(unit int) *entity {
	for _, inputs := range p.inputs {
		if a := inputs[unit].constructors(); a != nil {
			return a.entity
		}
	}
	return nil
}

// joinConstructors takes all of a file's constructors from one side. Its variables go with them,
// if a compiler may have folded a constructor into its data.
func (p *Program) joinConstructors(a *atom) {
	if a.kind == constructors || a.kind == state && a.in.cut != SameIR && a.entity.paired() {
		if e := p.constructors(a.in.unit); e != nil {
			join(e, a.entity)
		}
	}
}

func (g *grouping) follow(from *atom, r ref) {
	if r.target == nil {
		return
	}
	target := r.target.entity
	if from.in.cut == ByCalls && from.kind == code && r.target.kind == code && r.target.in == from.in {
		join(target, from.entity)
	}
	if name, ok := strings.CutPrefix(target.name, "_ZGV"); ok && !target.paired() {
		// One side has worked out the variable's first value, and the other does so on first use.
		if guarded := g.variables[variable{r.target.in.unit, "_Z" + name}]; guarded != nil {
			join(guarded, from.entity)
			g.bind(from.entity)
		}
	}
	switch {
	case r.route == intoBody:
		// A jump table or a table of label addresses fits one body only.
		join(target, from.entity)
		if from.kind != code {
			g.bind(from.entity)
		}
	case r.route == local && r.target.kind != code, r.target.kind == code && !target.paired():
		if users := g.users[target]; len(users) == 0 || users[len(users)-1] != from.entity {
			g.users[target] = append(users, from.entity)
		}
		// Two copies of a variable are safe while all its users see the same one. What an
		// exception table points to is writable only for the loader.
		if !target.paired() && r.target.kind == state && !isExceptionTable(from.header()) {
			g.bind(target)
		}
	}
}

// joinNamesakes joins an atom with those that define its global symbols on the other side, where
// they could not be paired: one side must provide them all.
func (p *Program) joinNamesakes(a *atom, g *grouping) {
	for _, i := range a.symbols {
		if s := &a.in.Symbols[i]; !s.Local() {
			if other := p.globals[a.in.side.other()][s.Name].atom(); other != nil && other.entity != a.entity {
				join(a.entity, other.entity)
				g.bind(a.entity)
			}
		}
	}
}

// tie joins the functions that the caller knows to be inseparable.
func (p *Program) tie(units []Unit) {
	first := map[string]*entity{}
	for i, unit := range units {
		if len(unit.Ties) == 0 {
			continue
		}
		for a := range p.inputs[good][i].all {
			for _, l := range a.labels() {
				for _, tie := range unit.Ties[l.name] {
					if first[tie] == nil {
						first[tie] = a.entity
					}
					join(first[tie], a.entity)
				}
			}
		}
	}
}
