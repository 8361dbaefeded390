// Package build gets a program's objects from both sides, and links them.
//
// A [Build] is a program with its two [Side]s. [Build.Link] makes one side's unmixed executable, and
// [Build.Pair] gives a [Pairing], from which hybrids are linked. Each kind of side has a file here,
// side_KIND.go, and a row in sideKinds. Package toolchain runs the compilers.
package build

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
)

// A Build compiles only what it is asked for.
type Build struct {
	Good, Bad *Side
	// Splits are the ways of mixing that suit the sides, finest first.
	Splits []hybrid.Split

	options Options
	env     *environment
	objects *objectMaker
	linker  *linker
}

// An environment is what the two sides share.
type environment struct {
	program  *program.Program
	tools    *toolchain.Toolchain
	frontEnd *frontEnd
	plugins  *Plugins
	options  ToolOptions
	events   progress.Sink
	// tweak is set for the side of a [Variant].
	tweak *toolchain.Tweak
	// ownLinks holds, by role, the sides that say how they are linked.
	ownLinks [len(program.Roles)]linkProducer
	// crateSides are both sides' producers for a recorded Rust build.
	crateSides [len(program.Roles)]*cratesSide
}

// New checks the options, and runs no side. The caller must call Close.
func New(ctx context.Context, o Options, events progress.Sink) (*Build, error) {
	events = events.Distinct()
	read := func() (*program.Program, error) { return program.Read(o.Inputs, events) }
	return newBuild(ctx, o, read, &Plugins{}, events)
}

func newBuild(
	ctx context.Context, o Options, read func() (*program.Program, error), plugins *Plugins, events progress.Sink,
) (*Build, error) {
	good, err := specOf(o, program.Good)
	if err != nil {
		return nil, err
	}
	bad, err := specOf(o, program.Bad)
	if err != nil {
		return nil, err
	}
	cflags, err := shell.Split("cflags", o.CFlags)
	if err != nil {
		return nil, err
	}
	splits, err := chooseSplits(o.Split, good, bad)
	if err != nil {
		return nil, err
	}
	p, err := read()
	if err != nil {
		return nil, err
	}
	specs := [...]spec{good, bad}
	tools, err := openToolchain(ctx, o, slices.Concat(p.Claims(), claimsOf(cflags, specs)), specs, events)
	if err != nil {
		return nil, err
	}
	p.Retarget(tools.Target)
	tools.IsFreestanding = tools.Target == platform.Hexagon && !bringsLibraries(o, p)
	if o.Inputs.CompDB != "" {
		leaveOutFortran(p, tools, o.Link, good, bad)
	}
	env := &environment{
		program:  p,
		tools:    tools,
		frontEnd: newFrontEnd(tools, cflags, o.Link),
		plugins:  plugins,
		options:  o.Tools,
		events:   events,
	}
	env.frontEnd.modules = p.Modules
	b := &Build{Good: good.newSide(env), Bad: bad.newSide(env), Splits: splits, options: o, env: env}
	b.objects = &objectMaker{env: env, good: b.Good, bad: b.Bad, fillSkipped: o.FillSkipped, runsInvalid: o.RunsInvalid}
	b.objects.prepared = map[preparedKey][len(program.Roles)]object{}
	b.linker, err = newLinker(ctx, env, o.Link)
	return b, err
}

// claimsOf returns what the user's flags and the sides say of the target.
func claimsOf(cflags []string, specs [2]spec) []platform.Claim {
	return slices.Concat(platform.ClaimsOfFlags("-cflags", cflags), specs[0].claims(), specs[1].claims())
}

// openToolchain settles the target, the version of LLVM and the cache.
func openToolchain(
	ctx context.Context, o Options, claims []platform.Claim, specs [2]spec, events progress.Sink,
) (*toolchain.Toolchain, error) {
	if o.Target != "" {
		named, err := platform.Named(o.Target)
		if err != nil {
			return nil, err
		}
		claims = slices.Insert(claims, 0, platform.Claim{Who: "-target", Target: named})
	}
	target, err := platform.Agree(claims)
	if err != nil {
		return nil, err
	}
	tools := &toolchain.Toolchain{Target: target, Events: events}
	// A project's own -m32 is left as it is.
	hasTranslator := specs[0].kind == translatorKind || specs[1].kind == translatorKind
	tools.AddsSSE2 = target == platform.X8632 && (o.Target != "" || hasTranslator)
	if target == platform.Hexagon && hasTranslator {
		return nil, errors.New("the translator (sz, the default bad side) makes no code for hexagon: " +
			"give two sides of clang or llc, as in -good 'llc -O0' -bad 'llc -O2'")
	}
	tools.PinsHexagon = target == platform.Hexagon && o.Target != ""
	tools.LLVM, err = llvm.Choose(ctx, o.Tools.LLVM, slices.Concat(specs[0].words(), specs[1].words()))
	if err != nil {
		return nil, err
	}
	tools.Cache, err = cache.Open(o.Tools.Cache, o.Tools.CacheSize)
	return tools, err
}

// chooseSplits returns the splits that suit the sides, from the one asked for on.
func chooseSplits(first hybrid.Split, good, bad spec) ([]hybrid.Split, error) {
	splits := bad.kind.splits
	if good.kind.takesIR && bad.kind.takesIR && first != hybrid.Files {
		splits = []hybrid.Split{hybrid.Functions} // nothing is prepared, so no coarser split could show more
	}
	if first == "" {
		return splits, nil
	}
	if i := slices.Index(splits, first); i >= 0 {
		return splits[i:], nil
	}
	allowed := slices.Compact(append(slices.Clone(splits), hybrid.Files))
	return nil, fmt.Errorf("-split %s: with these sides it must be one of %v", first, allowed)
}

// Close stops the plugins. What has been compiled stays usable, and they start again if needed.
func (b *Build) Close() { b.env.plugins.Close() }

// Target is the machine that the program is built for.
func (b *Build) Target() *platform.Target { return b.env.tools.Target }

// LLVM is the version whose tools are in use.
func (b *Build) LLVM() *llvm.Tools { return b.env.tools.LLVM }

// CanPrepare reports whether both sides can compile for the splits that need it. They must have compiled.
func (b *Build) CanPrepare() bool { return !b.Good.cannotPrepare && !b.Bad.cannotPrepare }

// SameIR reports whether both sides compile the very same modules of IR.
func (b *Build) SameIR() bool { return b.Good.kind.takesIR && b.Bad.kind.takesIR }
