package hybrid

import (
	"debug/elf"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/words"
)

// Globals are the global symbols that an object defines and needs.
type Globals struct {
	// Defined says of each definition whether it is strong, so that no other object may have it.
	Defined map[string]bool
	// Needed leaves out weak references, which pull in no member of an archive.
	Needed []string
	// Registers is set if the object takes effect though nothing refers to it, as through a constructor.
	Registers bool
}

// ReadGlobals lists an object's global symbols. It also checks that the object can be mixed.
func ReadGlobals(data []byte) (Globals, error) {
	f, arch, err := readObject(data)
	if err != nil {
		return Globals{}, err
	}
	g := Globals{Defined: map[string]bool{}, Registers: registersItself(f)}
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if s.Local() || arch.isThunk(s.Name) {
			continue
		}
		if s.Defined() {
			for _, name := range namesDefinedBy(s.Name) {
				g.Defined[name] = s.Bind == elf.STB_GLOBAL && s.Section != elfedit.Common
			}
		} else if s.Bind != elf.STB_WEAK {
			g.Needed = append(g.Needed, s.Name)
		}
	}
	return g, nil
}

// namesDefinedBy returns the references that a definition satisfies. A default version, f@@V2, is also f and f@V2.
func namesDefinedBy(symbol string) []string {
	if name, version, ok := strings.Cut(symbol, "@@"); ok {
		return []string{name, name + "@" + version}
	}
	return []string{symbol}
}

var (
	// userConstructors leaves out the priorities up to 100, at which sanitizers and gcov put one in every file.
	userConstructors = regexp.MustCompile(
		`^\.(?:ctors|preinit_array|init_array(?:\.0*(?:10[1-9]|1[1-9]\d|[2-9]\d\d|[1-9]\d{3,}))?)$`)
	// collectedSection matches the sections that a program can walk from __start_NAME, but for a compiler's own.
	collectedSection = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	toolsSections    = []string{"__llvm_", "__sancov_", "asan_", "hwasan_", "xray_", "__patchable_", "__mcount_"}
)

// registersItself reports whether an object has a constructor of the user's, or an entry in a linker set.
func registersItself(f *elfedit.File) bool {
	constructors := 0
	for i := range f.Sections {
		s := &f.Sections[i]
		if userConstructors.MatchString(s.Name) {
			constructors += len(s.Relocs)
		}
		isData := s.Has(elf.SHF_ALLOC) && !s.Has(elf.SHF_EXECINSTR)
		if isData && collectedSection.MatchString(s.Name) && !words.HasAnyPrefix(s.Name, toolsSections...) {
			return true
		}
	}
	return constructors > 1 || constructors == 1 && !initialisesOnlyStreams(f)
}

var (
	streamsInitialisers = []string{"_GLOBAL__sub_I_", "_Z41__static_initialization_", "__cxx_global_var_init"}
	streamsSymbols      = []string{
		"_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev", "__cxa_atexit", "__dso_handle", "_GLOBAL_OFFSET_TABLE_",
		"__aeabi_atexit", "_gp_disp", "__gnu_local_gp",
	}
)

// initialisesOnlyStreams recognises the constructor that <iostream> puts in each file that includes it.
// That refers to the library and to one variable. When in doubt, the answer is no.
func initialisesOnlyStreams(f *elfedit.File) bool {
	type target struct {
		symbol int
		addend int64
	}
	others := map[target]bool{}
	hasStreams := false
	for _, function := range f.Symbols {
		if !function.InSection() || !words.HasAnyPrefix(function.Name, streamsInitialisers...) {
			continue
		}
		for _, r := range f.Sections[function.Section].Relocs {
			name := f.Symbols[r.Symbol].Name
			switch {
			case r.Offset < function.Value || r.Offset >= function.Value+function.Size:
			case slices.Contains(streamsSymbols, name):
				hasStreams = hasStreams || name == streamsSymbols[0]
			case !isInitialiser(f, &f.Symbols[r.Symbol]):
				others[target{r.Symbol, r.Addend}] = true
			}
		}
	}
	return hasStreams && len(others) <= 1
}

// isInitialiser reports whether a symbol is one, or is the section that -ffunction-sections gives one.
func isInitialiser(f *elfedit.File, s *elfedit.Symbol) bool {
	name := s.Name
	if s.Type == elf.STT_SECTION && s.InSection() {
		name = strings.TrimPrefix(f.Sections[s.Section].Name, ".text.")
	}
	return words.HasAnyPrefix(name, streamsInitialisers...)
}
