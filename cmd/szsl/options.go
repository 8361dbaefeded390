package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sz/internal/cli/szflags"
	"example.com/sz/sksl"
)

const (
	maxSide   = 1<<16 - 1 // all that a GIF can hold
	maxPixels = 1 << 28   // of an image, or of all frames together
)

// otherFormats has the extensions under which a PNG would mislead.
var otherFormats = strings.Fields(".avif .bmp .exr .heic .jpeg .jpg .mov .mp4 .pdf .ppm .svg .tif .tiff .webm .webp")

// programFormats has the extensions of a child that is a program.
var programFormats = strings.Fields(".sksl .agsl .glsl .frag .rts .rtcf .rtb")

type options struct {
	file, output      string
	size              image.Point // zero if not given
	uniforms          []setting
	children          []setting
	input, background string
	entry             string
	sampling          sksl.Sampling
	frames            int
	rate, start       float64
	clock             string
	printIR           bool
	lanes, threads    int
	timeout           time.Duration
}

// A setting is NAME=VALUE.
type setting struct{ name, value string }

func (o *options) flagSet() *flag.FlagSet {
	set := flag.NewFlagSet("szsl", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&o.output, "o", "", "write a PNG to `FILE`, or a GIF if its name ends in .gif; - is standard output")
	set.Func("size", "render `WxH` pixels (default: the size of the first image, or 512x512)", o.setSize)
	set.Func("uniform", "set a uniform: `NAME=V,V...` or NAME=#RRGGBB; CHILD.NAME is a child's", appendTo(&o.uniforms))
	set.Func("child", "set a child to an image or a .sksl file, as `NAME=FILE`", appendTo(&o.children))
	set.StringVar(&o.input, "input", "", "give the image in `FILE` to a filter, a stage, a blender or a shader's child")
	set.StringVar(&o.background, "background", "", "start from the image in `FILE`, which is a blender's destination")
	set.StringVar(&o.entry, "entry", "", "run `FUNCTION`, a stage or one that appends stages, in place of main")
	set.Func("filter", "sample images by `FILTER`: nearest (default) or linear", choice(func(i int) {
		o.sampling.Linear = i == 1
	}, "nearest", "linear"))
	set.Func("tile", "extend images by `MODE`: clamp (default), repeat, mirror or decal", choice(func(i int) {
		mode := []sksl.TileMode{sksl.TileClamp, sksl.TileRepeat, sksl.TileMirror, sksl.TileDecal}[i]
		o.sampling.TileX, o.sampling.TileY = mode, mode
	}, "clamp", "repeat", "mirror", "decal"))
	set.IntVar(&o.frames, "frames", 50, "give a GIF `N` frames")
	set.Float64Var(&o.rate, "fps", 25, "give a GIF `N` frames a second")
	set.Float64Var(&o.start, "time", 0, "the time of a PNG, or of the first frame, in `SECONDS`")
	set.StringVar(&o.clock, "clock", "", "give the time to the uniform `NAME` (default: iTime, time, u_time...)")
	set.BoolVar(&o.printIR, "ir", false, "print the code as LLVM's text; -o is then optional")
	set.IntVar(&o.lanes, "lanes", 0, "work on `N` pixels at once: 1, 4 or 8 (default: by the processor)")
	set.IntVar(&o.threads, "threads", 0, "use `N` threads (default: one for each core)")
	set.DurationVar(&o.timeout, "timeout", 0, "give up after `DURATION`, such as 10s")
	return set
}

func appendTo(list *[]setting) func(string) error {
	return func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		if name == "" || value == "" {
			return errors.New("it needs a name, =, and a value")
		}
		*list = append(*list, setting{name, value})
		return nil
	}
}

func choice(choose func(i int), words ...string) func(string) error {
	return func(word string) error {
		i := slices.Index(words, word)
		if i < 0 {
			return fmt.Errorf("it must be one of %s", strings.Join(words, ", "))
		}
		choose(i)
		return nil
	}
}

func (o *options) setSize(text string) error {
	width, height, _ := strings.Cut(text, "x")
	x, errX := strconv.Atoi(width)
	y, errY := strconv.Atoi(height)
	if errX != nil || errY != nil {
		return errors.New("it must be like 640x480")
	}
	o.size = image.Pt(x, y)
	return checkSize(o.size)
}

func checkSize(size image.Point) error {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxSide || size.X*size.Y > maxPixels {
		return fmt.Errorf("an image must have 1 to %d pixels on a side, and at most %d in all", maxSide, maxPixels)
	}
	return nil
}

func (o *options) parse(set *flag.FlagSet, args []string) error {
	inputs, err := szflags.Parse(set, args)
	animated := false
	set.Visit(func(f *flag.Flag) { animated = animated || f.Name == "frames" || f.Name == "fps" })
	switch {
	case err != nil:
		return err
	case len(inputs) != 1:
		return fmt.Errorf("give one shader, not %d", len(inputs))
	case o.output == "" && !o.printIR:
		return errors.New("give -o FILE, or -ir")
	case slices.Contains(otherFormats, extension(o.output)):
		return fmt.Errorf("cannot write %s: the formats are PNG and GIF", o.output)
	case o.output == "-" && o.printIR:
		return errors.New("-ir and -o - cannot share standard output")
	case animated && !o.isGIF():
		return errors.New("-frames and -fps need an output whose name ends in .gif")
	case o.frames < 1:
		return errors.New("-frames must be at least 1")
	case !(o.rate >= 0.01 && o.rate <= 100):
		return errors.New("-fps must be from 0.01 to 100")
	case math.IsNaN(o.start) || math.IsInf(o.start, 0) || o.timeout < 0:
		return errors.New("-time must be a number, and -timeout positive")
	}
	o.file = inputs[0]
	return nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func (o *options) isGIF() bool { return extension(o.output) == ".gif" }

func (o *options) runsMain() bool { return o.entry == "" || o.entry == "main" }

// files lists all that is read.
func (o *options) files() []string {
	files := []string{o.file, o.input, o.background}
	for _, child := range o.children {
		files = append(files, child.value)
	}
	return files
}
