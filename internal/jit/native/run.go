package native

import (
	"errors"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// ErrClosed is the error of a call of code that is closed.
var ErrClosed = errors.New("the program is closed")

// A Lease keeps code loaded while it is in use. The zero value is open.
type Lease struct {
	// Free unloads the code. It is called once, by whoever is last of Close and the users.
	Free func()
	// users has closedBit added after Close.
	users atomic.Int64
}

const closedBit = 1 << 62

// Acquire adds a user, unless l is closed.
func (l *Lease) Acquire() bool {
	for {
		users := l.users.Load()
		if users&closedBit != 0 {
			return false
		}
		if l.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
}

// Release undoes Acquire.
func (l *Lease) Release() {
	if l.users.Add(-1) == closedBit {
		l.Free()
	}
}

// Close admits no more users.
func (l *Lease) Close() {
	if l.users.Or(closedBit) == 0 {
		l.Free()
	}
}

// IsClosed reports whether Close has been called.
func (l *Lease) IsClosed() bool { return l.users.Load()&closedBit != 0 }

// A Routine is loaded code to call.
type Routine struct {
	Entry uintptr
	Lease *Lease
	// CallsC keeps a call on its thread through callbacks, as C's thread-local variables and locks need.
	CallsC bool
	// Explain turns the failure of a call, such as a *Fault or ErrClosed, into the error that the caller sees.
	Explain func(error) error
	// IsCoroutine makes all calls parts of one run, which do not overlap and share kept.
	IsCoroutine bool
	kept        keptPointers
}

// call runs r with the words of Go's arguments, and returns that of the result. If s returns a pointer, it is also
// returned as one, since what kept it alive may end with the call.
func (r *Routine) call(s *Signature, ints, floats []uint64) (word uint64, pointer unsafe.Pointer, err error) {
	if !r.Lease.Acquire() {
		return 0, nil, ErrClosed
	}
	home := ownShelf()
	c, err := home.take()
	if err != nil {
		r.Lease.Release()
		return 0, nil, err
	}
	if r.CallsC {
		runtime.LockOSThread()
	}
	defer r.leave(home, c)

	c.entry = r.Entry
	c.sp = unsafe.Add(unsafe.Pointer(c), -s.stackBytes)
	for i := range s.params {
		p := &s.params[i]
		*c.argument(p, c.sp) = p.extend(*p.word(ints, floats))
	}
	enterCode(c)
	kept := new(keptPointers)
	if r.IsCoroutine {
		kept = &r.kept
	}
	for c.stop == called {
		c.callback.serve(c, kept)
		c.entry = 0
		enterCode(c)
	}
	if c.stop != returned {
		return 0, nil, c.fault()
	}
	result := c.result(&s.result)
	if s.result.isPointer {
		pointer = *(*unsafe.Pointer)(unsafe.Pointer(result))
	}
	runtime.KeepAlive(*kept)
	return s.result.extend(*result), pointer, nil
}

// leave ends a call, also if a callback has panicked. The frames of the machine code are then just dropped.
func (r *Routine) leave(home *shelf, c *control) {
	if r.CallsC {
		runtime.UnlockOSThread()
	}
	home.put(c)
	r.Lease.Release()
}

// enterCode runs the code until it stops. The stack must not grow within a system call.
//
//go:nosplit
//go:norace
func enterCode(c *control) {
	entersyscall()
	switchStack(c)
	exitsyscall()
}

// The runtime promises to keep these two: see go.dev/issue/67401.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// switchStack starts or resumes the code on the stack of c.
//
//go:noescape
func switchStack(c *control)

// addresses has those of the assembly that Go does not call in its usual way. The assembly fills it in.
var addresses struct{ fromGo, toGo, onSignal uintptr }
