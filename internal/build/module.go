package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"example.com/sz/internal/cache"
)

// module is an input, and its IR once it is loaded.
type module struct {
	path    string
	bitcode []byte
	sum     string
}

// readers names the tool that turns each kind of input into bitcode.
var readers = map[string]string{
	".c": "clang", ".i": "clang",
	".cpp": "clang++", ".cc": "clang++", ".cxx": "clang++", ".c++": "clang++", ".C": "clang++", ".ii": "clang++",
	".ll": "llvm-as", ".bc": "",
}

func (m *module) isSource() bool { return strings.HasPrefix(readers[filepath.Ext(m.path)], "clang") }

func checkInputs(paths []string) ([]*module, error) {
	var modules []*module
	seen := map[string]bool{}
	for _, path := range paths {
		if _, ok := readers[filepath.Ext(path)]; !ok {
			return nil, fmt.Errorf("%s: an input must be a .c, .cpp, .ll or .bc file; objects and libraries go in -ldflags", path)
		}
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		if seen[filepath.Clean(path)] {
			return nil, fmt.Errorf("%s is given twice", path)
		}
		seen[filepath.Clean(path)] = true
		modules = append(modules, &module{path: path})
	}
	return modules, nil
}

// load gives a module its bitcode, which serves both sides.
func (b *Build) load(ctx context.Context, m *module) error {
	if m.sum != "" {
		return nil
	}
	data, err := os.ReadFile(m.path)
	if err != nil {
		return err
	}
	switch tool := readers[filepath.Ext(m.path)]; tool {
	case "":
	case "llvm-as":
		data, err = b.assemble(ctx, data)
	default:
		data, err = b.frontEnd(ctx, tool, m.path, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.path, err)
	}
	m.bitcode, m.sum = data, cache.Sum(data)
	return nil
}

// tool returns the path of an LLVM tool, and a hash of it.
func (b *Build) tool(name string) (path, sum string, err error) {
	if path, err = b.LLVM.Find(name); err != nil {
		return "", "", err
	}
	once, _ := b.toolSums.LoadOrStore(path, sync.OnceValues(func() (string, error) {
		data, err := os.ReadFile(path)
		return cache.Sum(data), err
	}))
	sum, err = once.(func() (string, error))()
	return path, sum, err
}

func (b *Build) assemble(ctx context.Context, text []byte) ([]byte, error) {
	path, sum, err := b.tool("llvm-as")
	if err != nil {
		return nil, err
	}
	return b.cache.Do(cache.Key("assemble", sum, cache.Sum(text)), func() ([]byte, error) {
		bitcode, _, err := run(ctx, bytes.TrimPrefix(text, []byte("\ufeff")), path, "-o", "-")
		return bitcode, err
	})
}

// frontEnd compiles a source file to bitcode. One entry of the cache lists the headers that the
// last compilation read, and the bitcode is filed under their contents.
func (b *Build) frontEnd(ctx context.Context, tool, source string, text []byte) ([]byte, error) {
	clang, sum, err := b.tool(tool)
	if err != nil {
		return nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	key := cache.Key("source", tool, sum, dir, source, cache.Sum(text), flagsKey(b.cflags),
		os.Getenv("CPATH"), os.Getenv("C_INCLUDE_PATH"), os.Getenv("CPLUS_INCLUDE_PATH"))
	if rule, ok := b.cache.Get(key); ok {
		if full, ok := withHeaders(key, rule, time.Now()); ok {
			if bitcode, ok := b.cache.Get(full); ok {
				return bitcode, nil
			}
		}
	}

	scratch, err := os.MkdirTemp("", "sz-clang-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if strings.HasPrefix(source, "-") {
		source = "./" + source
	}
	rulePath, start := filepath.Join(scratch, "headers"), time.Now()
	args := slices.Concat([]string{"-O2", "-fPIE"}, b.cflags,
		[]string{"-MD", "-MF", rulePath, "-emit-llvm", "-c", source, "-o", "-"})
	bitcode, diagnostics, err := run(ctx, nil, clang, args...)
	if err != nil {
		return nil, err
	}
	warn(source, diagnostics)
	// There is no rule for a preprocessed file, and then nothing is cached.
	if rule, err := os.ReadFile(rulePath); err == nil {
		if full, ok := withHeaders(key, rule, start); ok {
			b.cache.Put(full, bitcode)
			b.cache.Put(key, rule)
		}
	}
	return bitcode, nil
}

var (
	makeWord    = regexp.MustCompile(`(?:\\.|[^\s\\])+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// withHeaders extends a key with the files in a rule for make. It fails if one is gone, or has
// changed since the compiler started.
func withHeaders(key string, rule []byte, start time.Time) (string, bool) {
	parts := []string{key}
	for _, word := range makeWord.FindAllString(string(rule), -1) {
		if strings.HasSuffix(word, ":") {
			continue
		}
		path := makeEscapes.Replace(word)
		data, err := os.ReadFile(path)
		info, statErr := os.Stat(path)
		if err != nil || statErr != nil || info.ModTime().After(start) && info.ModTime().Before(time.Now()) {
			return "", false
		}
		parts = append(parts, path, cache.Sum(data))
	}
	return cache.Key(parts...), true
}

// run returns what a tool printed. If the tool fails, the error holds its diagnostics.
func run(ctx context.Context, stdin []byte, path string, args ...string) (stdout []byte, stderr string, err error) {
	var diagnostics strings.Builder
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &diagnostics
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // clang then removes its files
	cmd.WaitDelay = 5 * time.Second
	if stdout, err = cmd.Output(); err != nil {
		return nil, "", fmt.Errorf("%s: %w\n%s", filepath.Base(path), err, strings.TrimSpace(diagnostics.String()))
	}
	return stdout, diagnostics.String(), nil
}
