package sksl_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"

	"example.com/sz/sksl"
)

func Example() {
	effect, err := sksl.Compile("disc.sksl", `
		uniform float2 center;
		half4 main(float2 p) { return distance(p, center) < 2.3 ? half4(1) : half4(0); }`)
	if err != nil {
		log.Fatal(err)
	}
	if err := effect.SetUniform("center", 3.5, 2.5); err != nil {
		log.Fatal(err)
	}
	pipeline := sksl.NewPipeline(effect)
	defer pipeline.Close()
	picture := image.NewRGBA(image.Rect(0, 0, 7, 5))
	if err := pipeline.Draw(context.Background(), picture); err != nil {
		log.Fatal(err)
	}

	for y := range 5 {
		for x := range 7 {
			fmt.Printf("%c", ".#"[picture.RGBAAt(x, y).A/255])
		}
		fmt.Println()
	}
	// Output:
	// ..###..
	// .#####.
	// .#####.
	// .#####.
	// ..###..
}

func ExampleEffect_Call() {
	effect, err := sksl.Compile("polar.sksl", `
		float polar(float2 p, out float angle) {
			angle = degrees(atan(p.y, p.x));
			return length(p);
		}`)
	if err != nil {
		log.Fatal(err)
	}
	defer effect.Close()
	var radius, angle float32
	if err := effect.Call(context.Background(), "polar", &radius, image.Pt(3, 4), &angle); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f at %.1f degrees\n", radius, angle)
	// Output: 5.0 at 53.1 degrees
}

// A colour filter is applied to an image, which is then blended onto what the destination has.
func ExamplePipeline() {
	fade, err := sksl.Compile("fade.sksl", "half4 main(half4 color) { return 0.2 * color; }")
	if err != nil {
		log.Fatal(err)
	}
	white := sksl.NewImage(image.White, sksl.Sampling{})
	pipeline := sksl.NewPipeline(white, fade, sksl.BlendSrcOver)
	defer pipeline.Close()

	picture := image.NewRGBA(image.Rect(0, 0, 1, 1))
	picture.Set(0, 0, color.RGBA{R: 255, A: 255})
	if err := pipeline.Draw(context.Background(), picture); err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.At(0, 0))
	// Output: {255 51 51 255}
}

// A program builds its own pipeline, from a built-in stage, one of its functions, and a callback.
func ExampleWithStage() {
	show := sksl.Callback(func(x, y int, c *sksl.Color) { fmt.Println(x, y, *c) })
	effect, err := sksl.Compile("stripes.sksl", `
		void stripes(int x, int y, inout half4 color) { color = half4(x % 2, 1, 0, 0.5); }
		void build(SkRasterPipeline p) {
			append(p, stripes);
			append(p, premul);
			append(p, show);
		}`, sksl.WithStage("show", show))
	if err != nil {
		log.Fatal(err)
	}
	defer effect.Close()
	pipeline := &sksl.Pipeline{Lanes: 1, Threads: 1}
	defer pipeline.Close()
	if err := effect.Call(context.Background(), "build", nil, pipeline); err != nil {
		log.Fatal(err)
	}
	if err := pipeline.Draw(context.Background(), image.NewRGBA(image.Rect(0, 0, 2, 1))); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 0 {0 0.5 0 0.5}
	// 1 0 {0.5 0.5 0 0.5}
}
