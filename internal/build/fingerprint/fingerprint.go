// Package fingerprint identifies programs for the cache's keys.
//
// A compiler is seldom one file. A script runs a driver, the driver runs cc1 and as, and each of those
// loads libraries and plugins. So a [Set] gathers files from several witnesses: the dynamic loader's
// log of a run, the mappings of a live process, and the text of scripts.
package fingerprint

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"example.com/sz/internal/support/words"
)

// maxHashed is the size above which a file is known by its [Stamp], and not read.
const maxHashed = 1 << 20

// Stamp changes whenever a file does. It has the time of the inode's last change, which cp -p cannot set back.
func Stamp(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(info.Size(), stat.Ino, stat.Mtim.Nano(), stat.Ctim.Nano())
}

// File identifies a regular file. It returns nothing for any other path.
func File(path string) string {
	identity, _ := read(path)
	return identity
}

// read returns a file's identity, and its contents if it is small.
func read(path string) (identity string, contents []byte) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", nil
	}
	if info.Size() <= maxHashed {
		if contents, err := os.ReadFile(path); err == nil {
			return fmt.Sprintf("%x", sha256.Sum256(contents)), contents
		}
	}
	return Stamp(info), nil
}

// A Set is the files that make up a program, and the variables of the environment that they read.
type Set struct {
	// dir is where the program runs. If it is empty, that is the working directory.
	dir string
	// facts holds each file's identity by its path, and each variable's value by $NAME.
	facts map[string]string
}

// NewSet returns a set without files, for a program that runs in dir.
func NewSet(dir string) *Set {
	s := &Set{dir: dir, facts: map[string]string{}}
	s.addVariables(isReadByCompilers)
	return s
}

// Sum identifies all that is in the set.
func (s *Set) Sum() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s.facts)) {
		_, _ = fmt.Fprintf(hash, "%q %q\n", name, s.facts[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// AddProgram is AddFile for a name that is looked for on PATH, unless it has a slash.
func (s *Set) AddProgram(name string) {
	if strings.Contains(name, "/") {
		s.AddFile(name)
	} else if path, err := exec.LookPath(name); err == nil {
		s.AddFile(path)
	}
}

// AddFile adds a file, if there is one. A script brings the programs that it names.
func (s *Set) AddFile(path string) {
	path = s.resolve(path)
	if _, known := s.facts[path]; known {
		return
	}
	identity, contents := read(path)
	if identity == "" {
		return
	}
	s.facts[path] = identity
	isScript := bytes.HasPrefix(contents, []byte("#!"))
	// The system's own libraries name variables, such as TERM, that change no code.
	if isScript || !words.HasAnyPrefix(path, "/usr/lib", "/usr/bin/", "/lib", "/bin/") {
		s.addVariables(func(name string) bool { return !isIncidental(name) && hasWord(contents, name) })
	}
	if isScript {
		s.addNamedBy(path, string(contents))
	}
}

// resolve does not clean the path, since .. may follow a symbolic link.
func (s *Set) resolve(path string) string {
	if s.dir == "" || filepath.IsAbs(path) {
		return path
	}
	return s.dir + "/" + path
}

var (
	scriptComment = regexp.MustCompile(`(?m)^\s*#([^!].*)?$`)
	scriptWord    = regexp.MustCompile(`(?:\$\{\w+\}|[^\s"'(){}<>|&;=:,` + "`" + `])+`)
	scriptString  = regexp.MustCompile(`"[^"\n]*/[^"\n]*"|'[^'\n]*/[^'\n]*'`)
	sourcedFile   = regexp.MustCompile(`(?m)(?:^|[;&|])\s*(?:\.|source)\s+([^;&|\n]+)`)
)

// addNamedBy guesses at what a script runs or sources. It leaves other files out, since they may be its logs.
func (s *Set) addNamedBy(script, text string) {
	text = scriptComment.ReplaceAllString(text, "")
	for _, word := range append(scriptWord.FindAllString(text, -1), scriptString.FindAllString(text, -1)...) {
		for _, path := range readings(script, word) {
			if strings.Contains(path, "/") {
				path = s.resolve(path)
			}
			if program, err := exec.LookPath(path); err == nil {
				s.AddFile(program)
			}
		}
	}
	for _, match := range sourcedFile.FindAllStringSubmatch(text, -1) {
		for _, path := range readings(script, match[1]) {
			s.AddFile(path)
		}
	}
}

// readings returns the paths that a word of a script may stand for. In "$(dirname "$0")/cc1" and
// "$here/cc1", what the script computes is taken to be its own directory.
func readings(script, word string) []string {
	word = strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimSpace(word))
	paths := []string{os.ExpandEnv(word)}
	computedEnd := strings.LastIndexAny(word, "$)}") + 1
	if _, tail, ok := strings.Cut(word[computedEnd:], "/"); ok && (computedEnd > 0 || word[0] == '/') {
		paths = append(paths, filepath.Dir(script)+"/"+tail)
	}
	return paths
}
