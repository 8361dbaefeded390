package hybrid

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
)

// Select patches the executable in place, so that the given functions and the rest of their groups
// run their bad bodies, and all others their good ones.
func (b *Switchboard) Select(badItems []int) error {
	patched, err := b.selected(badItems)
	if err != nil {
		return err
	}
	if b.marks != "" {
		b.removeCalls(patched)
	}
	return b.writeSlots(patched)
}

// selected returns the slots as they were linked, less the first jumps of those functions' groups.
func (b *Switchboard) selected(badItems []int) ([]byte, error) {
	items := b.program.items
	badGroups := make([]bool, len(items))
	for _, i := range badItems {
		if i < 0 || i >= len(b.jumps) {
			return nil, fmt.Errorf("item %d is not one of the %d functions", i, len(b.jumps))
		}
		badGroups[items[i].Group] = !items[i].Missing
	}
	patched := slices.Clone(b.linked)
	for i, jump := range b.jumps {
		if jump != noJump && badGroups[items[i].Group] {
			copy(patched[jump:], b.program.arch.bypass())
		}
	}
	return patched, nil
}

func (b *Switchboard) writeSlots(slots []byte) error {
	// A child forked while the file is open would hold it open, and the next run could not start.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	f, err := os.OpenFile(b.path, os.O_WRONLY, 0)
	if errors.Is(err, syscall.ETXTBSY) {
		f, err = replaceWithCopy(b.path) // a process of the last run has not gone yet
	}
	if err != nil {
		return err
	}
	_, err = f.WriteAt(slots, b.offset)
	return errors.Join(err, f.Close())
}

// replaceWithCopy puts a new file with the same contents at path, and opens it for writing.
func replaceWithCopy(path string) (*os.File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, data, 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY, 0)
}

// Copy writes another switchboard executable, which is patched apart from this one.
func (b *Switchboard) Copy(output string) (*Switchboard, error) {
	syscall.ForkLock.RLock() // as in writeSlots
	defer syscall.ForkLock.RUnlock()
	c := *b
	c.path = output
	return &c, copyFile(b.path, output)
}

// Patch is bytes to write at an offset of a file.
type Patch struct {
	Offset int64
	Bytes  []byte
}

// Patches returns, for each of some groups, what [Switchboard.Select] writes to make it bad. With
// them, a hybrid can be made where the objects are not at hand.
func (b *Switchboard) Patches(groups []int) [][]Patch {
	byGroup := map[int][]Patch{}
	for i, jump := range b.jumps {
		item := &b.program.items[i]
		if jump != noJump && !item.Missing {
			patch := Patch{Offset: b.offset + int64(jump), Bytes: b.program.arch.bypass()}
			byGroup[item.Group] = append(byGroup[item.Group], patch)
		}
	}
	patches := make([][]Patch, len(groups))
	for i, group := range groups {
		patches[i] = byGroup[group]
	}
	return patches
}
