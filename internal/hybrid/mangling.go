package hybrid

// Two compilers do not always agree on a C++ name. One thing may have two names:
//
//	template <class T, enable_if_t<...> = 0> T id() { static T n; return ++n; }
//
//	gcc 12      _ZZ2idIiLi0EET_vE1n
//	clang 19    _ZZ2idIiTnNSt9enable_ifI...E4typeELi0EES1_vE1n
//
// And one name may mean two things, since each compiler has its own way to number lambdas and to lay
// out their captures.
//
// So the bad side's symbols are renamed before anything is resolved, in whole files too. A name that
// only the bad side has takes the good side's spelling, if the two are alike once the disputed parts
// are left out, and no third is. A lambda's name that both sides have gets a suffix, so each keeps its own.

import (
	"bytes"
	"debug/elf"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/mangled"
)

// ownNameSuffix marks a name of the bad side's that may mean something else on the good side.
const ownNameSuffix = ".bad"

// producers says how the compilers of the two sides differ.
type producers struct {
	differ bool
	// ownLambdas is set if they may not agree even on the lambdas of inline functions.
	ownLambdas bool
	// ownNumbers is set if they may number the other lambdas, clang's $_N, differently.
	ownNumbers bool
}

// compare takes note of one more pair of objects.
func (c *producers) compare(files [2]*elfedit.File) {
	fromGood, fromBad := producerOf(files[good]), producerOf(files[bad])
	if bytes.Equal(fromGood, fromBad) {
		return
	}
	c.differ = true
	c.ownLambdas = c.ownLambdas || bytes.Contains(fromGood, []byte("GCC")) || bytes.Contains(fromBad, []byte("GCC"))
	c.ownNumbers = c.ownNumbers || fromGood != nil && fromBad != nil
}

// producerOf returns the name and version that a compiler left in an object, or nil.
func producerOf(f *elfedit.File) []byte {
	for i := range f.Sections {
		if f.Sections[i].Name == ".comment" {
			return f.Sections[i].Data
		}
	}
	return nil
}

// reconcileNames renames the bad side's C++ symbols, so that a name means the same on both sides.
func (p *Program) reconcileNames() {
	var c producers
	var all [2][]*elfedit.File
	for unit := range p.inputs[good] {
		files := p.filesOf(unit)
		if !p.inputs[good][unit].sameIR {
			c.compare(files)
			c.differ = c.differ || p.inputs[good][unit].split.IsPrepared() && isFromRustc(files[good])
		}
		for s, f := range files {
			all[s] = append(all[s], f)
		}
	}
	if !c.differ {
		return
	}
	c.rename(nameScope{files: all})
	for unit := range p.inputs[good] {
		if p.wholeFiles[unit] == nil {
			files := [2][]*elfedit.File{all[good][unit : unit+1], all[bad][unit : unit+1]}
			c.rename(nameScope{files: files, local: true})
		}
	}
}

// filesOf returns a unit's objects, whether or not they are taken apart.
func (p *Program) filesOf(unit int) [2]*elfedit.File {
	if whole := p.wholeFiles[unit]; whole != nil {
		return whole.files
	}
	return [2]*elfedit.File{p.inputs[good][unit].File, p.inputs[bad][unit].File}
}

// A nameScope is the global symbols of the program, or the local ones of a file.
type nameScope struct {
	files [2][]*elfedit.File
	local bool
}

// symbols lists one side's C++ and Rust symbols.
func (n nameScope) symbols(s side) (symbols []*elfedit.Symbol) {
	for _, f := range n.files[s] {
		for i := range f.Symbols {
			symbol := &f.Symbols[i]
			if symbol.Local() == n.local && hasAnyPrefix(symbol.Name, []string{"_Z", "_R"}) {
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols
}

func (c producers) rename(scope nameScope) {
	symbols := [2][]*elfedit.Symbol{scope.symbols(good), scope.symbols(bad)}
	var has [2]map[string]bool
	for s := range symbols {
		has[s] = make(map[string]bool, len(symbols[s]))
		for _, symbol := range symbols[s] {
			has[s][symbol.Name] = true
		}
	}
	var unmatched [2]map[string]*elfedit.Symbol
	for s := range symbols {
		unmatched[s] = map[string]*elfedit.Symbol{}
		for _, symbol := range symbols[s] {
			if symbol.InSection() && (!has[side(s).other()][symbol.Name] || c.disputes(symbol)) {
				unmatched[s][symbol.Name] = symbol
			}
		}
	}
	respelled := matchSpellings(unmatched)
	for _, symbol := range symbols[bad] {
		switch {
		case respelled[symbol.Name] != "":
			symbol.Name = respelled[symbol.Name]
		case symbol.InSection() && has[good][symbol.Name] && unmatched[bad][symbol.Name] != nil:
			symbol.Name += ownNameSuffix
		}
	}
}

var (
	lambdaName     = regexp.MustCompile(`Ul.*E\d*_`)
	numberedLambda = regexp.MustCompile(`\$_\d`)
)

// disputes reports whether the other compiler may use a symbol's name for something else. A lambda's
// global variables keep theirs, since whole files could not share them otherwise.
func (c producers) disputes(s *elfedit.Symbol) bool {
	isSharedData := !s.Local() && s.Type != elf.STT_FUNC && !strings.HasPrefix(s.Name, "_ZTV")
	if isSharedData || s.Bind == elf.STB_GLOBAL {
		return false
	}
	if c.ownNumbers && numberedLambda.MatchString(s.Name) {
		return true
	}
	if !c.ownLambdas || !lambdaName.MatchString(s.Name) {
		return false
	}
	_, hasLambda := neutralName(s.Name)
	return hasLambda
}

// matchSpellings maps those of the bad side's names to the good side's that can only be the same thing.
// A function's statics get a second chance, without the function's parameters.
func matchSpellings(unmatched [2]map[string]*elfedit.Symbol) map[string]string {
	respelled := map[string]string{}
	if len(unmatched[good]) == 0 || len(unmatched[bad]) == 0 {
		return respelled
	}
	matchByKey(unmatched, respelled, func(s *elfedit.Symbol) string { return spellingKey(s) })
	matchByKey(unmatched, respelled, func(s *elfedit.Symbol) string {
		if !isLocalStatic(s) {
			return ""
		}
		return spellingKey(s, demangle.NoEnclosingParams)
	})
	return respelled
}

// matchByKey adds to respelled the symbols whose key is unique on each side. An empty key leaves one out.
func matchByKey(
	unmatched [2]map[string]*elfedit.Symbol, respelled map[string]string, keyOf func(*elfedit.Symbol) string,
) {
	var byKey [2]map[string][]*elfedit.Symbol
	for s := range unmatched {
		byKey[s] = map[string][]*elfedit.Symbol{}
		for _, symbol := range unmatched[s] {
			if key := keyOf(symbol); key != "" {
				byKey[s][key] = append(byKey[s][key], symbol)
			}
		}
	}
	for key, fromBad := range byKey[bad] {
		fromGood := byKey[good][key]
		if len(fromGood) != 1 || len(fromBad) != 1 || fromGood[0].Type != fromBad[0].Type {
			continue
		}
		if fromGood[0].Type == elf.STT_FUNC || fromGood[0].Size == fromBad[0].Size {
			respelled[fromBad[0].Name] = fromGood[0].Name
		}
	}
}

var (
	// undemangled matches what tells two symbols apart and is lost in demangling: the kind of a
	// constructor or destructor, the offsets of a thunk, and the number of one of a function's statics.
	undemangled = regexp.MustCompile(`[CD]I?[0-5][EIB]|^_ZT[chv][\dhnv_]+|_\d$|__\d+_$`)
	localStatic = regexp.MustCompile(`^_Z(GV)?Z`)
)

func isLocalStatic(s *elfedit.Symbol) bool {
	return s.Type != elf.STT_FUNC && localStatic.MatchString(s.Name)
}

// spellingKey is the same for all manglings of one thing. It is empty for a symbol that must stay as it is.
func spellingKey(s *elfedit.Symbol, options ...demangle.Option) string {
	if mangled.IsRust(s.Name) {
		return rustSpellingKey(s.Name)
	}
	if strings.Contains(s.Name, ".") {
		return ""
	}
	name, hasLambda := neutralName(s.Name, options...)
	isSharedInvoker := hasLambda && !s.Local() && invokerName.MatchString(s.Name)
	if name == "" || hasLambda && !isLocalStatic(s) && !isSharedInvoker {
		return ""
	}
	if isSharedInvoker {
		name = strings.Replace(name, "::_FUN", "::__invoke", 1)
	}
	return name + strings.Join(undemangled.FindAllString(s.Name, -1), " ")
}

// A name that is nested deeply enough takes exponential room to print, so long ones are given up.
const longestNameBits = 14

// neutralName demangles a symbol without the parts that compilers spell differently: the expressions
// that enable a template, its result type, and which lambda is meant. It is empty if that fails.
func neutralName(symbol string, options ...demangle.Option) (name string, hasLambda bool) {
	tree, err := demangle.ToAST(symbol)
	if err != nil {
		return "", false
	}
	blank := &demangle.Name{Name: "?"}
	seen := map[demangle.AST]bool{}
	tree.Traverse(func(node demangle.AST) bool {
		if seen[node] {
			return false
		}
		seen[node] = true
		switch node := node.(type) {
		case *demangle.Typed:
			dropResult(node.Type)
		case *demangle.Decltype:
			node.Expr = blank
		case *demangle.Constraint:
			node.Requires = blank
		case *demangle.Template:
			if strings.HasSuffix(unqualified(node.Name), "enable_if") {
				node.Args = nil
			}
		case *demangle.Closure:
			*node = demangle.Closure{}
			hasLambda = true
		case *demangle.Name:
			if strings.HasPrefix(node.Name, "$_") {
				node.Name = demangle.ASTToString(&demangle.Closure{})
				hasLambda = true
			}
		}
		return true
	})
	name = demangle.ASTToString(tree, append(options, demangle.MaxLength(longestNameBits))...)
	if len(name) >= 1<<longestNameBits {
		return "", hasLambda
	}
	return strings.ReplaceAll(name, " requires ?", ""), hasLambda
}

func dropResult(signature demangle.AST) {
	switch signature := signature.(type) {
	case *demangle.MethodWithQualifiers:
		dropResult(signature.Method)
	case *demangle.FunctionType:
		signature.Return = nil
	}
}

// unqualified returns the last part of a name, or nothing if that is no plain identifier.
func unqualified(name demangle.AST) string {
	switch name := name.(type) {
	case *demangle.Qualified:
		return unqualified(name.Name)
	case *demangle.Name:
		return name.Name
	}
	return ""
}
