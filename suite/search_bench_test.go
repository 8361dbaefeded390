package suite

import (
	"bytes"
	_ "embed" // for the template
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

// BenchmarkProbe makes the same hybrids of sqlite by patching, and by weakening with objcopy and
// linking again. Neither is run. Relinking needs the statics to be global, and that step is not timed.
func BenchmarkProbe(b *testing.B) {
	dir := b.TempDir()
	bitcode := module(b, "x8664", "sqlite")
	path := func(name string) string { return filepath.Join(dir, name) }
	llcFlags := []string{"-relocation-model=pic", "-function-sections", "-data-sections", "-filetype=obj"}
	objects := map[string][]byte{}
	for side, level := range map[string]string{"good": "-O1", "bad": "-O0"} {
		objects[side] = run(b, slices.Concat([]string{"llc-19", level}, llcFlags, []string{bitcode, "-o", "-"})...)
		check(b, os.WriteFile(path(side+".o"), objects[side], 0o666))
	}
	unit := hybrid.Unit{Name: "sqlite", Good: objects["good"], Bad: objects["bad"], SameIR: true}
	program, err := hybrid.Pair([]hybrid.Unit{unit})
	check(b, err)
	board, err := program.LinkSwitchboard(b.Context(), hybrid.Driver{C: "clang-19"}, path("patched"))
	check(b, err)
	functions, _ := selection.Partition(program.Items())
	for side := range objects {
		run(b, "objcopy", "--wildcard", "--globalize-symbol=[a-zA-Z_]*", path(side+".o"))
	}

	var patching, relinking time.Duration
	random := rand.New(rand.NewPCG(*seed, 0))
	for b.Loop() {
		bad := random.Perm(len(functions))[:len(functions)/2]
		losers := ""
		for _, i := range bad {
			losers += functions[i].Symbol + "\n"
		}
		start := time.Now()
		check(b, board.Select(bad))
		patching += time.Since(start)

		// The bad side is all weak and comes first, so it wins where the good side is weak too.
		start = time.Now()
		check(b, os.WriteFile(path("losers"), []byte(losers), 0o666))
		run(b, "objcopy", "--weaken-symbols", path("losers"), path("good.o"), path("weak-good.o"))
		run(b, "objcopy", "--weaken", path("bad.o"), path("weak-bad.o"))
		run(b, "clang-19", path("weak-bad.o"), path("weak-good.o"), "-lm", "-o", path("linked"))
		relinking += time.Since(start)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(patching.Seconds()*1e3/float64(b.N), "ms/patch")
	b.ReportMetric(relinking.Seconds()*1e3/float64(b.N), "ms/relink")
	b.ReportMetric(float64(relinking)/float64(patching), "x-cheaper")
}

// BenchmarkLargeProgram bisects 100,000 functions, all of which differ between the sides. It reports
// the processor time and the peak memory of szbisect itself, without compilers, linker and test.
func BenchmarkLargeProgram(b *testing.B) {
	const functions = 100_000
	const culprit = "f7777"
	bin := cmdtest.Install(b)
	for _, files := range []int{1, 100} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			faulty := shell.Join("plugin:"+filepath.Join(bin, "faulty"), "-in", culprit, "llc-19", "-O0")
			args := []string{
				"-llvm", "19",
				"-ldflags", "-fuse-ld=lld",
				"-cache", b.TempDir(),
				"-good", "sz -Om1",
				"-bad", faulty,
			}
			args = append(args, generate(b, functions, files)...)
			for b.Loop() {
				var output bytes.Buffer
				cmd := exec.Command(filepath.Join(bin, "szbisect"), args...)
				cmd.Stdout, cmd.Stderr = &output, &output
				check(b, cmd.Start())
				seconds, megabytes := watch(b, cmd.Process.Pid)
				err := cmd.Wait()
				if err != nil || !strings.Contains(output.String(), "culprit: "+culprit+" ") {
					b.Fatalf("%v\n%s", err, &output)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds, "own-s")
				b.ReportMetric(megabytes, "own-MB")
			}
		})
	}
}

// generate writes the modules of a program, and returns their paths. Its main calls a driver for each
// hundred functions, which calls those. Half of the functions are static.
func generate(b *testing.B, functions, files int) []string {
	const batch = 100
	const header = "target triple = \"x86_64-pc-linux-gnu\"\n"
	dir := b.TempDir()
	var paths []string
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		check(b, os.WriteFile(path, []byte(header+text), 0o666))
		paths = append(paths, path)
	}

	var declarations, calls strings.Builder
	for file := range files {
		var text strings.Builder
		text.WriteString("@sum = internal global i32 0\n")
		start, end := file*functions/files, (file+1)*functions/files
		for first := start; first < end; first += batch {
			writeBatch(&text, first, batch)
			fmt.Fprintf(&declarations, "declare void @batch%d(i32)\n", first)
			fmt.Fprintf(&calls, " call void @batch%d(i32 1)\n", first)
		}
		write(fmt.Sprint(file, ".ll"), text.String())
	}
	write("main.ll", declarations.String()+define("i32 @main()", calls.String()+" ret i32 0\n"))
	return paths
}

// functionTemplate is a format that takes a function's linkage and its number.
//
//go:embed testdata/function.ll.tmpl
var functionTemplate string

// writeBatch writes some functions, and the driver that calls them.
func writeBatch(text *strings.Builder, first, count int) {
	var calls strings.Builder
	for i := first; i < first+count; i++ {
		linkage := ""
		if i%2 == 0 {
			linkage = "internal"
		}
		fmt.Fprintf(text, functionTemplate, linkage, i)
		fmt.Fprintf(&calls, " call void @f%d(i32 %%x)\n", i)
	}
	signature := fmt.Sprintf("void @batch%d(i32 %%x)", first)
	text.WriteString(define(signature, calls.String()+" ret void\n"))
}

func define(signature, body string) string { return "define " + signature + " {\n" + body + "}\n" }

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watch polls /proc until a process ends, and returns its processor time and peak memory. The figures
// from wait would include its children.
func watch(b *testing.B, pid int) (seconds, megabytes float64) {
	for {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		check(b, err)
		match := peakMemory.FindSubmatch(status)
		if match == nil {
			break // it is a zombie
		}
		kilobytes, _ := strconv.Atoi(string(match[1]))
		megabytes = float64(kilobytes) * 1024 / 1e6
		time.Sleep(20 * time.Millisecond)
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	check(b, err)
	const userTime, systemTime = 13, 14 // indices of fields
	const ticksPerSecond = 100
	fields := strings.Fields(string(stat))
	user, _ := strconv.Atoi(fields[userTime])
	system, _ := strconv.Atoi(fields[systemTime])
	return float64(user+system) / ticksPerSecond, megabytes
}
