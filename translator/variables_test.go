package translator

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var variableDamages = flag.Int("variable-damages", 200, "how many damaged copies of each module with variables to try")

// An optimiser is who has optimised a module, if any has.
type optimiser struct {
	name  string
	flags []string
	Options
}

var (
	byNobody = optimiser{"O0", []string{"-O0"}, Options{Level: Om1}}
	byLLVM   = optimiser{"llvm", []string{"-O2"}, Options{Level: O2, FileType: Assembly}}
	byPasses = optimiser{
		"passes", []string{"-O2", "-Xclang", "-disable-llvm-passes"}, Options{Level: O2, Passes: "default"},
	}
)

// TestVariablesInGDB stops each program of testdata/variables under gdb. A line of its script that has "=>" gives what
// the command must print. With "~>", any part of that may be optimized out, unless the program is unoptimised.
func TestVariablesInGDB(t *testing.T) {
	check := func(source string, version int, target string, o optimiser) {
		t.Run(fmt.Sprint(source, "/clang", version, "/", target, "/", o.name), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("testdata/variables", source)
			script := readText(t, strings.TrimSuffix(path, filepath.Ext(path))+".gdb")
			checkSession(t, target, buildForGDB(t, path, version, target, o), script, o.name != byNobody.name)
		})
	}
	for _, o := range []optimiser{byNobody, byLLVM, byPasses} {
		for target := range triples {
			check("values.c", 19, target, o)
		}
	}
	// Up to LLVM 18 variables have calls for records, and from 21 on types have nodes for sizes.
	check("values.c", 14, "x8664", byLLVM)
	check("classes.cpp", 14, "x8664", byNobody)
	check("classes.cpp", 22, "x8664", byPasses)
}

func TestDamagedVariablesAreNeverAnInternalError(t *testing.T) {
	for source, o := range map[string]optimiser{"values.c": byLLVM, "classes.cpp": byPasses} {
		module := o.module(t, filepath.Join("testdata/variables", source), 19, "x8664")
		random := rand.New(rand.NewPCG(3, 4))
		o.Threads, o.FileType = 1, Object
		for i := range *variableDamages {
			_ = translateDamaged(t, flipBits(random, module, 1+i%3), o.Options) // most are refused
		}
	}
}

func (o optimiser) module(t *testing.T, path string, version int, target string) []byte {
	clang := []string{fmt.Sprint("clang-", version), "--target=" + triples[target], "-g", "-c", "-emit-llvm", "-o", "-"}
	return command(t, nil, slices.Concat(clang, o.flags, []string{path})...)
}

func buildForGDB(t *testing.T, path string, version int, target string, o optimiser) (exe string) {
	o.Target = target
	object := translate(t, o.module(t, path, version, target), o.Options)
	if o.FileType == Assembly {
		object = assembleText(t, target, object)
	}
	command(t, object, "llvm-dwarfdump-22", "--verify", "-")
	exe = filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(exe+".o", object, 0o666); err != nil {
		t.Fatal(err)
	}
	link := []string{"clang-19", "--target=" + triples[target], "-fuse-ld=lld", exe + ".o", "-o", exe, "-static"}
	if filepath.Ext(path) == ".cpp" {
		link[len(link)-1] = "-lstdc++"
	}
	command(t, nil, link...)
	return exe
}

// startUnderGDB gives the command that leaves a program stopped before main.
func startUnderGDB(t *testing.T, target, exe string) string {
	if emulators[target] == nil {
		return "starti"
	}
	// The path of a socket has at most 107 bytes.
	socket := filepath.Join(filepath.Dir(filepath.Dir(exe)), "s")
	qemu := exec.CommandContext(t.Context(), emulators[target][0], "-g", socket, exe)
	if err := qemu.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = qemu.Wait() }) // the context kills it
	for range 6000 {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return "target remote " + socket
}

var expectation = regexp.MustCompile(`^(.*) ([=~])> (.*)$`)

func checkSession(t *testing.T, target, exe, script string, isOptimised bool) {
	const separator = "\n@@\n"
	args := []string{"-batch", "-nx", "-iex", "set debug-file-directory", exe, "-ex", "set print address off"}
	args = append(args, "-ex", "set print symbol off", "-ex", startUnderGDB(t, target, exe))
	lines := strings.Split(strings.TrimSpace(script), "\n")
	for _, line := range lines {
		args = append(args, "-ex", `echo \n@@\n`, "-ex", expectation.ReplaceAllString(line, "$1"))
	}
	output, err := exec.Command("gdb-multiarch", append(args, "-ex", `echo \n@@\n`)...).CombinedOutput()
	answers := strings.Split(string(output), separator)
	if len(answers) != len(lines)+2 {
		t.Fatalf("gdb: %v\n%s", err, output)
	}
	for i, line := range lines {
		match := expectation.FindStringSubmatch(line)
		got := strings.Join(strings.Fields(answers[i+1]), " ")
		if match == nil || got == match[3] {
			continue
		}
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(got), "<optimized out>", ".+") + "$"
		if !isOptimised || match[2] == "=" || !regexp.MustCompile(pattern).MatchString(match[3]) {
			t.Errorf("line %d: %s gives %s, not %s", i+1, match[1], got, match[3])
		}
	}
}
