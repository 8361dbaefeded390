package sksl

import (
	"context"
	"errors"
	"fmt"
	"image/draw"
	"slices"
	"strings"
	"sync"

	"example.com/sz/sksl/internal/codegen"
	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/spmd"
)

// A Pipeline is a list of stages that each pixel goes through. They pass on one colour, which starts as transparent
// black. If none of them is Store, the colour is stored at the end.
//
// The stages between callbacks are compiled into one loop, at the first draw. Changing a uniform, or replacing an image
// by another with the same sampling and depth, needs no new code.
//
// The zero value is an empty pipeline. Its methods may be called concurrently, while its fields stay as they are.
type Pipeline struct {
	// Lanes is how many pixels the code works on at once: 1, 4 or 8, or zero for as many as the processor's vectors
	// hold. Each gives the same pixels. With 1 the code is an ordinary loop, without vectors or masks.
	Lanes int

	// Threads is the most goroutines that a draw uses. Zero means GOMAXPROCS.
	Threads int

	mu     sync.Mutex
	stages []Stage
	code   codeCache
}

// NewPipeline returns a pipeline with those stages.
func NewPipeline(stages ...Stage) *Pipeline { return &Pipeline{stages: slices.Clone(stages)} }

// Append adds stages at the end.
func (p *Pipeline) Append(stages ...Stage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stages = append(p.stages, stages...)
}

// Draw runs the pipeline for each pixel of dst, in dst's coordinates. It is fastest for an *image.RGBA or an
// *image.NRGBA. The methods of any other image are called by one goroutine at a time.
//
// A pipeline that may print runs on one pixel at a time, row by row. If ctx ends first, Draw returns its error, and
// dst is partly drawn.
func (p *Pipeline) Draw(ctx context.Context, dst draw.Image) error {
	surface, err := newSurface(dst)
	if err != nil {
		return err
	}
	if p.Threads < 0 {
		return fmt.Errorf("sksl: a pipeline cannot have %d threads", p.Threads)
	}
	j, err := p.newJob(surface.format)
	if err != nil {
		return err
	}
	compile := func() (*code, error) {
		unit, err := j.generate()
		if err != nil {
			return nil, err
		}
		return load(unit)
	}
	return p.code.use(j.key, compile, func(loaded *code) error {
		d := &drawing{run: run{code: loaded, scene: &j.scene}, job: j, surface: surface}
		return d.during(ctx, func() { d.draw(p.Threads) })
	})
}

// IR returns, as LLVM's text, the code that draws into an *image.RGBA.
func (p *Pipeline) IR() (string, error) {
	j, err := p.newJob(raster.RGBA)
	if err != nil {
		return "", err
	}
	unit, err := j.generate()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = module(unit).WriteLLVM(&text)
	return text.String(), err
}

// Close frees the machine code, once the draws that are running have ended.
func (p *Pipeline) Close() error { return p.code.close() }

// A job is a pipeline as it is at the start of a draw.
type job struct {
	scene
	format    raster.Format
	lanes     int
	segments  [][]codegen.Node
	callbacks []Callback // one between each two segments
	reads     bool       // the destination
}

func (p *Pipeline) newJob(format raster.Format) (*job, error) {
	j := &job{format: format, lanes: p.Lanes, segments: make([][]codegen.Node, 1)}
	switch j.lanes {
	case 0:
		j.lanes = spmd.HostLanes()
	case 1, 4, 8:
	default:
		return nil, fmt.Errorf("sksl: a pipeline has 1, 4 or 8 lanes, not %d", p.Lanes)
	}
	j.addKey("%d %d", format, j.lanes)

	p.mu.Lock()
	stages := slices.Clone(p.stages)
	p.mu.Unlock()
	if !slices.Contains(stages, Stage(Store)) {
		stages = append(stages, Store)
	}
	for _, stage := range stages {
		if err := j.addStage(stage); err != nil {
			return nil, err
		}
	}
	return j, nil
}

func (j *job) addStage(stage Stage) error {
	if callback, ok := stage.(Callback); ok {
		if callback == nil {
			return errors.New("sksl: a callback is nil")
		}
		j.addKey("callback")
		j.callbacks = append(j.callbacks, callback)
		j.segments = append(j.segments, nil)
		return nil
	}
	node, err := j.add(stage)
	if err != nil {
		return err
	}
	j.reads = j.reads || stage == Stage(Load) || kindOf(stage) == Blender
	last := &j.segments[len(j.segments)-1]
	*last = append(*last, node)
	return nil
}

func (j *job) generate() (*codegen.Unit, error) {
	return codegen.ForPipeline(j.segments, j.format, j.lanes)
}
