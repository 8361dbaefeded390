package resection_test

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/hybrid/resection"
)

// A target is a machine's triple.
type target string

const (
	x8664   target = "x86_64-linux-gnu"
	x8632   target = "i686-linux-gnu"
	aarch64 target = "aarch64-linux-gnu"
	arm32   target = "arm-linux-gnueabihf"
	mips32  target = "mipsel-linux-gnu"
)

var targets = []target{x8664, x8632, aarch64, arm32, mips32}

func (m target) gcc() string { return string(m) + "-gcc-12" }

func (m target) clang() string { return "clang-19 " + m.flag() }

func (m target) flag() string { return "--target=" + string(m) }

func output(t testing.TB, command ...string) []byte {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return out
}

func write(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// produce runs a compiler or a linker, and returns the file that it writes.
func produce(t testing.TB, command string, inputs ...string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.o")
	output(t, slices.Concat(strings.Fields(command), inputs, []string{"-o", path})...)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func compile(t testing.TB, compiler string, sources ...string) (objects [][]byte) {
	t.Helper()
	for _, source := range sources {
		objects = append(objects, produce(t, compiler+" -w -c -Itestdata", source))
	}
	return objects
}

func resectioned(t testing.TB, objects [][]byte) (results [][]byte) {
	t.Helper()
	for _, object := range objects {
		result, err := resection.Object(object)
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	return results
}

func writeAll(t testing.TB, objects [][]byte) (paths []string) {
	t.Helper()
	for _, object := range objects {
		paths = append(paths, write(t, "in.o", object))
	}
	return paths
}

// printed links objects and runs them.
func (m target) printed(t testing.TB, flags string, objects [][]byte) string {
	t.Helper()
	exe := filepath.Join(t.TempDir(), "exe")
	command := slices.Concat(strings.Fields(m.clang()), writeAll(t, objects), strings.Fields(flags))
	output(t, append(command, "-o", exe)...)
	return m.run(t, exe)
}

func (m target) run(t testing.TB, exe string) string {
	t.Helper()
	const lib = "/usr/i686-linux-gnu/lib"
	loader := map[target][]string{
		x8632:   {lib + "/ld-linux.so.2", "--library-path", lib},
		aarch64: {"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"},
		arm32:   {"qemu-arm", "-L", "/usr/arm-linux-gnueabihf"},
		mips32:  {"qemu-mipsel", "-L", "/usr/mipsel-linux-gnu"},
	}
	return string(output(t, append(loader[m], exe)...))
}

// checkSame reports the first line that differs.
func checkSame(t *testing.T, when, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s, line %d is %q, want %q", when, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

const shuffled = " -fuse-ld=lld -Wl,--gc-sections,-z,nostart-stop-gc,--shuffle-sections=*="

// sectionMates lists the names of the symbols of a type in each section that has any, less aliases.
func sectionMates(t testing.TB, objects [][]byte, kind elf.SymType) (mates [][]string) {
	t.Helper()
	for _, object := range objects {
		f, err := elf.NewFile(bytes.NewReader(object))
		if err != nil {
			t.Fatal(err)
		}
		symbols, err := f.Symbols()
		if err != nil {
			t.Fatal(err)
		}
		names := make([][]string, len(f.Sections))
		seen := map[[2]uint64]bool{}
		for _, s := range symbols {
			address := [2]uint64{uint64(s.Section), s.Value}
			isSkipped := strings.HasPrefix(s.Name, ".L") || strings.HasPrefix(s.Name, "$") || seen[address]
			if elf.ST_TYPE(s.Info) == kind && int(s.Section) < len(names) && !isSkipped {
				seen[address] = true
				names[s.Section] = append(names[s.Section], s.Name)
			}
		}
		mates = append(mates, slices.DeleteFunc(names, func(list []string) bool { return list == nil })...)
	}
	return mates
}

// checkShare checks that enough of the symbols of a type have a section to themselves.
func checkShare(t *testing.T, objects [][]byte, kind elf.SymType, percent int) {
	t.Helper()
	alone, all := 0, 0
	for _, names := range sectionMates(t, objects, kind) {
		all += len(names)
		if len(names) == 1 {
			alone++
		}
	}
	t.Logf("%v: %d of %d are alone", kind, alone, all)
	if 100*alone < percent*all {
		t.Errorf("want %d%% of %v alone, got %v", percent, kind, sectionMates(t, objects, kind))
	}
}

// generate writes a program of testdata/statics.h.
func generate(t testing.TB, seed uint64) string {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices string) string {
		list := strings.Fields(choices)
		return list[random.IntN(len(list))]
	}
	const ways = "FORWARD BACKWARD BOUNDS FROM_ONE FROM_LETTER FROM_END MIDDLE LAST END_IN_DATA END_IN_CODE"
	var text, calls strings.Builder
	text.WriteString("#include \"statics.h\"\n")
	for i := range 20 {
		name := fmt.Sprint("v", i)
		element := pick("char short int long")
		count := pick("3 4 8 16 25 32 100")
		initialiser := pick("/**/ ={1}")
		switch pick("array array array table table records scalar scalar scalar switch") {
		case "array":
			fmt.Fprintf(&text, "ARRAY(%s, %s, %s, %s, %s)\n", element, name, count, pick(ways), initialiser)
		case "table":
			fmt.Fprintf(&text, "TABLE(%s, %s, %s, %s)\n", element, name, count, pick(ways))
		case "records":
			fmt.Fprintf(&text, "RECORDS(%s, %s)\n", name, count)
		case "scalar":
			fmt.Fprintf(&text, "SCALAR(%s %s, %s, %s)\n", pick("/**/ /**/ /**/ __thread"), element, name, initialiser)
		default:
			fmt.Fprintf(&text, "SWITCH(%s)\n", name)
		}
		fmt.Fprintf(&calls, "printf(\"%s %%ld\\n\", run_%[1]s(argc));\n", name)
	}
	fmt.Fprintf(&text, "int main(int argc, char **argv) { for (int i = 0; i < 2; i++) {\n%s} }\n", &calls)
	return write(t, "statics.c", []byte(text.String()))
}
