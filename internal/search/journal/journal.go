// Package journal stores the runs of a search, so that the same search can replay them.
//
// A journal is lines of JSON: a header, and then a line for each run as it ends. A line that was
// cut short is dropped when the journal is opened.
package journal

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"

	"example.com/sz/internal/search/runner"
)

// version is that of the format. A later release reads every earlier one.
const version = 1

type header struct {
	Version int `json:"version"`
	// Search holds all that identifies the search, by name.
	Search map[string]string `json:"search"`
	// Files holds hashes of the files that the test names, by path.
	Files map[string]string `json:"files,omitempty"`
}

type entry struct {
	Probe string      `json:"probe,omitempty"`
	Run   *runner.Run `json:"run,omitempty"`
	// Wrote lists the header's files that changed while the test ran, and so are not its inputs.
	Wrote []string `json:"wrote,omitempty"`
	// Retired means that the runs before it must not be replayed.
	Retired bool `json:"retired,omitempty"`
}

// Journal is safe for concurrent use. The nil Journal holds nothing and stores nothing.
type Journal struct {
	mu      sync.Mutex
	file    *os.File
	end     int64 // the offset after the last whole line
	stored  header
	runs    map[string][]*runner.Run // by probe, in order
	watched map[string]os.FileInfo   // the header's files, as they were when the search began
}

// Open reads or creates a journal, and holds a lock on it until Close.
func Open(path string) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, runs: map[string][]*runner.Run{}, watched: map[string]os.FileInfo{}}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = errors.New("another search is using it")
	} else {
		err = j.read() // some file systems have no locks
	}
	if err != nil {
		j.Close()
		return nil, fmt.Errorf("%s: %w; choose another -out", path, err)
	}
	return j, nil
}

// Close releases the journal.
func (j *Journal) Close() {
	if j != nil {
		_ = j.file.Close()
	}
}

// read loads the header and the runs, up to the first line that is incomplete or damaged.
func (j *Journal) read() error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	lines := bufio.NewReader(io.LimitReader(j.file, info.Size()))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if j.end == 0 {
			if err := j.readHeader(line); err != nil {
				return err
			}
		} else if err := j.readEntry(line); err != nil {
			return nil //nolint:nilerr // what follows a damaged line is run again
		}
		j.end += int64(len(line))
	}
}

func (j *Journal) readHeader(line []byte) error {
	err := json.Unmarshal(line, &j.stored)
	switch {
	case j.stored.Version > version: // its other fields need not parse
		return fmt.Errorf("its format is version %d, and this release reads version %d", j.stored.Version, version)
	case err != nil || j.stored.Version == 0:
		return errors.New("it is not a journal")
	}
	return nil
}

func (j *Journal) readEntry(line []byte) error {
	var e entry
	if err := json.Unmarshal(line, &e); err != nil {
		return err
	}
	switch {
	case e.Retired:
		clear(j.runs)
	case e.Run != nil:
		j.runs[e.Probe] = append(j.runs[e.Probe], e.Run)
	}
	for _, path := range e.Wrote {
		delete(j.stored.Files, path)
	}
	return nil
}

// Begin keeps the stored runs if they are of this search, with these files unchanged, and returns
// how many there are. Otherwise it starts afresh, and returns what has changed, if there were runs.
func (j *Journal) Begin(search map[string]string, files []string) (kept int, changed []string, err error) {
	if j == nil {
		return 0, nil, nil
	}
	now := header{Version: version, Search: search, Files: map[string]string{}}
	for _, path := range files {
		if sum := Sum(path); sum != "" {
			now.Files[path] = sum
		}
	}
	for _, runs := range j.runs {
		kept += len(runs)
	}
	if kept > 0 {
		changed = j.stored.differences(now)
	}
	if kept > 0 && len(changed) == 0 {
		j.watch(j.stored.Files)
		return kept, nil, j.file.Truncate(j.end)
	}
	clear(j.runs)
	j.watch(now.Files)
	j.end = 0
	if err := j.file.Truncate(0); err != nil {
		return 0, nil, err
	}
	return 0, changed, j.append(now)
}

// differences names the settings and files that have changed. It ignores a file that has appeared
// or disappeared, since the interrupted run may have created or removed it.
func (h header) differences(now header) []string {
	var names []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(h.Search)), slices.Collect(maps.Keys(now.Search))) {
		if h.Search[name] != now.Search[name] {
			names = append(names, name)
		}
	}
	for path, sum := range h.Files {
		if now.Files[path] != sum && now.Files[path] != "" {
			names = append(names, path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// watch notes the state of the files, so that [Journal.Record] can tell which ones the test writes.
func (j *Journal) watch(files map[string]string) {
	for path := range files {
		if info, err := os.Stat(path); err == nil {
			j.watched[path] = info
		}
	}
}

// Replay hands out a probe's stored runs, each once and in order, and then nil.
func (j *Journal) Replay(probe string) *runner.Run {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	runs := j.runs[probe]
	if len(runs) == 0 {
		return nil
	}
	j.runs[probe] = runs[1:]
	return runs[0]
}

// Record stores a run.
func (j *Journal) Record(probe string, run *runner.Run) error {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	e := entry{Probe: probe, Run: run}
	for path, before := range j.watched {
		if modified(path, before) {
			e.Wrote = append(e.Wrote, path)
			delete(j.watched, path)
		}
	}
	return j.append(e)
}

func modified(path string, before os.FileInfo) bool {
	now, err := os.Stat(path)
	return err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())
}

// Retire keeps the runs for people to read, but makes the next search start afresh.
func (j *Journal) Retire() error {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.append(entry{Retired: true})
}

func (j *Journal) append(value any) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if _, err := j.file.WriteAt(append(line, '\n'), j.end); err != nil {
		return err
	}
	j.end += int64(len(line)) + 1
	return nil
}

// Sum hashes a regular file, and returns "" for anything else.
func Sum(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
