package compile

import (
	"strings"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/pexe"
	"example.com/sz/translator/internal/target"
)

// A source is an opened module, of either format.
type source struct {
	Module *ir.Module
	// LargestBody is a generous guess at the number of values in the largest function.
	LargestBody func() int
	NewDecoder  func(room int) decoder
}

// A decoder turns bodies and initializers into IR, for one worker.
type decoder interface {
	Function(id ir.GlobalID, f *ir.Func)
	Initializer(id ir.GlobalID, f *ir.Func) ir.Value
}

// readWeights reads the function's branch weights, if its format has any.
func (w *worker) readWeights() {
	if d, ok := w.decoder.(*bitcode.Decoder); ok {
		d.ReadWeights()
	}
}

// openSource reads the tables of a module, and chooses its target.
func (j *job) openSource(input []byte) source {
	if !pexe.IsPexe(input) {
		file := bitcode.Open(input, j.options.CPU, j.chooseTarget)
		return source{file.Module, file.LargestBody, func(room int) decoder { return file.NewDecoder(room) }}
	}
	triple := pexe.Triple
	if targets := j.targetsFor(triple); len(targets) == 1 && !targets[0].Accepts(triple) {
		triple = targets[0].Triple
	}
	file := pexe.Open(input, triple)
	file.Module.Layout = j.chooseTarget(triple)
	features := j.options.CPU.Resolve("", "")
	for id := range file.Module.Globals {
		file.Module.Globals[id].Features = features
	}
	return source{file.Module, file.LargestBody, func(room int) decoder { return file.NewDecoder(room) }}
}

// chooseTarget sets j.target for a module's triple, and returns its data layout.
func (j *job) chooseTarget(triple string) ir.Layout {
	if j.options.Triple != "" {
		triple = j.overriddenTriple(triple)
	}
	var names []string
	for _, t := range j.targetsFor(triple) {
		if triple == "" || t.Accepts(triple) {
			j.target = t
			return t.Layout
		}
		names = append(names, t.Triple)
	}
	if j.options.Sandbox {
		ir.FailUnsupported("a module for the target %q; the sandbox is only for x8632", triple)
	}
	supported := strings.Join(names, ", ")
	ir.FailUnsupported("a module for the target %q; the translator makes code for %s", triple, supported)
	return ir.Layout{}
}

func (j *job) targetsFor(triple string) []*target.Target {
	if o := j.options; o.AllTargets != nil && triple != "" && !o.Targets[0].Accepts(triple) {
		return o.AllTargets()
	}
	return j.options.Targets
}

// overriddenTriple applies Options.Triple. It may change the system, but the front end has built in the machine.
func (j *job) overriddenTriple(triple string) string {
	machine, _, _ := strings.Cut(triple, "-")
	if triple != "" && !j.options.Targets[0].Accepts(machine) {
		return triple
	}
	return j.options.Triple
}
