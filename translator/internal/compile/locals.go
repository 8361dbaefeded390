// This file is for a machine whose code finds local symbols in a way of its own, so that none may become global later.

package compile

import (
	"debug/elf"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// exportSkipped turns the local functions that were left out into hidden ones, and compiles the others again.
func (j *job) exportSkipped() {
	isChanged := false
	for i := range j.functions {
		f := &j.functions[i]
		if g := &j.module.Globals[f.id]; j.isSkipped(f) && g.Linkage.IsLocal() {
			g.Linkage, g.Visibility = ir.External, ir.Hidden
			isChanged = true
		}
	}
	if isChanged {
		j.compileAll(func(f *function) bool { return f.failure == nil })
	}
}

// checkBinding rejects asm that makes a local symbol of the module's global.
func (im *importer) checkBinding(id ir.GlobalID, theirs object.Symbol) {
	isExported := im.module.Globals[id].Linkage.IsLocal() && theirs.Binding != uint8(elf.STB_LOCAL)
	if isExported && im.Machine.AddressesLocalsApart {
		ir.FailUnsupported("asm that makes the static %s global, on %s", im.sourceName(id), im.target.Name)
	}
}
