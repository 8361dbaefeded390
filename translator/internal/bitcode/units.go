package bitcode

import (
	"debug/dwarf"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file reads what compile units describe besides their functions.

const unitsName = "llvm.dbg.cu"

// readUnits fills in Module.Units and the module's entities.
func (f *File) readUnits() {
	d := f.NewDecoder(0)
	table := f.metadata()
	d.readEntities(table, 0)
	// A global names the node of [is distinct, variable, expression] that it is the operand of.
	globalOf := map[ref]ir.GlobalID{}
	for _, a := range table.described {
		if a.global < uint64(len(f.globals)) {
			globalOf[a.node] = ir.GlobalID(a.global)
		}
	}
	for _, id := range table.units {
		u, n := d.unit(ref(id+1)), d.node(ref(id+1))
		if u == nil || !u.HasVariables {
			continue
		}
		f.Module.Units = append(f.Module.Units, u)
		u.Retained = slices.Concat(d.entities(n.ref(unitEnums)), d.entities(n.ref(unitTypes)))
		u.Retained = append(u.Retained, d.entities(n.ref(unitImports))...)
		for _, r := range d.list(n.ref(unitGlobals)) {
			global, isAttached := globalOf[ref(r)]
			if !isAttached {
				global = ir.NoGlobal
			}
			d.readStatic(u, d.node(ref(r)), global)
		}
	}
}

func (d *Decoder) readStatic(u *ir.Unit, n node, global ir.GlobalID) {
	variable := d.entity(n.ref(1))
	// String literals have variables with no name.
	if n.code != metadataGlobalExpression || !variable.Is(dwarf.TagVariable) || variable.Name == "" {
		return
	}
	isNew := len(variable.Storage) == 0
	variable.Storage = append(variable.Storage, ir.Storage{Global: global, Expression: d.expression(n.ref(2), true)})
	switch scope := variable.Scope; {
	case !isNew:
	case scope.Is(dwarf.TagSubprogram) || scope.Is(dwarf.TagLexDwarfBlock):
		scope.Statics = append(scope.Statics, variable)
	default:
		u.Retained = append(u.Retained, variable)
	}
}
