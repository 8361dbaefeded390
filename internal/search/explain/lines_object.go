package explain

// Any side can give lines by its machine code: that with the pass is compared with that without, and the objects'
// line tables give the places.

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/search/changes"
)

func (d *diagnosis) generateWithLines(ctx context.Context, spec, switches []string) ([]byte, error) {
	input, err := d.optimisedWithLines(ctx)
	if err != nil {
		return nil, err
	}
	output, err := d.workbench.Generate(ctx, spec, input, switches...)
	return output.Data, err
}

// listObject returns the culprit's code in an object, or in a binary.
func (d *diagnosis) listObject(ctx context.Context, object []byte) (code changes.MachineCode, _ error) {
	const maxFunctions = 200 // a whole file can be a culprit
	symbols := d.changed
	if symbols == nil {
		symbols = d.symbols
	}
	for _, symbol := range symbols[:min(len(symbols), maxFunctions)] {
		instructions, err := inspect.DisassembleWithLines(ctx, object, symbol)
		if err != nil {
			return code, err
		}
		code.Add(symbol, instructions)
	}
	return code, nil
}

func (d *diagnosis) compareObjects(ctx context.Context) error {
	var sides [2]changes.MachineCode
	for i, switches := range [][]string{d.guilty.without, d.guilty.with} {
		object, err := d.guilty.objects(ctx, switches)
		if err == nil {
			sides[i], err = d.listObject(ctx, object)
		}
		if err != nil {
			return err
		}
	}
	change := sides[0].Compare(sides[1])
	if change.Diff == "" {
		return errors.New("the pass changes none of the culprit's instructions")
	}
	return d.recordChange(change, sides[0].Listing)
}

// compareBackEnds is for a fault in a pass that cannot be turned off. Of the back ends that get the IR right, it
// takes the one whose code is most like the bad side's.
func (d *diagnosis) compareBackEnds(ctx context.Context) error {
	if !d.backEndAtFault {
		return nil
	}
	list := func(object []byte, err error) (changes.MachineCode, error) {
		if err != nil {
			return changes.MachineCode{}, err
		}
		return d.listObject(ctx, object)
	}
	wrong, err := list(d.generateWithLines(ctx, d.Build.Bad.Words(), nil))
	if err != nil {
		return err
	}
	var found []changes.Change
	for _, spec := range d.rightBackEnds {
		var right changes.MachineCode
		right, err = list(d.generateWithLines(ctx, spec, nil))
		if err != nil && slices.Equal(spec, d.Build.Good.Words()) { // it cannot read newer debug information
			right, err = list(d.codeOf(ctx, build.Variant{By: build.GoodSide, Flags: []string{"-gline-tables-only"}}))
		}
		if err == nil {
			found = append(found, right.Compare(wrong))
		}
	}
	if len(found) == 0 {
		return err
	}
	least := slices.MinFunc(found, func(a, b changes.Change) int { return len(a.Diff) - len(b.Diff) })
	if least.Diff == "" {
		return errors.New("the back ends give the culprit the same instructions")
	}
	return d.recordChange(least, wrong.Listing)
}
