package sksl

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"reflect"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The limits of an Image. A float must hold each coordinate exactly, and an int32 each index.
const (
	maxImageSide   = 1 << 22
	maxImagePixels = 1 << 29
)

// A TileMode says what an Image shows beyond its bounds.
type TileMode int

// The tile modes.
const (
	TileClamp  TileMode = iota // the nearest pixel on the edge
	TileRepeat                 // the image again
	TileMirror                 // the image again, reflected every other time
	TileDecal                  // transparent black
)

// Sampling says how an Image gives a colour for any point.
type Sampling struct {
	Linear       bool // interpolate between the four nearest pixels, not take the nearest
	TileX, TileY TileMode
}

// An Image is a shader that shows a picture. The pixel at (x, y) covers the square from there to (x+1, y+1).
type Image struct {
	sampling Sampling
	bounds   image.Rectangle
	deep     bool     // 16 bits for each channel, not 8
	texels   []uint32 // as a raster.Sampler describes them
	err      error
}

// NewImage makes a shader from a copy of img, which keeps up to 16 bits of each channel. An image of over 2^29 pixels,
// or with a side of over 2^22, is an error when it is used.
func NewImage(img image.Image, sampling Sampling) *Image {
	if isNil(img) {
		return &Image{err: errors.New("sksl: the image is nil")}
	}
	bounds := img.Bounds()
	if _, isUniform := img.(*image.Uniform); isUniform || bounds.Empty() {
		if !isUniform {
			img = image.Transparent
		}
		bounds = image.Rect(0, 0, 1, 1)
		sampling = Sampling{}
	}
	m := &Image{sampling: sampling, bounds: bounds, deep: !fitsBytes(img)}
	width, height := bounds.Dx(), bounds.Dy()
	switch {
	case max(width, height) > maxImageSide || width*height > maxImagePixels:
		m.err = fmt.Errorf("sksl: an image of %d by %d pixels is too large", width, height)
	case min(sampling.TileX, sampling.TileY) < TileClamp || max(sampling.TileX, sampling.TileY) > TileDecal:
		m.err = fmt.Errorf("sksl: unknown tile mode in %+v", sampling)
	default:
		m.copyTexels(img)
		m.fillBorder()
	}
	return m
}

// isNil also holds for a nil pointer, which is what a function that failed may have left in img.
func isNil(img image.Image) bool {
	v := reflect.ValueOf(img)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

// fitsBytes reports whether the premultiplied channels of img need only 8 bits.
func fitsBytes(img image.Image) bool {
	switch img := img.(type) {
	case *image.RGBA, *image.Gray, *image.Alpha, *image.YCbCr, *image.CMYK:
		return true
	case *image.NRGBA:
		return img.Opaque()
	}
	return false
}

// sizes returns the words in a texel and in a row.
func (m *Image) sizes() (texel, row int) {
	texel = 1
	if m.deep {
		texel = 2
	}
	return texel, texel * (m.bounds.Dx() + 2)
}

func (m *Image) copyTexels(img image.Image) {
	texel, row := m.sizes()
	m.texels = make([]uint32, row*(m.bounds.Dy()+3)+texel)

	// One call maps fresh pages much faster than a fault for each. Where it fails, the faults do it.
	_ = unix.Madvise(bytesOf(m.texels), unix.MADV_POPULATE_WRITE)

	inside := m.texels[row+texel:]
	if !m.deep {
		view := &image.RGBA{Pix: bytesOf(inside), Stride: 4 * row, Rect: m.bounds}
		draw.Draw(view, m.bounds, img, m.bounds.Min, draw.Src)
		return
	}
	for y := range m.bounds.Dy() {
		for x := range m.bounds.Dx() {
			c := pixelAt(img, m.bounds.Min.X+x, m.bounds.Min.Y+y)
			inside[y*row+2*x] = uint32(c.R) | uint32(c.G)<<16
			inside[y*row+2*x+1] = uint32(c.B) | uint32(c.A)<<16
		}
	}
}

func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words))
}

func (m *Image) fillBorder() {
	texel, row := m.sizes()
	for y := range m.bounds.Dy() {
		m.fillEnds(m.texels[(y+1)*row:][:row], texel, m.sampling.TileX)
	}
	m.fillEnds(m.texels[:row*(m.bounds.Dy()+2)], row, m.sampling.TileY)
}

// fillEnds sets the first and the last item of a line, each of n words. Repeated coordinates get there only to
// interpolate, or by being exactly on the edge, where Skia takes the nearest texel inside.
func (m *Image) fillEnds(line []uint32, n int, mode TileMode) {
	if mode == TileDecal {
		return
	}
	before, after := line[n:], line[len(line)-2*n:]
	if mode == TileRepeat && m.sampling.Linear {
		before, after = after, before
	}
	copy(line[:n], before)
	copy(line[len(line)-n:], after)
}

// pixelAt avoids the allocation of At where it can.
func pixelAt(img image.Image, x, y int) color.RGBA64 {
	if direct, ok := img.(image.RGBA64Image); ok {
		return direct.RGBA64At(x, y)
	}
	return color.RGBA64Model.Convert(img.At(x, y)).(color.RGBA64)
}
