// Workers finish functions in any order, and none knows where its code will go. Yet the object must be the
// same for any number of workers. So a worker leaves only bytes, and relocations that name globals by id.
// The merge then runs on one thread, and takes everything in the order of the input:
//
//  1. It declares a symbol for each global, with the global's id, so most relocations need no look-up.
//  2. It places the functions, with their unwind tables (frames.go) and lines, and then the variables (variables.go).
//  3. It defines the aliases (aliases.go), and imports what the assembler made of any asm (asm_import.go).
//  4. Now that every symbol has its place, it resolves what had to wait: the addresses of blocks, and the
//     fields of initializers that hold addresses (fixups.go).

package compile

import (
	"cmp"
	"debug/elf"
	"fmt"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/dwarf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// A merger puts a module's code and data into one object. A global's symbol has the global's id.
type merger struct {
	*job
	*object.Object
	// shared finds the sections that several definitions go into.
	shared map[sectionKey]object.SectionID
	// groups is indexed by comdat: its section group's index in Groups plus one, or zero until it has one.
	groups []uint32
	// byName has the names that were asked for, or all.
	byName      map[string]object.SymbolID
	hasAllNames bool
	// functionOf finds a global's entry in job.functions.
	functionOf []*function
	// retained is what llvm.used lists.
	retained map[ir.GlobalID]bool
	frames   frames
	debug    dwarf.Writer
	// skippedIFuncs are left out because their resolvers are.
	skippedIFuncs map[ir.GlobalID]bool
	aliasEnds     map[ir.GlobalID]aliasEnd

	flattener data.Flattener
	// constants holds the initializer that was decoded last.
	constants ir.Func
	fixups    []placedFixup
}

// merge builds the object. asm is nil if the module needed no assembler. With ReadOnly, it only checks
// the variables, and returns no object.
func (j *job) merge(asm *assembly) (*object.Object, error) {
	m := &merger{
		job:           j,
		Object:        &object.Object{Machine: j.target.Object, SourceFile: j.module.SourceFile},
		shared:        map[sectionKey]object.SectionID{},
		groups:        make([]uint32, len(j.module.Comdats)),
		functionOf:    make([]*function, len(j.module.Globals)),
		byName:        map[string]object.SymbolID{},
		retained:      map[ir.GlobalID]bool{},
		skippedIFuncs: map[ir.GlobalID]bool{},
		aliasEnds:     map[ir.GlobalID]aliasEnd{},
	}
	m.declareSymbols()
	if err := m.eachGlobal(ir.Variable, m.noteRetained); err != nil {
		return nil, err
	}
	if j.options.ReadOnly {
		return nil, m.eachGlobal(ir.Variable, m.placeVariable)
	}
	m.placeFunctions()
	if err := m.placeVariables(); err != nil {
		return nil, err
	}
	// An alias may name an ifunc.
	for _, kind := range [...]ir.GlobalKind{ir.IFunc, ir.Alias} {
		if err := m.eachGlobal(kind, m.placeAlias); err != nil {
			return nil, err
		}
	}
	if asm != nil {
		m.importAssembly(asm)
	}
	if err := m.eachGlobal(ir.Function, m.resolveBlockRelocs); err != nil {
		return nil, err
	}
	if err := m.resolveFixups(); err != nil {
		return nil, err
	}
	m.frames.finish(m)
	m.debug.Finish(m.Object, m.module, &m.target.Debugging, func(name string) object.SectionID {
		return m.section(sectionKey{name: name}, cmp.Or(m.Machine.DebugType, elf.SHT_PROGBITS), 0)
	})
	m.setGroupSignatures()
	m.noteProperties()
	m.addABISections()
	m.section(sectionKey{name: ".note.GNU-stack"}, elf.SHT_PROGBITS, 0)
	return m.Object, nil
}

// eachGlobal calls do for the definitions of one kind, until it fails.
func (m *merger) eachGlobal(kind ir.GlobalKind, do func(ir.GlobalID)) error {
	for id := range m.module.Globals {
		if g := &m.module.Globals[id]; g.Kind == kind && g.Defined {
			if err := m.catchFor(ir.GlobalID(id), do); err != nil {
				return err
			}
		}
	}
	return nil
}

// catchFor calls do, and turns its failure into an error that names the global.
func (m *merger) catchFor(id ir.GlobalID, do func(ir.GlobalID)) error {
	failure := ir.Catch(func() { do(id) })
	if failure != nil {
		return fmt.Errorf("global %s: %w", m.sourceName(id), failure)
	}
	return nil
}

// elfVisibility is indexed by a global's Visibility.
var elfVisibility = [...]elf.SymVis{elf.STV_DEFAULT, elf.STV_HIDDEN, elf.STV_PROTECTED}

func (m *merger) declareSymbols() {
	// Sections have symbols too, and so do library routines. A comdat has a section, and may have an exception table.
	sections := 16 + 2*len(m.module.Comdats)
	spare := sections + 48
	globals := m.module.Globals
	m.Sections = make([]object.Section, 0, sections)
	m.Symbols = make([]object.Symbol, len(globals), len(globals)+spare)
	for id := range globals {
		g := &globals[id]
		s := &m.Symbols[id]
		s.Name = g.Name
		s.Binding = uint8(elf.STB_GLOBAL)
		s.Visibility = uint8(elfVisibility[g.Visibility])
		if g.Linkage == ir.Weak {
			s.Binding = uint8(elf.STB_WEAK)
		}
		if g.TLS != ir.NotThreadLocal {
			s.Type = uint8(elf.STT_TLS)
		}
	}
	for i := range m.functions {
		f := &m.functions[i]
		m.functionOf[f.id] = f
		// Another object must define a skipped function, even if it was static or inline here.
		if s := &m.Symbols[f.id]; m.isSkipped(f) {
			s.Binding = uint8(elf.STB_GLOBAL)
			if globals[f.id].Linkage.IsLocal() {
				s.Visibility = uint8(elf.STV_HIDDEN)
			}
		}
	}
}

// define places the symbol of a global.
func (m *merger) define(id ir.GlobalID, kind elf.SymType, section object.SectionID, offset, size uint64) {
	g := &m.module.Globals[id]
	s := &m.Symbols[id]
	s.Section = section
	s.Value = offset
	s.Size = size
	isThreadLocal := g.TLS != ir.NotThreadLocal
	if !isThreadLocal {
		s.Type = uint8(kind)
	}
	if g.Linkage.IsLocal() {
		s.Binding = uint8(elf.STB_LOCAL)
		needsSymbol := isThreadLocal || kind == elf.STT_GNU_IFUNC || g.Distance == ir.Far
		s.Temporary = g.Linkage == ir.Private && !needsSymbol && s.IsInSection()
	}
}

// symbolNamed is the module's symbol with a name, or a new undefined one.
func (m *merger) symbolNamed(name string) object.SymbolID {
	id, known := m.byName[name]
	if !known && !m.hasAllNames {
		id, known = m.searchName(name)
	}
	if !known {
		id = m.AddSymbol(object.Symbol{Name: name, Binding: uint8(elf.STB_GLOBAL)})
		m.byName[name] = id
	}
	return id
}

// searchName adds a global to byName. Most modules ask for only a few names, so it adds all only after some searches.
func (m *merger) searchName(name string) (id object.SymbolID, isFound bool) {
	const maxSearches = 12
	m.hasAllNames = len(m.byName) >= maxSearches
	for i := range m.module.Globals {
		if g := &m.module.Globals[i]; g.Linkage != ir.Private && (m.hasAllNames || g.Name == name) {
			m.byName[g.Name] = object.SymbolID(i)
		}
	}
	id, isFound = m.byName[name]
	return id, isFound
}

func (m *merger) placeFunctions() {
	relocs := 0
	for i := range m.functions {
		relocs += len(m.functions[i].relocs)
	}
	if !m.options.FunctionSections {
		id := m.section(sectionKey{name: ".text"}, elf.SHT_PROGBITS, codeFlags)
		text := m.Section(id)
		text.Pieces = make([]object.Piece, 0, len(m.functions))
		text.Relocs = make([]object.Reloc, 0, relocs)
	}
	for i := range m.functions {
		if f := &m.functions[i]; f.failure == nil {
			m.placeFunction(f)
		}
	}
}

func (m *merger) placeFunction(f *function) {
	g := &m.module.Globals[f.id]
	id := m.sectionFor(f.id, ".text", elf.SHT_PROGBITS, codeFlags, m.options.FunctionSections)
	section := m.Section(id)
	align := max(uint64(f.align), g.Align)
	m.placePrefix(g.Requests, id, align)
	offset := section.Append(f.bytes, align)
	section.Pieces[len(section.Pieces)-1].Lines = f.listing
	m.define(f.id, elf.STT_FUNC, id, offset, uint64(f.size))
	for i := range f.relocs {
		r := &f.relocs[i]
		if extern := int(r.Symbol) - len(m.module.Globals); extern >= 0 {
			r.Symbol = m.symbolNamed(f.owner.ir.Externs.Globals[extern].Name)
		}
		r.Offset += offset
		m.Symbols[r.Symbol].Used = true
	}
	if section.Relocs == nil {
		section.Relocs = f.relocs
	} else {
		section.Relocs = append(section.Relocs, f.relocs...)
	}
	if f.data != nil {
		m.placeData(f, id, offset)
	}
	m.frames.add(m, f, id, offset)
	m.markCode(f, id, offset)
	m.listPatchable(g, id, offset)
	if f.debug != nil {
		m.debug.Add(f.debug, m.Section(id).Symbol, offset)
	}
}

// initializer decodes that of a global into m.constants.
func (m *merger) initializer(id ir.GlobalID) ir.Value {
	return m.workers[0].decoder.Initializer(id, &m.constants)
}
