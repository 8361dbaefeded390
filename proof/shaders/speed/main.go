// Speed times package sksl on the example shaders, beside its own scalar loop, Mesa's llvmpipe and CanvasKit.
// scripts/time-shaders runs it, and docs/reference/shader-speed.md has the method.
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/proof/shaders/internal/scene"
)

var (
	side    = flag.Int("side", 512, "the width and height of a frame")
	rounds  = flag.Int("rounds", 5, "how many processes each figure is the best of")
	seconds = flag.Float64("seconds", 0.2, "for how long each process draws frames")
	only    = flag.String("only", "", "time only the shaders whose `names` are in this list")
	skia    = flag.Bool("canvaskit", true, "also time CanvasKit")
	serving = flag.Bool("serve", false, "make one measurement, for another process of this command")
)

// skiaSide is that of CanvasKit's frames, which would take seconds at the others' size.
const skiaSide = 128

func main() {
	flag.Parse()
	run := compare
	if *serving {
		run = serve
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

// A timing has the best of each figure for one shader.
type timing struct {
	name                           string
	vector, scalar, llvmpipe, skia scene.Result
	coldVector, coldLLVMPipe       scene.Result
}

func examples(side int) ([]scene.Scene, error) {
	scenes, err := scene.Examples(side, side, 1)
	unwanted := func(s scene.Scene) bool { return *only != "" && !strings.Contains(*only, s.Name) }
	return slices.DeleteFunc(scenes, unwanted), err
}

func compare() error {
	scenes, err := examples(*side)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	peer := filepath.Join(dir, "llvmpipe")
	if err := buildLLVMPipe(peer); err != nil {
		return err
	}
	timings := make([]timing, len(scenes))
	for i, s := range scenes {
		timings[i], err = timeScene(s, peer)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	if *skia {
		if err := timeSkia(timings); err != nil {
			return err
		}
	}
	report(timings)
	return nil
}

func keepBest(best *scene.Result, r scene.Result) {
	best.Pixels = r.Pixels
	best.FirstPixel = least(best.FirstPixel, r.FirstPixel)
	best.Frame = least(best.Frame, r.Frame)
}

func timeScene(s scene.Scene, peer string) (timing, error) {
	t := timing{name: s.Name}
	mesa := func(r request) (scene.Result, error) { return runLLVMPipe(peer, r) }
	for range *rounds {
		for _, m := range []struct {
			best *scene.Result
			run  func(request) (scene.Result, error)
			request
		}{
			{&t.vector, runOurs, request{Scene: s, Seconds: *seconds, Warm: true}},
			{&t.scalar, runOurs, request{Scene: s, Seconds: *seconds, Warm: true, Lanes: 1}},
			{&t.llvmpipe, mesa, request{Scene: s, Seconds: *seconds, Warm: true}},
			{&t.coldVector, runOurs, request{Scene: s}},
			{&t.coldLLVMPipe, mesa, request{Scene: s}},
		} {
			result, err := m.run(m.request)
			if err != nil {
				return t, err
			}
			keepBest(m.best, result)
		}
	}
	// Mesa fuses multiplications and has coarser functions, which moves a few pixels at edges and in chaos.
	if wrong := len(scene.Differing(t.vector.Pixels, t.llvmpipe.Pixels, 4)); wrong > s.Width*s.Height/100 {
		return t, fmt.Errorf("llvmpipe draws another picture: %d pixels differ", wrong)
	}
	return t, s.Compare(t.vector.Pixels, t.scalar.Pixels, 0)
}

// timeSkia keeps one process, since node compiles WebAssembly well only once it has run for a while.
func timeSkia(timings []timing) error {
	scenes, err := examples(skiaSide)
	if err != nil {
		return err
	}
	results, err := scene.DrawWithSkia(slices.Repeat(scenes, 1+*rounds))
	for i, result := range results {
		if result.Error != "" {
			return fmt.Errorf("CanvasKit: %s", result.Error)
		}
		keepBest(&timings[i%len(scenes)].skia, result)
	}
	return err
}

func report(timings []timing) {
	pixels := float64(*side) * float64(*side) / 1e6
	fmt.Println("Millions of pixels a second:")
	table(timings, []string{"sksl", "Scalar loop", "llvmpipe", "CanvasKit", "Over scalar", "Over llvmpipe"},
		func(t timing) []float64 {
			return []float64{
				pixels / t.vector.Frame, pixels / t.scalar.Frame, pixels / t.llvmpipe.Frame,
				skiaSide * skiaSide / 1e6 / t.skia.Frame,
				t.scalar.Frame / t.vector.Frame, t.llvmpipe.Frame / t.vector.Frame,
			}
		})
	fmt.Println("Milliseconds from source to the first pixel, after another shader, and as a process's first (cold):")
	table(timings, []string{"sksl", "llvmpipe", "CanvasKit", "Ratio", "sksl, cold", "llvmpipe, cold", "Ratio, cold"},
		func(t timing) []float64 {
			ours, mesa := 1e3*t.vector.FirstPixel, 1e3*t.llvmpipe.FirstPixel
			oursCold, mesaCold := 1e3*t.coldVector.FirstPixel, 1e3*t.coldLLVMPipe.FirstPixel
			return []float64{ours, mesa, 1e3 * t.skia.FirstPixel, mesa / ours, oursCold, mesaCold, mesaCold / oursCold}
		})
}

// table prints Markdown, with a last row of geometric means.
func table(timings []timing, columns []string, values func(timing) []float64) {
	row := func(name string, values []float64) {
		fmt.Print("| ", name)
		for _, value := range values {
			if value == 0 || math.IsInf(value, 0) {
				fmt.Print(" | -")
			} else {
				fmt.Printf(" | %.*f", max(0, 2-int(math.Floor(math.Log10(value)))), value)
			}
		}
		fmt.Println(" |")
	}
	fmt.Printf("\n| Shader | %s |\n|---%s|\n", strings.Join(columns, " | "), strings.Repeat("|--:", len(columns)))
	means := slices.Repeat([]float64{1}, len(columns))
	for _, t := range timings {
		row(t.name, values(t))
		for i, value := range values(t) {
			means[i] *= math.Pow(value, 1/float64(len(timings)))
		}
	}
	row("Geometric mean", means)
	fmt.Println()
}
