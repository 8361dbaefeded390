package suite

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/testutil/cmdtest"
)

// BenchmarkOneLineQuery counts the runs that find a fault in sqlite's abs(), with tracing and without.
func BenchmarkOneLineQuery(b *testing.B) {
	bin := cmdtest.Install(b)
	tree, err := builtin(b, "sqlite")[0].Package(b.Context())
	check(b, err)
	text, err := os.ReadFile(filepath.Join(tree, "sqlite3.c"))
	check(b, err)
	const culprit = "absFunc"
	const start = "static void " + culprit + "(sqlite3_context *context, int argc, sqlite3_value **argv){"
	text = bytes.Replace(text, []byte(start), []byte(start+"\n#ifdef PLANTED\n__builtin_trap();\n#endif"), 1)
	dir := b.TempDir()
	source, reportPath := filepath.Join(dir, "sqlite3.c"), filepath.Join(dir, "report.json")
	check(b, os.WriteFile(source, text, 0o666))
	common := []string{
		filepath.Join(bin, "szbisect"), "-llvm", "19", "-cache", b.TempDir(), "-json", reportPath,
		"-cflags", shell.Join("-O0", "-w", "-DSQLITE_THREADSAFE=0", "-I", tree), "-args", "'select abs(-7)'",
	}
	faulty := shell.Join("plugin:"+filepath.Join(bin, "faulty"), "-in", culprit, "sz", "-Om1")
	for name, sides := range map[string][]string{
		"one IR":    {"-good", "sz -O2", "-bad", faulty},
		"compilers": {"-good", "gcc-12", "-bad", "clang-19 -DPLANTED"},
	} {
		b.Run(name, func(b *testing.B) {
			search := func(flags ...string) (report bisect.Report) {
				run(b, slices.Concat(common, sides, flags, []string{"testdata/query.c", source})...)
				readJSON(b, reportPath, &report)
				if !blamesOnly(report, culprit) {
					b.Fatalf("got %+v", report)
				}
				return report
			}
			for b.Loop() {
				traced, untraced := search(), search("-no-trace")
				b.ReportMetric(float64(traced.Trace.Suspects), "suspects")
				b.ReportMetric(float64(traced.Trace.Ran), "ran")
				b.ReportMetric(float64(traced.Runs), "runs")
				b.ReportMetric(float64(untraced.Runs), "runs-untraced")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
