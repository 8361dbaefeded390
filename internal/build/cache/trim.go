package cache

// Listing a large cache takes too long to do for each entry. So a ledger holds an upper bound on the
// entries' size, and each process adds to it under a lock. Only when that passes the limit, or once a
// day, are the entries listed and the least recently used removed. Readers need no lock: to them, a
// removed entry is a miss.

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// DefaultSize caps a cache unless the user says otherwise.
const DefaultSize = "5G"

const (
	ledgerName = "ledger"
	day        = 24 * time.Hour
	maxUnused  = 30 * day
	blockSize  = 4 << 10
)

// oldLayouts are the subdirectories of earlier releases.
var oldLayouts = []string{"v1"}

var sizeSyntax = regexp.MustCompile(`^(\d{1,15}(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`)

func parseSize(text string) (int64, error) {
	match := sizeSyntax.FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return 0, fmt.Errorf("-cache-size %s: need a size such as 500M or 5G", text)
	}
	size, _ := strconv.ParseFloat(match[1], 64) // the pattern has checked it
	for range slices.Index([]string{"", "K", "M", "G", "T"}, match[2]) {
		size *= 1024
	}
	if size < blockSize {
		return 0, fmt.Errorf("-cache-size %s: nothing fits in that; give a unit, as in 500M, or -cache off", text)
	}
	return int64(min(size, 1<<60)), nil
}

func sizeOnDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

// account adds to the ledger, and trims the cache if that is due.
func (c *Cache) account(added int64) {
	ledger, err := os.OpenFile(filepath.Join(c.dir, ledgerName), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return // a read-only cache does not grow
	}
	defer ledger.Close()
	_ = syscall.Flock(int(ledger.Fd()), syscall.LOCK_EX) // without locks, the next trim corrects the total

	var total, lastTrim int64
	_, err = fmt.Fscan(ledger, &total, &lastTrim)
	total += added
	if err != nil || total > c.limit || time.Since(time.Unix(lastTrim, 0)) > day {
		total = c.trim()
		lastTrim = time.Now().Unix()
	}
	_, _ = ledger.WriteAt(fmt.Appendf(nil, "%20d %20d\n", total, lastTrim), 0)
}

// trim removes the least recently used entries, and returns the size of the rest. It leaves a tenth
// of the limit free, so that a full cache is not listed for each new entry.
func (c *Cache) trim() (total int64) {
	entries := listEntries(c.dir)
	for _, entry := range entries {
		total += sizeOnDisk(entry.Size())
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, entry := range entries {
		if total <= c.limit-c.limit/10 && time.Since(entry.ModTime()) < maxUnused {
			break
		}
		if os.Remove(filepath.Join(c.dir, entry.Name())) == nil {
			total -= sizeOnDisk(entry.Size())
		}
	}
	return total
}

// entryName matches an entry, or one that a killed process left half written.
var entryName = regexp.MustCompile(`^(?:[0-9a-f]{64}|\.[0-9a-f]{64}\d+)$`)

// listEntries leaves out other files, since the user may have named a directory that holds some of their own.
func listEntries(dir string) (entries []fs.FileInfo) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && entryName.MatchString(file.Name()) {
			entries = append(entries, info)
		}
	}
	return entries
}

func removeOldLayouts(root string) {
	for _, name := range oldLayouts {
		dir := filepath.Join(root, name)
		if os.Remove(filepath.Join(dir, "trimmed")) != nil {
			continue // every cache of that layout has this file
		}
		for _, entry := range listEntries(dir) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
		_ = os.Remove(dir)
	}
}
