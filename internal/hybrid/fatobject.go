package hybrid

import (
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// ltoPrefixes are those of the sections in which -ffat-lto-objects puts IR beside the machine code.
var ltoPrefixes = []string{".gnu.lto_", ".gnu.debuglto_", ".llvm.lto"}

func holdsLTO(s elfedit.Section) bool { return hasAnyPrefix(s.Name, ltoPrefixes) }

// WithoutLTO returns an object less its IR for link-time optimisation, so that any link takes its
// machine code. An object that has no IR is returned as it is, and one that has only IR is an error.
func WithoutLTO(object []byte) ([]byte, error) {
	f, _, err := readObject(object)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(f.Sections, holdsLTO) {
		return object, nil
	}
	f.RemoveSections(holdsLTO)
	return f.Bytes(), nil
}
