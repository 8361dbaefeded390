package toolchain

// A compilation's result depends on headers that are known only once it has run. So a source has two
// entries in the cache, as in ccache's direct mode. The first, under a key of the compiler, the flags
// and the source, lists the headers that the last compilation read. The second holds the result,
// under that key extended by those headers' contents.

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
)

// Run compiles the module's file, and returns the file that the compiler writes.
func (c Compilation) Run(ctx context.Context, action ...string) ([]byte, error) {
	if c.Module.Language.Foreign != nil {
		text, err := c.Module.ForeignText()
		if err != nil {
			return nil, err
		}
		return c.RunOn(ctx, text, slices.Concat(action, []string{"-x", "ir"})...)
	}
	dir, err := filepath.Abs(c.Module.Dir)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(program.Within(dir, c.Module.Path))
	if err != nil {
		return nil, err
	}
	store := c.Toolchain.Cache
	key := cache.Key("source", c.key(dir, text, action), dir, c.Module.Path,
		os.Getenv("CPATH"), os.Getenv("C_INCLUDE_PATH"), os.Getenv("CPLUS_INCLUDE_PATH"))
	if rule, ok := store.Get(key); ok {
		if fullKey, ok := withHeaders(key, dir, rule, time.Now()); ok {
			if output, ok := store.Get(fullKey); ok {
				return output, nil
			}
		}
	}

	start := time.Now()
	output, rule, err := c.invoke(ctx, nil, append(slices.Clone(action), c.operand())...)
	// A preprocessed file gives no rule, and then nothing is cached.
	if err == nil && rule != nil {
		if fullKey, ok := withHeaders(key, dir, rule, start); ok {
			store.Put(fullKey, output)
			store.Put(key, rule)
		}
	}
	return output, err
}

// RunOn compiles text that includes nothing, in place of the module's file.
func (c Compilation) RunOn(ctx context.Context, text []byte, action ...string) ([]byte, error) {
	return c.Toolchain.Cache.Do(cache.Key("text", c.key(c.Module.Dir, text, action)), func() ([]byte, error) {
		output, _, err := c.invoke(ctx, text, append(slices.Clone(action), "-")...)
		return output, err
	})
}

func (c Compilation) key(dir string, text []byte, action []string) string {
	flags := slices.Concat(c.Flags, c.Added, action)
	if c.Dump != nil {
		flags = append(flags, c.Dump.Flag)
	}
	return cache.Key(c.Compiler.Key, cache.Sum(text), FlagsKey(dir, flags))
}

// Assemble turns LLVM's text into bitcode.
func (t *Toolchain) Assemble(ctx context.Context, text []byte) ([]byte, error) {
	as, err := t.Tool(ctx, "llvm-as")
	if err != nil {
		return nil, err
	}
	return t.Cache.Do(cache.Key("assemble", as.Key, cache.Sum(text)), func() ([]byte, error) {
		bitcode, _, err := as.Run(ctx, "", bytes.TrimPrefix(text, []byte("\ufeff")), "-o", "-")
		return bitcode, err
	})
}

// FlagsKey covers flags and the files that they name from dir: FILE, @FILE or -flag=FILE.
func FlagsKey(dir string, flags []string) string {
	parts := slices.Clone(flags)
	for _, flag := range flags {
		path := program.Within(dir, flag[strings.IndexAny(flag, "=@")+1:])
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ := os.ReadFile(path) // on failure, the compiler cannot read it either
			parts = append(parts, cache.Sum(data))
		}
	}
	return cache.Key(parts...)
}

var (
	makeWord    = regexp.MustCompile(`(?:\\.|[^\s\\])+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// withHeaders extends a key with the files in a rule for make. It fails if one is gone, or has
// changed since the compiler started.
func withHeaders(key, dir string, rule []byte, start time.Time) (string, bool) {
	parts := []string{key}
	for _, word := range makeWord.FindAllString(string(rule), -1) {
		if strings.HasSuffix(word, ":") || word == os.DevNull {
			continue
		}
		// The path is not cleaned, since .. may follow a symbolic link.
		path := makeEscapes.Replace(word)
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return "", false
		}
		info, err := os.Stat(path)
		if err != nil || info.ModTime().After(start) && info.ModTime().Before(time.Now()) {
			return "", false
		}
		parts = append(parts, path, cache.Sum(data))
	}
	return cache.Key(parts...), true
}
