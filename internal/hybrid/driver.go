package hybrid

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/sz/internal/hybrid/elfedit"
)

// Driver says how to call the system's linker.
type Driver struct {
	// C and CXX are compiler drivers. CXX is used where the objects need the C++ library.
	C, CXX string
	// Flags follow the objects.
	Flags []string
	// Command, if set, is run by sh in place of all the above, with {objects} and {output} replaced.
	Command string
	// Objects belong to neither side, and are linked as they are after the others.
	Objects []Object
}

// Object is the contents of an object file, and what messages call it.
type Object struct {
	Name string
	Data []byte
}

// Link links one side's objects as they are.
func (d Driver) Link(ctx context.Context, objects []Object, output string) error {
	var n needs
	for _, o := range objects {
		f, _, err := readObject(o.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", o.Name, err)
		}
		n.add(f)
	}
	return d.run(ctx, &n, slices.Values(objects), output)
}

func (d Driver) link(ctx context.Context, files iter.Seq[*elfedit.File], output string) error {
	var n needs
	return d.run(ctx, &n, func(yield func(Object) bool) {
		for f := range files {
			n.add(f)
			if !yield(Object{f.Name, f.Bytes()}) {
				return
			}
		}
	}, output)
}

// needs is what objects ask of a link.
type needs struct{ cxx, atomics, fixedAddress bool }

func (n *needs) add(f *elfedit.File) {
	for i := range f.Symbols {
		if s := &f.Symbols[i]; s.Section == elfedit.Undefined {
			n.cxx = n.cxx || isCXXRuntime(s.Name)
			n.atomics = n.atomics || strings.HasPrefix(s.Name, "__atomic_")
		}
	}
	forms := arches[f.Machine].forms
	for i := range f.Sections {
		s := &f.Sections[i]
		isFixed := func(r elfedit.Reloc) bool {
			form := forms[r.Type]
			return form == fixed || form == pointer && !s.Has(elf.SHF_WRITE)
		}
		n.fixedAddress = n.fixedAddress || s.Has(elf.SHF_ALLOC) && slices.ContainsFunc(s.Relocs, isFixed)
	}
}

func isCXXRuntime(symbol string) bool {
	return startsWithAny(symbol, []string{"_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"})
}

// run links beside the output and renames, so that a failure leaves an older output alone.
// It reads n only after the objects.
func (d Driver) run(ctx context.Context, n *needs, objects iter.Seq[Object], output string) error {
	parent, deliver := filepath.Dir(output), os.Rename
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		parent, deliver = "", copyFile // such as /dev/null, which must not be replaced
	}
	dir, err := os.MkdirTemp(parent, ".sz-link-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(dir) }()
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	linked := filepath.Join(dir, "output")
	var paths []string
	var names []string // each object's path, then its name
	for o := range followedBy(objects, d.Objects) {
		path := filepath.Join(dir, fmt.Sprint(len(names)/2, ".o"))
		if err := os.WriteFile(path, o.Data, 0o666); err != nil {
			return err
		}
		paths, names = append(paths, path), append(names, path, o.Name)
	}
	words := d.words(n, paths, linked)
	if d.Command != "" {
		// A file holds the command, since one argument could not hold thousands of paths.
		words = []string{"sh", filepath.Join(dir, "link")}
		script := strings.NewReplacer("{objects}", quote(paths...), "{output}", quote(linked)).Replace(d.Command)
		if err := os.WriteFile(words[1], []byte(script), 0o666); err != nil {
			return err
		}
		names = append(names, words[1], "sh")
	}
	program := cmp.Or(d.Command, words[0])
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	// The linker is the driver's child, and must stop with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	if messages, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("linking with %s: %w\n%s", program, err, abridge(strings.NewReplacer(names...).Replace(string(messages))))
	}
	if _, err := os.Stat(linked); err != nil {
		return fmt.Errorf("linking with %s: it wrote nothing to {output}", program)
	}
	return deliver(linked, output)
}

func followedBy(first iter.Seq[Object], rest []Object) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for _, objects := range [...]iter.Seq[Object]{first, slices.Values(rest)} {
			for o := range objects {
				if !yield(o) {
					return
				}
			}
		}
	}
}

// abridge keeps the first messages. One missing library can cause thousands.
func abridge(messages string) string {
	const most = 30
	lines := strings.Split(strings.TrimSpace(messages), "\n")
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more lines", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

func (d Driver) words(n *needs, objects []string, output string) []string {
	words := append([]string{d.C, "-o", output}, objects...)
	if n.cxx {
		words[0] = d.CXX
	}
	if n.fixedAddress {
		words = append(words, "-no-pie")
	}
	words = append(append(words, d.Flags...), "-lm")
	if n.atomics {
		words = append(words, "-latomic")
	}
	return words
}

func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o777)
}
