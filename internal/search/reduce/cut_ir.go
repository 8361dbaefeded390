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

// reduceIR cuts the blocks that the test never executes, and hands what is left to llvm-reduce.
func (r *reduction) reduceIR(ctx context.Context) error {
	opt, err := r.Tool("opt")
	if err != nil {
		return err
	}
	tryOpt := func(args ...string) bool {
		cmd := exec.CommandContext(ctx, opt, append(args, "-S")...)
		cmd.Stdin = bytes.NewReader(r.text)
		text, err := cmd.Output()
		return err == nil && r.try(ctx, text)
	}
	dropUnused := func() {
		public := strings.Join(parseModule(r.text).functionNames(), ",")
		tryOpt("-passes=internalize,globaldce", "-internalize-public-api-list="+public)
	}
	tryOpt("-strip-debug", "-strip-named-metadata")
	if tryOpt("-passes=instnamer") { // numbered values must stay in sequence
		r.cutBlocks(ctx)
	}
	for _, pass := range []string{"sroa", "instsimplify", "adce", "simplifycfg"} {
		tryOpt("-passes=" + pass)
	}
	dropUnused()
	return r.runLLVMReduce(ctx)
}

// cutBlocks removes unexecuted blocks with the branches to them. Where the fault needs a branch, as for what its
// condition implies, the block is only emptied.
func (r *reduction) cutBlocks(ctx context.Context) {
	m := parseModule(r.text)
	unexecuted := r.unexecuted(ctx, m.instrumented(), m.blocks)
	removed, emptied := make([]bool, m.blocks), make([]bool, m.blocks)
	render := func() []byte { return m.without(removed, emptied) }
	r.tryCuts(ctx, unexecuted, removed, 1, render)
	r.tryCuts(ctx, slices.DeleteFunc(unexecuted, func(block int) bool { return removed[block] }), emptied, 1, render)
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
	wanted := slices.DeleteFunc(slices.Clone(deltaPasses), func(pass string) bool { return !slices.Contains(known, pass) })
	return r.runReducer(ctx, program, "--test="+r.Check.Script, "--delta-passes="+strings.Join(wanted, ","),
		fmt.Sprint("-j=", runtime.GOMAXPROCS(0)), "-o", "reduced.ll", r.Check.Name)
}
