package proof

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/sz/proof/internal/rig"
	"example.com/sz/proof/internal/testprog"
)

// TestLines checks that each call has the source lines and inlined frames that it has in llc's build.
//
// With -passes, llc gets unoptimised IR too, and inlines nothing. The whole stack is then compared, as one list of
// frames, so each that our inliner makes must say what a real one does.
func TestLines(t *testing.T) { onTargets(t, proveLines) }

func proveLines(t *testing.T, target rig.Target) {
	root, err := filepath.Abs("testdata/lines")
	if err != nil {
		t.Fatal(err)
	}
	var chosen []build
	for _, language := range []string{"c", "cpp"} {
		var builds []build
		for _, v := range versions {
			for _, flags := range [][]string{{"-O0", "-g"}, {"-O2", "-g"}, {"-O2", "-g1"}} {
				// Under -g1 an inlined frame has no mangled name, while a real one has its symbol.
				if *passes != "" && language == "cpp" && flags[1] == "-g1" {
					continue
				}
				// GNU's addr2line misreads llc's DWARF 5.
				flags = append([]string{flags[0], "-gdwarf-4"}, flags[1:]...)
				p := wholeProgram(t, target, filepath.Join(root, language), v, flags)
				if *passes != "" {
					flags = append(unoptimised(flags), "-fno-optimize-sibling-calls", "-fasynchronous-unwind-tables")
					name := p.Name
					p = wholeProgram(t, target, filepath.Join(root, language), v, flags)
					p.Name = name
				}
				builds = append(builds, throughFiletypes(withProbe(t, p, root))...)
			}
		}
		chosen = append(chosen, choose(target, builds, 2, buildName)...)
	}
	// Rust's library is installed only for the host.
	if target.Name == "x8664" {
		var builds []build
		for _, level := range []string{"1", "3"} {
			builds = append(builds, throughFiletypes(withProbe(t, rustLines(t, target, root, level), root))...)
		}
		chosen = append(chosen, choose(target, builds, 1, buildName)...)
	}
	proveBuilds(t, target, "lines", chosen)
}

func rustLines(t *testing.T, target rig.Target, root, level string) testprog.Program {
	source := filepath.Join(root, "rust/main.rs")
	flags := unoptimisedRust("--edition=2021", "--emit=llvm-bc", "-Cpanic=abort", "-Cforce-unwind-tables", "-g")
	flags = append(flags, "-Copt-level="+level)
	return testprog.Program{
		Name:    "rust/opt-level=" + level,
		Key:     []any{rustVersion(t), flags, readFile(t, source)},
		Target:  target.Static(),
		LLC:     rig.LLC{LLVM: 22, Level: "-O2"},
		Seconds: 5,
		// Unoptimised, it refers to the library for panics that never happen.
		LinkFlags: []string{"-Wl,--unresolved-symbols=ignore-all"},
		Emit: func(dir string) error {
			return rig.Run(dir, append([]string{"rustc", source}, flags...)...)
		},
	}
}

// withProbe adds the function that prints its callers' addresses, and observes where those are in the source.
func withProbe(t *testing.T, p testprog.Program, root string) testprog.Program {
	peer := filepath.Join(root, "peer.c")
	emit := p.Emit
	var flags []string
	if *passes != "" {
		flags = []string{"-DWHOLE_STACK"}
	}
	p.Key = append(p.Key, readFile(t, peer), flags)
	p.Emit = func(dir string) error {
		if err := testprog.Clang(dir, p.Target, p.LLC.LLVM, flags, peer); err != nil {
			return err
		}
		return emit(dir)
	}
	p.EmitUnoptimised = nil
	p.Observe = func(dir string) (string, error) { return symbolizeProbes(dir, p.Target) }
	return p
}

// symbolizeProbes runs the program, and asks LLVM's reader and GNU's about each address that it prints.
func symbolizeProbes(dir string, target rig.Target) (string, error) {
	if report, _, err := (rig.Command{Dir: dir, Args: verifyDWARF(dir)}).Run(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, rig.Clip(report, 30))
	}
	addresses, err := probedAddresses(dir, target)
	if err != nil {
		return "", err
	}
	var all string
	for _, reader := range [][]string{
		{rig.LLVM(22).Tool("llvm-symbolizer"), "--obj=program"},
		{"addr2line", "--functions", "--inlines", "--exe=program"},
	} {
		places, _, err := rig.Command{Dir: dir, Args: slices.Concat(reader, addresses)}.Run()
		if err != nil {
			return "", err
		}
		if *passes != "" {
			places = strings.ReplaceAll(places, "\n\n", "\n")
		}
		all += places
	}
	if !strings.Contains(all, "main.") || strings.Contains(all, "??") {
		return "", fmt.Errorf("an address has no line:\n%s", all)
	}
	// From LLVM 22 on, llc names a destructor as its declaration does, and we as its symbol does.
	return strings.ReplaceAll(all, "D4Ev", "D2Ev"), nil
}

// verifyDWARF is the command that checks the objects in dir.
func verifyDWARF(dir string) []string {
	objects, _ := filepath.Glob(filepath.Join(dir, "*.o")) // The pattern is valid.
	return append([]string{rig.LLVM(22).Tool("llvm-dwarfdump"), "--verify"}, objects...)
}

func probedAddresses(dir string, target rig.Target) (addresses []string, err error) {
	output, _, err := rig.Command{Dir: dir, Args: target.Run("./program"), Seconds: 5}.Run()
	if err != nil {
		return nil, err
	}
	program, err := elf.Open(filepath.Join(dir, "program"))
	if err != nil {
		return nil, err
	}
	defer program.Close()
	symbols, err := program.Symbols()
	if err != nil {
		return nil, err
	}
	main := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" })]
	for line := range strings.FieldsSeq(output) {
		distance, err := strconv.ParseInt(line, 10, 64)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, fmt.Sprintf("%#x", main.Value+uint64(distance)))
	}
	return addresses, nil
}
