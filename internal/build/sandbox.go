package build

// A side is in Native Client's sandbox if its SPEC has -sandbox, which Options.Sandbox gives to both. Such code
// returns by a masked jump, so only a call that ends a bundle may enter it. The pexe's runtime has such calls. The C
// library and unsandboxed code do not, and a program that mixed them would fail for no fault of a side.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/program"
	"example.com/sz/szcheck"
)

const sandboxFlag = "-sandbox"

func (s spec) isPlugin() bool { return s.kind == translatorKind || s.kind == pluginKind }

func (s spec) isSandboxed() bool {
	isFlag := func(arg string) bool {
		arg = strings.TrimSuffix(arg, "=true")
		return arg == sandboxFlag || arg == "-"+sandboxFlag
	}
	return s.isPlugin() && slices.ContainsFunc(s.args, isFlag)
}

// inSandbox returns the SPEC with the flag.
func (s spec) inSandbox() (spec, error) {
	if !s.isPlugin() {
		return s, fmt.Errorf("-sandbox: %s cannot make code for it; a side must be sz or a plugin", s.title())
	}
	if !s.isSandboxed() {
		s.args = append(slices.Clone(s.args), sandboxFlag)
		s.text += " " + sandboxFlag
	}
	return s, nil
}

// checkSandboxLink reports why the objects of some sides would not run together, if the sandbox is the reason.
func (b *Build) checkSandboxLink(sides ...*Side) error {
	inside := slices.IndexFunc(sides, (*Side).isSandboxed)
	if inside < 0 {
		return nil
	}
	for _, side := range sides {
		if !side.isSandboxed() {
			return fmt.Errorf("%s is sandboxed and %s is not, so they cannot be mixed: give both -sandbox",
				sides[inside].title(), side.title())
		}
	}
	l := b.linker
	hasOwnStart := len(matching(l.lineOf(sides[inside].spec).flags, "-nostdlib", "-nostartfiles")) > 0
	if l.runtime == nil && l.command == "" && !hasOwnStart {
		return errors.New("the C library cannot call sandboxed code, so the program must be a pexe, " +
			"or have its own start and be linked with -nostdlib or by -link")
	}
	return nil
}

// validate holds a sandboxed side's object to the rules. Code that szcheck does not know is not among the allowed.
func (k *objectMaker) validate(side *Side, m *program.Module, data []byte) error {
	result, err := szcheck.Check(data, szcheck.Options{})
	if err != nil {
		return err
	}
	const mostShown = 10
	broken := slices.DeleteFunc(result.Findings, func(f szcheck.Finding) bool { return f.Severity == szcheck.Warning })
	if len(broken) == 0 {
		return nil
	}
	text := "its code is not valid in the sandbox:"
	for _, f := range broken[:min(len(broken), mostShown)] {
		instructions := strings.Join(f.Instructions, "; ")
		text += fmt.Sprintf("\n  %s+%#x: %s [%s]: { %s }", f.Function, f.Offset, f.Message, f.Rule, instructions)
	}
	if len(broken) > mostShown {
		text += fmt.Sprintf("\n  and %d more", len(broken)-mostShown)
	}
	if side.role == program.Bad && k.runsInvalid {
		k.env.events.Notef("%s: %s: %s", m.Name, side.title(), text)
		return nil
	}
	return errors.New(text)
}
