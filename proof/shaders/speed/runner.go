package main

import (
	"bytes"
	"context"
	_ "embed" // for the peer's source
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/sz/proof/shaders/internal/scene"
)

//go:embed peer/llvmpipe.c
var llvmpipeSource string

// A request is one measurement, which gets a process of its own.
type request struct {
	Scene   scene.Scene
	Lanes   int
	Seconds float64 // for which to draw frames
	Warm    bool    // draw another shader first
}

func buildLLVMPipe(path string) error {
	cmd := exec.Command("gcc", "-O2", "-x", "c", "-", "-o", path, "-lOSMesa")
	cmd.Stdin = strings.NewReader(llvmpipeSource)
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// asGLSL changes only the names of types, how the image is sampled, and how main is called.
func asGLSL(text string) string {
	const head = "#version 130\n#define saturate(x) clamp(x, 0.0, 1.0)\n"
	const tail = "void main() { gl_FragColor = shade(gl_FragCoord.xy); }\n"
	const sampler = "uniform sampler2D image; vec4 eval(vec2 p) { return texture(image, p / iResolution); }"
	return head + strings.NewReplacer(
		"float2x2", "mat2", "float2", "vec2", "float3", "vec3", "float4", "vec4", "half3", "vec3", "half4", "vec4",
		"uniform shader image;", sampler, "image.eval", "eval", " main(", " shade(",
	).Replace(text) + tail
}

func runLLVMPipe(path string, r request) (scene.Result, error) {
	side := r.Scene.Width
	start := map[bool]string{false: "cold", true: "warm"}[r.Warm]
	cmd := exec.Command(path, asGLSL(r.Scene.Root.Source), strconv.Itoa(side), fmt.Sprint(r.Seconds), start)
	// With no threads of its own, it rasterises on the caller's.
	cmd.Env = append(os.Environ(), "GALLIUM_DRIVER=llvmpipe", "LP_NUM_THREADS=0", "MESA_SHADER_CACHE_DISABLE=true")
	return measure(cmd, scene.Waves(side, side).Pix)
}

func runOurs(r request) (scene.Result, error) {
	input, err := json.Marshal(r)
	if err != nil {
		return scene.Result{}, err
	}
	cmd := exec.Command("/proc/self/exe", "-serve")
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	return measure(cmd, input)
}

func measure(cmd *exec.Cmd, input []byte) (result scene.Result, err error) {
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return result, err
	}
	times, pixels, _ := bytes.Cut(output, []byte("\n"))
	result.Pixels = pixels
	_, err = fmt.Sscan(string(times), &result.FirstPixel, &result.Frame)
	return result, err
}

// now returns the seconds of processor time that the process has had, its collector's included.
func now() float64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // Linux always has this clock.
	return float64(t.Nano()) / 1e9
}

// serve does for package sksl what llvmpipe.c does for Mesa.
func serve() error {
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return err
	}
	ctx := context.Background()
	picture := image.NewRGBA(image.Rect(0, 0, r.Scene.Width, r.Scene.Height))
	r.Scene.Root.LoadImages()
	if r.Warm {
		other := scene.Scene{Width: 1, Height: 1}
		other.Root.Source = "half4 main(float2 p) { return sin(p.xy01); }"
		if _, err := other.Draw(ctx, r.Lanes); err != nil {
			return err
		}
	}

	start := now()
	pipeline, err := r.Scene.Pipeline(r.Lanes)
	if err != nil {
		return err
	}
	if err := pipeline.Draw(ctx, image.NewRGBA(image.Rect(0, 0, 1, 1))); err != nil {
		return err
	}
	first := now() - start

	fastest := 0.0
	for end := now() + r.Seconds; now() < end; {
		start := now()
		if err := pipeline.Draw(ctx, picture); err != nil {
			return err
		}
		fastest = least(fastest, now()-start)
	}
	_, err = fmt.Printf("%g %g\n%s", first, fastest, picture.Pix)
	return err
}

// least returns the smaller of two times, where zero stands for none.
func least(a, b float64) float64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
