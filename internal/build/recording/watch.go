package recording

import (
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"example.com/sz/internal/program"
)

// Opened returns the binaries that any process opens or starts while run runs. Where the system cannot
// tell, it returns them all.
func Opened(binaries []*program.Binary, run func() error) ([]*program.Binary, error) {
	queue, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return binaries, run()
	}
	defer func() { _ = unix.Close(queue) }()
	watched := map[uint32]*program.Binary{}
	for _, b := range binaries {
		for _, path := range b.Paths {
			// With one event for each file, the queue cannot overflow.
			watch, err := unix.InotifyAddWatch(queue, path, unix.IN_OPEN|unix.IN_ONESHOT)
			if err != nil {
				return binaries, run()
			}
			watched[uint32(watch)] = b
		}
	}
	if err := run(); err != nil {
		return nil, err
	}
	isOpened := map[*program.Binary]bool{}
	event := make([]byte, unix.SizeofInotifyEvent) // that of a file has no name
	for {
		if _, err := unix.Read(queue, event); errors.Is(err, unix.EAGAIN) {
			break
		} else if err != nil {
			return nil, err
		}
		isOpened[watched[binary.NativeEndian.Uint32(event)]] = true
	}
	return slices.DeleteFunc(slices.Clone(binaries), func(b *program.Binary) bool { return !isOpened[b] }), nil
}
