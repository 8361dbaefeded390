package build

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/build/cache"
)

// compilation is a run of a compiler on a module.
type compilation struct {
	cc *compiler
	*module
	flags []string
	// added flags are ours, and may be too new for the compiler.
	added []string
}

// compileSource returns the file that a compiler writes. One entry of the cache lists the headers
// that the last compilation read, and the result is filed under their contents.
func (b *Build) compileSource(ctx context.Context, run compilation, action ...string) ([]byte, error) {
	if run.language == pexe {
		return b.compilePexe(ctx, run, action)
	}
	dir, err := filepath.Abs(run.dir)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(within(dir, run.path))
	if err != nil {
		return nil, err
	}
	key := cache.Key("source", run.cc.key, dir, run.path, cache.Sum(text), flagsKey(dir, slices.Concat(run.flags, run.added, action)),
		os.Getenv("CPATH"), os.Getenv("C_INCLUDE_PATH"), os.Getenv("CPLUS_INCLUDE_PATH"))
	if rule, ok := b.cache.Get(key); ok {
		if full, ok := withHeaders(key, dir, rule, time.Now()); ok {
			if result, ok := b.cache.Get(full); ok {
				return result, nil
			}
		}
	}

	source, start := run.path, time.Now()
	if strings.HasPrefix(source, "-") {
		source = "./" + source
	}
	result, rule, err := b.invoke(ctx, run, nil, append(slices.Clone(action), source)...)
	// There is no rule for a preprocessed file, and then nothing is cached.
	if err == nil && rule != nil {
		if full, ok := withHeaders(key, dir, rule, start); ok {
			b.cache.Put(full, result)
			b.cache.Put(key, rule)
		}
	}
	return result, err
}

// invoke runs a compiler, again if it does not know a flag that it can do without. It returns the
// output, and a rule for make that lists the headers. If the action has dumpSymbols, the output
// follows a line from localFunctions.
func (b *Build) invoke(ctx context.Context, run compilation, stdin []byte, action ...string) (result, rule []byte, err error) {
	scratch, err := os.MkdirTemp("", "sz-compile-")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	scratch, err = filepath.Abs(scratch)
	if err != nil {
		return nil, nil, err
	}
	output, rulePath := filepath.Join(scratch, "output.o"), filepath.Join(scratch, "headers")
	if run.language <= cxx && stdin == nil || filepath.Ext(run.path) == ".S" {
		action = append([]string{"-MD", "-MF", rulePath}, action...)
	}
	dumpPath := filepath.Join(scratch, "symbols")
	if i := slices.Index(action, dumpSymbols); i >= 0 {
		action = slices.Replace(slices.Clone(action), i, i+1, dumpSymbols+dumpPath)
	}
	for {
		flags := slices.DeleteFunc(slices.Concat(run.flags, run.added), func(flag string) bool {
			_, refused := run.cc.refused.Load(flag)
			return refused && run.dispensable(flag)
		})
		_, diagnostics, err := run.cc.run(ctx, run.dir, stdin, slices.Concat(flags, action, []string{"-o", output})...)
		if err == nil {
			b.warn(run.name, diagnostics)
			rule, _ = os.ReadFile(rulePath)
			result, err = os.ReadFile(output)
			if slices.Contains(action, dumpSymbols+dumpPath) {
				dump, _ := os.ReadFile(dumpPath) // a file that defines nothing may have none
				result = append(localFunctions(dump), result...)
			}
			return result, rule, err
		}
		if !b.dropRefused(run, flags, diagnostics) {
			return nil, nil, err
		}
	}
}

func (run compilation) dispensable(flag string) bool {
	return slices.Contains(run.added, flag) || slices.Contains(run.module.flags, flag)
}

var refusal = regexp.MustCompile(`error: (?:unrecognized command.line option|unknown argument:?|unsupported option) ['‘]([^'’]+)['’]`)

// dropRefused reports whether a compiler has refused flags that it will not be given again.
func (b *Build) dropRefused(run compilation, flags []string, diagnostics string) (dropped bool) {
	for _, match := range refusal.FindAllStringSubmatch(diagnostics, -1) {
		if flag := match[1]; slices.Contains(flags, flag) && run.dispensable(flag) {
			b.note("%s does not know %s, so it compiles without", filepath.Base(run.cc.command[len(run.cc.command)-1]), flag)
			run.cc.refused.Store(flag, true)
			dropped = true
		}
	}
	return dropped
}

// within returns a path that may be relative to dir as one that is not.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// flagsKey covers flags and the files that they name: FILE, @FILE or -flag=FILE.
func flagsKey(dir string, flags []string) string {
	parts := slices.Clone(flags)
	for _, flag := range flags {
		path := within(dir, flag[strings.IndexAny(flag, "=@")+1:])
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ := os.ReadFile(path) // then the compiler cannot read it either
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
		info, statErr := os.Stat(path)
		if err != nil || statErr != nil || info.ModTime().After(start) && info.ModTime().Before(time.Now()) {
			return "", false
		}
		parts = append(parts, path, cache.Sum(data))
	}
	return cache.Key(parts...), true
}
