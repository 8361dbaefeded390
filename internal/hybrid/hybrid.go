// Package hybrid links hybrids of two builds of a program, choosing a side for each function.
//
// It works on ELF objects with a section per function and per datum, and knows nothing of how they
// were made. [Pair] matches the two sides' definitions. [Program.Link] then links both sides'
// objects with the losing definitions weakened, and with one copy of all data.
// [Program.LinkSwitchboard] links once for a whole search: every function is reached through a
// jump, and a hybrid is that executable with some of the jumps patched.
//
// Mixing must never cause a failure, so what cannot be mixed safely moves as a group. The stages are:
//
//	load.go         reads the objects
//	atom.go         divides their sections into atoms
//	mangling.go     makes a C++ name mean the same on both sides
//	resolve.go      finds the atom that each symbol and relocation stands for
//	pair.go         matches the two sides' atoms, which gives entities
//	group.go        joins the entities that must come from the same side
//	items.go        lists the entities that the caller can choose a side for
//	weaken.go       edits the objects for one such choice
//	switchboard.go  defers the choice to a patch
//	trace.go        has a switchboard show which functions run
//	bodylist.go     tells szcheck which bodies are chosen
//	sandbox.go      tells it which code is not a sandboxed program's
//	driver.go       runs the system's linker
//
// A feature that needs care of its own has a file: asan.go, counters.go, folding.go, ifunc.go,
// labeltable.go, lambda.go, linkerset.go, literalpool.go, openmp.go and wrap.go.
package hybrid

// side is one way of building the program.
type side uint8

const (
	good side = iota
	bad
)

func (s side) other() side { return 1 - s }

func (s side) String() string { return [...]string{"good", "bad"}[s] }

// Unit is one file of the program, compiled by both sides.
type Unit struct {
	// Name is how messages and [Item.File] refer to the file.
	Name string
	// Good and Bad are the contents of the two objects. If the split is [Files], Bad may hold IR for
	// link-time optimisation.
	Good, Bad []byte
	// Plain is for a link that folds identical code. It is the bad side's object as the user compiled it.
	// If it is set, only the functions that have a section to themselves there can be folded.
	Plain []byte
	// Ties gives tags to the file's functions, by symbol. Functions that share a tag, in any file,
	// move together. It is for what objects don't show, such as a calling convention that the sides
	// disagree on.
	Ties map[string][]string
	// Private lists the static functions for which a side has a calling convention of its own. Each
	// side keeps its copy, as a part of the functions that reach it.
	Private []string
	// Split says how far the objects can be taken apart.
	Split Split
	// SameIR is set if both come from one module, so that a name means the same in both. Between two
	// runs of a compiler, the names that it generated mean nothing.
	SameIR bool
	// Missing lists the functions that the bad side left out. They always come from the good.
	Missing []string
	// Outside marks a whole file that is not among the suspects. A switchboard takes it from the good side.
	Outside bool
	// Sandboxed is set if both objects are for Native Client's sandbox, whose rules a switchboard must then keep.
	Sandboxed bool
}

// Item is something that a hybrid takes from one side or the other.
type Item struct {
	// Symbol is the name that the compiler gave it, and Aliases are its other names.
	Symbol  string
	Aliases []string
	File    string
	// Data is set for a variable, a named constant, or a file's list of constructors.
	Data bool
	// Group is the index of the first of the items that cannot be separated from this one.
	Group int
	// Same is set if the two sides agree in bytes, references and all that the item owns.
	Same bool
	// WholeFile is set if the item's group is all of its file.
	WholeFile bool
	// Outside is set if its unit is.
	Outside bool
	// Missing is set if only the good side has the item, or another of its group.
	Missing bool
	// Callees are the functions of its file that a compiler may have looked at to compile it.
	Callees []int
}

// Program is a paired program. Its methods may be called concurrently.
type Program struct {
	arch         *arch
	inputs       [2][]*input        // by side, then by unit
	wholeFiles   map[int]*wholeFile // by unit; their inputs are empty
	globals      [2]map[string]definition
	wrapped      map[string]bool // see wrap.go
	entities     []*entity
	items        []Item
	itemEntities []*entity // what each item stands for
}

// Pair matches the functions and data of the two sides.
func Pair(units []Unit) (*Program, error) {
	p := &Program{wholeFiles: map[int]*wholeFile{}}
	if err := p.load(units); err != nil {
		return nil, err
	}
	p.reconcileNames()
	p.resolve()
	p.forEachUnit(p.pairByName)
	p.forEachUnit(p.pairContained)
	p.pairByPointer()
	p.pairInvokers()
	p.forEachUnit(p.pairByUse)
	p.forEachUnit(p.addUnpaired)
	p.group()
	p.groupTies(units)
	p.forEachUnit(p.pairByContent)
	p.forEachUnit(p.borrowLiterals)
	p.groupLinkerSets()
	p.markMissing(units)
	p.markPromoted()
	p.listItems(units)
	return p, nil
}

// Items lists the functions, in input order and then by symbol, and after them the data in the
// same order. The caller must not change it.
func (p *Program) Items() []Item { return p.items }

func (p *Program) forEachUnit(pass func(unit int)) {
	for unit := range p.inputs[good] {
		pass(unit)
	}
}

// atoms yields every atom of both sides that reaches the executable.
func (p *Program) atoms(yield func(*atom) bool) {
	for _, inputs := range p.inputs {
		for _, in := range inputs {
			for a := range in.keptAtoms {
				if !yield(a) {
					return
				}
			}
		}
	}
}
