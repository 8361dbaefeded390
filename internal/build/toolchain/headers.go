package toolchain

// The files that a compilation read are not all that it depends on. A new header may shadow one of
// them, and __has_include asks about files without reading them. Preprocessing would show both, but
// costs a warm build a tenth of a cold one. So each name that those files ask for, in whatever branch of
// an #if, is looked up in every directory that the compiler searches, and the key covers where it exists.
// Only if a macro computes the operand of __has_include is the preprocessor run.

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/fingerprint"
)

// withHeaders extends a key with the files in a rule for make, and with their lookups. It fails if the
// result must not be cached, as when a file is gone or has changed since the compiler started.
func (j *job) withHeaders(ctx context.Context, key string, rule []byte, start time.Time) (string, bool) {
	parts := []string{key}
	search := newHeaderSearch(j)
	flagText := strings.Join(slices.Concat(j.flags, j.setup.words), " ")
	needsPreprocessor := j.setup.searchPath == nil || strings.Contains(flagText, "__has_")
	for _, name := range prerequisites(rule) {
		file := j.resolve(name)
		h, ok := j.Toolchain.headers.load(file, scanHeader)
		if !ok || h.hasAssemblerInputs || changedSince(file, start) {
			return "", false
		}
		parts = append(parts, file, h.sum)
		search.add(file, h)
		needsPreprocessor = needsPreprocessor || h.hasComputedQuery
	}
	for _, file := range search.finish() {
		if changedSince(file, start) {
			return "", false
		}
		parts = append(parts, file)
		if isPrecompiled(file) { // a rule does not list it
			parts = append(parts, fingerprint.File(file))
		}
	}
	if needsPreprocessor {
		args := slices.Concat(j.flags, j.fixedTimeFlags(), []string{"-w", "-E", j.operand()})
		text, _, err := j.Compiler.Run(ctx, j.Module.Dir, nil, args...)
		if err != nil {
			return "", false
		}
		parts = append(parts, cache.Sum(text))
	}
	return cache.Key(parts...), true
}

// resolve does not clean the path, since .. may follow a symbolic link.
func (j *job) resolve(name string) string { return within(j.dir, name) }

func within(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// changedSince goes by the inode's time, which no copy sets back. It ignores a time in the future.
func changedSince(file string, start time.Time) bool {
	info, err := os.Stat(file)
	if err != nil {
		return false
	}
	changed := time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
	return changed.After(start) && changed.Before(time.Now())
}

var (
	makeWord    = regexp.MustCompile(`(?:\\.|[^\s\\])+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

func prerequisites(rule []byte) (names []string) {
	for _, word := range makeWord.FindAllString(string(rule), -1) {
		if !strings.HasSuffix(word, ":") && word != os.DevNull {
			names = append(names, makeEscapes.Replace(word))
		}
	}
	return names
}

// A fileMemo remembers what has been worked out from files or directories, for as long as they stay the same.
type fileMemo[T any] struct{ byStamp sync.Map }

func (m *fileMemo[T]) load(file string, read func(file string) (T, error)) (value T, ok bool) {
	info, err := os.Stat(file)
	if err != nil {
		return value, false
	}
	key := [2]string{file, fingerprint.Stamp(info)}
	if known, ok := m.byStamp.Load(key); ok {
		return known.(T), true
	}
	value, err = read(file)
	if err == nil {
		m.byStamp.Store(key, value)
	}
	return value, err == nil
}

// A header is what matters of a file that the preprocessor has read.
type header struct {
	sum string
	// names are those that it includes or asks about. quoted are the ones that are looked for beside it too.
	names, quoted []string
	// These are set if a macro gives the operand of an #include, or of a __has_include.
	hasComputedInclude, hasComputedQuery bool
	hasAssemblerInputs                   bool
}

const headerName = `(<[^>]+>|"[^"]+")?`

var (
	directive = regexp.MustCompile(
		`^#\s*(?:(include_next|include|import|embed)\b\s*` + headerName + `|if|elif|define)`)
	lineComment  = regexp.MustCompile(`/\*.*?(?:\*/|$)|\s//.*`)
	continuation = strings.NewReplacer("\\\r\n", "", "\\\n", "")
	// headerQuery's first group is set where the operator is only tested for, or is given a fallback.
	headerQuery = regexp.MustCompile(
		`(defined[\s(]*|(?:def|define)\s+)?\b__has_(?:include_next|include|embed)(?:__)?\b[\s(]*` + headerName)
)

func scanHeader(file string) (*header, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	h := &header{sum: cache.Sum(text), hasAssemblerInputs: hasAssemblerInputs(text)}
	for line := range strings.Lines(continuation.Replace(string(bytes.TrimPrefix(text, []byte("\ufeff"))))) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") && (strings.Contains(line, "__has_") || !strings.HasPrefix(line, "#define")) {
			h.scanDirective(line)
		}
	}
	return h, nil
}

func (h *header) scanDirective(line string) {
	match := directive.FindStringSubmatch(line)
	if match == nil {
		return
	}
	if isInclude := match[1] != ""; isInclude {
		h.hasComputedInclude = !h.addName(match[2]) || h.hasComputedInclude
		return
	}
	if !strings.Contains(line, "__has_") {
		return
	}
	for _, query := range headerQuery.FindAllStringSubmatch(lineComment.ReplaceAllString(line, " "), -1) {
		if query[1] == "" && !h.addName(query[2]) {
			h.hasComputedQuery = true
		}
	}
}

// addName takes a name with its delimiters, and reports whether there is one.
func (h *header) addName(operand string) bool {
	if operand == "" {
		return false
	}
	name := operand[1 : len(operand)-1]
	h.names = append(h.names, name)
	if operand[0] == '"' {
		h.quoted = append(h.quoted, name)
	}
	return true
}

// A headerSearch repeats a compilation's lookups, but goes on past the first hit.
type headerSearch struct {
	job   *job
	names map[string]bool
	// read are the files that the compiler read, and computing the directories of those with a computed #include.
	read, computing []string
	found           map[string]bool
	// listings holds the directories that have been looked at. One that does not exist has nil.
	listings map[string]map[string]bool
}

func newHeaderSearch(j *job) *headerSearch {
	s := &headerSearch{
		job:      j,
		names:    map[string]bool{},
		found:    map[string]bool{},
		listings: map[string]map[string]bool{},
	}
	for _, name := range append(forcedHeaders(j.flags), "stdc-predef.h") {
		s.names[name] = true
		s.lookUp(j.dir, name)
	}
	return s
}

func (s *headerSearch) add(file string, h *header) {
	dir, _ := path.Split(file)
	s.read = append(s.read, file)
	for _, name := range h.names {
		s.names[name] = true
	}
	for _, name := range h.quoted {
		s.lookUp(dir, name)
	}
	if h.hasComputedInclude {
		s.computing = append(s.computing, dir)
	}
}

// finish returns all the files that exist under any of the names.
func (s *headerSearch) finish() []string {
	for _, dir := range s.job.setup.searchPath {
		s.addComputedNames(within(dir, ""))
	}
	for _, dir := range s.job.setup.searchPath {
		for name := range s.names {
			s.lookUp(dir, name)
		}
	}
	return slices.Sorted(maps.Keys(s.found))
}

// addComputedNames recovers the names that no directive spells out, from the files that were found in a directory.
func (s *headerSearch) addComputedNames(dir string) {
	for _, file := range s.read {
		if name, ok := strings.CutPrefix(withoutDots(file), withoutDots(dir)); ok {
			s.names[name] = true
			for _, beside := range s.computing {
				s.lookUp(beside, name)
			}
		}
	}
}

// withoutDots drops each ./ from a path, as compilers do in a rule.
func withoutDots(file string) string { return strings.ReplaceAll(file, "/./", "/") }

var precompiledExtensions = []string{".gch", ".pch"}

func isPrecompiled(file string) bool { return slices.Contains(precompiledExtensions, path.Ext(file)) }

func (s *headerSearch) lookUp(dir, name string) {
	parent, base := path.Split(within(dir, name))
	listing, known := s.listings[parent]
	if !known {
		listing, _ = s.job.Toolchain.listings.load(parent, listDirectory)
		s.listings[parent] = listing
	}
	if listing[base] {
		s.found[parent+base] = true
	}
	for _, extension := range precompiledExtensions {
		if listing[base+extension] {
			s.found[parent+base+extension] = true
		}
	}
}

// listDirectory leaves out subdirectories and broken links, as the preprocessor does.
func listDirectory(dir string) (map[string]bool, error) {
	entries, err := os.ReadDir(dir)
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			names[entry.Name()] = !entry.IsDir()
		} else if info, err := os.Stat(dir + entry.Name()); err == nil {
			names[entry.Name()] = !info.IsDir()
		}
	}
	return names, err
}
