package explain

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// hybridFails reports whether the test fails on the hybrid that link writes.
func (d *diagnosis) hybridFails(ctx context.Context, what string, link func(output string) error) (bool, error) {
	d.probes++
	executable := filepath.Join(d.Scratch, fmt.Sprint("explanation-", d.probes))
	defer runner.RemoveTree(executable)
	if err := link(executable); err != nil {
		return false, err
	}
	verdict, err := d.Judge(ctx, what, executable)
	switch {
	case err != nil:
		return false, fatalError{err}
	case verdict == bisect.Skip:
		return false, fmt.Errorf("the test cannot tell with %s", what)
	default:
		return verdict == bisect.Fail, nil
	}
}

// fails reports whether the culprit fails when a SPEC's code generator compiles this bitcode.
func (d *diagnosis) fails(
	ctx context.Context, what string, spec []string, bitcode []byte, llvmOptions ...string,
) (bool, error) {
	return d.hybridFails(ctx, what, func(output string) error {
		return d.linkIR(ctx, spec, bitcode, llvmOptions, output)
	})
}

// linkIR writes the hybrid whose culprit a SPEC's code generator compiles from this bitcode.
func (d *diagnosis) linkIR(ctx context.Context, spec []string, bitcode []byte, options []string, output string) error {
	object, err := d.workbench.Generate(ctx, spec, bitcode, options...)
	if err != nil {
		return err
	}
	return d.workbench.Link(ctx, object.Data, d.symbols, output)
}

// variantFails reports whether a variant of the culprit fails. Most flags change nothing, and cost no run.
func (d *diagnosis) variantFails(ctx context.Context, what string, v build.Variant) (bool, error) {
	objects, err := d.workbench.Recompile(ctx, v)
	if err != nil {
		return false, err
	}
	key := objects.Key()
	if fails, ok := d.variants[key]; ok {
		return fails, nil
	}
	fails, err := d.hybridFails(ctx, what, func(output string) error { return objects.Link(ctx, d.symbols, output) })
	if err == nil {
		d.variants[key] = fails
	}
	return fails, err
}

// linkVariant writes the hybrid whose culprit is a variant.
func (d *diagnosis) linkVariant(ctx context.Context, v build.Variant, output string) error {
	objects, err := d.workbench.Recompile(ctx, v)
	if err != nil {
		return err
	}
	return objects.Link(ctx, d.symbols, output)
}

// linkWithFlags is [guiltyPass.link] for switches that are the compiler's own flags.
func (d *diagnosis) linkWithFlags(ctx context.Context, flags []string, output string) error {
	return d.linkVariant(ctx, build.Variant{Flags: flags}, output)
}

// checkBaseline is the control for all variants: unless the one with no change fails, every flag would be a cure.
func (d *diagnosis) checkBaseline(ctx context.Context) error {
	fails, err := d.variantFails(ctx, "the culprit, compiled again", build.Variant{})
	if err == nil && !fails {
		return errors.New("the failure goes when the culprit is compiled again")
	}
	return err
}

// cures reports whether the test passes with some flags added. Flags that do not compile are no cure.
func (d *diagnosis) cures(ctx context.Context, flags ...string) (bool, error) {
	what := "the culprit with " + shell.Join(flags...)
	if len(flags) > 1 {
		what = fmt.Sprintf("the culprit with %s and %d more flags", shell.Join(flags[0]), len(flags)-1)
	}
	fails, err := d.variantFails(ctx, what, build.Variant{Flags: flags})
	return err == nil && !fails, onlyFatal(ctx, err)
}

// onlyFatal drops an error that means only that one probe cannot be made.
func onlyFatal(ctx context.Context, err error) error {
	if _, isFatal := errors.AsType[fatalError](err); isFatal {
		return err
	}
	return ctx.Err()
}

// A gapError means that the compiler crashes at every limit between one that passes and one that fails.
type gapError struct {
	error
	passing, failing int
}

func (g gapError) Unwrap() error { return g.error }

// firstFailing bisects for a limit at which the test fails, while at one less it passes. It returns 0
// if the test fails with no passes, which it tries first. The test is known to fail with them all.
// A compiler may crash when it is stopped between two passes, so a limit that gives an error is stepped over.
func firstFailing(passes int, fails func(limit int) (bool, error)) (int, error) {
	const maxErrors = 20
	passing, failing := -1, passes
	broken := map[int]bool{}
	var lastError error
	for wanted := 0; failing-passing > 1; wanted = (passing + failing) / 2 {
		limit := wanted
		for broken[limit] {
			limit++
		}
		for limit >= failing || broken[limit] {
			limit--
		}
		if limit <= passing && passing >= 0 {
			return 0, gapError{lastError, passing, failing}
		}
		if limit <= passing || len(broken) >= maxErrors {
			return 0, lastError
		}
		failed, err := fails(limit)
		if _, isFatal := errors.AsType[fatalError](err); isFatal {
			return 0, err
		}
		switch {
		case err != nil:
			broken[limit] = true
			lastError = err
		case failed:
			failing = limit
		default:
			passing = limit
		}
	}
	return failing, nil
}
