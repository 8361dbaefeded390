package toolchain

// gfortran writes a .mod file for each module that it compiles, and reads one for each that is used. Their
// format changes with the version, and their contents with the flags. So each compilation has a directory
// of its own, which is given just those that its side has made of the other files, and the cache's key
// covers them. The user's own .mod files are read only for modules that the program does not define.

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/driverargs"
)

// ModFiles holds the contents of .mod and .smod files, by name.
type ModFiles map[string][]byte

var modExtensions = []string{".mod", ".smod"}

// A FortranSource is a file as one compiler and its flags see it.
type FortranSource struct {
	// Outline covers the files that it includes too.
	program.Outline
	// ModDir is where the user's own build puts its .mod files, and SearchPath where it looks for files.
	ModDir     string
	SearchPath []string
	// text is preprocessed, if the file is to be. sum covers that and all that it includes.
	text []byte
	sum  string
}

// ReadFortran reads the module's file, and those that it includes.
func (c Compilation) ReadFortran(ctx context.Context) (*FortranSource, error) {
	j, err := c.newJob(ctx)
	if err != nil {
		return nil, err
	}
	return j.readFortran(ctx)
}

func (j *job) readFortran(ctx context.Context) (s *FortranSource, err error) {
	s = &FortranSource{ModDir: j.dir, SearchPath: []string{filepath.Dir(j.resolve(j.Module.Path))}}
	for _, dir := range valuesOf(j.flags, "-I", "-fintrinsic-modules-path") {
		s.SearchPath = append(s.SearchPath, program.Within(j.dir, dir))
	}
	for _, dir := range valuesOf(j.flags, "-J") {
		s.ModDir = program.Within(j.dir, dir)
		s.SearchPath = append(s.SearchPath, s.ModDir)
	}
	dialect := program.DialectOf(j.Module.Path, j.flags)
	if dialect.IsPreprocessed {
		args := slices.Concat(j.flags, j.fixedTimeFlags(), []string{"-w", "-E", j.operand()})
		s.text, _, err = j.Compiler.Run(ctx, j.Module.Dir, nil, args...)
	} else {
		s.text, err = os.ReadFile(j.Module.Location())
	}
	if err != nil {
		return nil, err
	}
	s.add(dialect, s.text)
	return s, nil
}

// add takes in a text and what it includes. A file that is not found is the compiler's own, or its to report.
func (s *FortranSource) add(dialect program.FortranDialect, text []byte) {
	outline := dialect.Outline(text)
	s.sum = cache.Key(s.sum, cache.Sum(text))
	s.Defines = append(s.Defines, outline.Defines...)
	s.Uses = append(s.Uses, outline.Uses...)
	for _, name := range outline.Includes {
		if slices.Contains(s.Includes, name) {
			continue
		}
		s.Includes = append(s.Includes, name)
		for _, dir := range s.SearchPath {
			if included, err := os.ReadFile(within(dir, name)); err == nil {
				s.add(dialect, included)
				break
			}
		}
	}
}

// valuesOf returns the values of some flags, whether or not they are joined to them.
func valuesOf(flags []string, names ...string) (values []string) {
	for _, option := range driverargs.Split(flags) {
		for _, name := range names {
			if value, ok := strings.CutPrefix(strings.Join(option, ""), name); ok {
				values = append(values, strings.TrimPrefix(value, "="))
			}
		}
	}
	return values
}

// MakeModFiles returns those of the modules that the file defines. It generates no code, so that the files
// which use them need not wait for that.
func (c Compilation) MakeModFiles(ctx context.Context) (made ModFiles, err error) {
	j, err := c.newJob(ctx)
	if err != nil {
		return nil, err
	}
	action := []string{"-w", "-fsyntax-only"}
	entry, err := j.withModFiles(ctx, action, func(inner *job, modDir string) ([]byte, error) {
		args := slices.Concat(inner.flags, action, []string{inner.operand(), "-o", filepath.Join(modDir, "output")})
		if _, _, err := j.Compiler.Run(ctx, inner.Module.Dir, nil, inner.profile.adapt(args, modDir)...); err != nil {
			return nil, err
		}
		files := ModFiles{}
		for _, name := range modFileNames(j.Source.Defines) {
			if data, err := os.ReadFile(filepath.Join(modDir, name)); err == nil {
				files[name] = data
			}
		}
		return json.Marshal(files)
	})
	if err != nil {
		return nil, err
	}
	return made, json.Unmarshal(entry, &made)
}

func modFileNames(modules []string) (names []string) {
	for _, module := range modules {
		for _, extension := range modExtensions {
			names = append(names, module+extension)
		}
	}
	return names
}

func (c Compilation) runFortran(ctx context.Context, action []string) ([]byte, error) {
	j, err := c.newJob(ctx)
	if err != nil {
		return nil, err
	}
	entry, err := j.withModFiles(ctx, action, func(inner *job, _ string) ([]byte, error) {
		entry, _, err := inner.invoke(ctx, nil, append(slices.Clone(action), inner.operand())...)
		return entry, err
	})
	if err != nil {
		return nil, err
	}
	return j.deliver(entry)
}

// withModFiles returns an entry of the cache, which run makes if need be, by a job that has its .mod files.
func (j *job) withModFiles(
	ctx context.Context, action []string, run func(inner *job, modDir string) ([]byte, error),
) ([]byte, error) {
	store := j.cacheFor(nil)
	key := j.fortranKey(j.Source, action)
	if entry, ok := store.Get(key); ok {
		return entry, nil
	}
	modDir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(modDir) }()
	for name, data := range j.ModFiles {
		if err := os.WriteFile(filepath.Join(modDir, name), data, 0o666); err != nil {
			return nil, err
		}
	}
	entry, err := run(j.usingModDir(modDir), modDir)
	if err != nil || store == nil {
		return entry, err
	}
	if now, err := j.readFortran(ctx); err == nil && j.fortranKey(now, action) == key {
		store.Put(key, entry)
	}
	return entry, nil
}

func (j *job) fortranKey(s *FortranSource, action []string) string {
	parts := []string{"fortran", j.key(nil, action), j.Module.Path, s.sum}
	for _, name := range slices.Sorted(maps.Keys(j.ModFiles)) {
		parts = append(parts, name, cache.Sum(j.ModFiles[name]))
	}
	for _, name := range modFileNames(s.Uses) {
		if j.ModFiles[name] != nil {
			continue
		}
		for _, dir := range append([]string{j.dir}, s.SearchPath...) {
			if data, err := os.ReadFile(within(dir, name)); err == nil {
				parts = append(parts, dir, name, cache.Sum(data))
			}
		}
	}
	return cache.Key(parts...)
}

// usingModDir returns a job that writes .mod files to a directory, and looks there first.
func (j *job) usingModDir(modDir string) *job {
	inner := *j
	inner.flags = []string{"-I", modDir, "-J", modDir}
	for _, flag := range j.fixedTimeFlags() { // gfortran warns of each, so it gets only those that the text has used
		if _, value, ok := strings.Cut(flag, "="); ok && bytes.Contains(j.Source.text, []byte(value)) {
			inner.flags = append(inner.flags, flag)
		}
	}
	isShadowed := j.isShadowed()
	for _, option := range driverargs.Split(j.flags) {
		switch {
		case strings.HasPrefix(option[0], "-J"):
		case isShadowed:
			inner.flags = append(inner.flags, j.fromAnywhere(option)...)
		default:
			inner.flags = append(inner.flags, option...)
		}
	}
	for _, dir := range valuesOf(j.flags, "-J") {
		if info, err := os.Stat(j.resolve(dir)); err == nil && info.IsDir() {
			inner.flags = append(inner.flags, "-I", j.resolve(dir))
		}
	}
	if isShadowed {
		moved := *j.Module
		moved.Dir = modDir
		moved.Path = j.resolve(j.Module.Path)
		inner.Module = &moved
		inner.flags = append(inner.flags, "-I", j.dir, fmt.Sprintf("-fdebug-prefix-map=%s=%s", modDir, j.dir))
	}
	return &inner
}

// isShadowed reports whether the user's build has left a .mod file that would be taken for ours. gfortran looks
// in the working directory and then the source's before any that a flag names, so it must then run in ours.
func (j *job) isShadowed() bool {
	for _, name := range slices.AppendSeq(modFileNames(j.Source.Defines), maps.Keys(j.ModFiles)) {
		for _, dir := range []string{j.dir, j.Source.SearchPath[0]} {
			if _, err := os.Stat(within(dir, name)); err == nil {
				return true
			}
		}
	}
	return false
}

// pathFlags are those whose value is a path.
var pathFlags = []string{
	"-I", "-B", "-isystem", "-iquote", "-idirafter", "-isysroot", "--sysroot=", "-specs=", "-fplugin=",
	"-fintrinsic-modules-path=", "-fintrinsic-modules-path", "-fpre-include=", "-fprofile-use=", "-fprofile-dir=",
}

// fromAnywhere makes an option's path absolute, if it has one.
func (j *job) fromAnywhere(option []string) []string {
	for _, flag := range pathFlags {
		path, ok := strings.CutPrefix(strings.Join(option, ""), flag)
		if ok && len(option) == 2 {
			return []string{flag, j.resolve(path)}
		}
		if ok {
			return []string{flag + j.resolve(path)}
		}
	}
	return option
}

// Alone returns the file's text, and by name the .mod files and the included ones that it needs beside it.
func (c Compilation) Alone() (text []byte, others map[string][]byte) {
	others = map[string][]byte{}
	isOwn := func(module string) bool { return slices.Contains(c.Source.Defines, module) }
	used := slices.DeleteFunc(slices.Clone(c.Source.Uses), isOwn)
	for _, name := range slices.Concat(c.Source.Includes, modFileNames(used)) {
		for _, dir := range append([]string{c.Module.Dir}, c.Source.SearchPath...) {
			data, err := os.ReadFile(within(dir, name))
			if err == nil && others[name] == nil && filepath.IsLocal(name) {
				others[name] = data
			}
		}
	}
	maps.Copy(others, c.ModFiles)
	return c.Source.text, others
}
