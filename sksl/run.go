package sksl

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/sz/sksl/internal/codegen"
	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/types"
)

// maxAppended is how many stages one call may add to a pipeline. An endless loop would otherwise use up all memory.
const maxAppended = 4096

// A run is one call or draw, on any number of threads.
type run struct {
	*code
	scene     *scene
	pipelines []*Pipeline // the arguments of a call, by the numbers that the code has for them

	stopped uint32 // the code polls it, so it has to be a plain word
	once    sync.Once
	err     error
}

// stop makes all threads return soon, and keeps the first reason.
func (r *run) stop(err error) {
	r.once.Do(func() { r.err = err })
	atomic.StoreUint32(&r.stopped, 1)
}

func (r *run) isStopped() bool { return atomic.LoadUint32(&r.stopped) != 0 }

// during does some work, which is stopped if ctx ends first.
func (r *run) during(ctx context.Context, work func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { r.stop(ctx.Err()) })()
	work()
	if r.isStopped() {
		return r.err
	}
	return nil
}

// A thread is the memory of one goroutine in a run.
type thread struct {
	*run
	frame   raster.Frame
	scratch []uint32
}

func (r *run) newThread() *thread {
	t := &thread{run: r, scratch: make([]uint32, r.unit.Scratch*r.unit.Lanes)}
	t.frame = raster.Frame{
		Uniforms: unsafe.SliceData(r.scene.uniforms),
		Tables:   unsafe.SliceData(r.unit.Tables),
		Scratch:  unsafe.SliceData(t.scratch),
		Cancel:   &r.stopped,
		Images:   unsafe.SliceData(r.scene.images),
		Owner:    t,
	}
	return t
}

func (t *thread) enter(entry int) {
	if err := t.entries[entry](&t.frame); err != nil {
		t.stop(err)
	}
}

// serve is what the code calls for a print or an append. Such code has one lane.
func serve(frame *raster.Frame, index int32) {
	t := frame.Owner.(*thread)
	if t.isStopped() {
		return
	}
	request := t.unit.Requests[index]
	words := t.scratch[request.Slot:]
	if request.Append != nil {
		p := t.pipelines[words[0]]
		p.Append(t.scene.appended(request)...)
		if len(p.stages) > maxAppended {
			t.stop(fmt.Errorf("%s: a call may append at most %d stages", request.Effect.Program.File.Name, maxAppended))
		}
		return
	}
	var line []byte
	for _, arg := range request.Print.Args {
		line = append(appendValue(line, arg.Type(), words), ' ')
		words = words[arg.Type().Slots:]
	}
	line[len(line)-1] = '\n'
	if _, err := t.scene.effects[request.Effect.ID].output.Write(line); err != nil {
		t.stop(fmt.Errorf("%s: print: %w", request.Effect.Program.File.Name, err))
	}
}

// appended returns the stage that an append names, or none for a colour filter that has not been set.
func (s *scene) appended(request codegen.Request) []Stage {
	own := s.effects[request.Effect.ID]
	switch what := request.Append; {
	case what.Child != nil && own.children[what.Child.Index] != nil:
		return []Stage{own.children[what.Child.Index]}
	case what.Child != nil:
		return map[*types.Type][]Stage{types.Shader: {BlendClear}, types.Blender: {BlendSrcOver}}[what.Child.Type]
	case what.Func == nil:
		return []Stage{own.effect.named[what.Name]}
	case what.Func == own.effect.program.Main:
		return []Stage{own.effect}
	default:
		return []Stage{functionStage{own.effect, what.Func}}
	}
}
