package cross

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// compiler says whose text of a case is meant. The two differ if the case has a ReferenceText.
type compiler int

const (
	forSzc compiler = iota
	forLLC
)

// isolate compiles the cases together, and returns the objects. If the compiler fails, it bisects
// the cases, and gives the verdict to each one that fails alone.
func isolate(runs []*caseRun, verdict rig.Verdict, build func([]*caseRun) (string, error)) ([]string, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	object, err := build(runs)
	if rig.AsFailure(err) == nil {
		return []string{object}, err
	}
	if len(runs) == 1 {
		runs[0].decide(verdict, err.Error())
		return nil, nil
	}
	half := len(runs) / 2
	first, err := isolate(runs[:half], verdict, build)
	if err != nil {
		return nil, err
	}
	second, err := isolate(runs[half:], verdict, build)
	return append(first, second...), err
}

func (b Batch) referenceObjects(llc rig.LLC, runs []*caseRun) ([]string, error) {
	return isolate(runs, rig.NoVerdict, func(runs []*caseRun) (string, error) {
		module, err := b.module(runs, forLLC)
		if err != nil {
			return "", err
		}
		key := []any{module, llc, llc.LLVM.Stamp()}
		if b.Target.HasNEON() {
			key = append(key, "neon")
		}
		dir, err := rig.Cached("object", key, func(dir string) error {
			return llc.Compile(b.Target, dir, module, "llc.o")
		})
		return filepath.Join(dir, "llc.o"), err
	})
}

// skippedLine matches szc's note on a function that it cannot translate, and captures the case's index.
var skippedLine = regexp.MustCompile(`(?m)^szc: skipped (?:sz_)?t(\d+)\b.*`)

func (b Batch) translate(szc rig.Szc, scratch string, runs []*caseRun) ([]string, error) {
	return isolate(runs, rig.Failed, func(runs []*caseRun) (string, error) {
		module, err := b.module(runs, forSzc)
		if err != nil {
			return "", err
		}
		object := fmt.Sprintf("sz%d.o", runs[0].index)
		notes, err := szc.Translate(scratch, module, object, "-prefix=sz_", "-skip-unimplemented")
		for _, line := range skippedLine.FindAllStringSubmatch(notes, -1) {
			for _, r := range runs {
				if strconv.Itoa(r.index) == line[1] {
					r.decide(rig.Failed, line[0])
				}
			}
		}
		return object, err
	})
}

var functionHead = regexp.MustCompile(`(?m)^(define .*)\{$`)

// source returns the name and the text of a file that holds the cases.
func (b Batch) source(runs []*caseRun, who compiler) (name, text string) {
	var source strings.Builder
	if runs[0].isC() {
		name = "case.c"
		header := "arm_neon.h"
		if b.Target.IsX86() {
			header = "immintrin.h"
		}
		source.WriteString("#include <" + header + ">\n")
	} else {
		name = "case.ll"
		source.WriteString(b.Target.Header() + "@proof_in = external global ptr\n@proof_out = external global ptr\n")
	}
	for _, r := range runs {
		text := r.Text
		if who == forLLC && r.ReferenceText != "" {
			text = r.ReferenceText
		}
		if b.Processor != "" {
			text = functionHead.ReplaceAllString(text, `$1 "target-cpu"="`+b.Processor+`" {`)
		}
		source.WriteString("\n" + strings.ReplaceAll(text, "FN", fmt.Sprint("t", r.index)))
	}
	return name, source.String()
}

// module returns the path of the cases' bitcode.
func (b Batch) module(runs []*caseRun, who compiler) (string, error) {
	if len(runs) == 0 {
		return "", nil
	}
	name, text := b.source(runs, who)
	llvm := b.Reference.LLVM
	args := []string{llvm.Tool("llvm-as"), name}
	if runs[0].isC() {
		llvm = runs[0].Clang.LLVM
		args = b.clangCommand(runs[0].Clang, who, "-c", name)
	}
	dir, err := rig.Cached("module", []any{text, args, llvm.Stamp()}, func(dir string) error {
		if err := rig.Write(dir, name, text); err != nil {
			return err
		}
		return rig.Run(dir, args...)
	})
	if err != nil {
		// Not wrapped: text that LLVM rejects is our mistake, and no verdict on a case.
		return "", fmt.Errorf("in %s: %s", dir, err.Error())
	}
	return filepath.Join(dir, "case.bc"), nil
}

func (b Batch) clangCommand(clang rig.LLC, who compiler, action string, rest ...string) []string {
	args := b.Target.Clang(clang.LLVM, clang.Level, action, "-emit-llvm", "-fno-strict-aliasing")
	if who == forSzc && b.IsUnoptimised && clang.Level != "-O0" {
		args = append(args, "-Xclang", "-disable-llvm-passes")
	}
	return append(args, rest...)
}

// reproduction returns the files that reproduce a case alone, by name.
func (b Batch) reproduction(r *caseRun) map[string]string {
	name, text := b.source([]*caseRun{r}, forSzc)
	files := map[string]string{name: text}
	if r.ReferenceText != "" {
		_, files["llc-side.ll"] = b.source([]*caseRun{r}, forLLC)
	}
	if r.isC() {
		args := b.clangCommand(r.Clang, forSzc, "-S", "-o-", "-xc", "-")
		ir, _, err := rig.Command{Args: args, Stdin: []byte(text)}.Run()
		if err == nil {
			files["case.ll"] = ir
		}
	}
	return files
}
