// Package cache stores the results of compilations under a hash of all that they depend on.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// layout names the subdirectory in use. A release that changes what entries mean takes a new one.
const layout = "v2"

// Cache is a directory of entries, safe for many processes at once. The nil Cache holds nothing.
type Cache struct {
	dir string
	// limit is how many bytes the entries may take.
	limit int64
}

// Open opens the cache in dir. "off" means none. The empty name means the user's own cache, or
// none if the user has nowhere to keep one. The size is one such as 500M, or empty for [DefaultSize].
func Open(dir, size string) (*Cache, error) {
	limit, err := parseSize(cmp.Or(size, DefaultSize))
	if err != nil {
		return nil, err
	}
	switch dir {
	case "off":
		return nil, nil
	case "":
		home, err := os.UserCacheDir()
		if err != nil {
			return nil, nil //nolint:nilerr // builds work without a cache
		}
		c, _ := Open(filepath.Join(home, "sz"), size)
		return c, nil
	}
	c := &Cache{dir: filepath.Join(dir, layout), limit: limit}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot use the cache: %w; choose another with -cache DIR, or -cache off", err)
	}
	removeOldLayouts(dir)
	c.account(0)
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
	if c == nil {
		return
	}
	entry := append([]byte(Sum(data)+"\n"), data...)
	size := sizeOnDisk(int64(len(entry)))
	if size > c.limit {
		return
	}
	if renameio.WriteFile(filepath.Join(c.dir, key), entry, 0o666, renameio.WithTempDir(c.dir)) == nil {
		c.account(size)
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
