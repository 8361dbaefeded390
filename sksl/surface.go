package sksl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"example.com/sz/sksl/internal/raster"
)

// A surface is the destination of a draw.
type surface struct {
	format raster.Format
	bounds image.Rectangle

	pix    []byte // of an RGBA or an NRGBA
	stride int

	mu    sync.Mutex // for any other image, which may not allow concurrent use
	other draw.Image
}

func newSurface(dst draw.Image) (*surface, error) {
	if isNil(dst) {
		return nil, errors.New("sksl: the destination is nil")
	}
	s := &surface{format: raster.Planes, bounds: dst.Bounds(), other: dst}
	switch dst := dst.(type) {
	case *image.RGBA:
		s.format = raster.RGBA
		s.pix, s.stride = dst.Pix, dst.Stride
	case *image.NRGBA:
		s.format = raster.NRGBA
		s.pix, s.stride = dst.Pix, dst.Stride
	}
	const limit = 1 << 30
	width, height := s.bounds.Dx(), s.bounds.Dy()
	switch {
	case s.bounds.Empty():
	case !s.bounds.In(image.Rect(-limit, -limit, limit, limit)):
		return nil, fmt.Errorf("sksl: the destination's bounds, %v, are too far from the origin", s.bounds)
	case s.format == raster.Planes:
	case s.stride < 4*width || len(s.pix) < 4*width || (len(s.pix)-4*width)/s.stride < height-1:
		// Machine code checks no index.
		return nil, fmt.Errorf("sksl: the destination's Pix and Stride do not cover its bounds, %v", s.bounds)
	}
	return s, nil
}

// row returns the bytes of n pixels.
func (s *surface) row(start image.Point, n int) []byte {
	start = start.Sub(s.bounds.Min)
	return s.pix[start.Y*s.stride+4*start.X:][:4*n]
}

// stagingSize returns the words that a copy of so many pixels needs.
func (s *surface) stagingSize(pixels int) int {
	if s.format == raster.Planes {
		return 4 * raster.TilePixels
	}
	return pixels
}

// read copies a tile into rows of some width, and pads each with its last pixel.
func (s *surface) read(tile image.Rectangle, staging []uint32, width int) {
	if s.format == raster.Planes {
		s.mu.Lock()
		defer s.mu.Unlock()
	}
	for y := range tile.Dy() {
		for x := range width {
			at := tile.Min.Add(image.Pt(min(x, tile.Dx()-1), y))
			words := staging[y*width+x:]
			if s.format != raster.Planes {
				words[0] = binary.LittleEndian.Uint32(s.row(at, 1))
				continue
			}
			c := pixelAt(s.other, at.X, at.Y)
			for i, channel := range [...]uint16{c.R, c.G, c.B, c.A} {
				words[i*raster.TilePixels] = math.Float32bits(float32(channel) / 0xffff)
			}
		}
	}
}

// write is the reverse of read.
func (s *surface) write(tile image.Rectangle, staging []uint32, width int) {
	if s.format == raster.Planes {
		s.mu.Lock()
		defer s.mu.Unlock()
	}
	for y := range tile.Dy() {
		for x := range tile.Dx() {
			at := tile.Min.Add(image.Pt(x, y))
			if s.format == raster.Planes {
				s.set(at, staging[y*width+x:])
			} else {
				binary.LittleEndian.PutUint32(s.row(at, 1), staging[y*width+x])
			}
		}
	}
}

// set keeps the channels within alpha, as Go's colour models assume.
func (s *surface) set(at image.Point, planes []uint32) {
	channel := func(i int) uint16 { return uint16(math.Float32frombits(planes[i*raster.TilePixels])*0xffff + 0.5) }
	alpha := channel(3)
	c := color.RGBA64{min(channel(0), alpha), min(channel(1), alpha), min(channel(2), alpha), alpha}
	if direct, ok := s.other.(draw.RGBA64Image); ok {
		direct.SetRGBA64(at.X, at.Y, c)
	} else {
		s.other.Set(at.X, at.Y, c)
	}
}
