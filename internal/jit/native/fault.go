package native

import (
	"fmt"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Fault is a signal that machine code has raised.
type Fault struct {
	Signal syscall.Signal
	// PC is the instruction, and Address what it could not access.
	PC, Address     uintptr
	IsStackOverflow bool
}

func (f *Fault) Error() string { return f.Signal.String() }

func (c *control) fault() *Fault {
	f := &Fault{Signal: syscall.Signal(c.stop), PC: c.pc}
	if f.Signal == unix.SIGSEGV || f.Signal == unix.SIGBUS {
		f.Address = c.address
		f.IsStackOverflow = c.isInGuard(c.address)
	}
	return f
}

// nextHandlers has, by signal, the handler to which ours passes all that does not come from one of our stacks.
var nextHandlers [unix.SIGSEGV + 1]uintptr

// A sigaction is the kernel's, which is the same on both machines.
type sigaction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

func setAction(signal syscall.Signal, action, old *sigaction) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(action.mask), 0, 0)
	if errno != 0 {
		return fmt.Errorf("cannot handle the signal %q: %w", signal, errno)
	}
	return nil
}

// handleFaults puts our handler in front of Go's, for which a fault in a system call is fatal. It keeps Go's flags,
// and so runs on the thread's signal stack, even after an overflow.
var handleFaults = sync.OnceValue(func() error {
	const lastDisposition = 1 // SIG_DFL and SIG_IGN
	for _, signal := range [...]syscall.Signal{unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV} {
		var action sigaction
		if err := setAction(signal, nil, &action); err != nil {
			return err
		}
		if action.handler <= lastDisposition {
			continue // Go is a library here, and the program has not left this signal to it
		}
		nextHandlers[signal] = action.handler
		action.handler = addresses.onSignal
		if err := setAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
})
