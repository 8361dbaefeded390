package testprog

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// A Bundle is some of csmith's programs in one file. Starting the tools and reading csmith's header take longer than
// a small program does, so a bundle costs a third of what its programs would on their own.
type Bundle struct {
	Seeds []int
	// Options are for csmith, and Flags for clang.
	Options, Flags []string
	Target         rig.Target
	LLC            rig.LLC
}

const (
	// referenceMilliseconds limits llc's build of a program. Nearly all that end at all take far less.
	referenceMilliseconds = 20
	ourMilliseconds       = 1000
)

// dispatcher starts the program with some index, with a limit on its processor time in milliseconds.
const dispatcher = `
#include <stdlib.h>
#include <sys/time.h>
int main(int argc, char **argv) {
	int limit = atoi(argv[2]);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {limit / 1000, limit % 1000 * 1000}}, 0);
	return programs[atoi(argv[1])](1, argv);
}
`

// CaseName names one program.
func (b Bundle) CaseName(seed int) string { return fmt.Sprintf("%d/clang%d", seed, b.LLC.LLVM) }

// renamer puts a prefix on the globals and types of a program.
func renamer(prefix string) *strings.Replacer {
	pairs := []string{"int main ", "int " + prefix + "main "}
	for digit := range 10 {
		for _, stem := range []string{"g_", "func_"} {
			pairs = append(pairs, fmt.Sprint(stem, digit), fmt.Sprint(prefix, stem, digit))
		}
	}
	return strings.NewReplacer(append(pairs, "struct S", "struct "+prefix+"S", "union U", "union "+prefix+"U")...)
}

// source is the text of the whole bundle. csmith's programs are the same for every target.
func (b Bundle) source() (path string, err error) {
	dir, err := rig.Cached("csmith", []any{b.Seeds, b.Options, rig.Stamp("/usr/bin/csmith")}, func(dir string) error {
		var text, table strings.Builder
		for _, seed := range b.Seeds {
			args := append([]string{"csmith", "--concise", "--seed", strconv.Itoa(seed)}, b.Options...)
			program, _, err := rig.Command{Dir: dir, Args: args}.Run()
			if err != nil {
				return err
			}
			prefix := fmt.Sprintf("p%d_", seed)
			text.WriteString(renamer(prefix).Replace(program))
			table.WriteString(prefix + "main, ")
		}
		fmt.Fprintf(&text, "static int (*const programs[])(int, char **) = {%s};%s", table.String(), dispatcher)
		return rig.Write(dir, "bundle.c", text.String())
	})
	return filepath.Join(dir, "bundle.c"), err
}

// Reference returns the cached directory with the module, and with the output of each program that llc's build ends.
func (b Bundle) Reference() (string, error) {
	source, err := b.source()
	if err != nil {
		return "", err
	}
	return rig.Cached("bundle", []any{b, b.LLC.LLVM.Stamp(), source}, func(dir string) error {
		if err := Clang(dir, b.Target, b.LLC.LLVM, b.Flags, source); err != nil {
			return err
		}
		compile := func(module, object string) error { return b.LLC.Compile(b.Target, dir, module, object) }
		return b.build(dir, compile, func(scratch string) error {
			for i, seed := range b.Seeds {
				output, err := b.run(scratch, i, referenceMilliseconds)
				if err == nil {
					err = rig.Write(dir, fmt.Sprint(seed, ".txt"), output)
				}
				if err != nil && rig.AsFailure(err) == nil {
					return err
				}
			}
			return nil
		})
	})
}

// build makes the program of the module in dir, for the duration of use.
func (b Bundle) build(dir string, compile compiler, use func(scratch string) error) error {
	scratch, err := os.MkdirTemp("", "proof")
	if err != nil {
		return err
	}
	defer rig.Remove(scratch)
	object := filepath.Join(scratch, "bundle.o")
	if err := compile(filepath.Join(dir, "bundle.bc"), object); err != nil {
		return err
	}
	if _, err := b.Target.Link(scratch, "program", nil, object); err != nil {
		return err
	}
	return use(scratch)
}

func (b Bundle) run(dir string, index, milliseconds int) (string, error) {
	args := append(b.Target.Run("./program"), strconv.Itoa(index), strconv.Itoa(b.Target.Seconds(milliseconds)))
	output, _, err := rig.Command{Dir: dir, Args: args}.Run()
	return output, err
}

// Check builds the bundle with szc, and compares each program with llc's build.
func (b Bundle) Check(szc rig.Szc) (results []rig.Result) {
	dir, err := b.Reference()
	if err == nil {
		compile := func(module, object string) error { return translate(szc, "obj", dir, module, object) }
		err = b.build(dir, compile, func(scratch string) error {
			for i := range b.Seeds {
				results = append(results, b.compare(dir, scratch, i))
			}
			return nil
		})
	}
	if err != nil {
		return []rig.Result{b.failure(b.Seeds[0], dir, err)}
	}
	return results
}

func (b Bundle) compare(dir, scratch string, index int) rig.Result {
	seed := b.Seeds[index]
	want, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(seed, ".txt")))
	if err != nil {
		return rig.Result{Name: b.CaseName(seed), Verdict: rig.NoVerdict, Detail: "llc's build does not end in time"}
	}
	got, err := b.run(scratch, index, ourMilliseconds)
	if err == nil && got != string(want) {
		err = fmt.Errorf("wrong output: %s", difference(got, string(want)))
	}
	if err != nil {
		return b.failure(seed, dir, fmt.Errorf("./program %d %d: %w", index, ourMilliseconds, err))
	}
	return rig.Result{Name: b.CaseName(seed), Verdict: rig.Passed}
}

func (b Bundle) failure(seed int, dir string, err error) rig.Result {
	return rig.Result{Name: b.CaseName(seed), Verdict: rig.Failed, Detail: err.Error(), Files: contents(dir)}
}
