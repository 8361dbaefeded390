package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/hybrid"
)

// compiler is a program that has been found and identified.
type compiler struct {
	command []string
	family  family
	// version is clang's major one.
	version int
	// key changes whenever the program does.
	key string
	// refused holds the flags, of ours or of a compile database, that it does not know.
	refused sync.Map
}

type family uint8

const (
	other family = iota
	gcc
	clang
)

// driverNames are the names of C drivers, each with its C++ driver.
var driverNames = [][2]string{{"clang", "clang++"}, {"gcc", "g++"}, {"cc", "c++"}}

var driverName = regexp.MustCompile(`^((?:.*[/-])?)(clang\+\+|clang|gcc|g\+\+|cc|c\+\+)((?:-[\d.]+)?)$`)

// findDriver returns the path of a program or, if it is a compiler with a sibling for the
// language, of that. Bare names of LLVM's tools resolve to the version in use, and gcc's to the
// cross compiler for the target.
func (b *Build) findDriver(name string, l language) (string, error) {
	find := func(name string) (string, error) {
		lookUp := exec.LookPath
		if slices.Contains([]string{"clang", "clang++", "llvm-as", "llvm-dis", "llvm-link"}, name) {
			lookUp = b.LLVM.Find
		}
		path, err := lookUp(name)
		if err != nil {
			return "", err
		}
		return filepath.Abs(path) // it may run in another directory
	}
	if parts := driverName.FindStringSubmatch(name); parts != nil {
		names := driverNames[slices.IndexFunc(driverNames, func(pair [2]string) bool { return slices.Contains(pair[:], parts[2]) })]
		sibling := names[c]
		if l == cxx {
			sibling = names[cxx]
		}
		if parts[1] == "" && names[c] != "clang" && b.Target.Cross() {
			gnu := map[bool]string{false: "-gcc", true: "-g++"}[l == cxx]
			if path, err := find(b.Target.Triple + gnu + parts[3]); err == nil {
				return path, nil
			}
		}
		if path, err := find(parts[1] + sibling + parts[3]); err == nil {
			return path, nil
		}
	}
	return find(name)
}

// compiler returns the program that a command stands for in a language.
func (b *Build) compiler(ctx context.Context, command []string, l language) (*compiler, error) {
	identify := func() (*compiler, error) {
		cc := &compiler{command: slices.Clone(command)}
		var parts []string
		for i, word := range command {
			path, err := b.findDriver(word, l)
			if err != nil && i == 0 {
				return nil, err
			}
			if err == nil {
				cc.command[i] = path
			}
			data, _ := os.ReadFile(cc.command[i]) // a launcher's argument need not be a file
			parts = append(parts, cc.command[i], cache.Sum(data))
		}
		// The version is all that shows through a wrapper script, and no version means another family.
		banner, _, _ := cc.run(ctx, "", nil, "--version")
		switch {
		case bytes.Contains(banner, []byte("clang version")):
			cc.family, cc.version = clang, llvm.VersionIn(string(banner))
		case bytes.Contains(banner, []byte("Free Software Foundation")):
			cc.family = gcc
		}
		cc.key = cache.Key(append(parts, string(banner))...)
		return cc, ctx.Err()
	}
	once, _ := b.compilers.LoadOrStore(fmt.Sprint(l == cxx, command), sync.OnceValues(identify))
	return once.(func() (*compiler, error))()
}

// run returns what the program printed. If it fails, the error holds its diagnostics.
func (cc *compiler) run(ctx context.Context, dir string, stdin []byte, args ...string) (stdout []byte, stderr string, err error) {
	var diagnostics strings.Builder
	cmd := exec.CommandContext(ctx, cc.command[0], slices.Concat(cc.command[1:], args)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(stdin), &diagnostics
	cmd.Env = append(cmd.Environ(), "LANGUAGE=C") // we read some of its messages
	// gcc's driver leaves its children running. On SIGTERM, each removes its files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	stdout, err = cmd.Output()
	if err != nil {
		return nil, diagnostics.String(), fmt.Errorf("%s: %w\n%s", filepath.Base(cc.command[0]), err, strings.TrimSpace(diagnostics.String()))
	}
	return stdout, diagnostics.String(), nil
}

// driver returns the way to link a side's objects: with its own compiler, which knows its run-time
// libraries, or else with the clang that made the IR, or else with the system's.
func (b *Build) driver(side *Side, extraFlags ...string) (hybrid.Driver, error) {
	d := hybrid.Driver{C: "cc", CXX: "c++", Command: b.settings.Link, Objects: b.Driver.Objects}
	ldflags, err := cli.Split("ldflags", b.settings.LDFlags)
	if err != nil {
		return d, err
	}
	if d.Command != "" {
		if !strings.Contains(d.Command, "{objects}") || !strings.Contains(d.Command, "{output}") {
			return d, errors.New("-link needs both {objects} and {output}, as in 'cc {objects} -o {output}'")
		}
		if len(ldflags) > 0 {
			return d, errors.New("-link and -ldflags exclude each other: put the flags in the command")
		}
	}
	d.Flags = slices.Concat(b.runtimeFlags(), ldflags, extraFlags)
	name := "clang"
	if side.kind == compilerSide {
		name = side.command[len(side.command)-1]
	}
	if side.kind == tree || !driverName.MatchString(name) {
		if !b.Target.Cross() {
			return d, nil
		}
		name = "clang"
	}
	linksWith := clang
	if !strings.Contains(filepath.Base(name), "clang") {
		linksWith = gcc
		d.Flags = slices.DeleteFunc(d.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--target=") })
	}
	d.Flags = append(b.crossLinkFlags(linksWith, d.Flags), d.Flags...)
	if path, err := b.findDriver(name, c); err == nil {
		d.C = path
	}
	if path, err := b.findDriver(name, cxx); err == nil && path != d.C {
		d.CXX = path
	}
	return d, nil
}
