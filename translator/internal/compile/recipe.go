// This file is the compiler: a recipe lists the passes that each function goes through, in order.
//
// To add a pass:
//
//  1. Write it in the package for its form, as a type that keeps its buffers between functions and has a
//     Run method. A warm worker must allocate nothing.
//  2. Give worker, in worker.go, a field of that type. If it has a Reserve method, call that in newWorker.
//  3. Add a line to the recipes below, with the form that the pass leaves, and its name to optionalPasses
//     if the code is right without it.
//
// -verbose, -verify and -timing then cover it. A pass on machine code that needs w.graph goes between
// "find loops" and "allocate", and must keep the graph up to date. One that knows the target's
// instructions is a method of target.Backend instead, and needs no field.

package compile

// A form is what a pass leaves behind, for -verbose and -verify to look at.
type form uint8

const (
	rawIR            form = iota // as decoded: its blocks have no order yet, so it cannot be walked
	sourceIR                     // as the input has it, so an error in it is the input's fault
	ssaIR                        // with constant expressions expanded to instructions
	legalIR                      // with only what the target declares legal
	machineCode                  // a mir.Func
	allocatedOnePass             // machine code straight from regalloc.OnePass, for the checker
	allocatedGlobal              // the same from regalloc.Global
	encoded                      // bytes
)

func (f form) isPrintableIR() bool { return f >= sourceIR && f <= legalIR }

func (f form) isMachineCode() bool { return f >= machineCode && f < encoded }

// A pass is one step of a recipe. -verbose and -timing show its name.
type pass struct {
	name   string
	run    func(*worker)
	leaves form
}

// The passes of both recipes.
var (
	decode             = pass{"decode", func(w *worker) { w.decoder.Function(w.id, &w.ir) }, rawIR}
	orderBlocks        = pass{"order blocks", (*worker).orderBlocks, sourceIR}
	expandConstants    = pass{"expand constants", func(w *worker) { w.expander.Run(&w.ir) }, ssaIR}
	legalizeOperations = pass{"legalize", func(w *worker) { w.legalizer.Run(&w.ir, w.legal()) }, legalIR}
	selectInstructions = pass{"select", (*worker).selectInstructions, machineCode}
	fillPositions      = pass{"fill positions", (*worker).fillPositions, machineCode}
	encode             = pass{"encode", (*worker).encode, encoded}
)

// om1 is the recipe of -Om1: each pass is one walk over the function.
var om1 = []pass{
	decode,
	orderBlocks,
	expandConstants,
	legalizeOperations,
	selectInstructions,
	{"allocate", (*worker).allocateInOnePass, allocatedOnePass},
	fillPositions,
	encode,
}

// o2 is the recipe of -O2.
var o2 = []pass{
	decode,
	orderBlocks,
	{"read branch weights", (*worker).readWeights, sourceIR},
	expandConstants,
	legalizeOperations,
	{"simplify", func(w *worker) { w.simplifier.Run(&w.ir, w.legal()) }, legalIR},
	selectInstructions,
	{"prune", func(w *worker) { w.uses = w.machine().Prune(&w.mir, w.uses) }, machineCode},
	{"combine", func(w *worker) { w.backend.Combine(&w.mir, w.uses) }, machineCode},
	{"find loops", func(w *worker) { w.graph.Run(&w.mir, w.machine()) }, machineCode},
	{"hoist", func(w *worker) { w.hoister.Run(&w.mir, &w.graph, w.machine()) }, machineCode},
	{"allocate", (*worker).allocateGlobally, allocatedGlobal},
	fillPositions,
	{"shrink-wrap", func(w *worker) { w.wrapper.Run(&w.mir, w.machine()) }, machineCode},
	{"lay out", func(w *worker) { w.layout.Run(&w.mir, w.machine(), &w.wrapper) }, machineCode},
	{"tidy", func(w *worker) { w.backend.Tidy(&w.mir) }, machineCode},
	encode,
}

// optionalPasses names those that only improve the code. -disable-pass takes them out of a recipe, which is how
// szbisect -explain finds the one at fault.
var optionalPasses = []string{"read branch weights", "simplify", "combine", "hoist", "shrink-wrap", "lay out", "tidy"}

// readOnly is the recipe for Options.ReadOnly.
var readOnly = []pass{decode, orderBlocks}
