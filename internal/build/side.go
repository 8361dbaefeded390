package build

import (
	"context"
	"fmt"
	"slices"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/shell"
	"example.com/sz/plugin"
)

// A sideKind is what is known of a kind of side before any of its programs has run.
type sideKind struct {
	// recognises reports whether a SPEC with that first word is of this kind.
	recognises func(firstWord string) bool
	// takesIR is set for a backend, which gets the IR that clang makes of a source.
	takesIR bool
	// takesSource is set for a compiler, which also links its own objects.
	takesSource bool
	// isPremade is set if its objects come with the inputs, so that nothing can be compiled again.
	isPremade bool
	// splits are the ways in which its objects can be mixed when it is the bad side, finest first.
	splits []hybrid.Split
	// newProducer makes the part that does the work. It starts nothing.
	newProducer func(*environment, spec) producer
}

// sideKinds are asked in order. The last recognises any SPEC.
var sideKinds = []*sideKind{translatorKind, pluginKind, llcKind, rustcKind, compilerKind}

// A producer makes one side's objects.
type producer interface {
	// open finds or starts the side's programs. It is called before each batch of compilations.
	open(context.Context) (traits, error)
	// compile returns a module's object, prepared for a split. See also asGiven.
	compile(context.Context, *program.Module, hybrid.Split) (object, error)
}

// asGiven stands for a split where an object is wanted just as the user asked: whole files need no preparing.
const asGiven = hybrid.Files

// A linkProducer has its own way to link, which it knows once it has compiled.
type linkProducer interface {
	// linkFlags are those of its unmixed build.
	linkFlags() []string
	// linkDriver links with flags that may have been added to.
	linkDriver(flags []string) hybrid.Driver
}

// A debugProducer compiles a language that is not for a C compiler's driver, with debug information.
type debugProducer interface {
	compileForDebugging(context.Context, *program.Module) ([]byte, error)
}

// traits are what opening a side reveals.
type traits struct {
	// family is a compiler's.
	family toolchain.Family
	// llvmVersion is the LLVM whose ABI the side follows. It is 0 for a compiler that is not clang,
	// and for a backend that follows whichever LLVM wrote the module.
	llvmVersion int
	// cannotPrepare is set if it knows none of our flags, so that its objects can only be mixed as they are.
	cannotPrepare bool
}

// An object is one side's code for a module.
type object struct {
	data []byte
	// native is set if data is for link-time optimisation. It is the module as machine code: the side's
	// own, or for the bad side perhaps the good side's, which shows its symbols just as well.
	native []byte
	// isInspected is set once native has been seen to.
	isInspected bool
	skipped     []plugin.Skipped
	// private lists the functions that have a calling convention of their own.
	private []string
	// globals are read only if there are modules to choose among.
	globals *hybrid.Globals
}

// A spec is a SPEC, parsed.
type spec struct {
	role program.Role
	text string
	kind *sideKind
	// command is what stands before the flags: a program, or a launcher such as ccache and a program.
	command, args []string
}

func specOf(o Options, role program.Role) (s spec, err error) {
	if tree := o.Inputs.Tree(role); tree != "" {
		s = spec{role: role, text: tree, kind: treeKind}
	} else {
		s, err = parseSpec(role, o.spec(role))
	}
	if err != nil || !o.Sandbox {
		return s, err
	}
	return s.inSandbox()
}

func parseSpec(role program.Role, text string) (spec, error) {
	line, err := shell.Split(role.String(), text)
	if err != nil {
		return spec{}, err
	}
	if len(line) == 0 {
		return spec{}, fmt.Errorf("-%v is empty: give a SPEC such as 'llc -O2'", role)
	}
	kind := sideKinds[slices.IndexFunc(sideKinds, func(kind *sideKind) bool { return kind.recognises(line[0]) })]
	s := spec{role: role, text: text, kind: kind, command: line[:1:1], args: line[1:]}
	if kind.takesSource {
		s.command, s.args = program.SplitCommand(line)
	}
	return s, nil
}

func (s spec) words() []string { return slices.Concat(s.command, s.args) }

// program is the last word of the command, after any launcher.
func (s spec) program() string { return s.command[len(s.command)-1] }

// title names the side in a message.
func (s spec) title() string { return fmt.Sprintf("the %v side (%s)", s.role, s.text) }

// claims returns what the SPEC says of the target.
func (s spec) claims() []platform.Claim {
	claims := platform.ClaimsOfFlags(s.title(), s.args)
	if s.isSandboxed() {
		claims = append(claims, platform.Claim{Who: sandboxFlag, Target: platform.X8632})
	}
	if len(claims) == 0 && s.kind.takesSource {
		return platform.ClaimsOfCompiler(s.title(), s.program())
	}
	return claims
}

func (s spec) newSide(env *environment) *Side {
	return &Side{spec: s, producer: s.kind.newProducer(env, s)}
}

// A Side is one way of compiling the program.
type Side struct {
	spec
	producer producer
	// traits are set once the side has been opened.
	traits
}

func (s *Side) open(ctx context.Context) (err error) {
	s.traits, err = s.producer.open(ctx)
	return err
}

// String is the SPEC, or the build tree.
func (s *Side) String() string { return s.text }

// Words returns the side's SPEC, split. A tree of finished objects has none.
func (s *Side) Words() []string { return s.words() }

// IsGCC reports whether a side that has compiled is a gcc.
func (s *Side) IsGCC() bool { return s.family == toolchain.GCC }
