package calls

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed counter.c.txt
var counterSource string

// Counters returns the source of the routines that [hybrid.CallCounter] needs for so many functions.
func Counters(functions int) string {
	numbers := "0"
	for n := 1; n < functions; n++ {
		numbers += fmt.Sprint(",", n)
	}
	return fmt.Sprintf("#define NUMBERS %q\n%s", numbers, counterSource)
}

// The fields of the file that the counter shares with us, as offsets. Each is a little-endian uint64.
const (
	// callsField counts the calls so far. After skipField of them, lengthField calls are bad.
	callsField = 8 * iota
	skipField
	lengthField
	// If stopsField is set, the call after those skipped puts its thread's id in threadField, and waits for
	// releasedField.
	stopsField
	threadField
	releasedField
	// StateSize is the file's.
	StateSize
)

// A Dir is the absolute path of the directory that holds the counting hybrid and its files.
type Dir string

// Hybrid is the path of the executable or bundle.
func (d Dir) Hybrid() string { return filepath.Join(string(d), "hybrid") }

// State is the path of the file that the counter maps.
func (d Dir) State() string { return filepath.Join(string(d), "state") }

// Prepare makes a window bad in the next run.
func (d Dir) Prepare(w Window) error { return d.writeState(w, false) }

// writeState makes a new file, so that the processes of an earlier run keep their own.
func (d Dir) writeState(w Window, stops bool) error {
	state := make([]byte, StateSize)
	binary.LittleEndian.PutUint64(state[callsField:], 0)
	binary.LittleEndian.PutUint64(state[skipField:], w.First-1)
	binary.LittleEndian.PutUint64(state[lengthField:], w.Last-(w.First-1))
	if stops {
		state[stopsField] = 1
	}
	if err := os.Remove(d.State()); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.WriteFile(d.State(), state, 0o666)
}
