package build

// To learn why a culprit fails, its files are compiled again with one thing changed: a flag more, a pass less,
// or another compiler. The result takes the place of the bad side's objects in a hybrid.

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// A Variant is another way to compile a culprit's files. The zero value is the bad side's own.
type Variant struct {
	By Maker
	// Flags follow all others. For a side that takes IR, they go to the clang that makes it. Under link-time
	// optimisation, the bad side's link gets them too.
	Flags []string
	// FileFlags are for single files, by name.
	FileFlags map[string][]string
	// LinkFlags are for the link of the first binary that holds the file.
	LinkFlags []string
	// Logs keeps what the compiler and the link print.
	Logs bool
}

// A Maker is the compiler of a variant.
type Maker uint8

// The makers.
const (
	BadSide Maker = iota
	GoodSide
	// Rival is gcc where clang reads the bad side's source, and else clang. It gets only the portable flags.
	Rival
)

// portableFlags decide what the program means, and are spelled alike by gcc and clang.
var portableFlags = slices.Concat(sourceFlags, []string{
	"-m32", "-march=", "-mavx", "-msse", "-mfma", "-pthread", "-fsigned-char", "-funsigned-char", "-fno-exceptions",
	"-fno-rtti",
}, lenientFlags)

// sourceFlags decide what text a compiler reads.
var sourceFlags = []string{"-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-std=", "--cfg"}

// SidesReadAlike reports whether the SPECs agree on the flags that decide what text is compiled.
func (b *Build) SidesReadAlike() bool {
	return slices.Equal(matching(b.Good.args, sourceFlags...), matching(b.Bad.args, sourceFlags...))
}

// A Recompiled is the objects of a variant.
type Recompiled struct {
	// CompilerLog and LinkLog are set if the variant asks for them, the latter by Link.
	CompilerLog, LinkLog string
	// Rustc is set with them, if the culprit's file is a crate.
	Rustc *toolchain.RustcCall

	workbench *Workbench
	objects   map[*program.Module]object
	isWhole   bool
	// sharedLinkFlags are for every binary.
	sharedLinkFlags, linkFlags []string
}

// UsesLTO reports whether the bad side's code for the file is made at link time.
func (w *Workbench) UsesLTO() bool {
	return slices.Contains(w.pairing.LTOFiles, w.module.Name) || hybrid.IsLTO(w.unit.Bad)
}

// Files names those that a variant compiles: the culprit's, and any that are optimised together with them.
func (w *Workbench) Files() (names []string) {
	for _, m := range w.modules() {
		names = append(names, m.Name)
	}
	return names
}

func (w *Workbench) modules() []*program.Module {
	together := w.pairing.LTOFiles
	if !w.UsesLTO() {
		together = nil
	}
	return slices.DeleteFunc(slices.Clone(w.pairing.modules), func(m *program.Module) bool {
		return m != w.module && w.fellows[m.Name] == nil && !slices.Contains(together, m.Name)
	})
}

// Recompile compiles a variant.
func (w *Workbench) Recompile(ctx context.Context, v Variant) (*Recompiled, error) {
	s, err := w.specOf(ctx, v.By)
	if err != nil {
		return nil, err
	}
	r := &Recompiled{workbench: w, objects: map[*program.Module]object{}, linkFlags: v.LinkFlags}
	split := w.pairing.preparation()
	if w.UsesLTO() {
		split = asGiven
	}
	r.isWhole = split == asGiven
	flags := v.Flags
	if w.UsesLTO() && v.By == BadSide {
		r.sharedLinkFlags = flags
	} else if w.UsesLTO() {
		flags = append(slices.Clone(flags), "-fno-lto") // the bad side's link could not read it
	}
	var log strings.Builder
	for _, m := range w.modules() {
		tweak := &toolchain.Tweak{Flags: slices.Concat(flags, v.FileFlags[m.Name])}
		if v.Logs {
			tweak.Log = &log
		}
		r.objects[m], err = w.compileTweaked(ctx, s, m, preparedFor(split, s.role), tweak)
		if err != nil {
			return nil, err
		}
		if m == w.module {
			r.Rustc = tweak.Rustc
		}
	}
	r.CompilerLog = log.String()
	return r, nil
}

// A tweakProducer keeps what it has compiled, so it applies a tweak itself, with no new side.
type tweakProducer interface {
	compileTweaked(context.Context, *program.Module, hybrid.Split, *toolchain.Tweak) (object, error)
}

func (w *Workbench) compileTweaked(
	ctx context.Context, s spec, m *program.Module, split hybrid.Split, tweak *toolchain.Tweak,
) (object, error) {
	own := [...]*Side{program.Good: w.build.Good, program.Bad: w.build.Bad}[s.role]
	if producer, ok := own.producer.(tweakProducer); ok && s.kind == own.kind {
		return producer.compileTweaked(ctx, m, split, tweak)
	}
	side := s.newSide(w.build.env.withTweak(s, tweak))
	if err := side.open(ctx); err != nil {
		return object{}, err
	}
	return side.producer.compile(ctx, m, split)
}

func (w *Workbench) specOf(ctx context.Context, by Maker) (spec, error) {
	bad := w.build.Bad.spec
	switch {
	case bad.kind.isPremade:
		return spec{}, errors.New("finished objects cannot be compiled again")
	case by == BadSide:
		return bad, nil
	case by == GoodSide:
		return w.build.Good.spec, nil
	}
	reader, err := w.Reader(ctx)
	if reader.Clang {
		return bad.portedTo("gcc"), err
	}
	return bad.portedTo("clang"), err
}

// portedTo returns the SPEC of another compiler that gives the source the same meaning.
func (s spec) portedTo(compiler string) spec {
	ported := spec{role: s.role, text: compiler, kind: compilerKind, command: []string{compiler}}
	if s.kind.takesSource {
		ported.args = matching(s.args, portableFlags...)
	}
	return ported
}

// withTweak returns an environment in which a side compiles with a tweak's flags.
func (e *environment) withTweak(s spec, tweak *toolchain.Tweak) *environment {
	changed := *e
	changed.tweak = tweak
	if s.kind.takesIR {
		f := e.frontEnd
		changed.frontEnd = &frontEnd{tools: f.tools, codeModel: f.codeModel, modules: f.modules}
		changed.frontEnd.cflags = slices.Concat(f.cflags, tweak.Flags)
	}
	return &changed
}

// Object returns the variant's object of the file.
func (r *Recompiled) Object() []byte { return r.objects[r.workbench.module].data }

// Key is the same for two variants only if their hybrids are.
func (r *Recompiled) Key() string {
	parts := slices.Concat(r.sharedLinkFlags, r.linkFlags)
	for _, m := range r.workbench.modules() {
		parts = append(parts, cache.Sum(r.objects[m].data))
	}
	return cache.Key(parts...)
}

// Link writes the hybrid in which the culprit is the variant's. See [Workbench.Link] for what else is.
func (r *Recompiled) Link(ctx context.Context, symbols []string, output string) error {
	w, p := r.workbench, r.workbench.pairing
	members := map[string][]string{w.module.Name: p.withCopies(symbols)}
	maps.Copy(members, w.fellows)
	first := slices.IndexFunc(p.parts, func(in *part) bool { return w.module.IsIn(in.binary) })
	var log strings.Builder
	link := func(ctx context.Context, i int, d hybrid.Driver, path string) error {
		matched, bad, err := r.pair(p.parts[i], members)
		if err != nil {
			return err
		}
		d = d.WithFlags(r.sharedLinkFlags...)
		if i == first {
			d = d.WithFlags(r.linkFlags...)
			d.Log = &log
		}
		return matched.Link(ctx, d, bad, path)
	}
	err := w.build.linker.linkEach(ctx, p.line, output, link)
	r.LinkLog = log.String()
	return err
}

// pair pairs a binary with the variant's objects, and returns the items to take from the bad side.
func (r *Recompiled) pair(in *part, members map[string][]string) (_ *hybrid.Program, bad []int, _ error) {
	p := r.workbench.pairing
	var held []string
	for _, m := range r.workbench.modules() {
		if m.IsIn(in.binary) {
			held = append(held, m.Name)
		}
	}
	if len(held) == 0 {
		return in.matched, nil, nil
	}
	matched, err := hybrid.Pair(r.units(in))
	if err != nil {
		return nil, nil, err
	}
	for i, item := range matched.Items() {
		isMember := slices.Contains(members[item.File], item.Symbol)
		mayBeInlined := p.Split != hybrid.Functions && !item.Data
		if slices.Contains(held, item.File) && (r.isWhole || isMember || mayBeInlined) {
			bad = append(bad, i)
		}
	}
	if len(bad) == 0 {
		return nil, nil, errors.New("the function is not in that object")
	}
	return matched, bad, nil
}

// units are a binary's, with the variant's objects. Where those are taken whole, so is every file.
func (r *Recompiled) units(in *part) (units []hybrid.Unit) {
	p := r.workbench.pairing
	for i, m := range p.modules {
		if !m.IsIn(in.binary) {
			continue
		}
		unit := p.units[i]
		if o, ok := r.objects[m]; ok {
			unit.Bad = o.data
			unit.Private = slices.Concat(unit.Private, o.private)
		}
		if r.isWhole || hybrid.IsLTO(unit.Bad) {
			unit.Split = hybrid.Files
		}
		units = append(units, unit)
	}
	return units
}
