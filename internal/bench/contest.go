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

// contender is a side at work on one module. It is the bad side of a build of its own.
type contender struct {
	*Result
	options            build.Options
	patterns           selection.Patterns
	events             progress.Sink
	build              *build.Build
	translation        *build.Translation
	object, executable string
}

// enter makes a contender for the module that s has as its input. Its files go in dir.
func (n *Session) enter(ctx context.Context, s build.Options, spec, dir string) *contender {
	c := &contender{Result: &Result{Side: spec, Outcome: Built}, options: s, events: n.events}
	c.options.Bad = spec
	dir, err := os.MkdirTemp(dir, "")
	c.object, c.executable = filepath.Join(dir, "program.o"), filepath.Join(dir, "program")
	if err == nil {
		c.build, err = build.New(ctx, c.options, n.events)
	}
	if err == nil {
		c.translation, err = build.NewTranslation(ctx, c.build, c.object)
	}
	c.fail(Unbuilt, err)
	return c
}

// fail takes the contender out of the contest, if there is an error. No figure is kept for the
// step that failed, since its rounds could not be paired.
func (c *contender) fail(outcome Outcome, err error) {
	if err == nil {
		return
	}
	c.Outcome, c.Reason, c.RunSeconds = outcome, err.Error(), nil
	if outcome == Unbuilt {
		c.TranslationSeconds, c.PeakBytes = nil, nil
	}
}

func (c *contender) isOut() bool { return c.Reason != "" }

// contest has every side translate, link and run a program.
func (n *Session) contest(ctx context.Context, p *manifest.Program, entry *Program) error {
	s, err := p.Module(ctx, n.settings.Build)
	if err != nil {
		return err
	}
	entry.Module = s.Inputs.Files[0]
	dir, err := os.MkdirTemp(n.scratch, "")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	plain := s
	plain.FillSkipped = false
	var contenders []*contender
	for _, spec := range n.peers {
		contenders = append(contenders, n.enter(ctx, plain, spec, dir))
	}
	for _, spec := range n.subjects {
		c := n.enter(ctx, s, spec, dir)
		c.patterns = n.settings.Patterns
		contenders = append(contenders, c)
	}
	for _, c := range contenders {
		entry.Results = append(entry.Results, c.Result)
		if c.build != nil {
			entry.Target = c.build.Target().Name
		}
	}

	peers, subject := contenders[:len(n.peers)], contenders[len(contenders)-1]
	if n.settings.Figures { // each level goes next to its peer, so that both meet the same machine
		contenders = []*contender{peers[0], contenders[2], peers[1], subject}
	}
	timeTranslations(ctx, n.settings.Repeat, 0, contenders)
	for _, c := range contenders {
		if !c.isOut() {
			c.fail(Unbuilt, c.link(ctx))
		}
	}
	if n.settings.Out != "" && !subject.isOut() {
		if err := copyFile(subject.executable, filepath.Join(n.settings.Out, p.Name), 0o777); err != nil {
			return err
		}
	}
	if !n.settings.Run || !slices.ContainsFunc(contenders, func(c *contender) bool { return !c.isOut() }) {
		return nil
	}
	return (&judge{Session: n, program: p, module: plain, dir: dir, rivals: peers}).timeRuns(ctx, contenders)
}

// copyFile replaces a file whole or not at all.
func copyFile(from, to string, mode os.FileMode) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return renameio.WriteFile(to, data, mode)
}

// timeTranslations has the contenders take turns. A turn may last for limit, unless that is 0.
func timeTranslations(ctx context.Context, rounds int, limit time.Duration, contenders []*contender) {
	for c := range turns(rounds, contenders) {
		if c.isOut() {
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

func (c *contender) translate(ctx context.Context, limit time.Duration) (cost, error) {
	if limit != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("a translation took more than %v", limit))
		defer cancel()
	}
	_ = os.Remove(c.object) // some file systems flush a file that replaces another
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

// link makes the executable. A plain one is made of the very object whose translation was timed.
func (c *contender) link(ctx context.Context) error {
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

func (c *contender) linkHybrid(ctx context.Context) error {
	pairing, err := c.build.Pair(ctx, c.build.Splits[0])
	if err != nil {
		return err
	}
	bad, err := c.patterns.Functions(pairing.Items(), c.events)
	if err != nil {
		return err
	}
	return pairing.Link(ctx, bad, c.executable)
}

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
