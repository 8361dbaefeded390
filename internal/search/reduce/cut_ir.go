package reduce

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// reduceIR cuts the blocks that the test never executes, outlines the guilty ones if that leaves much, and hands
// the rest to llvm-reduce.
func (r *reduction) reduceIR(ctx context.Context) error {
	const shortEnough = 100 // lines
	r.tryOpt(ctx, "-strip-debug", "-strip-named-metadata")
	r.dropUnused(ctx)
	unexecuted := r.cutBlocks(ctx)
	r.dropUnused(ctx)
	if r.Outliner != nil && countLines(r.text) > shortEnough && r.outline(ctx, unexecuted) {
		r.dropUnused(ctx)
		r.cutBlocks(ctx)
	}
	for _, pass := range []string{"sroa", "instsimplify", "adce", "simplifycfg"} {
		r.tryOpt(ctx, "-passes="+pass)
	}
	r.dropUnused(ctx)
	return r.runLLVMReduce(ctx)
}

// filter runs one of LLVM's tools on a module.
func (r *reduction) filter(ctx context.Context, tool string, module []byte, args ...string) ([]byte, error) {
	path, err := r.Tool(tool)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin = bytes.NewReader(module)
	return cmd.Output()
}

func (r *reduction) tryOpt(ctx context.Context, args ...string) bool {
	text, err := r.filter(ctx, "opt", r.text, append(args, "-S")...)
	return err == nil && r.try(ctx, text)
}

func (r *reduction) dropUnused(ctx context.Context) {
	public := strings.Join(parseModule(r.text).functionNames(), ",")
	r.tryOpt(ctx, "-passes=internalize,globaldce", "-internalize-public-api-list="+public)
}

// cutBlocks removes unexecuted blocks with the branches to them, and returns their names. Where the fault needs a
// branch, as for what its condition implies, the block is only emptied.
func (r *reduction) cutBlocks(ctx context.Context) map[blockName]bool {
	if !r.tryOpt(ctx, "-passes=instnamer") { // numbered values would have to stay in sequence
		return nil
	}
	m := parseModule(r.text)
	unexecuted := r.unexecuted(ctx, m.instrumented(), m.blocks)
	names := map[blockName]bool{}
	for _, f := range m.functions {
		for _, b := range f.blocks {
			_, names[blockName{f.name, b.label}] = slices.BinarySearch(unexecuted, b.number)
		}
	}
	removed, emptied := make([]bool, m.blocks), make([]bool, m.blocks)
	render := func() []byte { return m.without(removed, emptied) }
	r.tryCuts(ctx, unexecuted, removed, 1, render)
	r.tryCuts(ctx, slices.DeleteFunc(unexecuted, func(block int) bool { return removed[block] }), emptied, 1, render)
	return names
}

// deltaPasses are llvm-reduce's, with those first that gain most for a try. Left out are those that change how the
// function is called, or what its target is, which the rest of the program does not survive.
var deltaPasses = strings.Fields(`
	function-bodies metadata named-metadata attributes simplify-conditionals-true simplify-conditionals-false
	unreachable-basic-blocks simplify-cfg instructions basic-blocks simplify-instructions ir-passes functions
	global-variables aliases special-globals invokes operands-zero operands-one operands-skip operand-bundles
	function-data global-objects global-values volatile instruction-flags`)

func (r *reduction) runLLVMReduce(ctx context.Context) error {
	program, err := r.Tool("llvm-reduce")
	if err != nil {
		return err
	}
	list, _ := exec.CommandContext(ctx, program, "--print-delta-passes").CombinedOutput() // its status means nothing
	known := strings.Fields(string(list))
	isUnknown := func(pass string) bool { return !slices.Contains(known, pass) }
	wanted := slices.DeleteFunc(slices.Clone(deltaPasses), isUnknown)
	return r.runReducer(ctx, program, "--test="+r.Check.Script, "--delta-passes="+strings.Join(wanted, ","),
		fmt.Sprint("-j=", runtime.GOMAXPROCS(0)), "-o", "reduced.ll", r.Check.Name)
}
