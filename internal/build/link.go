package build

// A side's unmixed build is linked as its user would: by its own compiler, with its own flags. Some
// faults lie there, such as the start-up file of -ffast-math. A hybrid is linked as the bad build is,
// with just what more the good side's objects need.

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/support/words"
)

// A linker works out the commands that link the sides' objects.
type linker struct {
	tools  *toolchain.Toolchain
	events progress.Sink
	// command is the user's own link line, if there is one.
	command string
	// shared are the compilers' flags that both sides have. ldflags are for both links, and own for one each.
	shared, ldflags []string
	own             [len(program.Roles)][]string
	// runtime belongs to neither side, and so is never a suspect.
	runtime []hybrid.Object
	// binaries are what one hybrid is made of. An ordinary program has one, which is nil.
	binaries []*program.Binary
	// producers holds, by role, the sides that say how they are linked.
	producers [len(program.Roles)]linkProducer
	// crateLinks are those of one pairing of a recorded Rust build.
	crateLinks map[*program.Binary]crateLink
}

// A linkLine is one way of linking: a side's compiler, and flags.
type linkLine struct {
	by    spec
	flags []string
}

func newLinker(ctx context.Context, env *environment, o LinkOptions) (l *linker, err error) {
	l = &linker{tools: env.tools, events: env.events, command: o.Command, producers: env.ownLinks}
	l.shared = linkFlagsOf(env.frontEnd.cflags)
	l.binaries = env.program.Binaries
	if l.binaries == nil {
		l.binaries = []*program.Binary{nil}
		l.shared = slices.Concat(moduleLinkFlags(env.program.Modules), l.shared)
	}
	l.ldflags, err = shell.Split("ldflags", o.Flags)
	if err != nil {
		return nil, err
	}
	for role, flags := range [...]string{program.Good: o.GoodFlags, program.Bad: o.BadFlags} {
		l.own[role], err = shell.Split(program.Role(role).String()+"-ldflags", flags)
		if err != nil {
			return nil, err
		}
	}
	if err := l.checkCommand(); err != nil {
		return nil, err
	}
	l.runtime, err = compileRuntime(ctx, env)
	return l, err
}

func (l *linker) checkCommand() error {
	switch {
	case l.command == "":
		return nil
	case !strings.Contains(l.command, "{objects}") || !strings.Contains(l.command, "{output}"):
		return errors.New("-link needs both {objects} and {output}, as in 'cc {objects} -o {output}'")
	case len(l.ldflags) > 0:
		return errors.New("-link and -ldflags exclude each other: put the flags in the command")
	case len(l.own[program.Good])+len(l.own[program.Bad]) > 0 && !l.passesFlags():
		return errors.New("with -good-ldflags or -bad-ldflags, -link needs {flags} to say where they go")
	}
	return nil
}

// passesFlags reports whether a link line's flags reach the link.
func (l *linker) passesFlags() bool { return l.command == "" || strings.Contains(l.command, "{flags}") }

// lineOf returns how a side's unmixed build is linked.
func (l *linker) lineOf(s spec) linkLine {
	flags := slices.Clone(l.shared)
	if own := l.producers[s.role]; own != nil {
		flags = append(flags, own.linkFlags()...)
	}
	if s.kind.takesSource {
		flags = append(flags, linkFlagsOf(s.args)...)
		if lost := matching(s.args, changesLink...); len(lost) > 0 && !l.passesFlags() {
			l.events.Notef("-link has no {flags}, so the %v side's %s does not reach the link",
				s.role, shell.Join(lost...))
		}
	}
	return linkLine{s, slices.Concat(flags, l.ldflags, l.own[s.role])}
}

// hybridLine returns how hybrids are linked.
func (l *linker) hybridLine(ctx context.Context, good, bad *Side) linkLine {
	line := l.lineOf(bad.spec)
	goodLine := l.lineOf(good.spec)
	for _, flag := range groupFlags(goodLine.flags) {
		if bringsLibrary(flag) && !slices.Contains(line.flags, flag[len(flag)-1]) {
			line.flags = append(line.flags, flag...)
		}
	}
	if bad.IsGCC() && !good.IsGCC() {
		line.flags = l.withClangRuntimes(ctx, goodLine, line.flags)
	}
	return line
}

// link links objects as they are, into an ordinary program.
func (l *linker) link(ctx context.Context, line linkLine, objects []hybrid.Object, output string) error {
	return l.run(ctx, line, func(d hybrid.Driver) error { return d.Link(ctx, objects, output) })
}

// run links by a line. A program that is not named as a compiler may only know how to compile, and
// then the system's compiler links.
func (l *linker) run(ctx context.Context, line linkLine, link func(hybrid.Driver) error) error {
	if l.command != "" || !line.by.kind.takesSource || program.DriverName.MatchString(line.by.program()) {
		return link(l.driver(line))
	}
	err := link(l.wrapperDriver(ctx, line))
	if err == nil || ctx.Err() != nil || IsOutOfRoom(err) {
		return err
	}
	line.flags = slices.Concat(matching(line.flags, bringsRuntime...), l.ldflags, l.own[line.by.role])
	line.flags = withoutRepeats(line.flags, bringsRuntime...)
	if err := link(l.driver(line)); err != nil {
		return err
	}
	l.events.Notef("%s cannot link, so the system's compiler does, without that side's flags", line.by.program())
	return nil
}

// driver links with a side's own compiler, or with the clang that made its IR, or else with the system's compiler.
func (l *linker) driver(line linkLine) hybrid.Driver {
	d := hybrid.Driver{C: "cc", CXX: "c++", Command: l.command, Objects: l.runtime, Flags: line.flags}
	d.IsSandboxed = l.runtime != nil && line.by.isSandboxed()
	var name string
	switch s := line.by; {
	case l.producers[s.role] != nil:
		d = l.producers[s.role].linkDriver(line.flags)
		d.Command = l.command
		return d
	case s.kind.takesSource && program.DriverName.MatchString(s.program()):
		name = s.program()
	case s.kind.takesIR || l.tools.Target.Cross():
		name = "clang"
	default:
		return d
	}
	family := toolchain.GCC
	if toolchain.TakesTarget(filepath.Base(name)) {
		family = toolchain.Clang
	}
	if l.command == "" {
		d.Flags = l.flagsFor(family, line.flags)
	}
	if path, err := l.tools.Path(name, program.C); err == nil {
		d.C = path
	}
	if path, err := l.tools.Path(name, program.CXX); err == nil && path != d.C {
		d.CXX = path
	}
	if path, err := l.tools.Path(name, program.Fortran); err == nil && path != d.C {
		d.Fortran = path
	}
	d.Flags = slices.DeleteFunc(d.Flags, func(flag string) bool {
		return l.tools.HasRefused(d.C, flag) || l.tools.HasRefused(d.CXX, flag) || l.tools.HasRefused(d.Fortran, flag)
	})
	return d
}

// wrapperDriver links with a program of any name. It has no sibling for C++, so it is told the library.
func (l *linker) wrapperDriver(ctx context.Context, line linkLine) hybrid.Driver {
	command, family := line.by.command, toolchain.Other
	if cc, err := l.tools.Find(ctx, program.C, command...); err == nil {
		command, family = cc.Command, cc.Family
	}
	last := len(command) - 1
	d := hybrid.Driver{Launcher: command[:last], C: command[last], CXX: command[last], Objects: l.runtime}
	d.Flags = l.flagsFor(family, line.flags)
	d.CXXFlags = []string{"-lstdc++"}
	if slices.Contains(line.flags, "-stdlib=libc++") {
		d.CXXFlags = []string{"-lc++"}
	}
	return d
}

// flagsFor completes a line's flags for a family of compilers.
func (l *linker) flagsFor(family toolchain.Family, flags []string) []string {
	if l.binaries[0] == nil {
		flags = slices.Concat(l.tools.CrossLinkFlags(family, flags), flags)
	} else { // the user's build says what is static, and which linker links
		flags = slices.Concat(l.tools.TargetFlags(family), flags)
	}
	if family == toolchain.Clang {
		return append(flags, "-Qunused-arguments") // -Werror would make errors of those that only compile
	}
	return slices.DeleteFunc(flags, func(flag string) bool { return words.HasAnyPrefix(flag, "--target=") })
}

// IsOutOfRoom reports whether an error comes from a full disk, and so says nothing of the program.
func IsOutOfRoom(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) ||
		strings.Contains(err.Error(), "No space left on device")
}
