// Package proof holds the black-box proofs of the translator. See docs/proofs.md.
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
	targets = flag.String("targets", "x8664,x8632", "the targets to prove, separated by commas")
	szcPath = flag.String("szc", "", "an absolute `path` to use in place of building cmd/szc")
	warm    = flag.Bool("warm", false, "only fill the cache with what does not depend on szc")

	only    *regexp.Regexp
	scratch string
)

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
	for _, dir := range []string{"../cmd", "../internal", "../translator"} {
		if err := filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	path := filepath.Join(scratch, "szc")
	return path, rig.Run("..", "go", "build", "-o", path, "./cmd/szc")
})

// onTargets runs a proof for each target that the flags ask for.
func onTargets(t *testing.T, proof func(*testing.T, rig.Target)) {
	for name := range strings.SplitSeq(*targets, ",") {
		target, known := rig.Targets[name]
		if !known {
			t.Fatalf("-targets: unknown target %q", name)
		}
		t.Run(name, func(t *testing.T) { proof(t, target) })
	}
}

// prove runs check on the items at each level. Under -warm it runs prepare in its place.
func prove[T any](t *testing.T, target rig.Target, proof string, items []T, prepare func(T) error, check func(rig.Szc, T) []rig.Result) {
	if *warm {
		rig.Each(items, func(item T) {
			if err := prepare(item); err != nil && rig.AsFailure(err) == nil {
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
		szc := rig.Szc{Path: path, Level: level, Target: target}
		tally := rig.NewTally(t, proof, szc)
		rig.Each(items, func(item T) {
			for _, result := range check(szc, item) {
				tally.Add(result)
			}
		})
	}
}

// choose returns the items that the flags ask for: by default a seeded sample of the given size,
// which is another for each target.
func choose[T any](target rig.Target, items []T, quick int, name func(T) string) []T {
	if only != nil {
		return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !only.MatchString(name(item)) })
	}
	if *long || len(items) <= quick {
		return items
	}
	picks := cross.Seeded(fmt.Sprint(*seed, target.Name, name(items[0]))).Perm(len(items))[:quick]
	slices.Sort(picks)
	sample := make([]T, quick)
	for i, pick := range picks {
		sample[i] = items[pick]
	}
	return sample
}
