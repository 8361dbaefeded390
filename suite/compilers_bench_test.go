package suite

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

var (
	rivals    = flag.String("rivals", "szcc -O2,clang-19 -O1,gcc-12 -O1", "those to set beside clang's -O0 and -O2")
	runs      = flag.Int("runs", 5, "how often to run each compiler's executable")
	programIn = flag.String("manifest", "", "a manifest whose programs take the place of the nine")
)

// The compilers that the others are measured against, for compile time and for run time.
const (
	quickest = iota
	fastest
)

// BenchmarkWholeCompile compiles each program from source with each compiler, file by file and by turns, and then runs
// the executables by turns. It reports processor times: of compiling over that of clang -O0, and the median of running
// over that of clang -O2's code.
func BenchmarkWholeCompile(b *testing.B) {
	bin := cmdtest.Install(b, "./cmd/szcc", "./cmd/szc++")
	b.Setenv("SZ_LLVM", "19")
	specs := append([]string{"clang-19 -O0", "clang-19 -O2"}, strings.Split(*rivals, ",")...)
	compiling, running := make([][]float64, len(specs)), make([][]float64, len(specs))
	for _, p := range chosenPrograms(b) {
		compileTimes, executables := compileByTurns(b, p, bin, specs)
		runTimes := runByTurns(b, p, executables)
		line := fmt.Sprintf("%-8s", p.Name)
		for i, spec := range specs {
			compiling[i] = append(compiling[i], float64(compileTimes[i])/float64(compileTimes[quickest]))
			running[i] = append(running[i], float64(runTimes[i])/float64(runTimes[fastest]))
			line += fmt.Sprintf("  %s: %.2f s, %.3f s", spec, compileTimes[i].Seconds(), runTimes[i].Seconds())
		}
		fmt.Println(line)
	}
	b.ReportMetric(0, "ns/op")
	for i, spec := range specs {
		name := strings.ReplaceAll(spec, " ", "")
		b.ReportMetric(geometricMean(compiling[i]), name+"/compile")
		b.ReportMetric(geometricMean(running[i]), name+"/run")
	}
}

func chosenPrograms(b *testing.B) []*manifest.Program {
	if *programIn == "" {
		return builtin(b, strings.Fields(strings.TrimSuffix(*programs, "all"))...)
	}
	store, err := manifest.OpenStore("", nil)
	check(b, err)
	all, err := manifest.Load(*programIn, store)
	check(b, err)
	return all
}

func compileByTurns(b *testing.B, p *manifest.Program, bin string, specs []string) ([]time.Duration, []string) {
	options, err := p.Options(b.Context(), build.Options{})
	check(b, err)
	compileFlags, err := shell.Split("cflags", options.CFlags)
	check(b, err)
	linkFlags, err := shell.Split("ldflags", options.Link.Flags)
	check(b, err)
	dir := b.TempDir()
	times := make([]time.Duration, len(specs))
	objects := make([][]string, len(specs))
	for n, source := range options.Inputs.Files {
		for i, spec := range specs {
			command := strings.Fields(spec)
			if command[0] == "szcc" {
				command = slices.Concat([]string{filepath.Join(bin, "szcc"), "-fsz-threads=1"}, command[1:])
			}
			object := filepath.Join(dir, fmt.Sprintf("%d-%d.o", i, n))
			times[i] += processorTime(b, slices.Concat(command, compileFlags, []string{"-c", source, "-o", object})...)
			objects[i] = append(objects[i], object)
		}
	}
	var executables []string
	for i := range specs {
		executables = append(executables, filepath.Join(dir, fmt.Sprint(p.Name, i)))
		run(b, slices.Concat([]string{"clang++-19", "-o", executables[i]}, objects[i], linkFlags)...)
	}
	return times, executables
}

// runByTurns checks each run's output. The code of -O0 is slow and nothing is measured against it, so it runs once.
func runByTurns(b *testing.B, p *manifest.Program, executables []string) []time.Duration {
	reference := filepath.Join(b.TempDir(), "reference")
	if !p.HasVerdict() {
		record, err := p.Record(b.Context(), reference)
		check(b, err)
		timeScript(b, record, executables[fastest])
	}
	test, err := p.Check(b.Context(), reference)
	check(b, err)
	times := make([][]time.Duration, len(executables))
	for round := range *runs {
		for i, executable := range executables {
			if i != quickest || round == 0 {
				times[i] = append(times[i], timeScript(b, test, executable))
			}
		}
	}
	var medians []time.Duration
	for _, each := range times {
		slices.Sort(each)
		medians = append(medians, each[len(each)/2])
	}
	return medians
}

// timeScript runs a shell command in which {} stands for an executable.
func timeScript(b *testing.B, command, executable string) time.Duration {
	command = strings.ReplaceAll(command, "{}", shell.Join(executable))
	return processorTime(b, "env", "TMPDIR="+b.TempDir(), "sh", "-c", command)
}

// processorTime runs a command, and counts its children's time too.
func processorTime(b *testing.B, command ...string) time.Duration {
	cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
