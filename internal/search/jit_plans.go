package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/build"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/runner"
)

// The names in the working directory, and that of the records there or in -out.
const (
	planErrorsName = "errors"
	planCacheName  = "objects"
	recordsName    = "routines"
)

// prepare opens the sides, writes the plans of the unmixed builds, and looks at the journal.
func (d *jitDriver) prepare(ctx context.Context) (err error) {
	d.records = d.work.path(recordsName)
	if d.work.out != "" {
		d.records = filepath.Join(filepath.Dir(d.work.dir), recordsName)
	}
	for _, role := range program.Roles {
		d.sides[role], err = build.OpenJITSide(ctx, d.options.Build, role)
		if err != nil {
			return err
		}
	}
	for role, side := range map[program.Role]int{program.Good: plan.Good, program.Bad: plan.Bad} {
		unmixed := d.logging(d.newPlan(side), role.String())
		if err := os.WriteFile(d.work.path(role.String()), marshal(unmixed), 0o666); err != nil {
			return err
		}
	}
	if err := d.resume(); err != nil {
		return err
	}
	if err := d.clearStaleRecords(); err != nil {
		return err
	}
	return os.Mkdir(d.work.path(planCacheName), 0o777)
}

// clearStaleRecords keeps only those that go with the journal's runs. A mark tells them from a directory of the user's.
func (d *jitDriver) clearStaleRecords() error {
	mark := filepath.Join(d.records, ".szbisect")
	_, markErr := os.Stat(mark)
	if _, err := os.Lstat(d.records); err == nil && markErr != nil {
		return fmt.Errorf("-out: %s is in the way, and no search made it; choose another directory", d.records)
	}
	if markErr == nil && d.isResumed {
		return nil
	}
	if d.isResumed {
		return errors.Join(fmt.Errorf("-out: the journal is of no use without %s; the same command starts afresh",
			d.records), d.work.journal.Retire())
	}
	if err := errors.Join(os.RemoveAll(d.records), os.Mkdir(d.records, 0o777)); err != nil {
		return err
	}
	return os.WriteFile(mark, nil, 0o666)
}

func marshal(p *plan.Plan) []byte {
	text, _ := json.MarshalIndent(p, "", "  ") // it has only strings, numbers and lists
	return append(text, '\n')
}

// newPlan gives all routines to one side.
func (d *jitDriver) newPlan(side int) *plan.Plan {
	return &plan.Plan{
		Version: plan.Version,
		Sides:   []plan.Side{plan.Good: d.sides[program.Good].Side, plan.Bad: d.sides[program.Bad].Side},
		Key:     d.key,
		Chosen:  map[string]int{},
		Default: side,
		Errors:  d.work.path(planErrorsName),
		Cache:   d.work.path(planCacheName),
	}
}

func (d *jitDriver) choose(p *plan.Plan, suspects []int, side int) {
	for _, i := range suspects {
		p.Chosen[d.suspects[i].id] = side
	}
}

// planOf makes just some suspects bad.
func (d *jitDriver) planOf(set []int) *plan.Plan {
	p := d.newPlan(plan.Good)
	d.choose(p, set, plan.Bad)
	return p
}

// culpritPlan is planOf, and has the program keep the objects of those.
func (d *jitDriver) culpritPlan(set []int) *plan.Plan {
	p := d.logging(d.planOf(set), "culprit-"+d.suspects[set[0]].id)
	p.KeepsObjects = true
	return p
}

func (d *jitDriver) logPath(name string) string { return filepath.Join(d.records, name+".jsonl") }

// logging has a plan record its routines in the log with a name.
func (d *jitDriver) logging(p *plan.Plan, name string) *plan.Plan {
	p.Log = d.logPath(name)
	p.Modules = d.records
	return p
}

// probeOf names the plan's file by its contents, and so gives the journal an id.
func (d *jitDriver) probeOf(what string, p *plan.Plan) probe {
	text := marshal(p)
	isBad := func(i int) bool {
		side, isChosen := p.Chosen[d.suspects[i].id]
		return isChosen && side != plan.Good || !isChosen && p.Default != plan.Good
	}
	path := d.work.path("plan-" + plan.Sum(text))
	return probe{what: what, method: prebuilt, path: path, plan: text, intervals: intervalsOf(len(d.suspects), isBad)}
}

// A planExecutor runs the test with each probe's plan in its environment.
type planExecutor struct {
	local
	// errors is the path of plan.Plan.Errors.
	errors string
}

func (e *planExecutor) execute(ctx context.Context, round []probe, limit time.Duration, finished finishFunc) error {
	round = slices.Clone(round)
	for i, p := range round {
		round[i].options.Env = []string{plan.Variable + "=" + p.path}
		if p.plan == nil {
			continue
		}
		if err := os.WriteFile(p.path, p.plan, 0o666); err != nil {
			return err
		}
	}
	return e.local.execute(ctx, round, limit, func(i int, run *runner.Run) error {
		// A side that cannot compile is an error of the build, and no verdict.
		if text, _ := os.ReadFile(e.errors); len(text) > 0 {
			const maxLines = 10
			lines := slices.Compact(strings.Split(strings.TrimSpace(string(text)), "\n"))
			return errors.New(strings.Join(lines[:min(len(lines), maxLines)], "\n"))
		}
		return finished(i, run)
	})
}
