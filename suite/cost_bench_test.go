package suite

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/testutil/cmdtest"
)

func timed(b *testing.B, command ...string) (time.Duration, []byte) {
	start := time.Now()
	output, err := exec.CommandContext(b.Context(), command[0], command[1:]...).CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", command, err, output)
	}
	return time.Since(start), output
}

var runTime = regexp.MustCompile(`(?m)^szbisect: run \d+: .* in (\S+)`)

// BenchmarkColdSearch finds a fault in zstd with an empty cache. It compares that with the least that any
// search must cost: the project's own two builds, on all cores, and the runs of the test.
func BenchmarkColdSearch(b *testing.B) {
	szbisect := filepath.Join(cmdtest.Install(b), "szbisect")
	p := openZstd(b)
	p.plantZstdFault(b)
	source := filepath.Join(filepath.Dir(p.Inputs.CompDB), "../build/cmake")
	var searching, building, running time.Duration
	runs := 0
	for b.Loop() {
		var tree string
		for _, side := range [][]string{{"gcc-12", "-O1"}, {"clang-19", "-O2"}} {
			tree = b.TempDir()
			run(b, "cmake", "-S", source, "-B", tree, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DZSTD_BUILD_SHARED=OFF",
				"-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_C_COMPILER="+side[0], "-DCMAKE_C_FLAGS_RELEASE="+side[1])
			spent, _ := timed(b, "make", "-C", tree, fmt.Sprint("-j", runtime.NumCPU()), "zstd")
			building += spent
		}
		spent, log := timed(b, szbisect, "-cache", b.TempDir(), "-good", "gcc-12 -O1", "-bad", "clang-19 -O2",
			"-compdb", tree, "-ldflags", "-pthread", "-test", zstdTest, "zstd.dir", "libzstd_static.dir")
		if !strings.Contains(string(log), "culprit: ZSTD_writeFrameHeader") {
			b.Fatalf("%s", log)
		}
		searching += spent
		for _, match := range runTime.FindAllSubmatch(log, -1) {
			spent, err := time.ParseDuration(string(match[1]))
			check(b, err)
			running += spent
			runs++
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(searching.Seconds()/float64(b.N), "s/search")
	b.ReportMetric(float64(runs)/float64(b.N), "runs")
	b.ReportMetric(float64(searching)/float64(building+running), "search/(builds+runs)")
}
