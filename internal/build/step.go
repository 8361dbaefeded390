package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/progress"
)

// A Step makes one product of one file, for a plan.
type Step struct {
	build  *Build
	module *program.Module
}

// NewStep leaves the plugins that it starts running, for later steps.
func NewStep(
	ctx context.Context, o Options, file program.PlannedFile, plugins *Plugins, events progress.Sink,
) (*Step, error) {
	b, err := newPlannedBuild(ctx, o, program.Plan{Files: []program.PlannedFile{file}}, plugins, events)
	if err != nil {
		return nil, err
	}
	return &Step{b, b.env.program.Modules[0]}, nil
}

// Bitcode returns the IR that the backends get.
func (s *Step) Bitcode(ctx context.Context) ([]byte, error) {
	ir, err := s.build.env.frontEnd.bitcode(ctx, s.module, asGiven)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.module.Name, err)
	}
	return ir.data, nil
}

// Object returns a side's object, prepared for the split if there is one, and the text for
// [program.Products.Private].
func (s *Step) Object(ctx context.Context, role program.Role, split hybrid.Split) (data, private []byte, err error) {
	side := s.side(role)
	if err := side.open(ctx); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", side.title(), err)
	}
	o, err := s.build.objects.object(ctx, side, s.module, cmp.Or(split, asGiven))
	if err == nil && len(o.skipped) > 0 {
		err = fmt.Errorf("%s: the %v side left out %s, and here it must compile every function",
			s.module.Name, role, o.skipped[0].Symbol)
	}
	return o.data, []byte(strings.Join(o.private, "\n")), err
}

// Ties returns the contents of [program.PlannedFile.Ties].
func (s *Step) Ties(ctx context.Context) ([]byte, error) {
	for _, role := range program.Roles {
		if err := s.side(role).open(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", s.side(role).title(), err)
		}
	}
	t, err := s.build.termsOf(ctx, s.module, s.build.Splits[0])
	if err != nil {
		return nil, err
	}
	return json.Marshal(t)
}

func (s *Step) side(role program.Role) *Side {
	return [...]*Side{program.Good: s.build.Good, program.Bad: s.build.Bad}[role]
}
