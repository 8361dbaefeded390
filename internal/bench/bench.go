// Package bench builds a manifest's programs with several sides, checks them, and compares what
// each side cost. Sides take turns, and only values of the same round are divided.
package bench

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/program/platform"
	"example.com/sz/internal/search/runner"
)

// Session is one run of szspec.
type Session struct {
	settings config.Settings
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
func Start(ctx context.Context, s config.Settings, store manifest.Store) (*Session, error) {
	n := &Session{settings: s, store: store, peers: s.Peers, subjects: []string{s.Bad}}
	switch {
	case s.Figures && (n.isHybrid() || len(s.Peers) > 0 || !slices.Contains(levels, s.Bad)):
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
	for key, specs := range map[string][]string{"good": {s.Good}, "bad": n.subjects, "peer": n.peers} {
		for _, spec := range specs {
			split, err := cli.Split(key, spec)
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
	n.llvm, err = llvm.Choose(ctx, s.LLVM, words)
	if err != nil {
		return nil, err
	}
	n.runner, err = runner.FindRunner(s.Runner)
	if err != nil {
		return nil, err
	}
	if s.Target != "" {
		if _, err := platform.Named(s.Target); err != nil {
			return nil, err
		}
	}
	n.settings.LLVM = n.llvm.Name() // one version for all the sides
	n.scratch, err = os.MkdirTemp("", "szspec-")
	if err != nil {
		return nil, err
	}
	n.scratch, err = filepath.Abs(n.scratch)
	return n, err
}

// Close removes the objects and executables.
func (n *Session) Close() { runner.RemoveTree(n.scratch) }

func (n *Session) isHybrid() bool { return len(n.settings.Include)+len(n.settings.Exclude) > 0 }

// WriteModule writes a program's bitcode to dir, and beside it a response file of the flags for its link.
func (n *Session) WriteModule(ctx context.Context, p *manifest.Program, dir string) error {
	s, err := p.Module(ctx, n.settings)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, p.Name)
	return errors.Join(copyFile(s.Inputs[0], path+".bc", 0o666), cli.WriteOutput(path+".ldflags", fmt.Appendln(nil, s.CFlags, s.LDFlags)))
}

// Run measures the programs. A program that fails is in the report, and the others go on.
func (n *Session) Run(ctx context.Context, programs []*manifest.Program) *Report {
	s := &n.settings
	r := newReport(s.LLVM, s.Repeat)
	r.Sides = slices.Concat(n.peers, n.subjects)
	if n.isHybrid() {
		r.Hybrid = &Hybrid{s.Good, s.Include, s.Exclude}
	}
	for _, p := range programs {
		entry := &Program{Name: p.Name, Results: []*Result{}}
		log.Print(p.Name)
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
