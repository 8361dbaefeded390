package translator

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/rogpeppe/go-internal/txtar"
)

func command(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, &messages)
	}
	return output
}

func assemble(t testing.TB, version int, text string) []byte {
	t.Helper()
	return command(t, []byte(text), fmt.Sprint("llvm-as-", version), "-o", "-")
}

func assembleText(t *testing.T, target string, text []byte) []byte {
	t.Helper()
	return command(t, text, "llvm-mc-19", "-triple="+triples[target], "-filetype=obj", "-o", "-")
}

func readText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// glob lists the files that match a pattern. There must be some.
func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatal("no files match", pattern, err)
	}
	return paths
}

// readArchive gives the text of each file in a txtar archive, by name. There must be some.
func readArchive(t *testing.T, path string) map[string]string {
	t.Helper()
	files := txtar.Parse([]byte(readText(t, path))).Files
	texts := map[string]string{}
	for _, file := range files {
		texts[file.Name] = string(file.Data)
	}
	if len(files) == 0 || len(texts) < len(files) {
		t.Fatalf("%s has no files, or two with one name", path)
	}
	return texts
}

// fields is the data for a template.
type fields map[string]any

var templates = sync.OnceValues(func() (*template.Template, error) {
	root := template.New("").Option("missingkey=error").Funcs(template.FuncMap{"join": strings.Join})
	return root.ParseGlob("testdata/templates/*.ll.tmpl")
})

// render fills in testdata/templates/NAME.ll.tmpl.
func render(t *testing.T, name string, data fields) string {
	t.Helper()
	all, err := templates()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := all.ExecuteTemplate(&text, name+".ll.tmpl", data); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func translate(t *testing.T, module []byte, options Options) []byte {
	t.Helper()
	options.Verify = true
	result, err := Translate(t.Context(), module, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Output
}

// levelsAndTargets is every way to make code. The plainest comes first.
var levelsAndTargets = []Options{
	{Target: "x8664", Level: Om1},
	{Target: "x8664", Level: O2},
	{Target: "x8632", Level: Om1},
	{Target: "x8632", Level: O2},
	{Target: "aarch64", Level: Om1},
	{Target: "aarch64", Level: O2},
	{Target: "arm32", Level: Om1},
	{Target: "arm32", Level: O2},
	{Target: "mips32", Level: Om1},
	{Target: "mips32", Level: O2},
}

var triples = map[string]string{
	"x8664": "x86_64-linux-gnu", "x8632": "i686-linux-gnu", "aarch64": "aarch64-linux-gnu",
	"arm32": "armv7-unknown-linux-gnueabihf", "mips32": "mipsel-linux-gnu",
}

var emulators = map[string][]string{"aarch64": {"qemu-aarch64"}, "arm32": {"qemu-arm"}, "mips32": {"qemu-mipsel"}}

// runner is the command line that runs a program of a target.
func runner(target, exe string) []string { return slices.Concat(emulators[target], []string{exe}) }

var x86Targets = []string{"x8664", "x8632"}

func nameOf(options Options) string {
	return options.Target + map[Level]string{Om1: "-Om1", O2: "-O2"}[options.Level]
}

// linkAndRun expects the program to exit with 0, and gives what it prints.
func linkAndRun(t *testing.T, target string, object []byte, linkFlags ...string) []byte {
	t.Helper()
	exe := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(exe+".o", object, 0o666); err != nil {
		t.Fatal(err)
	}
	if target != "x8664" {
		linkFlags = append(linkFlags, "--target="+triples[target], "-static", "-fuse-ld=lld")
	}
	command(t, nil, append([]string{"clang-19", exe + ".o", "-o", exe, "-lm"}, linkFlags...)...)
	return command(t, nil, runner(target, exe)...)
}

// waysToTranslate is both levels, for the target that a module names or else for all.
func waysToTranslate(module []byte) []Options {
	named, _, _ := strings.Cut(Triple(module), "-")
	isForOtherTarget := func(o Options) bool { return !strings.HasPrefix(triples[o.Target], named) }
	return slices.DeleteFunc(slices.Clone(levelsAndTargets), isForOtherTarget)
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
