package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

const programsUsage = "the programs to build and mix, or 'all' (default: a sample for each target)"

var (
	programs = flag.String("programs", "", programsUsage)
	targets  = flag.String("targets", "x8664,x8632", "the targets to build them for, separated by commas")
	cflags   = flag.String("cflags", "", "more of clang's flags for the programs")
	good     = flag.String("good", "llc-19 -O2", "the good side's SPEC")
	bad      = flag.String("bad", "", "the SPEC under test (default: the translator at each level)")
	hybrids  = flag.Int("hybrids", 2, "how many random hybrids to run for each program, target and level")
	faults   = flag.Int("faults", 6, "in how many of lua's executed functions to plant a fault; 0 for every one")
	seed     = flag.Uint64("seed", 1, "the seed for choosing hybrids and faults")
)

// workspace has the commands, and a cache of its own.
type workspace struct{ bin, cache string }

func TestSuite(t *testing.T) {
	w := workspace{bin: cmdtest.Install(t), cache: t.TempDir()}
	for target := range strings.SplitSeq(*targets, ",") {
		for _, name := range programNames(t, target) {
			t.Run("hybrids/"+target+"/"+name, func(t *testing.T) {
				t.Parallel()
				bitcode := module(t, target, name)
				for _, spec := range badSpecs() {
					t.Run(spec, func(t *testing.T) { w.testHybrids(t, target, name, bitcode, spec) })
				}
			})
		}
	}
	t.Run("faults", w.testFaults)
}

func badSpecs() []string {
	if *bad != "" {
		return []string{*bad}
	}
	return []string{"sz -Om1", "sz -O2"}
}

func programNames(t testing.TB, target string) []string {
	switch {
	case *programs == "" && target == "x8664":
		return []string{"bzip2", "lua", "duktape"}
	case *programs == "":
		return []string{"bzip2", "lua"}
	case *programs != "all":
		return strings.Fields(*programs)
	}
	var names []string
	for _, p := range builtin(t) {
		names = append(names, p.Name)
	}
	return names
}

func builtin(t testing.TB, names ...string) []*manifest.Program {
	store, err := manifest.OpenStore("", nil)
	check(t, err)
	all, err := manifest.Builtin(store)
	check(t, err)
	selected, err := manifest.Select(all, names)
	check(t, err)
	return selected
}

// module builds a program's bitcode, which the user's cache keeps between runs.
func module(t testing.TB, target, name string) string {
	t.Helper()
	settings := build.Options{Good: *good, Bad: badSpecs()[0], Target: target, CFlags: *cflags}
	settings.Tools.LLVM = "19"
	s, err := builtin(t, name)[0].Module(t.Context(), settings)
	check(t, err)
	return s.Inputs.Files[0]
}

// try runs a command, and returns its standard output. An error includes its standard error.
func try(t testing.TB, command ...string) (stdout []byte, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	stdout, err = cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", shell.Join(command...), err, &stderr)
	}
	return stdout, err
}

// run is try for a command that must succeed.
func run(t testing.TB, command ...string) []byte {
	t.Helper()
	stdout, err := try(t, command...)
	if err != nil {
		t.Fatal(err)
	}
	return stdout
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomSubset returns the indices of a tenth to nine tenths of some functions.
func randomSubset(random *rand.Rand, functions int) []int {
	order := random.Perm(functions)
	tenths := 1 + random.IntN(9)
	return order[:functions*tenths/10]
}

// blamesOnly reports whether the only culprit is this function, and is confirmed.
func blamesOnly(report bisect.Report, symbol string) bool {
	if len(report.Culprits) != 1 {
		return false
	}
	c := report.Culprits[0]
	return c.Kind == bisect.KindFunction && c.Confirmed && c.Functions[0].Symbol == symbol
}

// command returns the command line of szbuild or szbisect.
func (w workspace) command(name, badSpec string, args ...string) []string {
	common := []string{filepath.Join(w.bin, name), "-llvm", "19", "-cache", w.cache, "-good", *good, "-bad", badSpec}
	return append(common, args...)
}

var emulators = map[string]string{"aarch64": "qemu-aarch64", "arm32": "qemu-arm", "mips32": "qemu-mipsel"}

// testHybrids runs the plain bad build, and then hybrids with a tenth to nine tenths of it.
func (w workspace) testHybrids(t *testing.T, target, name, bitcode, spec string) {
	exe := filepath.Join(t.TempDir(), name)
	test, err := builtin(t, name)[0].Check(t.Context(), "")
	check(t, err)
	command := []string{exe}
	if emulator, ok := emulators[target]; ok {
		command = []string{emulator, exe}
	}
	test = strings.ReplaceAll(test, "{}", shell.Join(command...))
	verify := func(what string, selection ...string) {
		args := slices.Concat(selection, []string{"-o", exe, bitcode})
		run(t, w.command("szbuild", spec, args...)...)
		if difference, err := try(t, "env", "TMPDIR="+t.TempDir(), "sh", "-c", test); err != nil {
			t.Fatalf("%s: %v%s\nselection: %s", what, err, difference, shell.Join(selection...))
		}
	}
	verify("the plain build")

	list := run(t, w.command("szbuild", spec, "-list", bitcode)...)
	functions := bytes.Count(list, []byte("\n"))
	// Each program and SPEC gets other hybrids from the same seed.
	stream := uint64(functions)<<32 | uint64(crc32.ChecksumIEEE([]byte(spec)))
	random := rand.New(rand.NewPCG(*seed, stream))
	for i := range *hybrids {
		var selection []string
		for _, index := range randomSubset(random, functions) {
			selection = append(selection, fmt.Sprint("-i=", index))
		}
		verify(fmt.Sprint("hybrid ", i), selection...)
	}
}

// testFaults plants faults in static and in global functions of lua. The plain bad build shows whether
// a function is executed, so that does not depend on the mixing or the search under test.
func (w workspace) testFaults(t *testing.T) {
	bitcode := module(t, "x8664", "lua")
	table := run(t, "llvm-nm-19", "--defined-only", "--format=posix", bitcode)
	byLetter := map[string][]string{}
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		symbol, letter := fields[0], fields[1]
		byLetter[letter] = append(byLetter[letter], symbol)
	}
	for kind, letter := range map[string]string{"static": "t", "global": "T"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w.testFaultsAmong(t, bitcode, byLetter[letter])
		})
	}
}

// testFaultsAmong tries the functions in random order, until half of -faults have been executed.
func (w workspace) testFaultsAmong(t *testing.T, bitcode string, symbols []string) {
	specs := badSpecs()
	wanted := (*faults + 1) / 2
	executed := 0
	random := rand.New(rand.NewPCG(*seed, 0))
	for _, i := range random.Perm(len(symbols)) {
		isExecuted := w.findFault(t, bitcode, symbols[i], specs[executed%len(specs)])
		if !isExecuted {
			continue
		}
		executed++
		if executed == wanted {
			break
		}
	}
	if executed < max(wanted, 1) {
		t.Errorf("only %d functions are executed", executed)
	}
	t.Logf("planted faults in %d executed functions of %d", executed, len(symbols))
}

// findFault reports whether the function is executed, and if so checks that szbisect names it.
func (w workspace) findFault(t *testing.T, bitcode, symbol, spec string) bool {
	path := filepath.Join(t.TempDir(), "report.json")
	faulty := shell.Join("plugin:"+filepath.Join(w.bin, "faulty"), "-in", symbol) + " " + spec
	_, runErr := try(t, w.command("szbisect", faulty, "-args", "drivers/brief.lua", "-json", path, bitcode)...)
	var report bisect.Report
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		t.Fatal(errors.Join(runErr, err))
	}
	if report.Outcome == bisect.NoFailure && report.Runs == 2 {
		return false
	}
	if runErr != nil || !blamesOnly(report, symbol) {
		t.Errorf("with a fault in %s: %v\n%s", symbol, runErr, data)
	}
	bisections := bits.Len(uint(report.Functions - 1))
	if limit := bisections + 8; report.Runs > limit {
		t.Errorf("%s took %d runs, want at most %d", symbol, report.Runs, limit)
	}
	return true
}
