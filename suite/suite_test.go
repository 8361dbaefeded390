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
	"strings"
	"testing"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/testutil/cmdtest"
)

var (
	programs = flag.String("programs", "", "the programs to build and mix, or 'all' (default: a sample for each target)")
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
					t.Run(spec, func(t *testing.T) { w.testHybrids(t, name, bitcode, spec) })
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
	store, err := manifest.OpenStore("")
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
	s, err := builtin(t, name)[0].Module(t.Context(), config.Settings{Good: *good, Bad: badSpecs()[0], Target: target, LLVM: "19", CFlags: *cflags})
	check(t, err)
	return s.Inputs[0]
}

func try(t testing.TB, command ...string) (stdout []byte, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	stdout, err = cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cli.Join(command...), err, &stderr)
	}
	return stdout, err
}

func run(t testing.TB, command ...string) []byte {
	t.Helper()
	stdout, err := try(t, command...)
	if err != nil {
		t.Fatal(err)
	}
	return stdout
}

func (w workspace) command(name, badSpec string, args ...string) []string {
	return append([]string{filepath.Join(w.bin, name), "-llvm", "19", "-cache", w.cache, "-good", *good, "-bad", badSpec}, args...)
}

// testHybrids runs the plain bad build, and then hybrids with a tenth to nine tenths of it.
func (w workspace) testHybrids(t *testing.T, name, bitcode, spec string) {
	exe := filepath.Join(t.TempDir(), name)
	test, err := builtin(t, name)[0].Check(t.Context(), "")
	check(t, err)
	test = strings.ReplaceAll(test, "{}", cli.Join(exe))
	verify := func(what string, selection ...string) {
		run(t, w.command("szbuild", spec, append(selection, "-o", exe, bitcode)...)...)
		if difference, err := try(t, "env", "TMPDIR="+t.TempDir(), "sh", "-c", test); err != nil {
			t.Fatalf("%s: %v%s\nselection: %s", what, err, difference, cli.Join(selection...))
		}
	}
	verify("the plain build")

	functions := bytes.Count(run(t, w.command("szbuild", spec, "-list", bitcode)...), []byte("\n"))
	random := rand.New(rand.NewPCG(*seed, uint64(functions)<<32|uint64(crc32.ChecksumIEEE([]byte(spec)))))
	for i := range *hybrids {
		var selection []string
		for _, index := range random.Perm(functions)[:functions*(1+random.IntN(9))/10] {
			selection = append(selection, fmt.Sprint("-i=", index))
		}
		verify(fmt.Sprint("hybrid ", i), selection...)
	}
}

// testFaults plants a fault in functions of lua, static and global by turns. Whether a function
// is executed shows in the unmixed bad build, which owes nothing to the mixing or the search.
func (w workspace) testFaults(t *testing.T) {
	bitcode, specs := module(t, "x8664", "lua"), badSpecs()
	byKind := map[string][]string{}
	for line := range strings.Lines(string(run(t, "llvm-nm-19", "--defined-only", "--format=posix", bitcode))) {
		fields := strings.Fields(line)
		byKind[fields[1]] = append(byKind[fields[1]], fields[0])
	}
	for kind, letter := range map[string]string{"static": "t", "global": "T"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			symbols, wanted, executed := byKind[letter], (*faults+1)/2, 0
			for _, i := range rand.New(rand.NewPCG(*seed, 0)).Perm(len(symbols)) {
				if w.findFault(t, bitcode, symbols[i], specs[executed%len(specs)]) {
					executed++
					if executed == wanted {
						break
					}
				}
			}
			if executed < max(wanted, 1) {
				t.Errorf("only %d functions are executed", executed)
			}
			t.Logf("planted faults in %d executed functions of %d", executed, len(symbols))
		})
	}
}

// findFault reports whether the function is executed, and if so checks that szbisect names it.
func (w workspace) findFault(t *testing.T, bitcode, symbol, spec string) bool {
	path := filepath.Join(t.TempDir(), "report.json")
	faulty := cli.Join("plugin:"+filepath.Join(w.bin, "faulty"), "-in", symbol) + " " + spec
	_, runErr := try(t, w.command("szbisect", faulty, "-args", "drivers/brief.lua", "-json", path, bitcode)...)
	var report bisect.Report
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &report) != nil {
		t.Fatal(errors.Join(runErr, err))
	}
	if report.Outcome == bisect.NoFailure && report.Runs == 2 {
		return false
	}
	if c := report.Culprits; runErr != nil || len(c) != 1 || c[0].Kind != bisect.KindFunction || !c[0].Confirmed || c[0].Functions[0].Symbol != symbol {
		t.Errorf("with a fault in %s: %v\n%s", symbol, runErr, data)
	}
	if limit := bits.Len(uint(report.Functions-1)) + 7; report.Runs > limit {
		t.Errorf("%s took %d runs, want at most %d", symbol, report.Runs, limit)
	}
	return true
}
