package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// build is one way to build a program of ours.
type build struct {
	testprog.Program
	filetype string
}

func buildName(b build) string { return b.Name }

func proveBuilds(t *testing.T, target rig.Target, name string, builds []build) {
	p := proof[build]{name: name, prepare: prepareBuild, check: checkBuild}
	p.run(t, target, builds)
}

func prepareBuild(b build) error { return prepareProgram(b.Program) }

func checkBuild(b build, szc rig.Szc) []rig.Result {
	result := b.Check(szc, b.filetype)
	if result.Verdict == rig.NoVerdict {
		// These programs are written to work, so none may be left out silently.
		result.Verdict = rig.Failed
		result.Detail = "with LLVM alone: " + result.Detail
	}
	return []rig.Result{result}
}

// throughFiletypes returns a build for each of szc's file types.
func throughFiletypes(p testprog.Program) []build {
	var builds []build
	for _, filetype := range []string{"obj", "asm", "iasm"} {
		b := build{p, filetype}
		b.Name += "/" + filetype
		builds = append(builds, b)
	}
	return builds
}

// TestPrograms builds each directory of testdata/programs in every way.
func TestPrograms(t *testing.T) { onTargets(t, provePrograms) }

func provePrograms(t *testing.T, target rig.Target) {
	root, err := filepath.Abs("testdata/programs")
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	var chosen []build
	for _, entry := range entries {
		var builds []build
		for _, v := range versions {
			if !isProgramFor(entry.Name(), target, v) {
				continue
			}
			for _, flags := range [][]string{{"-O0"}, {"-O0", "-g"}, {"-O2"}, {"-O2", "-g"}, {"-O2", "-fno-pic"}} {
				p := wholeProgram(t, target, filepath.Join(root, entry.Name()), v, flags)
				builds = append(builds, throughFiletypes(p)...)
			}
		}
		chosen = append(chosen, choose(target, builds, 1, buildName)...)
	}
	proveBuilds(t, target, "programs", chosen)
}

// isProgramFor reports whether a program can be built. One whose name is NAME-MACHINE is only for that machine.
func isProgramFor(name string, target rig.Target, v rig.LLVM) bool {
	_, machine, _ := strings.Cut(name, "-")
	// On AArch64, llc 14 neither probes the stack nor describes each step of a prologue.
	isBeyondLLC := target.IsAArch64() && v == 14 && (name == "probes" || name == "backtrace")
	return strings.HasPrefix(target.Name, machine) && !isBeyondLLC
}

// needsTwin reports whether llc cannot build a program as it should be. On ARM32 and MIPS it neither probes the stack,
// nor describes each step of a prologue, nor takes musttail. And on MIPS no library has llc 14's wide atomics.
func needsTwin(name string, target rig.Target, v rig.LLVM) bool {
	isBeyondLLC := name == "probes" || name == "backtrace" || name == "musttail"
	return target.IsEmbedded() && isBeyondLLC || target.IsMIPS() && name == "atomics" && v == 14
}

// programFlags are for the programs that need more than the level.
var programFlags = map[string][]string{
	"branches-aarch64": {"-mbranch-protection=standard"},
	"exceptions":       {"-fexceptions"},
	"neon-arm32":       {"-mcpu=cortex-a15", "-mfpu=neon-vfpv4"},
	"profile-arm32":    {"-pg", "-meabi", "gnu"},
	"probes":           {"-fstack-clash-protection"},
	"protector":        {"-fstack-protector-strong"},
}

// wholeProgram describes the program in dir, built by one clang. The first flag is the level.
func wholeProgram(t *testing.T, target rig.Target, dir string, v rig.LLVM, flags []string) testprog.Program {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	name := filepath.Base(dir)
	if name == "neon-arm32" {
		target = target.WithNEON()
	}
	p := testprog.Program{
		Name:      fmt.Sprintf("%s/clang%d/%s", name, v, strings.Join(flags, "")[1:]),
		Target:    target.Dynamic(),
		LLC:       rig.LLC{LLVM: v, Level: flags[0]},
		LinkFlags: []string{"--driver-mode=g++", "-pthread"},
		Seconds:   5,
	}
	// For MIPS, llc 14 writes unwind tables with absolute addresses.
	if slices.Contains(flags, "-fno-pic") || target.IsMIPS() && v == 14 {
		p.Target = target.Static()
	}
	if needsTwin(name, target, v) {
		twin := wholeProgram(t, rig.Targets["x8664"], dir, v, flags)
		p.Twin = &twin
	}
	flags = slices.Concat(flags, programFlags[name], []string{"-w"})
	p.Key = []any{flags}
	var c, cpp []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		p.Key = append(p.Key, entry.Name(), readFile(t, path))
		switch filepath.Ext(path) {
		case ".c":
			c = append(c, path)
		case ".cpp":
			cpp = append(cpp, path)
		}
	}
	emit := func(dir string, flags []string) error {
		if err := testprog.Clang(dir, target, v, flags, c...); err != nil {
			return err
		}
		// C++14 is the last standard with exception specifications, which give landing pads filters.
		cppFlags := slices.Concat(flags, []string{"-std=c++14"})
		return testprog.Clang(dir, target, v, cppFlags, cpp...)
	}
	p.Emit = func(dir string) error { return emit(dir, flags) }
	p.EmitUnoptimised = func(dir string) error { return emit(dir, unoptimised(flags)) }
	if name == "backtrace" {
		p.Observe = func(dir string) (string, error) { return backtraces(dir, target) }
	}
	return p
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// debugger is the command that starts ./program, and runs the file "script" on it.
func debugger(target rig.Target) []string {
	const options = `-nx -batch -iex 'set debuginfod enabled off' ./program`
	if target.Emulator == nil {
		return []string{"sh", "-c", "gdb " + options + " -ex starti -x script"}
	}
	script := `"$@" -g socket ./program & until [ -S socket ] || ! kill -0 $!; do sleep 0.1; done; ` +
		"gdb-multiarch " + options + " -ex 'set sysroot " + target.Sysroot + "'" +
		" -ex 'target remote socket' -x script -ex kill"
	return slices.Concat([]string{"sh", "-c", script, "sh"}, target.Emulator)
}

var gdbFrame = regexp.MustCompile(`(?m)^#(\d+) +(?:0x\w+ in )?(\S+) \(`)

// backtraces lists the call stacks that gdb sees while it steps through every instruction from
// one call to its return: a profiler can stop in a prologue or an epilogue too.
func backtraces(dir string, target rig.Target) (string, error) {
	const script = `break *variable_frame
continue
up-silently
set $return = $pc
down-silently
while $pc != $return
bt
stepi
end
`
	if err := rig.Write(dir, "script", script); err != nil {
		return "", err
	}
	// With debug information, llc's build would show inlined frames too.
	if err := rig.Run(dir, rig.LLVM(19).Tool("llvm-objcopy"), "--strip-debug", "program"); err != nil {
		return "", err
	}
	output, _, err := rig.Command{Dir: dir, Args: debugger(target)}.Run()
	var stacks []string
	for _, frame := range gdbFrame.FindAllStringSubmatch(output, -1) {
		depth, function := frame[1], frame[2]
		if depth == "0" {
			stacks = append(stacks, "")
		}
		stacks[len(stacks)-1] += function + " "
	}
	stacks = slices.Compact(stacks)
	if len(stacks) == 0 || !strings.HasSuffix(stacks[0], "recursive main ") {
		return "", fmt.Errorf("gdb does not see main: %q, %w", stacks, err)
	}
	return strings.Join(stacks, "\n"), err
}
