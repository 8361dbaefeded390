package compile

import (
	"debug/elf"
	"fmt"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// A merger puts a module's code and data into one object. A global's symbol has the global's id.
type merger struct {
	*job
	*object.Object
	// shared finds the sections that several definitions go into.
	shared map[sectionKey]object.SectionID
	// groups maps each comdat to one more than its group, once it has one.
	groups []uint32
	byName map[string]object.SymbolID
	// functionOf finds a global's entry in job.functions.
	functionOf []*function
	retained   map[ir.GlobalID]bool
	frames     frames
	// skippedIFuncs went with their resolvers.
	skippedIFuncs map[ir.GlobalID]bool

	flattener data.Flattener
	constants ir.Func
	fixups    []placedFixup
}

func (j *job) merge(assembly *assembly) (*object.Object, error) {
	m := &merger{
		job: j, Object: &object.Object{Machine: j.target.Object, SourceFile: j.module.SourceFile},
		shared: map[sectionKey]object.SectionID{}, groups: make([]uint32, len(j.module.Comdats)),
		functionOf: make([]*function, len(j.module.Globals)), retained: map[ir.GlobalID]bool{},
		skippedIFuncs: map[ir.GlobalID]bool{},
	}
	m.declareSymbols()
	if err := m.eachGlobal(ir.Variable, m.noteRetained); err != nil {
		return nil, err
	}
	if !j.options.ReadOnly {
		m.placeFunctions()
	}
	if err := m.eachGlobal(ir.Variable, m.placeVariable); err != nil {
		return nil, err
	}
	if j.options.ReadOnly {
		return nil, nil
	}
	// An alias may name an ifunc.
	for _, kind := range [...]ir.GlobalKind{ir.IFunc, ir.Alias} {
		if err := m.eachGlobal(kind, m.placeAlias); err != nil {
			return nil, err
		}
	}
	if assembly != nil {
		m.addAssembly(assembly)
	}
	if err := m.eachGlobal(ir.Function, m.resolveBlockRelocs); err != nil {
		return nil, err
	}
	for i := range m.fixups {
		if err := m.attempt(m.fixups[i].owner, func(ir.GlobalID) { m.resolve(&m.fixups[i]) }); err != nil {
			return nil, err
		}
	}
	m.frames.finish(m)
	m.signGroups()
	m.section(sectionKey{name: ".note.GNU-stack"}, elf.SHT_PROGBITS, 0)
	return m.Object, nil
}

func (m *merger) eachGlobal(kind ir.GlobalKind, do func(ir.GlobalID)) error {
	for id := range m.module.Globals {
		if g := &m.module.Globals[id]; g.Kind == kind && g.Defined {
			if err := m.attempt(ir.GlobalID(id), do); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *merger) attempt(id ir.GlobalID, do func(ir.GlobalID)) error {
	if failure := ir.Catch(func() { do(id) }); failure != nil {
		return fmt.Errorf("global %s: %w", m.sourceName(id), failure)
	}
	return nil
}

func (m *merger) declareSymbols() {
	const spare = 64
	globals := m.module.Globals
	m.Symbols = make([]object.Symbol, len(globals), len(globals)+spare)
	for id := range globals {
		g, s := &globals[id], &m.Symbols[id]
		s.Name, s.Binding = g.Name, uint8(elf.STB_GLOBAL)
		s.Visibility = uint8([...]elf.SymVis{elf.STV_DEFAULT, elf.STV_HIDDEN, elf.STV_PROTECTED}[g.Visibility])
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
		// Another object must define what we skip, even if it was static or inline here.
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
	g, s := &m.module.Globals[id], &m.Symbols[id]
	s.Section, s.Value, s.Size = section, offset, size
	if g.TLS == ir.NotThreadLocal {
		s.Type = uint8(kind)
	}
	if g.Linkage.IsLocal() {
		s.Binding = uint8(elf.STB_LOCAL)
		s.Temporary = g.Linkage == ir.Private && g.TLS == ir.NotThreadLocal && kind != elf.STT_GNU_IFUNC && s.IsInSection()
	}
}

// symbolNamed is the module's symbol with a name, or a new undefined one.
func (m *merger) symbolNamed(name string) object.SymbolID {
	if m.byName == nil {
		m.byName = make(map[string]object.SymbolID, len(m.module.Globals))
		for id := range m.module.Globals {
			if g := &m.module.Globals[id]; g.Linkage != ir.Private {
				m.byName[g.Name] = object.SymbolID(id)
			}
		}
	}
	id, known := m.byName[name]
	if !known {
		id = m.AddSymbol(object.Symbol{Name: name, Binding: uint8(elf.STB_GLOBAL)})
		m.byName[name] = id
	}
	return id
}

func (m *merger) placeFunctions() {
	relocs := 0
	for i := range m.functions {
		relocs += len(m.functions[i].relocs)
	}
	if !m.options.FunctionSections {
		text := m.Section(m.section(sectionKey{name: ".text"}, elf.SHT_PROGBITS, codeFlags))
		text.Pieces, text.Relocs = make([]object.Piece, 0, len(m.functions)), make([]object.Reloc, 0, relocs)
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
	offset := section.Append(f.bytes, max(uint64(f.align), g.Align))
	section.Pieces[len(section.Pieces)-1].Lines = f.listing
	if section.Relocs == nil {
		section.Relocs = f.relocs[:0]
	}
	m.define(f.id, elf.STT_FUNC, id, offset, uint64(f.size))
	for _, r := range f.relocs {
		if extern := int(r.Symbol) - len(m.module.Globals); extern >= 0 {
			r.Symbol = m.symbolNamed(f.owner.ir.Externs.Globals[extern].Name)
		}
		r.Offset += offset
		m.Relocate(id, r)
	}
	m.frames.add(m, f, id, offset)
}

func (m *merger) resolveBlockRelocs(id ir.GlobalID) {
	if f := m.functionOf[id]; f != nil {
		for _, use := range f.blockRelocs {
			symbol, offset := m.locate(data.Place{Global: ir.GlobalID(use.Symbol), Block: use.Block, IsSet: true, IsBlock: true})
			m.Relocate(m.Symbols[id].Section, object.Reloc{Offset: m.Symbols[id].Value + use.Offset, Type: use.Type, Symbol: symbol, Addend: use.Addend + offset})
		}
	}
}

// placeAlias gives an alias or an ifunc the place that its constant comes to.
func (m *merger) placeAlias(id ir.GlobalID) {
	g, target, offset := &m.module.Globals[id], id, int64(0)
	for steps := 0; target == id || m.module.Globals[target].Kind == ir.Alias; steps++ {
		e := m.flattener.Evaluate(&m.constants, m.initializer(target))
		if !e.Plus.IsSet || e.Plus.IsBlock || e.Minus.IsSet || steps > len(m.module.Globals) {
			ir.FailUnsupported("an alias that leads to no global")
		}
		target, offset = e.Plus.Global, offset+e.Addend
	}
	kind, to := elf.STT_OBJECT, m.Symbols[target]
	if f := m.functionOf[target]; f != nil && m.isSkipped(f) || m.skippedIFuncs[target] {
		m.skippedAliases = append(m.skippedAliases, Skipped{g.Name, "an alias of " + to.Name})
		m.Symbols[id].Binding, m.skippedIFuncs[id] = uint8(elf.STB_GLOBAL), g.Kind == ir.IFunc
		return
	}
	if !to.IsInSection() || uint64(offset) > m.Section(to.Section).Size {
		ir.FailUnsupported("an alias of %s, or of a place outside it, that this module does not define", to.Name)
	}
	switch size := to.Size; {
	case g.Kind == ir.IFunc, m.module.Globals[target].Kind == ir.IFunc:
		kind = elf.STT_GNU_IFUNC
	case g.IsCode || m.module.Globals[target].Kind == ir.Function:
		kind = elf.STT_FUNC
	case m.module.IsSized(g.Type):
		to.Size = min(m.module.SizeOf(g.Type), size)
	}
	m.define(id, kind, to.Section, to.Value+uint64(offset), to.Size)
}

func (m *merger) initializer(id ir.GlobalID) ir.Value {
	return m.workers[0].decoder.Initializer(id, &m.constants)
}
