package suite

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/testutil/cmdtest"
)

// forMIPS matches what ties a module to MIPS32, whose types are otherwise Hexagon's.
var forMIPS = regexp.MustCompile(`(?m)^target .*|"target-(cpu|features)"="[^"]*"`)

// BenchmarkHexagon checks llc's code for the C programs, in which szcheck must find nothing. It reports llvm-mc's
// processor time on the text over szcheck's, and llvm-objdump's on the object over szcheck's.
func BenchmarkHexagon(b *testing.B) {
	szcheck := filepath.Join(cmdtest.Install(b, "./cmd/szcheck"), "szcheck")
	chosen := strings.Fields(strings.TrimSuffix(*programs, "all"))
	for name, cpu := range map[string]string{
		"bzip2": "v66", "lua": "v68", "duktape": "v60", "glpk": "v67", "sqlite": "v62", "zstd": "v65",
	} {
		if len(chosen) > 0 && !slices.Contains(chosen, name) {
			continue
		}
		b.Run(name, func(b *testing.B) {
			mcpu := "-mcpu=hexagon" + cpu
			text, object := compileForHexagon(b, name, mcpu)
			var spent [4]time.Duration
			for b.Loop() {
				spent[0] += processorTime(b, "llvm-mc-19", "-triple=hexagon", mcpu, "-filetype=null", text)
				spent[1] += processorTime(b, szcheck, "-strict", text)
				spent[2] += processorTime(b, "llvm-objdump-19", "-d", object)
				spent[3] += processorTime(b, szcheck, "-strict", object)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(spent[0])/float64(spent[1]), "text")
			b.ReportMetric(float64(spent[2])/float64(spent[3]), "object")
		})
	}
}

// compileForHexagon starts from the module for MIPS32, since Debian has no C library for Hexagon.
func compileForHexagon(b *testing.B, name, mcpu string) (text, object string) {
	ir, err := try(b, "llvm-dis-19", "-o", "-", module(b, "mips32", name))
	check(b, err)
	base := filepath.Join(b.TempDir(), name)
	check(b, os.WriteFile(base+".ll", forMIPS.ReplaceAll(ir, nil), 0o666))
	for kind, extension := range map[string]string{"asm": ".s", "obj": ".o"} {
		_, err := try(b, "llc-19", "-O2", "-mtriple=hexagon", mcpu, "-filetype="+kind, "-o", base+extension, base+".ll")
		check(b, err)
	}
	return base + ".s", base + ".o"
}
