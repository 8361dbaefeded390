package explain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/inspect"
)

// tool returns an LLVM tool of the bad side's own version: its path, and its name for a report.
func (q *inquiry) tool(name string) (path, shown string, err error) {
	if real, err := filepath.EvalSymlinks(q.compiler.Path); err == nil && q.compiler.Path != "" {
		path, _ = exec.LookPath(filepath.Join(filepath.Dir(real), name))
	}
	if path == "" {
		path, err = q.Build.LLVM().Find(name)
		if err != nil {
			return "", "", err
		}
	}
	return path, commandFor(path, name+versionSuffix.FindString(q.compiler.Path), filepath.Base(path)), nil
}

// commandFor returns the first of the names that runs the program at path, or else its full path.
func commandFor(path string, names ...string) string {
	program, _ := os.Stat(path)
	for _, name := range names {
		found, _ := exec.LookPath(name)
		if info, err := os.Stat(found); err == nil && os.SameFile(info, program) {
			return name
		}
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

var versionSuffix = regexp.MustCompile(`-\d+$`)

func run(ctx context.Context, path string, stdin []byte, args ...string) (stdout []byte, stderr string, err error) {
	var diagnostics strings.Builder
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &diagnostics
	stdout, err = cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", filepath.Base(path), err, diagnostics.String())
	}
	return stdout, diagnostics.String(), err
}

// extract returns, as text, a module of the culprit alone.
func (q *inquiry) extract(ctx context.Context, bitcode []byte) ([]byte, error) {
	path, _, err := q.tool("llvm-extract")
	if err != nil {
		return nil, err
	}
	// A pattern allows for the mark on a name given in assembly, and for a member that is gone.
	var names []string
	for _, symbol := range q.symbols {
		names = append(names, regexp.QuoteMeta(symbol))
	}
	text, _, err := run(ctx, path, bitcode, "--rfunc=^\x01?("+strings.Join(names, "|")+")$", "--keep-const-init", "-S", "-o", "-")
	if err != nil {
		return nil, err
	}
	return dropUnusedGlobals(text), nil
}

var (
	definition = regexp.MustCompile(`(?ms)^define .*?^}\n`)
	globalLine = regexp.MustCompile(`(?m)^(@"[^"]*"|@[-\w$.]+) = .*\n`)
	globalName = regexp.MustCompile(`@"[^"]*"|@[-\w$.]+`)
	// numbering is what differs between two printings of one function.
	numbering = regexp.MustCompile(`[#!]\d+| *;.*`)
)

// dropUnusedGlobals removes the constants that only other functions needed.
func dropUnusedGlobals(text []byte) []byte {
	for {
		uses := map[string]int{}
		for _, name := range globalName.FindAll(text, -1) {
			uses[string(name)]++
		}
		shorter := globalLine.ReplaceAllFunc(text, func(line []byte) []byte {
			// Unnamed globals must stay numbered in sequence.
			if name := globalName.Find(line); uses[string(name)] > 1 || '0' <= name[1] && name[1] <= '9' {
				return line
			}
			return nil
		})
		if len(shorter) == len(text) {
			return text
		}
		text = shorter
	}
}

func sameFunctions(a, b []byte) bool {
	bodies := func(text []byte) []byte {
		return numbering.ReplaceAll(bytes.Join(definition.FindAll(text, -1), nil), nil)
	}
	return bytes.Equal(bodies(a), bodies(b))
}

// addPass adds the function before and after the guilty pass, and the command that runs that alone.
func (r *reproducer) addPass(ctx context.Context) error {
	before, err := r.extract(ctx, r.before)
	if err != nil {
		return err
	}
	after, err := r.extract(ctx, r.after)
	if err != nil {
		return err
	}
	r.files["before.ll"], r.files["after.ll"] = before, after
	opt, shown, err := r.tool("opt")
	if err != nil {
		return err
	}
	r.Checked = "The program passes with the function as it is in `before.ll`, and fails with it as in `after.ll`."
	for _, pass := range spellings(ctx, opt, r.result.Pass) {
		if text, _, err := run(ctx, opt, before, "-passes="+pass, "-S"); err == nil && sameFunctions(text, after) {
			r.command([]string{shown, "-passes=" + pass, "-S", "before.ll", "-o", "result.ll"})
			r.Checked += " The first command turns the one into the other."
			return nil
		}
	}
	r.Checked += " The pass does not do the same to the function on its own."
	return nil
}

var pipelineElement = regexp.MustCompile(`[\w-]+(?:<[^>]*>)?\(?`)

// spellings lists what opt might call a pass, the likeliest first. Before LLVM 22 a log has the name
// of its class, such as ConstraintEliminationPass for constraint-elimination.
func spellings(ctx context.Context, opt, pass string) []string {
	pipeline, _, _ := run(ctx, opt, nil, "-passes=default<O3>", "-print-pipeline-passes", "-disable-output")
	names := slices.DeleteFunc(pipelineElement.FindAllString(string(pipeline), -1), func(name string) bool { return strings.HasSuffix(name, "(") })
	slices.Sort(names)
	var likely, others []string
	for _, name := range slices.Compact(names) {
		bare, _, _ := strings.Cut(name, "<")
		letters := strings.Split(strings.ReplaceAll(bare, "-", ""), "")
		if regexp.MustCompile("(?i)^" + strings.Join(letters, ".*")).MatchString(pass) {
			likely = append(likely, bare, name)
		} else {
			others = append(others, name)
		}
	}
	// Another pass may happen to make the same change, so each must own up to the name.
	isOther := func(name string) bool {
		_, log, _ := run(ctx, opt, []byte(anyLoop), "-passes="+name, limitOption(-1), "-disable-output")
		return !slices.Contains(passesIn(log), pass)
	}
	likely = slices.DeleteFunc(slices.Compact(likely), isOther)
	if len(likely) > 0 {
		return likely
	}
	return slices.DeleteFunc(others, isOther)
}

// anyLoop gives every kind of pass something to run on.
const anyLoop = "define void @f(i1 %c) {\n  br label %loop\nloop:\n  br i1 %c, label %loop, label %end\nend:\n  ret void\n}\n"

// addCodeGeneration adds the function as the back end gets it, and the commands that compile it.
func (r *reproducer) addCodeGeneration(ctx context.Context) error {
	function, err := r.extract(ctx, r.before)
	if err != nil {
		return err
	}
	r.files["function.ll"] = function
	if spec := r.Build.Bad.Words(); spec[0] == "sz" {
		r.command([]string{"szc"}, spec[1:], []string{"function.ll", "-o", "function.o"})
	}
	if r.result.Stage != backEnd {
		return nil
	}
	flags, assembly, object := r.compiler.Flags, []string{}, []string{"-filetype=obj"}
	if r.compiler.Clang {
		flags, assembly, object = append(withoutPreprocessing(flags), "-Xclang", "-disable-llvm-passes", "-x", "ir"), []string{"-S"}, []string{"-c"}
	} else if !slices.ContainsFunc(flags, func(flag string) bool { return strings.Contains(flag, "-relocation-model") }) {
		flags = append(slices.Clone(flags), "-relocation-model=pic")
	}
	name := []string{r.compilerName()}
	r.command(name, flags, assembly, []string{"function.ll", "-o", "wrong.s"})
	alone, _, err := run(ctx, r.compiler.Path, function, slices.Concat(flags, object, []string{"-", "-o", "-"})...)
	if err != nil {
		return err
	}
	whole, err := r.bench.Generate(ctx, r.Build.Bad.Words(), r.before)
	if err != nil {
		return err
	}
	if operations := r.operations(ctx, alone); len(operations) > 0 && slices.Equal(operations, r.operations(ctx, whole.Data)) {
		r.Checked = "The first command gives the same instructions as the failing program has."
	} else {
		r.Checked = "On its own, the function does not get quite the instructions that it has in the failing program."
	}
	return nil
}

// operations lists the culprit's mnemonics in an object.
func (r *reproducer) operations(ctx context.Context, object []byte) (mnemonics []string) {
	code, _ := inspect.Disassemble(ctx, object, r.symbols) // then nothing is claimed
	for _, instruction := range code {
		mnemonic, _, _ := strings.Cut(instruction.Text, " ")
		mnemonics = append(mnemonics, mnemonic)
	}
	return mnemonics
}
