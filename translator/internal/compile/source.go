package compile

import (
	"slices"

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

// readWeights does nothing for a format that has none.
func (w *worker) readWeights() {
	if d, ok := w.decoder.(*bitcode.Decoder); ok {
		d.ReadWeights()
	}
}

// openSource reads the tables of a module, and chooses its target.
func (j *job) openSource(input []byte) source {
	if !pexe.IsPexe(input) {
		file := bitcode.Open(input, j.chooseTarget)
		return source{file.Module, file.LargestBody, func(room int) decoder { return file.NewDecoder(room) }}
	}
	file := pexe.Open(input)
	if !slices.ContainsFunc(j.options.Targets, func(t *target.Target) bool { return t.Accepts(pexe.Triple) }) {
		ir.FailUnsupported("a PNaCl pexe, whose addresses have 32 bits, for the target %s; it needs x8632", j.options.Targets[0].Name)
	}
	file.Module.Layout = j.chooseTarget(pexe.Triple)
	return source{file.Module, file.LargestBody, func(room int) decoder { return file.NewDecoder(room) }}
}
