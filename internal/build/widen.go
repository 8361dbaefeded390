package build

import (
	"context"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// Widen adds to a scope the files that define what its own files had inlined, such as a C inline
// function or an extern template. Prepared for single functions, they call those definitions instead.
func (b *Build) Widen(ctx context.Context, scope Scope) (Scope, error) {
	if scope.Split != hybrid.Functions || len(scope.Within) == 0 || b.Bad.kind.isPremade {
		return scope, nil
	}
	plain, err := b.objects.compile(ctx, asGiven, b.Good, b.Bad)
	if err != nil {
		return scope, err
	}
	prepared, err := b.objects.compileScope(ctx, scope)
	if err != nil {
		return scope, err
	}
	isNewlyNeeded := map[string]bool{}
	for i, m := range plain.modules {
		before, after := &plain.objects[program.Bad][i], &prepared.objects[program.Bad][i]
		if err := before.readGlobals(); err != nil {
			return scope, err
		}
		if !scope.includes(m) {
			continue
		}
		if err := after.readGlobals(); err != nil {
			return scope, err
		}
		for _, name := range after.globals.Needed {
			isNewlyNeeded[name] = isNewlyNeeded[name] || !slices.Contains(before.globals.Needed, name)
		}
	}
	wider := Scope{Split: scope.Split}
	for i, m := range plain.modules {
		isWanted := scope.includes(m)
		for name := range plain.objects[program.Bad][i].globals.Defined {
			if isNewlyNeeded[name] {
				isNewlyNeeded[name] = false // the first definition is the one that is linked
				isWanted = true
			}
		}
		if isWanted {
			wider.Within = append(wider.Within, m.Name)
		}
	}
	if len(wider.Within) == len(scope.Within) {
		return scope, nil
	}
	return b.Widen(ctx, wider)
}
