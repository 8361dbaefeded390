package suite

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/cli"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/testutil/cmdtest"
)

// BenchmarkProbe makes the same hybrids of sqlite by patching, and by weakening with objcopy and
// linking again. Neither is run. The peer's statics are made global beforehand, free of charge.
func BenchmarkProbe(b *testing.B) {
	dir, bitcode := b.TempDir(), module(b, "x8664", "sqlite")
	path := func(name string) string { return filepath.Join(dir, name) }
	objects := map[string][]byte{}
	for side, level := range map[string]string{"good": "-O1", "bad": "-O0"} {
		objects[side] = run(b, "llc-19", level, "-relocation-model=pic", "-function-sections", "-data-sections", "-filetype=obj", bitcode, "-o", "-")
		check(b, os.WriteFile(path(side+".o"), objects[side], 0o666))
	}
	program, err := hybrid.Pair([]hybrid.Unit{{Name: "sqlite", Good: objects["good"], Bad: objects["bad"]}})
	check(b, err)
	board, err := program.LinkSwitchboard(b.Context(), hybrid.Driver{C: "clang-19"}, path("patched"))
	check(b, err)
	functions, _ := selection.Split(program.Items())
	for side := range objects {
		run(b, "objcopy", "--wildcard", "--globalize-symbol=[a-zA-Z_]*", path(side+".o"))
	}

	var patching, relinking time.Duration
	random := rand.New(rand.NewPCG(*seed, 0))
	for b.Loop() {
		bad, losers := random.Perm(len(functions))[:len(functions)/2], ""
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
	const functions, culprit = 100_000, "f7777"
	bin := cmdtest.Install(b)
	for _, files := range []int{1, 100} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			faulty := cli.Join("plugin:"+filepath.Join(bin, "faulty"), "-in", culprit, "llc-19", "-O0")
			args := append([]string{"-llvm", "19", "-ldflags", "-fuse-ld=lld", "-cache", b.TempDir(), "-good", "sz -Om1", "-bad", faulty}, generate(b, functions, files)...)
			for b.Loop() {
				var output bytes.Buffer
				cmd := exec.Command(filepath.Join(bin, "szbisect"), args...)
				cmd.Stdout, cmd.Stderr = &output, &output
				check(b, cmd.Start())
				seconds, megabytes := watch(b, cmd.Process.Pid)
				if err := cmd.Wait(); err != nil || !strings.Contains(output.String(), "culprit: "+culprit+" ") {
					b.Fatalf("%v\n%s", err, &output)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds, "own-s")
				b.ReportMetric(megabytes, "own-MB")
			}
		})
	}
}

// generate writes modules in which main calls every function, half of them static, through
// a driver for each hundred.
func generate(b *testing.B, functions, files int) (paths []string) {
	const batch = 100
	dir := b.TempDir()
	var declarations, calls bytes.Buffer
	for file := range files {
		var text bytes.Buffer
		fmt.Fprintf(&text, "target triple = \"x86_64-pc-linux-gnu\"\n@sum = internal global i32 0\n")
		for first := file * functions / files; first < (file+1)*functions/files; first += batch {
			var body bytes.Buffer
			for i := first; i < first+batch; i++ {
				fmt.Fprintf(&text, "define %s void @f%d(i32 %%x) uwtable {\n %%a = load i32, ptr @sum\n %%b = mul i32 %%a, %[2]d\n"+
					" %%c = add i32 %%b, %%x\n store i32 %%c, ptr @sum\n ret void\n}\n", []string{"internal", ""}[i%2], i)
				fmt.Fprintf(&body, " call void @f%d(i32 %%x)\n", i)
			}
			fmt.Fprintf(&text, "define void @batch%d(i32 %%x) {\n%s ret void\n}\n", first, &body)
			fmt.Fprintf(&declarations, "declare void @batch%d(i32)\n", first)
			fmt.Fprintf(&calls, " call void @batch%d(i32 1)\n", first)
		}
		paths = append(paths, filepath.Join(dir, fmt.Sprint(file, ".ll")))
		check(b, os.WriteFile(paths[file], text.Bytes(), 0o666))
	}
	main := fmt.Appendf(nil, "target triple = \"x86_64-pc-linux-gnu\"\n%sdefine i32 @main() {\n%s ret i32 0\n}\n", &declarations, &calls)
	check(b, os.WriteFile(filepath.Join(dir, "main.ll"), main, 0o666))
	return append(paths, filepath.Join(dir, "main.ll"))
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watch reads /proc until a process ends. What wait reports would include its children.
func watch(b *testing.B, pid int) (seconds, megabytes float64) {
	for {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		check(b, err)
		match := peakMemory.FindSubmatch(status)
		if match == nil {
			break
		}
		kilobytes, _ := strconv.Atoi(string(match[1]))
		megabytes = float64(kilobytes) * 1024 / 1e6
		time.Sleep(20 * time.Millisecond)
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	check(b, err)
	const userTime, systemTime, ticksPerSecond = 13, 14, 100
	fields := strings.Fields(string(stat))
	user, _ := strconv.Atoi(fields[userTime])
	system, _ := strconv.Atoi(fields[systemTime])
	return float64(user+system) / ticksPerSecond, megabytes
}
