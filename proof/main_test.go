// Package proof holds the black-box proofs of the translator. See docs/internals/proofs.md.
package proof

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

var (
	long    = flag.Bool("long", false, "run every case, not a sample")
	seed    = flag.Uint64("seed", 1, "picks the sample")
	levels  = flag.String("levels", "Om1,O2", "szc's levels to prove, separated by commas")
	targets = flag.String("targets", "x8664,x8632,aarch64,arm32,mips32", "the targets to prove, separated by commas")
	passes  = flag.String("passes", "", "a `list` for szc, \"each\" or \"random\"; programs then come unoptimised")
	szcPath = flag.String("szc", "", "an absolute `path` to use in place of building cmd/szc")
	warm    = flag.Bool("warm", false, "only fill the cache with what does not depend on szc")

	// only is the value of -case, or nil.
	only *regexp.Regexp
	// scratch is a directory that lasts for the run.
	scratch string
)

// versions are those of LLVM whose output is proven.
var versions = []rig.LLVM{14, 19, 22}

func TestMain(m *testing.M) {
	flag.Func("case", "run the cases of the long run whose name matches this `regexp`", func(s string) (err error) {
		only, err = regexp.Compile(s)
		return err
	})
	flag.Parse()
	var err error
	scratch, err = os.MkdirTemp("", "proof")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer rig.Remove(scratch)
	m.Run()
}

var buildSzc = sync.OnceValues(func() (string, error) {
	if *szcPath != "" {
		return *szcPath, nil
	}
	// Listing the sources makes `go test` forget a cached pass when one changes.
	visit := func(_ string, _ fs.DirEntry, err error) error { return err }
	for _, dir := range []string{"../cmd", "../internal", "../translator"} {
		if err := filepath.WalkDir(dir, visit); err != nil {
			return "", err
		}
	}
	path := filepath.Join(scratch, "szc")
	return path, rig.Run("..", "go", "build", "-o", path, "./cmd/szc")
})

// onTargets runs a proof for each target that the flags ask for.
func onTargets(t *testing.T, prove func(*testing.T, rig.Target)) {
	for name := range strings.SplitSeq(*targets, ",") {
		target, known := rig.Targets[name]
		if !known {
			t.Fatalf("-targets: unknown target %q", name)
		}
		t.Run(name, func(t *testing.T) { prove(t, target) })
	}
}

// A proof checks szc on items of some type, such as batches or programs.
type proof[T any] struct {
	name string
	// prepare fills the cache with what an item needs that does not depend on szc.
	prepare func(T) error
	check   func(T, rig.Szc) []rig.Result
}

// run checks the items at each level. Under -warm it only prepares them.
func (p proof[T]) run(t *testing.T, target rig.Target, items []T) {
	if *warm {
		rig.Each(items, func(item T) {
			if err := p.prepare(item); err != nil && rig.AsFailure(err) == nil {
				t.Error(err)
			}
		})
		return
	}
	path, err := buildSzc()
	if err != nil {
		t.Fatal(err)
	}
	for level := range strings.SplitSeq(*levels, ",") {
		for _, list := range passLists(t, path) {
			p.checkAll(t, rig.Szc{Path: path, Level: level, Passes: list.name, Target: target}, list, items)
		}
	}
}

func (p proof[T]) checkAll(t *testing.T, szc rig.Szc, list passList, items []T) {
	tally := rig.NewTally(t, p.name, szc)
	indices := make([]int, len(items))
	for i := range indices {
		indices[i] = i
	}
	rig.Each(indices, func(i int) {
		szc := szc
		szc.Passes = list.forItem(i)
		for _, result := range p.check(items[i], szc) {
			if result.Verdict == rig.Failed && szc.Passes != list.name {
				result.Detail = "-passes " + szc.Passes + "\n" + result.Detail
			}
			tally.Add(result)
		}
	})
}

// isSample reports whether the flags ask for neither all cases nor named ones.
func isSample() bool { return !*long && only == nil }

// choose returns the items that the flags ask for: by default a seeded sample of the given size,
// which differs between targets.
func choose[T any](target rig.Target, items []T, sampleSize int, name func(T) string) []T {
	if only != nil {
		return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !only.MatchString(name(item)) })
	}
	// Every run costs more under an emulator.
	if target.Emulator != nil {
		sampleSize = max(sampleSize/4, 1)
	}
	// TestOptimiser adds its samples to all the others.
	if *passes != "" {
		sampleSize = max(sampleSize/3, 1)
	}
	if *long || len(items) <= sampleSize {
		return items
	}
	rng := cross.Seeded(fmt.Sprint(*seed, target.Name, name(items[0])))
	picks := rng.Perm(len(items))[:sampleSize]
	slices.Sort(picks)
	sample := make([]T, sampleSize)
	for i, pick := range picks {
		sample[i] = items[pick]
	}
	return sample
}
