package bitcode

import "example.com/sz/translator/internal/ir"

// readModuleFlags reads those that change the output. The flags' nodes may come after all the debug information,
// so where a flag's presence says enough, it only looks for its name among the strings that open a block.
func (f *File) readModuleFlags() {
	for _, body := range f.metadataBlocks {
		r := f.reader(body, blockMetadata)
		hasRecord := r.NextRecord()
		if !hasRecord || r.Code != metadataStrings {
			continue
		}
		var isPIC, isPIE, mayProtect bool
		for name := range eachString(r.Operands, r.Blob) {
			switch string(name) {
			case "PIC Level":
				isPIC = true
			case "PIE Level":
				isPIE = true
			case "Debug Info Version":
				f.hasDebugInformation = true
			case "branch-target-enforcement", "sign-return-address":
				mayProtect = true
			}
		}
		f.Module.IsExecutable = isPIE
		f.Module.MayBeShared = isPIC && !isPIE
		if mayProtect {
			f.readProtectionFlags()
		}
		return
	}
}

var protectionFlags = map[string]ir.FuncAttrs{
	"branch-target-enforcement":     ir.BranchTargets,
	"sign-return-address":           ir.SignReturnAddress,
	"sign-return-address-all":       ir.SignLeaves,
	"sign-return-address-with-bkey": ir.SignWithBKey,
}

// readProtectionFlags reads those of -mbranch-protection. A flag is a node of [behaviour, name, value].
func (f *File) readProtectionFlags() {
	table := f.metadata()
	for id := range table.entries {
		flag := table.node(ref(id + 1))
		if flag.code != metadataNode || len(flag.operands) != 3 {
			continue
		}
		value := table.node(flag.ref(2))
		if value.code == metadataValue && f.constants.integer(uint64(value.operand(1))-uint64(len(f.globals))) != 0 {
			f.Module.Protection |= protectionFlags[table.string(flag.ref(1))]
		}
	}
}

// defaultProtection is what the module's flags add to a function's attributes. From LLVM 19 on, that is nothing.
func (f *File) defaultProtection(list *attributeList) ir.FuncAttrs {
	const llvmStatesProtection = 19
	if f.Module.LLVMVersion >= llvmStatesProtection {
		return 0
	}
	return f.Module.Protection &^ list.stated
}
