package bitcode

import (
	"fmt"
	"strings"
	"sync"

	"example.com/sz/translator/internal/ir"
)

// A subject is a kind of name by which a module asks something of the code generator.
type subject uint8

const (
	enumAttribute subject = iota
	stringAttribute
	targetFeature
	moduleFlag
	operandBundle
	metadataKindName
	namedMetadata
	numSubjects
)

func (s subject) String() string {
	return [...]string{
		"attribute", "attribute", "target feature", "module flag", "operand bundle", "metadata", "named metadata",
	}[s]
}

// A verdict is what becomes of a request.
type verdict uint8

const (
	// honoured means that the code does as llc's does, in all that the request promises.
	honoured verdict = iota
	// harmless means that no program can tell that it is ignored, except by its speed or its size.
	harmless
	// dropped means that the program works without it, but loses some protection or tooling. That is a warning.
	dropped
	// refused means that the code would be wrong without it.
	refused
)

// A rule is a row of the table in rules.go.
type rule struct {
	// names may end in a star, which stands for any text.
	names   []string
	verdict verdict
	// why says for a harmless request why it is, and for an honoured one that has no field below how it is.
	why string
	// what names a dropped or refused request, for the user.
	what string

	// An attribute or a feature adds attr and funcAttrs, and takes away clears. A module flag adds funcAttrs to
	// Module.Protection.
	attr              ir.Attr
	funcAttrs, clears ir.FuncAttrs
	// read takes the value of an attribute, and readFlag that of a module flag.
	read     func(*attributeGroup, value)
	readFlag func(*ir.Module, value)
}

// A value is that of an attribute or a module flag. It has one of the two fields.
type value struct {
	text   string
	number uint64
}

// A ruleIndex finds the rules of one subject. It is built on first use.
type ruleIndex struct {
	once   sync.Once
	byName map[string]*rule
	// patterns is the names that end in a star.
	patterns []string
}

var ruleIndexes [numSubjects]ruleIndex

// ruleFor returns nil for a name that the table lacks.
func ruleFor(s subject, name string) *rule {
	index := &ruleIndexes[s]
	index.once.Do(func() { index.build(rules[s]) })
	if r := index.byName[name]; r != nil {
		return r
	}
	for _, pattern := range index.patterns {
		if strings.HasPrefix(name, pattern[:len(pattern)-1]) {
			return index.byName[pattern]
		}
	}
	return nil
}

func (x *ruleIndex) build(rows []rule) {
	count := 0
	for i := range rows {
		count += len(rows[i].names)
	}
	x.byName = make(map[string]*rule, count)
	for i := range rows {
		for _, name := range rows[i].names {
			x.byName[name] = &rows[i]
			if strings.HasSuffix(name, "*") {
				x.patterns = append(x.patterns, name)
			}
		}
	}
}

func droppedWarning(what string) string { return what + " is left out" }

func unknownWarning(s subject, name string) string {
	return fmt.Sprintf("the unknown %v %q is ignored", s, name)
}

// enforce warns of a rule's request, or refuses it, if its verdict says so.
func (f *File) enforce(r *rule) {
	switch {
	case r == nil:
	case r.verdict == dropped:
		f.Module.Warnings.Add(droppedWarning(r.what))
	case r.verdict == refused:
		ir.FailUnsupported("%s", r.what)
	}
}
