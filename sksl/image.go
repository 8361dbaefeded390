package sksl

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"unsafe"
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
	deep     bool // 16 bits for each channel, not 8
	texels   []uint32
	err      error
}

// NewImage makes a shader from a copy of img, which keeps up to 16 bits of each channel. An image of over 2^29 pixels,
// or with a side of over 2^22, is an error when it is used.
func NewImage(img image.Image, sampling Sampling) *Image {
	if img == nil {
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
	case m.deep:
		m.copyDeep(img)
	default:
		m.texels = make([]uint32, width*height)
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&m.texels[0])), 4*len(m.texels))
		draw.Draw(&image.RGBA{Pix: bytes, Stride: 4 * width, Rect: bounds}, bounds, img, bounds.Min, draw.Src)
	}
	return m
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

func (m *Image) copyDeep(img image.Image) {
	m.texels = make([]uint32, 0, 2*m.bounds.Dx()*m.bounds.Dy())
	for y := m.bounds.Min.Y; y < m.bounds.Max.Y; y++ {
		for x := m.bounds.Min.X; x < m.bounds.Max.X; x++ {
			c := pixelAt(img, x, y)
			m.texels = append(m.texels, uint32(c.R)|uint32(c.G)<<16, uint32(c.B)|uint32(c.A)<<16)
		}
	}
}

// pixelAt avoids the allocation of At where it can.
func pixelAt(img image.Image, x, y int) color.RGBA64 {
	if direct, ok := img.(image.RGBA64Image); ok {
		return direct.RGBA64At(x, y)
	}
	return color.RGBA64Model.Convert(img.At(x, y)).(color.RGBA64)
}
