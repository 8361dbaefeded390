// Package cache stores the results of compilations under a hash of all that they depend on.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// layout names the subdirectory in use. A release that changes what entries mean takes a new one.
const layout = "v1"

// Cache is a directory of entries, safe for many processes at once. The nil Cache holds nothing.
type Cache struct{ dir string }

// Open opens the cache in dir. "off" means none. The empty name means the user's own cache, or
// none if the user has nowhere to keep one.
func Open(dir string) (*Cache, error) {
	switch dir {
	case "off":
		return nil, nil
	case "":
		home, err := os.UserCacheDir()
		if err != nil {
			return nil, nil //nolint:nilerr // builds work without a cache
		}
		c, _ := Open(filepath.Join(home, "sz"))
		return c, nil
	}
	c := &Cache{filepath.Join(dir, layout)}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot use the cache: %w; choose another with -cache DIR, or -cache off", err)
	}
	c.trim()
	return c, nil
}

// Key hashes a sequence of texts.
func Key(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Sum hashes a file's contents.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Get returns an entry, unless it is missing or damaged.
func (c *Cache) Get(key string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	path := filepath.Join(c.dir, key)
	entry, err := os.ReadFile(path)
	sum, data, _ := bytes.Cut(entry, []byte("\n"))
	if err != nil || string(sum) != Sum(data) {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return data, true
}

// Put stores an entry if it can: a full or read-only cache is no reason to fail a build.
func (c *Cache) Put(key string, data []byte) {
	if c != nil {
		_ = renameio.WriteFile(filepath.Join(c.dir, key), append([]byte(Sum(data)+"\n"), data...), 0o666,
			renameio.WithTempDir(c.dir))
	}
}

// Do returns an entry, made and stored first if need be.
func (c *Cache) Do(key string, create func() ([]byte, error)) ([]byte, error) {
	if data, ok := c.Get(key); ok {
		return data, nil
	}
	data, err := create()
	if err == nil {
		c.Put(key, data)
	}
	return data, err
}

// trim removes, once a day, the entries that have not been used for a month.
func (c *Cache) trim() {
	const day = 24 * time.Hour
	stamp := filepath.Join(c.dir, "trimmed")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < day {
		return
	}
	_ = os.WriteFile(stamp, []byte("\n"), 0o666)
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		// The user may have named a directory that holds files of their own.
		ours := len(entry.Name()) == 2*sha256.Size && strings.Trim(entry.Name(), "0123456789abcdef") == ""
		if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()) > 30*day {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
