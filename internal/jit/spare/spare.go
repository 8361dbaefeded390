// Package spare keeps large buffers from one compilation for the next.
//
// A sync.Pool hides its latest object from all processors but one. So a goroutine that the scheduler has moved misses
// it, and growing new buffers takes longer than the compilation does.
package spare

import (
	"sync"
	"sync/atomic"
	"time"
)

// lifetime is how long the latest object is kept from the collector.
const lifetime = 5 * time.Second

// A Pool is like a sync.Pool, but any goroutine finds the latest object.
type Pool[T any] struct {
	// New makes an object. If it is nil, a new one is zero.
	New func() *T

	latest     atomic.Pointer[T]
	others     sync.Pool
	willExpire atomic.Bool
}

// Get takes an object out, or makes one.
func (p *Pool[T]) Get() *T {
	if object := p.latest.Swap(nil); object != nil {
		return object
	}
	if object, ok := p.others.Get().(*T); ok {
		return object
	}
	if p.New == nil {
		return new(T)
	}
	return p.New()
}

// Put gives an object back.
func (p *Pool[T]) Put(object *T) {
	p.replaceLatest(object)
	if !p.willExpire.Swap(true) {
		time.AfterFunc(lifetime, p.expire)
	}
}

func (p *Pool[T]) expire() {
	p.willExpire.Store(false)
	p.replaceLatest(nil)
}

func (p *Pool[T]) replaceLatest(object *T) {
	if old := p.latest.Swap(object); old != nil {
		p.others.Put(old)
	}
}
