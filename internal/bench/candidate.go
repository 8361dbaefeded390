package bench

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/support/progress"
)

// candidate is one side being measured on one module, whether it is under test or a peer to compare
// with. It has a build of its own, in which it takes the role of the bad side.
type candidate struct {
	*Result
	options            build.Options
	patterns           selection.Patterns
	events             progress.Sink
	build              *build.Build
	translation        *build.Translation
	object, executable string
}

// newCandidate makes a candidate for the module that is the input of o. Its files go in dir.
func (s *Session) newCandidate(ctx context.Context, o build.Options, spec, dir string) *candidate {
	c := &candidate{Result: &Result{Side: spec, Outcome: Built}, options: o, events: s.events}
	c.options.Bad = spec
	dir, err := os.MkdirTemp(dir, "")
	c.object = filepath.Join(dir, "program.o")
	c.executable = filepath.Join(dir, "program")
	if err == nil {
		c.build, err = build.New(ctx, c.options, s.events)
	}
	if err == nil {
		c.translation, err = build.NewTranslation(ctx, c.build, c.object)
	}
	c.fail(Unbuilt, err)
	return c
}

// fail drops the candidate from later rounds, if there is an error. No value is kept for the
// step that failed, since its rounds could not be paired.
func (c *candidate) fail(outcome Outcome, err error) {
	if err == nil {
		return
	}
	c.Outcome = outcome
	c.Reason = err.Error()
	c.RunSeconds = nil
	if outcome == Unbuilt {
		c.TranslationSeconds = nil
		c.PeakBytes = nil
	}
}

func (c *candidate) failed() bool { return c.Reason != "" }

// measureProgram has every side translate, link and run a program.
func (s *Session) measureProgram(ctx context.Context, p *manifest.Program, entry *Program) error {
	o, err := p.Module(ctx, s.options.Build)
	if err != nil {
		return err
	}
	entry.Module = o.Inputs.Files[0]
	dir, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	unfilled := o
	unfilled.FillSkipped = false
	var candidates []*candidate
	for _, spec := range s.peers {
		candidates = append(candidates, s.newCandidate(ctx, unfilled, spec, dir))
	}
	for _, spec := range s.subjects {
		c := s.newCandidate(ctx, o, spec, dir)
		c.patterns = s.options.Patterns
		candidates = append(candidates, c)
	}
	for _, c := range candidates {
		entry.Results = append(entry.Results, c.Result)
		if c.build != nil {
			entry.Target = c.build.Target().Name
		}
	}

	peers := candidates[:len(s.peers)]
	subject := candidates[len(candidates)-1]
	if s.options.Figures {
		// The subjects are -Om1 and -O2. Each runs next to its peer, so that both see the same load.
		candidates = []*candidate{peers[0], candidates[2], peers[1], subject}
	}
	timeTranslations(ctx, s.options.Repeat, 0, candidates)
	for _, c := range candidates {
		if !c.failed() {
			c.fail(Unbuilt, c.link(ctx))
		}
	}
	if s.options.Out != "" && !subject.failed() {
		if err := copyFile(subject.executable, filepath.Join(s.options.Out, p.Name), 0o777); err != nil {
			return err
		}
	}
	anyBuilt := slices.ContainsFunc(candidates, func(c *candidate) bool { return !c.failed() })
	if !s.options.Run || !anyBuilt {
		return nil
	}
	runs := &checker{Session: s, program: p, module: unfilled, dir: dir, peerCandidates: peers}
	return runs.timeRuns(ctx, candidates)
}

// copyFile replaces a file atomically.
func copyFile(from, to string, mode os.FileMode) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return renameio.WriteFile(to, data, mode)
}

// timeTranslations measures the candidates in turns. A translation may last for limit, unless that is 0.
func timeTranslations(ctx context.Context, rounds int, limit time.Duration, candidates []*candidate) {
	for c := range turns(rounds, candidates) {
		if c.failed() {
			continue
		}
		cost, err := takeTurn(func() (cost, error) { return c.translate(ctx, limit) })
		c.TranslationSeconds = append(c.TranslationSeconds, cost.seconds)
		if cost.peakBytes != 0 {
			c.PeakBytes = append(c.PeakBytes, cost.peakBytes)
		}
		c.fail(Unbuilt, err)
	}
}

// translate makes the object once, and returns what that cost.
func (c *candidate) translate(ctx context.Context, limit time.Duration) (cost, error) {
	if limit != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("a translation took more than %v", limit))
		defer cancel()
	}
	_ = os.Remove(c.object) // overwriting makes some file systems flush, which would be timed
	if c.translation.Command != nil {
		return measure(ctx, c.translation.Command)
	}
	start := time.Now()
	object, err := c.translation.ByPlugin(ctx)
	if err == nil {
		err = os.WriteFile(c.object, object, 0o666)
	}
	return cost{seconds: time.Since(start).Seconds()}, err
}

// link makes the executable. Unless it is a hybrid or has skipped functions to fill in, it is
// linked from the object whose translation was timed.
func (c *candidate) link(ctx context.Context) error {
	defer c.build.Close()
	object, err := os.ReadFile(c.object)
	if err != nil {
		return err
	}
	c.CodeBytes, err = codeBytes(object)
	if err != nil {
		return err
	}
	switch {
	case !c.patterns.IsEmpty():
		return c.linkHybrid(ctx)
	case c.options.FillSkipped:
		return c.build.Link(ctx, c.build.Bad, c.executable)
	}
	return c.translation.Link(ctx, object, c.executable)
}

func (c *candidate) linkHybrid(ctx context.Context) error {
	pairing, err := c.build.Pair(ctx, build.Scope{Split: c.build.Splits[0]})
	if err != nil {
		return err
	}
	bad, err := c.patterns.Functions(pairing.Items(), c.events)
	if err != nil {
		return err
	}
	return pairing.Link(ctx, bad, c.executable)
}

// codeBytes returns the total size of an object's executable sections.
func codeBytes(object []byte) (size float64, err error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return 0, errors.New("what it wrote is not an ELF object")
	}
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			size += float64(section.Size)
		}
	}
	return size, nil
}
