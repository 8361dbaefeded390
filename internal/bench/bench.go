// Package bench builds a manifest's programs with several sides, checks them, and compares what
// each side cost. Sides take turns, and only values of the same round are divided.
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
	// Run also runs the programs, under the emulator Runner if there is one, each for at most Timeout if that is set.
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
	settings Options
	events   progress.Sink
	llvm     *llvm.Tools
	store    manifest.Store
	scratch  string
	runner   []string
	// peers and subjects are SPECs. The subjects are under test.
	peers, subjects []string
}

var defaultPeers = []string{"llc -O0", "llc -O2"}

// levels are the subjects of the figures. Each is compared with the default peer in the same place.
var levels = []string{"sz -Om1", "sz -O2"}

// Start checks the settings. The caller must call Close.
func Start(ctx context.Context, s Options, store manifest.Store, events progress.Sink) (*Session, error) {
	n := &Session{settings: s, events: events, store: store, peers: s.Peers, subjects: []string{s.Build.Bad}}
	switch {
	case s.Figures && (n.isHybrid() || len(s.Peers) > 0 || !slices.Contains(levels, s.Build.Bad)):
		return nil, errors.New("-figures chooses its own sides, so it excludes -bad, -peer, -include and -exclude")
	case s.Figures:
		n.peers, n.subjects, n.settings.Run = defaultPeers, levels, true
	case len(s.Peers) == 0:
		n.peers = defaultPeers
	case slices.Equal(s.Peers, []string{"none"}):
		n.peers = nil
	case slices.Contains(s.Peers, "none"):
		return nil, errors.New("-peer none excludes any other -peer")
	}
	var words []string
	for key, specs := range map[string][]string{"good": {s.Build.Good}, "bad": n.subjects, "peer": n.peers} {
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
	var err error
	n.llvm, err = llvm.Choose(ctx, s.Build.Tools.LLVM, words)
	if err != nil {
		return nil, err
	}
	n.runner, err = runner.FindEmulator(s.Runner)
	if err != nil {
		return nil, err
	}
	if s.Build.Target != "" {
		if _, err := platform.Named(s.Build.Target); err != nil {
			return nil, err
		}
	}
	n.settings.Build.Tools.LLVM = n.llvm.Name() // one version for all the sides
	n.scratch, err = os.MkdirTemp("", "szspec-")
	if err != nil {
		return nil, err
	}
	n.scratch, err = filepath.Abs(n.scratch)
	return n, err
}

// Close removes the objects and executables.
func (n *Session) Close() { runner.RemoveTree(n.scratch) }

func (n *Session) isHybrid() bool { return !n.settings.Patterns.IsEmpty() }

// WriteModule writes a program's bitcode to dir, and beside it a response file of the flags for its link.
func (n *Session) WriteModule(ctx context.Context, p *manifest.Program, dir string) error {
	s, err := p.Module(ctx, n.settings.Build)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, p.Name)
	return errors.Join(copyFile(s.Inputs.Files[0], path+".bc", 0o666), outfile.Write(path+".ldflags", fmt.Appendln(nil, s.CFlags, s.Link.Flags)))
}

// Run measures the programs. A program that fails is in the report, and the others go on.
func (n *Session) Run(ctx context.Context, programs []*manifest.Program) *Report {
	s := &n.settings
	r := newReport(s.Build.Tools.LLVM, s.Repeat)
	r.Sides = slices.Concat(n.peers, n.subjects)
	if n.isHybrid() {
		r.Hybrid = &Hybrid{s.Build.Good, s.Patterns.Include, s.Patterns.Exclude}
	}
	for _, p := range programs {
		entry := &Program{Name: p.Name, Results: []*Result{}}
		n.events.Notef("%s", p.Name)
		if err := n.contest(ctx, p, entry); err != nil {
			entry.Reason = err.Error()
		}
		r.Programs = append(r.Programs, entry)
		if ctx.Err() != nil {
			return r
		}
	}
	for subject := range n.subjects {
		for peer := range n.peers {
			if !s.Figures || subject == peer {
				r.compare(len(n.peers)+subject, peer)
			}
		}
	}
	if s.Figures {
		n.addHeadlines(ctx, r)
	}
	if s.Figures || s.Scaling {
		n.addScaling(ctx, r)
	}
	return r
}
