package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Key is a way to know a routine again in another run. The order in which routines are made is none, since
// goroutines change that.
type Key int

// The keys. A routine's code includes all of its module that it reaches, but no constant that may be an address.
const (
	ByNameAndCode Key = iota
	// ByCode is for a program that numbers its routines as they come.
	ByCode
	// ByName is for one whose code has something else that changes, such as the time.
	ByName

	NumKeys
)

// A Routine is one line of a log.
type Routine struct {
	Module string          `json:"module"`
	Name   string          `json:"name"`
	IDs    [NumKeys]string `json:"ids"`
	// Symbol is its name in the module's text and objects.
	Symbol string `json:"symbol"`
	// Source and Line are where the program has compiled it.
	Source string `json:"source"`
	Line   int    `json:"line"`
	// Files starts the names of its module's files in Plan.Modules.
	Files string `json:"files"`
	// HasAddresses is set if its module's text may differ in each run.
	HasAddresses bool `json:"has_addresses,omitempty"`
	// With KeepsObjects, these are the optional passes that the bad side runs on it, if that is the translator.
	OptimiserPasses []string `json:"optimiser_passes,omitempty"`
	BackEndPasses   []string `json:"back_end_passes,omitempty"`
}

// TextFile is the path of the module as LLVM's text, given Plan.Modules.
func (r *Routine) TextFile(modules string) string { return filepath.Join(modules, r.Files+".ll") }

// ObjectFile is the path of the module's object from the Good or the Bad side.
func (r *Routine) ObjectFile(modules string, side int) string {
	return filepath.Join(modules, r.Files+[...]string{Good: "-good.o", Bad: "-bad.o"}[side])
}

// Append adds to a file in one write, so that processes can share it. It makes the file even if there is no text.
func Append(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// AppendLog adds routines to a log. A log without any shows that a program has opted in.
func AppendLog(path string, routines []Routine) error {
	var text bytes.Buffer
	for _, r := range routines {
		if err := json.NewEncoder(&text).Encode(r); err != nil {
			return err
		}
	}
	return Append(path, text.Bytes())
}

// ReadLog skips a line that was cut short, as the process may have been killed.
func ReadLog(path string) (routines []Routine, exists bool, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	for line := range bytes.Lines(text) {
		var r Routine
		if json.Unmarshal(line, &r) == nil {
			routines = append(routines, r)
		}
	}
	return routines, true, err
}
