package bitcode

import "example.com/sz/translator/internal/ir"

// This file reads the module's flags, and the rest of what its metadata asks for. The table in rules.go has them all.

const moduleFlagsName = "llvm.module.flags"

func (f *File) readModuleFlags() {
	table := f.metadata()
	for _, name := range table.names {
		f.enforce(ruleFor(namedMetadata, name))
	}
	for _, id := range table.flags {
		// A flag is a node of [behaviour, name, value].
		if flag := table.node(ref(id + 1)); flag.code == metadataNode && len(flag.operands) == 3 {
			f.readModuleFlag(table.string(flag.ref(1)), f.flagValue(table, flag.ref(2)))
		}
	}
	for _, a := range table.attached {
		f.enforceKind(a.kind)
		if a.kind == associatedKind {
			f.associate(table, a)
		}
	}
	m := f.Module
	m.MayBeShared = m.MayBeShared && !m.IsExecutable
}

func (f *File) flagValue(table *metadataTable, r ref) value {
	n := table.node(r)
	if n.code != metadataValue {
		return value{text: table.string(r)}
	}
	return value{number: f.constants.wideInteger(uint64(n.operand(1)) - uint64(len(f.globals)))}
}

func (f *File) readModuleFlag(name string, v value) {
	switch r := ruleFor(moduleFlag, name); {
	case r == nil:
		f.Module.Warnings.Add(unknownWarning(moduleFlag, name))
	case r.readFlag != nil:
		r.readFlag(f.Module, v)
	case v != value{}:
		f.enforce(r)
		f.Module.Protection |= r.funcAttrs
	}
	switch name {
	case "SemanticInterposition":
		f.hasSemanticInterposition = v.number != 0
	case "Debug Info Version":
		f.hasDebugInformation = true
	case "cf-protection-branch", "cf-protection-return":
		f.flagsProtectAll = true
	}
}

func readPICLevel(m *ir.Module, v value) { m.MayBeShared = v.number != 0 }

func readPIELevel(m *ir.Module, v value) { m.IsExecutable = v.number != 0 }

func readCodeModel(m *ir.Module, v value) { m.CodeModel = codeModel(v.number) }

// codeModel decodes LLVM's number for one. Code for the small model serves for the tiny one too.
func codeModel(encoded uint64) ir.CodeModel {
	models := [...]ir.CodeModel{ir.SmallModel, ir.SmallModel, ir.KernelModel, ir.MediumModel, ir.LargeModel}
	if encoded >= uint64(len(models)) {
		ir.FailMalformed("the unknown code model %d", encoded)
	}
	return models[encoded]
}

func readDataThreshold(m *ir.Module, v value) { m.LargeDataThreshold, m.HasThreshold = v.number, true }

func readModuleStackAlign(m *ir.Module, v value) { m.StackAlign = v.stackAlign() }

func readGuard(m *ir.Module, v value) { m.Guard.IsGlobal = v.text == "global" }

func readGuardRegister(m *ir.Module, v value) { m.Guard.Register = v.text }

func readGuardSymbol(m *ir.Module, v value) { m.Guard.Symbol = v.text }

func readLibraryRegisters(m *ir.Module, v value) { m.LibraryRegisters = v.number }

func readGuardOffset(m *ir.Module, v value) {
	m.Guard.Offset, m.Guard.HasOffset = int32(v.number), true
}

// defaultProtection is what the module's flags add to a function's attributes. From LLVM 19 on, those of AArch64
// add nothing.
func (f *File) defaultProtection(list *attributeList) ir.FuncAttrs {
	const llvmStatesProtection = 19
	if f.Module.LLVMVersion >= llvmStatesProtection && !f.flagsProtectAll {
		return 0
	}
	return f.Module.Protection &^ list.stated
}
