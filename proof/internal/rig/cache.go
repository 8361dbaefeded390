package rig

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const failureFile = "failure.json"

// Cached returns a directory that fill has filled, now or in an earlier run with the same key.
// A Failure from fill is cached too, and returned each time. Nothing that szc makes may be cached.
func Cached(kind string, key []any, fill func(dir string) error) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", key))
	dir := filepath.Join(root, "sz-proof", kind, hex.EncodeToString(sum[:12]))
	if !exists(dir) {
		if err := fillAtomically(dir, fill); err != nil {
			return "", err
		}
	}
	if !exists(filepath.Join(dir, failureFile)) {
		return dir, nil
	}
	text, err := os.ReadFile(filepath.Join(dir, failureFile))
	if err != nil {
		return "", err
	}
	failure := new(Failure)
	if err := json.Unmarshal(text, failure); err != nil {
		return "", err
	}
	return dir, failure
}

func fillAtomically(dir string, fill func(dir string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft")
	if err != nil {
		return err
	}
	defer Remove(draft)
	err = fill(draft)
	if failure := AsFailure(err); failure != nil {
		text, _ := json.Marshal(failure) // Strings always marshal.
		err = Write(draft, failureFile, string(text))
	}
	if err != nil {
		return err
	}
	// The rename fails if another run has filled dir in the meantime, and that is as good.
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Write makes a file in dir.
func Write(dir, name, text string) error {
	return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)
}

// Remove deletes scratch files. It ignores errors, since a leftover affects no verdict.
func Remove(path string) { _ = os.RemoveAll(path) }

// Stamp identifies a version of an installed file, for a cache key.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().Unix())
}
