// Package symbols tells perf and gdb the names of loaded routines.
package symbols

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"example.com/sz/internal/jit/backend"
)

// Variable is the environment variable that lists the tools to tell, with commas.
const Variable = "SZJIT_SYMBOLS"

// Tools is those that want names.
type Tools struct{ Perf, GDB bool }

// Wanted reads Variable, once.
var Wanted = sync.OnceValues(func() (t Tools, err error) {
	for name := range strings.FieldsFuncSeq(os.Getenv(Variable), func(c rune) bool { return c == ',' }) {
		switch name {
		case "perf":
			t.Perf = true
		case "gdb":
			t.GDB = true
		default:
			return t, fmt.Errorf("%s names %q; the choices are perf and gdb", Variable, name)
		}
	}
	return t, nil
})

// perfMap is where perf looks, whatever TMPDIR says. Another process with this id may have left one.
var perfMap = sync.OnceValues(func() (*os.File, error) {
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	_ = os.Remove(path) // if that fails, so does the creation
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
})

// TellPerf adds the routines of an image at an address to the process's map file.
func TellPerf(m *backend.Image, base uintptr) error {
	var lines []byte
	for _, s := range m.Symbols {
		if s.IsRoutine {
			lines = fmt.Appendf(lines, "%x %x %s\n", base+uintptr(s.Offset), s.Size, s.Name)
		}
	}
	file, err := perfMap()
	if err == nil {
		_, err = file.Write(lines)
	}
	if err != nil {
		return fmt.Errorf("cannot name routines for perf: %w", err)
	}
	return nil
}
