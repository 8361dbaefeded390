// Package optimise improves IR before the back end sees it, for szc -passes.
//
// passes.go is the table of passes and the default recipe. An Optimiser runs passes on one function. A Program takes a
// whole module through a recipe, in stages, and keeps the functions' bodies in between.
// docs/internals/optimiser.md has the reasons.
package optimise

import (
	"fmt"
	"slices"
	"strings"
)

// A Pass is a row of the table.
type Pass struct {
	Name string
	run  func(*Optimiser)
	// starts is the kind of stage that the pass opens, if it opens one.
	starts stageKind
}

// passes is every pass. Each gets a committed edit.Func, and the Optimiser commits after it.
var passes = []Pass{
	{Name: "sroa", run: func(o *Optimiser) { o.cloner.Promoter.Run(&o.f) }},
	{Name: "simplifycfg", run: func(o *Optimiser) { o.flow.Run(&o.f) }},
	{Name: "adce", run: func(o *Optimiser) { o.sweeper.Run(&o.f) }},
	{Name: "instcombine", run: func(o *Optimiser) { o.combiner.Run(&o.f) }},
	{Name: "early-cse", run: func(o *Optimiser) { o.numbering.RunEarly(&o.f) }},
	{Name: "gvn", run: func(o *Optimiser) { o.numbering.Run(&o.f) }},
	{Name: "sccp", run: func(o *Optimiser) { o.constants.Run(&o.f) }},
	{Name: "reassociate", run: func(o *Optimiser) { o.reassociator.Run(&o.f) }},
	{Name: "licm", run: func(o *Optimiser) { o.invariants.Run(&o.f) }},
	{Name: "dse", run: func(o *Optimiser) { o.stores.Run(&o.f) }},
	{Name: "indvars", run: func(o *Optimiser) { o.widener.Run(&o.f) }},
	{Name: "sink", run: func(o *Optimiser) { o.sinker.Run(&o.f) }},
	{Name: "loop-idiom", run: func(o *Optimiser) { o.idioms.Run(&o.f) }},
	{Name: "jump-threading", run: func(o *Optimiser) { o.threader.Run(&o.f, &o.cloner) }},
	{Name: "loop-rotate", run: func(o *Optimiser) { o.rotator.Run(&o.f, &o.cloner) }},
	{Name: "loop-unroll", run: (*Optimiser).unroll},
	{Name: "loop-vectorise", run: func(o *Optimiser) { o.vectoriser.Run(&o.f) }},
	{Name: "tail-recursion", run: func(o *Optimiser) { removeTailRecursion(&o.f) }},
	{Name: "tail-calls", run: func(o *Optimiser) { markTailCalls(&o.f) }},
	{Name: "lower-constants", run: func(o *Optimiser) { lowerConstants(&o.f) }},
	{Name: knowLibrary, run: func(o *Optimiser) { simplifyLibraryCalls(&o.f) }},
	{Name: "function-attrs", run: (*Optimiser).inferFacts},
	{Name: inlineCalls, run: func(o *Optimiser) { o.inline(false) }, starts: bottomUp},
	{Name: inlineAlways, run: func(o *Optimiser) { o.inline(true) }, starts: bottomUp},
	{Name: removeUnused, starts: topDown},
	// These take effect wherever they stand: between stages, and at the very end.
	{Name: findConstants},
	{Name: shareSlots},
}

// The passes that the driver knows by name.
const (
	inlineCalls   = "inline"
	inlineAlways  = "always-inline"
	removeUnused  = "globaldce"
	knowLibrary   = "libcalls"
	findConstants = "constant-globals"
	shareSlots    = "share-slots"
)

// defaultRecipe is what the name "default" stands for.
var defaultRecipe = []string{
	// Clean up what the front end leaves, so that the call graph and the sizes are roughly right.
	findConstants, "sroa", "instcombine", "simplifycfg",
	// Simplify each function with its callees in it, before its callers look at it.
	inlineCalls, knowLibrary, "sroa", "instcombine", "simplifycfg", "jump-threading", "tail-recursion", "loop-unroll",
	"adce", "function-attrs",
	// What is slow, or makes code larger, is only for the functions that are left.
	removeUnused, "lower-constants", knowLibrary, "loop-rotate", "simplifycfg", "licm", "indvars", "loop-idiom",
	"gvn", "dse", "simplifycfg", "instcombine", "loop-vectorise", "adce", "sink", "tail-calls", shareSlots,
}

// Names is those of all passes.
func Names() []string {
	var names []string
	for _, p := range passes {
		names = append(names, p.Name)
	}
	return names
}

// A Recipe is a list of passes, as indices in the table.
type Recipe []int

func indexOf(name string) int {
	return slices.IndexFunc(passes, func(p Pass) bool { return p.Name == name })
}

// ParseRecipe looks up passes by name, and leaves out those that are disabled. "default" stands for the tuned
// recipe, and "none" for no pass. Functions that must be inlined still are if "inline" is disabled.
func ParseRecipe(names, disabled []string) (recipe Recipe, err error) {
	for _, name := range names {
		index := indexOf(name)
		switch {
		case name == "default":
			tuned, _ := ParseRecipe(defaultRecipe, disabled) // its names are in the table
			recipe = append(recipe, tuned...)
		case name == "none":
		case index < 0:
			return nil, fmt.Errorf("unknown pass %q; choose among default, none, %s", name, strings.Join(Names(), ", "))
		case !slices.Contains(disabled, name):
			recipe = append(recipe, index)
		case name == inlineCalls:
			recipe = append(recipe, indexOf(inlineAlways))
		}
	}
	return recipe, nil
}

// Names is those of a recipe's passes, each once, in the order in which they first run.
func (r Recipe) Names() []string {
	var names []string
	for _, index := range r {
		if name := passes[index].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
