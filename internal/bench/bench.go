// Package bench builds a manifest's programs with several sides, checks them, and compares what
// each side cost.
//
// A machine's speed drifts, often by more than the sides differ. So measurements are interleaved and
// paired: in each round every side takes one turn, and the order reverses from round to round. A ratio
// only ever divides two values of the same round. The report gives the median and the range of the
// ratios over the rounds, for each program and for the geometric mean of all.
package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/shell"
)

// Options say what to measure.
type Options struct {
	// Build has the side under test as its bad side. The programs fill in its inputs.
	Build build.Options
	// Patterns, if there are any, make the side under test a hybrid.
	Patterns selection.Patterns
	// Peers are SPECs to compare with, or just "none".
	Peers []string
	// Run also runs the programs, under the emulator Runner if there is one.
	// Timeout, if set, limits each run.
	Run     bool
	Runner  string
	Timeout time.Duration
	// Figures takes all the translator's figures, and Scaling only those of generated modules.
	Figures, Scaling bool
	// Repeat is the number of rounds.
	Repeat int
	// Out is a directory for the executables, or empty.
	Out string
}

// Session is one run of szspec.
type Session struct {
	options Options
	events  progress.Sink
	llvm    *llvm.Tools
	store   manifest.Store
	scratch string
	runner  []string
	// peers and subjects are SPECs. The subjects are under test.
	peers, subjects []string
}

var defaultPeers = []string{"llc -O0", "llc -O2"}

// levels are the subjects of the figures. Each is compared with the default peer at the same index.
var levels = []string{"sz -Om1", "sz -O2"}

// Start checks the options. The caller must call Close.
func Start(ctx context.Context, o Options, store manifest.Store, events progress.Sink) (*Session, error) {
	s := &Session{options: o, events: events, store: store, peers: o.Peers, subjects: []string{o.Build.Bad}}
	if err := s.chooseSides(); err != nil {
		return nil, err
	}
	words, err := s.specWords()
	if err != nil {
		return nil, err
	}
	s.llvm, err = llvm.Choose(ctx, o.Build.Tools.LLVM, words)
	if err != nil {
		return nil, err
	}
	s.runner, err = runner.FindEmulator(o.Runner)
	if err != nil {
		return nil, err
	}
	if o.Build.Target != "" {
		if _, err := platform.Named(o.Build.Target); err != nil {
			return nil, err
		}
	}
	s.options.Build.Tools.LLVM = s.llvm.Name() // one version for all the sides
	s.scratch, err = os.MkdirTemp("", "szspec-")
	if err != nil {
		return nil, err
	}
	s.scratch, err = filepath.Abs(s.scratch)
	return s, err
}

// chooseSides settles the peers and the subjects.
func (s *Session) chooseSides() error {
	o := &s.options
	switch {
	case o.Figures && (s.isHybrid() || len(o.Peers) > 0 || !slices.Contains(levels, o.Build.Bad)):
		return errors.New("-figures chooses its own sides, so it excludes -bad, -peer, -include and -exclude")
	case o.Figures:
		s.peers = defaultPeers
		s.subjects = levels
		o.Run = true
	case len(o.Peers) == 0:
		s.peers = defaultPeers
	case slices.Equal(o.Peers, []string{"none"}):
		s.peers = nil
	case slices.Contains(o.Peers, "none"):
		return errors.New("-peer none excludes any other -peer")
	}
	return nil
}

// specWords checks every SPEC, and returns all their words.
func (s *Session) specWords() ([]string, error) {
	var words []string
	byFlag := map[string][]string{"good": {s.options.Build.Good}, "bad": s.subjects, "peer": s.peers}
	for key, specs := range byFlag {
		for _, spec := range specs {
			split, err := shell.Split(key, spec)
			if err != nil {
				return nil, err
			}
			if len(split) == 0 {
				return nil, fmt.Errorf("-%s is empty: give a SPEC such as 'llc -O2'", key)
			}
			words = append(words, split...)
		}
	}
	return words, nil
}

// Close removes the objects and executables.
func (s *Session) Close() { runner.RemoveTree(s.scratch) }

func (s *Session) isHybrid() bool { return !s.options.Patterns.IsEmpty() }

// WriteModule writes a program's bitcode to dir, and beside it a response file of the flags for its link.
func (s *Session) WriteModule(ctx context.Context, p *manifest.Program, dir string) error {
	o, err := p.Module(ctx, s.options.Build)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, p.Name)
	return errors.Join(
		copyFile(o.Inputs.Files[0], path+".bc", 0o666),
		outfile.Write(path+".ldflags", fmt.Appendln(nil, o.CFlags, o.Link.Flags)),
	)
}

// Run measures the programs. A program that fails is in the report, and the others go on.
func (s *Session) Run(ctx context.Context, programs []*manifest.Program) *Report {
	o := &s.options
	r := newReport(o.Build.Tools.LLVM, o.Repeat)
	r.Sides = slices.Concat(s.peers, s.subjects)
	if s.isHybrid() {
		r.Hybrid = &Hybrid{Good: o.Build.Good, Include: o.Patterns.Include, Exclude: o.Patterns.Exclude}
	}
	for _, p := range programs {
		entry := &Program{Name: p.Name, Results: []*Result{}}
		s.events.Notef("%s", p.Name)
		if err := s.measureProgram(ctx, p, entry); err != nil {
			entry.Reason = err.Error()
		}
		r.Programs = append(r.Programs, entry)
		if ctx.Err() != nil {
			return r
		}
	}
	for subject := range s.subjects {
		for peer := range s.peers {
			if !o.Figures || subject == peer {
				r.compare(len(s.peers)+subject, peer)
			}
		}
	}
	if o.Figures {
		s.addHeadlines(ctx, r)
	}
	if o.Figures && canRunExtended(r) {
		s.addExtended(ctx, r, programs)
	}
	if o.Figures || o.Scaling {
		s.addScaling(ctx, r)
	}
	return r
}
