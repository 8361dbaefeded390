package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"math"
	"slices"
)

func encodePNG(ctx context.Context, s *scene) ([]byte, error) {
	frame, err := s.frame(ctx, s.start)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = png.Encode(&out, frame)
	return out.Bytes(), err
}

func encodeGIF(ctx context.Context, s *scene) ([]byte, error) {
	if s.frames > maxPixels/(s.size.X*s.size.Y) {
		return nil, fmt.Errorf("the frames of a GIF may have %d pixels in all", maxPixels)
	}
	// A GIF counts hundredths of a second, so delays vary in order to keep to the rate.
	hundredths := func(i int) int { return int(math.Round(float64(i) * 100 / s.rate)) }
	var animation gif.GIF
	for i := range s.frames {
		frame, err := s.frame(ctx, s.start+float64(i)/s.rate)
		if err != nil {
			return nil, err
		}
		animation.Image = append(animation.Image, quantise(frame))
		animation.Delay = append(animation.Delay, hundredths(i+1)-hundredths(i))
		animation.Disposal = append(animation.Disposal, gif.DisposalBackground)
	}
	var out bytes.Buffer
	err := gif.EncodeAll(&out, &animation)
	return out.Bytes(), err
}

// quantise dithers a frame to its own 256 colours. It changes the frame, whose pixels become opaque or transparent.
func quantise(frame *image.NRGBA) *image.Paletted {
	var palette color.Palette
	var packed []uint32
	for pixel := range slices.Chunk(frame.Pix, 4) {
		if pixel[3] < 0x80 {
			clear(pixel)
			palette = append(palette[:0], color.RGBA{})
			continue
		}
		pixel[3] = 0xff
		packed = append(packed, uint32(pixel[0])<<16|uint32(pixel[1])<<8|uint32(pixel[2]))
	}
	slices.Sort(packed)
	for _, box := range medianCut(slices.Compact(packed), 256-len(palette)) {
		palette = append(palette, box.mean())
	}
	paletted := image.NewPaletted(frame.Rect, palette)
	draw.FloydSteinberg.Draw(paletted, frame.Rect, frame, image.Point{})
	return paletted
}

// A colorBox is a set of colours, each as 0xRRGGBB.
type colorBox struct {
	colors []uint32
	shift  int // of the channel that varies most
	width  int // of its range
}

func channel(packed uint32, shift int) int { return int(packed >> shift & 0xff) }

func newColorBox(colors []uint32) colorBox {
	box := colorBox{colors: colors}
	for shift := 0; shift < 24; shift += 8 {
		least, most := 0xff, 0
		for _, c := range colors {
			least, most = min(least, channel(c, shift)), max(most, channel(c, shift))
		}
		if most-least > box.width {
			box.shift, box.width = shift, most-least
		}
	}
	return box
}

func (b colorBox) mean() color.RGBA {
	average := func(shift int) uint8 {
		sum := len(b.colors) / 2
		for _, c := range b.colors {
			sum += channel(c, shift)
		}
		return uint8(sum / len(b.colors))
	}
	return color.RGBA{average(16), average(8), average(0), 0xff}
}

// medianCut divides distinct colours into at most n boxes, by halving the widest each time.
func medianCut(colors []uint32, n int) []colorBox {
	if len(colors) == 0 {
		return nil
	}
	boxes := []colorBox{newColorBox(colors)}
	for len(boxes) < min(n, len(colors)) {
		slices.SortStableFunc(boxes, func(a, b colorBox) int { return b.width - a.width })
		widest := boxes[0]
		slices.SortFunc(widest.colors, func(a, b uint32) int {
			return channel(a, widest.shift) - channel(b, widest.shift)
		})
		half := len(widest.colors) / 2
		boxes[0] = newColorBox(widest.colors[:half])
		boxes = append(boxes, newColorBox(widest.colors[half:]))
	}
	return boxes
}
