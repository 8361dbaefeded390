package explain

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/support/progress"
)

// Reduce shrinks the reproducer of each culprit that has been explained, and adds that to its explanation. What
// has been achieved is there even if ctx ends.
func (e *Explainer) Reduce(ctx context.Context, budget time.Duration, events progress.Sink) error {
	defer e.Build.Close()
	for _, d := range e.explained {
		if d.reproducer == nil || d.reproducer.check == nil {
			d.note("Nothing is reduced, since there is no check.")
		} else if err := d.reproducer.reduce(ctx, budget, events); err != nil {
			return err
		}
	}
	return nil
}

func (r *reproducer) reduce(ctx context.Context, budget time.Duration, events progress.Sink) error {
	name := "reduced" + filepath.Ext(r.check.Name)
	job := reduce.Job{
		Check:   r.check,
		Output:  filepath.Join(r.Reproducer, name),
		Budget:  budget,
		Symbols: r.symbols,
		Tool: func(name string) (string, error) {
			path, _, err := r.tool(name)
			return path, err
		},
		Instrument: r.Build.CompileInstrument,
		Events:     events,
	}
	// Only the plans with opt have that name. A crate's host cannot be made from IR.
	if r.check.Name == "before.ll" && !r.compiler.Rustc {
		job.Outliner = &reduce.Outliner{Module: r.before, Pass: r.optPass, Host: r.refereeHost}
	}
	result, err := job.Run(ctx)
	if result == nil {
		return err
	}
	r.result.Reduction = result
	if ctx.Err() != nil {
		events.Notef("the smallest so far, of %d lines, is in %s", result.To, result.File)
	} else if err != nil {
		r.note("The reduction ended early: %s.", brief(err))
	}
	r.files[name], err = os.ReadFile(job.Output)
	if err == nil {
		err = r.update(context.WithoutCancel(ctx))
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

func (d *diagnosis) refereeHost(ctx context.Context, bitcode []byte) ([]byte, error) {
	return d.hostOf(ctx, d.referee, bitcode)
}
