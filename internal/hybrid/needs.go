package hybrid

import (
	"debug/elf"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/mangled"
)

// needs is what objects ask of the link command.
type needs struct {
	cxx          bool // the C++ library
	fortran      bool // libgfortran
	atomics      bool // libatomic
	fixedAddress bool // an executable that is not position-independent
	noLibraries  bool // none but those that the flags name
}

var cxxRuntimePrefixes = []string{"_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"}

// add notes what one more object needs.
func (n *needs) add(f *elfedit.File) {
	for i := range f.Symbols {
		if s := &f.Symbols[i]; !s.Defined() {
			n.cxx = n.cxx || hasAnyPrefix(s.Name, cxxRuntimePrefixes) && !mangled.IsRust(s.Name)
			n.fortran = n.fortran || strings.HasPrefix(s.Name, "_gfortran_")
			n.atomics = n.atomics || strings.HasPrefix(s.Name, "__atomic_")
		}
	}
	arch := arches[f.Machine]
	n.noLibraries = arch.lacksLibraries
	for i := range f.Sections {
		n.fixedAddress = n.fixedAddress || arch.needsFixedAddress(f, &f.Sections[i])
	}
}

// compilerFor returns the driver that brings the most of the languages' libraries, and the flags for the rest.
func (d Driver) compilerFor(n needs) (compiler string, libraries []string) {
	compiler = d.C
	if n.cxx {
		compiler, libraries = d.CXX, d.CXXFlags
	}
	switch {
	case !n.fortran:
		return compiler, libraries
	case d.Fortran == "":
		return compiler, slices.Concat(libraries, []string{"-lgfortran"})
	case n.cxx:
		return d.Fortran, []string{"-lstdc++"}
	}
	return d.Fortran, nil
}

// needsFixedAddress reports whether a section has a relocation that the loader could not apply.
func (a *arch) needsFixedAddress(f *elfedit.File, s *elfedit.Section) bool {
	if !s.Has(elf.SHF_ALLOC) {
		return false
	}
	for _, r := range s.Relocs {
		form := a.forms[r.Type]
		isFixed := form == absolute || form == pointer && !s.Has(elf.SHF_WRITE)
		if isFixed && (a.isMovable == nil || !a.isMovable(s, f.Symbols[r.Symbol].Name)) {
			return true
		}
	}
	return false
}
