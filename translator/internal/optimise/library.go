// This file has what the C standard promises of library functions, beyond what their declarations say.

package optimise

import "example.com/sz/translator/internal/ir"

// A libraryFunction is known by its name.
type libraryFunction struct {
	facts ir.Facts
	// uncaptured has a bit for each parameter that it does not keep or return.
	uncaptured uint8
}

const (
	terminates = ir.NoUnwind | ir.WillReturn
	inspects   = terminates | ir.NoWrites | ir.OnlyArgMemory
	modifies   = terminates | ir.OnlyArgMemory
)

var library = map[string]libraryFunction{
	"strlen": {inspects, 0b1}, "strnlen": {inspects, 0b1}, "wcslen": {inspects, 0b1},
	"strcmp": {inspects, 0b11}, "strncmp": {inspects, 0b11}, "memcmp": {inspects, 0b11}, "bcmp": {inspects, 0b11},
	"strspn": {inspects, 0b11}, "strcspn": {inspects, 0b11},
	"memchr": {inspects, 0}, "strchr": {inspects, 0}, "strrchr": {inspects, 0},
	"strstr": {inspects, 0b10}, "strpbrk": {inspects, 0b10},
	"strcpy": {modifies, 0b10}, "strncpy": {modifies, 0b10}, "stpcpy": {modifies, 0b10},
	"strcat": {modifies, 0b10}, "strncat": {modifies, 0b10},
	"memcpy": {modifies, 0b10}, "memmove": {modifies, 0b10}, "memset": {modifies, 0},
	"frexp": {modifies, 0b10}, "modf": {modifies, 0b10},
	"malloc": {terminates | ir.ReturnsFresh, 0}, "calloc": {terminates | ir.ReturnsFresh, 0},
	"free":     {terminates, 0},
	"snprintf": {ir.NoUnwind, 0b101}, "sprintf": {ir.NoUnwind, 0b11}, "puts": {0, 0b1}, "fputs": {0, 0b1},
	"fwrite": {0, 0b1}, "fread": {0, 0b1},
	"strtol": {terminates, 0b10}, "strtoul": {terminates, 0b10}, "strtod": {terminates, 0b10},
}

// addLibraryFacts does nothing for a module that was compiled with -fno-builtin or -ffreestanding.
func addLibraryFacts(m *ir.Module) {
	for i := range m.Globals {
		if m.Globals[i].FuncAttrs&ir.NoBuiltins != 0 {
			return
		}
	}
	for i := range m.Globals {
		g := &m.Globals[i]
		if g.Kind != ir.Function || g.Defined || g.FuncAttrs&ir.CallIsNoBuiltin != 0 {
			continue
		}
		known := library[g.Name]
		g.Facts |= known.facts
		for parameter := 0; known.uncaptured>>parameter != 0; parameter++ {
			if known.uncaptured>>parameter&1 != 0 {
				g.Facts |= ir.Uncaptured(parameter)
			}
		}
	}
}
