package sksl

import (
	"cmp"
	"image"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"example.com/sz/sksl/internal/raster"
)

// tilesPerThread is how finely a small image is cut, so that threads with cheap pixels can help the others.
const tilesPerThread = 8

// A drawing is a run that shares out the tiles of an image.
type drawing struct {
	run
	job     *job
	surface *surface

	tileSize image.Point
	columns  int // of tiles
	tiles    int
	taken    atomic.Int64
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func (d *drawing) padded(width int) int { return ceilDiv(width, d.unit.Lanes) * d.unit.Lanes }

func (d *drawing) draw(threads int) {
	size := d.surface.bounds.Size()
	if d.surface.bounds.Empty() {
		return
	}
	threads = min(cmp.Or(threads, runtime.GOMAXPROCS(0)), size.X*size.Y)
	if len(d.unit.Requests) > 0 {
		threads = 1
	}
	pixels := min(raster.TilePixels, d.padded(ceilDiv(size.X*size.Y, threads*tilesPerThread)))
	d.tileSize.X = min(d.padded(size.X), pixels)
	d.tileSize.Y = max(min(pixels/d.tileSize.X, math.MaxInt32/max(d.surface.stride, 1)), 1)
	d.columns = ceilDiv(size.X, d.tileSize.X)
	d.tiles = d.columns * ceilDiv(size.Y, d.tileSize.Y)

	var workers sync.WaitGroup
	panics := make(chan any, threads)
	work := func() {
		defer func() {
			if p := recover(); p != nil {
				d.stop(nil)
				panics <- p
			}
		}()
		d.work()
	}
	for range min(threads, d.tiles) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()

	// A callback's panic belongs to the caller of Draw, on whichever goroutine it happened.
	if len(panics) > 0 {
		panic(<-panics)
	}
}

// A painter is one thread of a drawing.
type painter struct {
	*drawing
	thread  *thread
	staging []uint32  // stands in for pixels that the code cannot work on in place
	colors  []float32 // for callbacks
}

func (d *drawing) work() {
	p := &painter{drawing: d, thread: d.newThread()}
	if len(d.job.callbacks) > 0 {
		p.colors = make([]float32, 4*raster.TilePixels)
		p.thread.frame.Colors = &p.colors[0]
	}
	for !d.isStopped() {
		i := int(d.taken.Add(1)) - 1
		if i >= d.tiles {
			return
		}
		corner := d.surface.bounds.Min.Add(image.Pt(i%d.columns*d.tileSize.X, i/d.columns*d.tileSize.Y))
		p.paintTile(image.Rectangle{corner, corner.Add(d.tileSize)}.Intersect(d.surface.bounds))
	}
}

// paintTile paints in place the columns that fill whole vectors, and the rest in a copy with room for the spare lanes.
func (p *painter) paintTile(tile image.Rectangle) {
	s := p.surface
	if whole := tile.Dx() &^ (p.unit.Lanes - 1); whole > 0 && s.format != raster.Planes {
		inPlace := tile
		inPlace.Max.X = tile.Min.X + whole
		p.paint(inPlace, &s.row(tile.Min, whole)[0], s.stride)
		tile.Min.X += whole
	}
	if tile.Empty() {
		return
	}
	width := p.padded(tile.Dx())
	if size := s.stagingSize(width * tile.Dy()); len(p.staging) < size {
		p.staging = make([]uint32, size)
	}
	if p.job.reads {
		s.read(tile, p.staging, width)
	}
	p.paint(tile, &bytesOf(p.staging)[0], 4*width)
	if !p.isStopped() {
		s.write(tile, p.staging, width)
	}
}

func (p *painter) paint(tile image.Rectangle, pixels *byte, stride int) {
	frame := &p.thread.frame
	frame.Pixels, frame.Stride = pixels, int32(stride)
	frame.Left, frame.Top = int32(tile.Min.X), int32(tile.Min.Y)
	frame.Width, frame.Height = int32(tile.Dx()), int32(tile.Dy())
	p.thread.enter(0)
	for i, callback := range p.job.callbacks {
		p.callBack(tile, callback)
		if !p.isStopped() {
			p.thread.enter(i + 1)
		}
	}
}

func (p *painter) callBack(tile image.Rectangle, callback Callback) {
	const plane = raster.TilePixels
	width := p.padded(tile.Dx())
	var c Color
	for y := range tile.Dy() {
		for x := range width {
			if p.isStopped() {
				return
			}
			channels := p.colors[y*width+x:]
			if x < tile.Dx() {
				c = Color{channels[0], channels[plane], channels[2*plane], channels[3*plane]}
				callback(tile.Min.X+x, tile.Min.Y+y, &c)
			}
			channels[0], channels[plane] = c.R, c.G
			channels[2*plane], channels[3*plane] = c.B, c.A
		}
	}
}
