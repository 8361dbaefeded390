package pexe

import (
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// The runtime calls the pexe's _start by this name, since the executable has a _start of its own.
const entrySymbol = "pexe_start"

// Prefixes of the symbols that we make.
const (
	unnamedFunction = "Function"
	unnamedVariable = "Global"
	renamed         = "pexe_"
)

// readNames reads the symbol table, whose records are [value id, name...].
func (f *File) readNames(body bitstream.Cursor) {
	const codeEntry = 1
	var name []byte
	for r := f.reader(body, blockNames); r.NextRecord(); {
		need(r.Operands, 2)
		id := r.Operands[0]
		name = name[:0]
		for _, c := range r.Operands[1:] {
			name = append(name, byte(c))
		}
		switch {
		case r.Code != codeEntry || id >= uint64(f.globalCount()):
			ir.FailMalformed("the name %q is not that of a function or variable", string(name))
		case slices.Contains(name, 0):
			ir.FailMalformed("the name %q holds a zero byte", string(name))
		}
		f.Module.Globals[id].Name = string(name)
	}
}

// assignSymbols gives each global its name in the object file, and recognizes the intrinsics.
func (f *File) assignSymbols() {
	taken := map[string]bool{}
	for id := range f.Module.Globals {
		g := &f.Module.Globals[id]
		if taken[g.Name] {
			ir.FailMalformed("two globals have the name %q", g.Name)
		}
		if g.Name != "" {
			taken[g.Name] = true
		}
		switch {
		case !g.Defined && strings.HasPrefix(g.Name, "llvm."):
			f.functions[id].declareIntrinsic(g)
		case !g.Defined && (g.Name == "" || g.Name == "_start" || isReserved(g.Name)):
			ir.FailMalformed("function %d, named %q, has no body and is no intrinsic", id, g.Name)
		case g.Name == "" && g.Kind == ir.Function:
			g.Name = unnamedFunction + strconv.Itoa(id)
		case g.Name == "":
			g.Name = unnamedVariable + strconv.Itoa(id-len(f.functions))
		case g.Name == "_start":
			g.Name = entrySymbol
		case isReserved(g.Name):
			g.Name = renamed + g.Name
		}
	}
}

// reservedPrefixes start the names of our own symbols, LLVM's, the assembler's and libgcc's.
var reservedPrefixes = [...]string{renamed, runtimePrefix, "llvm.", ".L", "\x01", "__atomic_", "__sync_", "__x86."}

// isReserved reports whether a name means something else in an object file. Above all, a libcall
// to memcpy must not reach the pexe's own memcpy, which is a call of llvm.memcpy.
func isReserved(name string) bool {
	switch name {
	case "memcpy", "memmove", "memset", "fmod", "fmodf", "sqrt", "sqrtf", "_GLOBAL_OFFSET_TABLE_":
		return true
	}
	for _, prefix := range reservedPrefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	stem := strings.TrimRight(name, "0123456789")
	if stem == unnamedFunction || stem == unnamedVariable {
		return stem != name
	}
	// libgcc's routines end in the modes of their operands, as do __udivdi3 and __floatundisf.
	return strings.HasPrefix(stem, "__") && slices.Contains([]string{"si", "di", "sf", "df"}, stem[len(stem)-2:])
}
