package search

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
)

// A method says how a probe's executable is made. Journals store these names.
type method string

const (
	prebuilt method = "file"
	patched  method = "patched"
	linked   method = "linked"
)

// A probe is an executable to test.
type probe struct {
	// what describes it to people.
	what   string
	method method
	// A patched or linked probe is the hybrid of a stage in which some groups are bad.
	stage *stage
	bad   []int
	// undone are the ways in which a linked one is linked as the good build is, unlike other hybrids.
	undone []build.LinkChange
	// isRepeated is set if a linked one is likely to run again soon.
	isRepeated bool
	// isTraced is set for a patched one that shows which functions it calls.
	isTraced bool
	// A prebuilt one has a path. variant tells apart the runs in which one executable behaves differently.
	path, variant string
	// plan is the contents of that path, for -jit. intervals are then those of the suspects that are bad.
	plan      []byte
	intervals []report.Interval
	// options are the run's, but for its limit.
	options runner.Options
}

// keepingOutput returns the probe with its whole output kept for the report.
func (p probe) keepingOutput() probe {
	p.options.Verbose = true
	return p
}

// traced returns the probe with the functions that it calls added to its run.
func (p probe) traced() probe {
	p.isTraced = true
	return p
}

// verdictID is the same for probes whose verdicts must agree.
func (p probe) verdictID() string {
	if p.isTraced {
		return p.id() + " traced"
	}
	return p.id()
}

// id is the same for probes that test the same executable, in this call or a later one. Tracing
// does not change it, so that the runs of a journal without traces are replayed.
func (p probe) id() string {
	if p.method == prebuilt {
		return string(prebuilt) + " " + filepath.Base(p.path) + p.variant
	}
	items := make([]byte, 0, 4*len(p.bad))
	for _, item := range slices.Sorted(slices.Values(p.bad)) {
		items = binary.LittleEndian.AppendUint32(items, uint32(item))
	}
	sum := sha256.Sum256(items)
	id := fmt.Sprintf("%s %d %x", p.method, len(p.bad), sum[:12])
	if !p.stage.sameIR { // each stage numbers its items in its own way
		id += fmt.Sprintf(" %s %q", p.stage.pairing.Split, p.stage.pairing.Within)
	}
	if p.stage.isTwin {
		id += " twin"
	}
	if len(p.undone) > 0 {
		id += fmt.Sprint(" undoing ", p.undone)
	}
	return id
}

// link writes a linked probe's executable. A failure is a dead end, unless it is the machine's.
func (p probe) link(ctx context.Context, path string) error {
	err := p.stage.pairing.LinkUndoing(ctx, p.undone, p.bad, path)
	if err != nil && ctx.Err() == nil && !build.IsOutOfRoom(err) {
		return splitError{linkFails, err}
	}
	return err
}
