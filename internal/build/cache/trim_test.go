package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir, size string) *Cache {
	t.Helper()
	c, err := Open(dir, size)
	must(t, err)
	return c
}

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := open(t, t.TempDir(), "40K")
	for i := range 10 {
		key := Key(fmt.Sprint(i))
		c.Put(key, nil)
		must(t, os.Chtimes(filepath.Join(c.dir, key), time.Time{}, time.Now().Add(time.Duration(i-20)*time.Minute)))
	}
	c.Get(Key("0"))
	c.Put(Key("10"), nil)
	c.Put(Key("too large"), make([]byte, 40<<10))
	for i := range 11 {
		if _, kept := c.Get(Key(fmt.Sprint(i))); kept == (i == 1 || i == 2) {
			t.Errorf("entry %d: kept is %v", i, kept)
		}
	}
}

func TestTheLimitHoldsForManyWriters(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 4 {
		c := open(t, dir, "64K")
		writers.Go(func() {
			for i := range 20 {
				c.Put(Key(fmt.Sprint(writer, i)), nil)
			}
		})
	}
	writers.Wait()
	if n := len(listEntries(filepath.Join(dir, layout))); n < 8 || n > 16 {
		t.Errorf("%d entries of 4K are left in 64K", n)
	}
	if n := len(listEntries(open(t, dir, "20K").dir)); n != 4 {
		t.Errorf("%d entries are left under a lower limit, want 4", n)
	}
}

func TestAnOldLayoutLosesOnlyItsEntries(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "v1")
	must(t, os.Mkdir(old, 0o777))
	for _, name := range []string{Key("entry"), "trimmed", "mine"} {
		must(t, os.WriteFile(filepath.Join(old, name), nil, 0o666))
	}
	open(t, dir, "")
	if left, _ := os.ReadDir(old); len(left) != 1 || left[0].Name() != "mine" {
		t.Errorf("left %v", left)
	}
}

func TestSizes(t *testing.T) {
	sizes := map[string]int64{"5G": 5 << 30, "1.5 MiB": 3 << 19, "8kb": 8 << 10, "5000": 5000, "5": 0, "-1G": 0, "G": 0}
	for text, want := range sizes {
		if got, err := parseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
}
