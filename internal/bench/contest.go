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
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
)

// contender is a side at work on one module. It is the bad side of a build of its own.
type contender struct {
	*Result
	settings config.Settings
	build    *build.Build
	// command translates the module to object. A plugin has none.
	command            []string
	object, executable string
}

// enter makes a contender for the module that s has as its input. Its files go in dir.
func enter(ctx context.Context, s config.Settings, spec, dir string) *contender {
	c := &contender{Result: &Result{Side: spec, Outcome: Built}, settings: s}
	c.settings.Bad = spec
	dir, err := os.MkdirTemp(dir, "")
	c.object, c.executable = filepath.Join(dir, "program.o"), filepath.Join(dir, "program")
	if err == nil {
		c.build, err = build.New(ctx, &c.settings)
	}
	if err == nil {
		c.command, err = c.build.Command(ctx, c.object)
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
	s, err := p.Module(ctx, n.settings)
	if err != nil {
		return err
	}
	entry.Module = s.Inputs[0]
	dir, err := os.MkdirTemp(n.scratch, "")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	plain := *s
	plain.Include, plain.Exclude, plain.FillSkipped = nil, nil, false
	var contenders []*contender
	for _, spec := range n.peers {
		contenders = append(contenders, enter(ctx, plain, spec, dir))
	}
	for _, spec := range n.subjects {
		contenders = append(contenders, enter(ctx, *s, spec, dir))
	}
	for _, c := range contenders {
		entry.Results = append(entry.Results, c.Result)
		if c.build != nil {
			entry.Target = c.build.Target.Name
		}
	}

	peers, subject := contenders[:len(n.peers)], contenders[len(contenders)-1]
	if s.Figures { // each level goes next to its peer, so that both meet the same machine
		contenders = []*contender{peers[0], contenders[2], peers[1], subject}
	}
	timeTranslations(ctx, s.Repeat, 0, contenders)
	for _, c := range contenders {
		if !c.isOut() {
			c.fail(Unbuilt, c.link(ctx))
		}
	}
	if s.Out != "" && !subject.isOut() {
		if err := copyFile(subject.executable, filepath.Join(s.Out, p.Name), 0o777); err != nil {
			return err
		}
	}
	if !s.Run || !slices.ContainsFunc(contenders, func(c *contender) bool { return !c.isOut() }) {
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
	if c.command != nil {
		return measure(ctx, c.command)
	}
	start := time.Now()
	object, err := c.build.Translate(ctx)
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
	s := &c.settings
	switch {
	case len(s.Include)+len(s.Exclude) > 0:
	case s.FillSkipped:
		return c.build.Link(ctx, c.build.Bad, c.executable)
	default:
		return c.build.Driver.Link(ctx, []hybrid.Object{{Name: s.Inputs[0], Data: object}}, c.executable)
	}
	program, err := c.build.Pair(ctx)
	if err != nil {
		return err
	}
	functions, _ := selection.Split(program.Items())
	bad, err := selection.Functions(functions, s.Include, s.Exclude)
	if err != nil {
		return err
	}
	return program.Link(ctx, c.build.Driver, bad, c.executable)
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
