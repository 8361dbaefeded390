package hybrid

// Some entities cannot come from different sides, or mixing itself would break the program. A jump
// table fits one body only. And if a static variable has no partner, each side keeps its copy:
//
//	static int n;
//	static int *p = &n;
//	void set(void) { n = 1; }
//	int get(void) { return *p; }
//
// With a good set and a bad get, one would write to the good n and the other read the bad.
//
// So such entities are joined into groups, by union-find. One pass over the atoms joins what belongs
// together, marks the data that each side must keep (n) as perSide, and records the users of all that
// might be. A worklist then joins each perSide entity with its users (set and p). A user that is
// itself data (p), or code without a partner such as a clone, becomes perSide in turn, so its users
// (get) join too. A paired function ends the spread, since its callers can reach either body.

import (
	"bytes"
	"debug/elf"
	"strings"
)

// grouping is the state of one run of group.
type grouping struct {
	*Program
	// users holds those who refer to an entity by a route that no selection can redirect.
	users map[*entity][]*entity
	// worklist holds the perSide entities whose users have yet to be joined.
	worklist []*entity
	// cxxVariables holds the C++ variables that may have a guard.
	cxxVariables map[nameInUnit]*entity
	// compared remembers the answers of differs.
	compared map[*entity]bool
	// initialisesThreads holds the units in which a side has code to set up thread-local variables.
	initialisesThreads map[int]bool
	// descriptors holds ASan's arrays of them.
	descriptors map[*atom]bool
	// loneVariables holds the sizes of each side's C++ globals whose names the other side lacks.
	loneVariables [2]map[uint64]bool
}

type nameInUnit struct {
	unit int
	name string
}

// group joins the entities that must come from the same side.
func (p *Program) group() {
	g := p.newGrouping()
	for a := range p.atoms {
		switch {
		case g.descriptors[a]:
			g.joinDescribedData(a)
		case a.kind != metadata:
			g.visitAtom(a)
		}
	}
	g.joinLockUsers()
	g.joinIfuncUsers()
	for len(g.worklist) > 0 {
		e := g.worklist[0]
		g.worklist = g.worklist[1:]
		for _, user := range g.users[e] {
			join(e, user)
			g.markPerSide(user)
		}
	}
}

func (p *Program) newGrouping() *grouping {
	g := &grouping{
		Program:            p,
		users:              map[*entity][]*entity{},
		cxxVariables:       map[nameInUnit]*entity{},
		compared:           map[*entity]bool{},
		initialisesThreads: map[int]bool{},
		descriptors:        map[*atom]bool{},
		loneVariables:      [2]map[uint64]bool{{}, {}},
	}
	for _, e := range p.entities {
		a := e.first()
		if e.isPaired() && a.kind != code && strings.HasPrefix(e.name, "_Z") {
			g.cxxVariables[nameInUnit{a.in.unit, e.name}] = e
		}
		if e.name == "__tls_guard" {
			g.initialisesThreads[a.in.unit] = true
		}
		if a.kind == variable && p.isLoneGlobal(a) {
			g.loneVariables[a.in.side][a.size()] = true
		}
	}
	for _, inputs := range p.inputs {
		for _, in := range inputs {
			for _, a := range in.findDescriptors() {
				g.descriptors[a] = true
			}
		}
	}
	return g
}

// isLoneGlobal reports whether an atom has a global C++ name that the other side lacks. It may be there
// under another mangling.
func (p *Program) isLoneGlobal(a *atom) bool {
	e := a.entity
	isUnpairedCXX := !e.isPaired() && strings.HasPrefix(e.name, "_Z")
	return isUnpairedCXX && a.isGlobal() && !p.globals[a.in.side.other()][e.name].exists()
}

// markPerSide has each side keep its copy of e, if e is data, or code without a partner.
func (g *grouping) markPerSide(e *entity) {
	k := e.first().kind
	isUnpairedCode := k == code && !e.isPaired()
	if !e.perSide && (k.isData() || isUnpairedCode) {
		e.perSide = true
		g.worklist = append(g.worklist, e)
	}
}

// joinAll joins pieces of code, and with one that has no partner, its users too.
func (g *grouping) joinAll(pieces []*entity) {
	for _, e := range pieces {
		join(pieces[0], e)
		g.markPerSide(e)
	}
}

func (g *grouping) visitAtom(a *atom) {
	if !a.entity.isPaired() && (a.entity.inUnpairedSet || g.mayExistTwice(a)) {
		g.markPerSide(a.entity)
	}
	g.joinConstructors(a)
	if a.kind == code {
		// The assembler has resolved the calls within a section.
		join(a.in.atoms[a.section][0].entity, a.entity)
		g.joinLabelTables(a)
	}
	g.joinUnpairedGlobals(a)
	for _, r := range a.refs {
		if r.target != nil {
			g.visitRef(a, r)
		}
	}
}

// mayExistTwice reports whether the other side may have an unpaired atom too, and the program could tell
// the copies apart: by their addresses, or by what it stores in them.
func (g *grouping) mayExistTwice(a *atom) bool {
	if a.kind == variable && g.isLoneGlobal(a) {
		return g.loneVariables[a.in.side.other()][a.size()]
	}
	return a.hasNamesake || a.isInvoker()
}

// constructorsOf returns the entity that stands for a file's constructors, or nil if it has none.
func (p *Program) constructorsOf(unit int) *entity {
	for _, inputs := range p.inputs {
		if a := inputs[unit].firstConstructors; a != nil {
			return a.entity
		}
	}
	return nil
}

// joinConstructors takes all of a file's constructors from one side. Its variables go with them,
// if a compiler may have folded a constructor into its data.
func (g *grouping) joinConstructors(a *atom) {
	mayBeFolded := a.kind == variable && !a.in.sameIR && a.entity.isPaired()
	if a.kind != constructors && !mayBeFolded {
		return
	}
	if e := g.constructorsOf(a.in.unit); e != nil {
		join(e, a.entity)
	}
}

// joinUnpairedGlobals joins an atom with those that define its global symbols on the other side,
// where they could not be paired: one side must provide them all.
func (g *grouping) joinUnpairedGlobals(a *atom) {
	for _, i := range a.symbols {
		s := &a.in.Symbols[i]
		if s.Local() {
			continue
		}
		other := g.globals[a.in.side.other()][s.Name].atom()
		if other != nil && other.entity != a.entity {
			join(a.entity, other.entity)
			g.markPerSide(a.entity)
		}
	}
}

func (g *grouping) visitRef(from *atom, r ref) {
	target := r.target.entity
	isCallInFile := from.kind == code && r.target.kind == code && r.target.in == from.in
	if isCallInFile && from.in.split == Calls {
		join(target, from.entity)
	}
	g.joinGuardedVariable(from, r.target)
	g.joinFoldedThreadLocal(from, r.target)

	isLocalData := r.route == viaLocal && r.target.kind != code
	isUnpairedCode := r.target.kind == code && !target.isPaired()
	switch {
	case r.route == intoBody:
		// A jump table or a table of label addresses fits one body only.
		join(target, from.entity)
		if from.kind != code {
			g.markPerSide(from.entity)
		}
	case r.target.holdsOnlyCounters(): // see counters.go
	case r.route == viaGlobal && r.target.kind != code && g.isLoneGlobal(r.target):
		g.addUser(target, from.entity)
	case isLocalData, isUnpairedCode:
		g.addUser(target, from.entity)
		// Two copies of a variable are safe while all its users see the same one. What an
		// exception table points to is writable only for the loader.
		if !target.isPaired() && r.target.kind == variable && !isExceptionTable(from.header()) {
			g.markPerSide(target)
		}
	}
}

// joinGuardedVariable handles a reference to a C++ guard variable (_ZGV) that only one side has. That
// side initialises the guarded variable on first use, and the other has done so at compile time. So
// the variable must come from the same side as the code.
func (g *grouping) joinGuardedVariable(from, guard *atom) {
	name, isGuard := strings.CutPrefix(guard.entity.name, "_ZGV")
	if !isGuard || guard.entity.isPaired() {
		return
	}
	if guarded := g.cxxVariables[nameInUnit{guard.in.unit, "_Z" + name}]; guarded != nil {
		join(guarded, from.entity)
		g.markPerSide(from.entity)
	}
}

// joinFoldedThreadLocal is like joinGuardedVariable for the thread-local variables of a file, which share
// one guard. If they start out differently, one side may have left their initialisation to __tls_init.
func (g *grouping) joinFoldedThreadLocal(from, target *atom) {
	if g.initialisesThreads[target.in.unit] && target.header().Has(elf.SHF_TLS) && g.differs(target.entity) {
		join(target.entity, from.entity)
		g.markPerSide(from.entity)
	}
}

// differs reports whether an entity is paired, and its two sides have different bytes.
func (g *grouping) differs(e *entity) bool {
	if !e.isPaired() {
		return false
	}
	differs, isKnown := g.compared[e]
	if !isKnown {
		differs = !bytes.Equal(withoutPadding(e.atoms[good].bytes()), withoutPadding(e.atoms[bad].bytes()))
		g.compared[e] = differs
	}
	return differs
}

// addUser skips a repeat of the last user, since an atom's references are visited together.
func (g *grouping) addUser(e, user *entity) {
	users := g.users[e]
	if len(users) == 0 || users[len(users)-1] != user {
		g.users[e] = append(users, user)
	}
}

// groupTies joins the functions that share a tag of [Unit.Ties].
func (p *Program) groupTies(units []Unit) {
	firstWithTag := map[string]*entity{}
	for i, unit := range units {
		if len(unit.Ties) == 0 {
			continue
		}
		for a := range p.inputs[good][i].keptAtoms {
			for _, l := range a.labels() {
				for _, tag := range unit.Ties[l.name] {
					if firstWithTag[tag] == nil {
						firstWithTag[tag] = a.entity
					}
					join(firstWithTag[tag], a.entity)
				}
			}
		}
	}
}
