package hybrid

// A lambda without captures converts to a pointer to its invoker, which gcc calls _FUN and clang
// __invoke. The program may compare that pointer, so the invoker needs one address. Unlike the rest of
// a lambda it has an ordinary signature, so it can be paired once its partner is known: by its scope
// if it is global (see mangling.go), by the place in a datum that points to it, or else by its parameters
// and its users. One that stays unpaired moves with its users.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var invokerName = regexp.MustCompile(`(E\d*_4_FUN|(E\d*_|\$_\d+)8__invoke)[EI]`)

func (a *atom) isInvoker() bool {
	return a.kind == code && slices.ContainsFunc(a.symbols, func(i int) bool {
		name := a.in.Symbols[i].Name
		mayBeOne := strings.Contains(name, "4_FUN") || strings.Contains(name, "8__invoke")
		return mayBeOne && invokerName.MatchString(name)
	})
}

// pairInvokers matches invokers by their parameters and users. It looks at the whole program, since
// the lambda of an inline function or variable has users in many files.
func (p *Program) pairInvokers() {
	var invokers []*atom
	for a := range p.atoms {
		if a.entity == nil && a.isInvoker() {
			invokers = append(invokers, a)
		}
	}
	if len(invokers) == 0 {
		return
	}
	users := map[*atom][]*atom{}
	for a := range p.atoms {
		for _, r := range a.refs {
			if a.kind != metadata && r.target != nil && r.target.entity == nil {
				users[r.target] = append(users[r.target], a)
			}
		}
	}
	p.pairUnique(slices.Values(invokers), func(a *atom) string {
		ids := pairedUsers(a, users)
		if len(ids) < 2 {
			return "" // a lone user sees one address anyway
		}
		name, _ := neutralName(a.name())
		parameters := name[strings.LastIndex(name, "(")+1:]
		parameters, _, _ = strings.Cut(parameters, ")")
		return fmt.Sprint(parameters, ids)
	})
}

// pairedUsers returns the ids of the entities that reach an atom, directly or through unpaired atoms.
// To keep the time linear, it returns none if there are too many paths.
func pairedUsers(a *atom, users map[*atom][]*atom) (ids []int) {
	const mostPaths = 256
	reached := []*atom{a}
	paths := 0
	for i := 0; i < len(reached); i++ {
		paths += len(users[reached[i]])
		if paths > mostPaths {
			return nil
		}
		for _, user := range users[reached[i]] {
			if user.entity != nil {
				ids = append(ids, user.entity.id)
			} else if !slices.Contains(reached, user) {
				reached = append(reached, user)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
