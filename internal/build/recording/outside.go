package recording

// A build may install its binaries anywhere, and we cannot look everywhere. But it has to name the place:
// in the user's commands, in what install tools print, or in a link's run path. Any word of those that is a
// path is looked at, and a file counts only if it has the build ID of one of our links.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/program"
)

// outsideName is the file that lists the copies outside the tree. It outlives the records of a good side.
const outsideName = "outside"

// Mention adds a command whose words may name places at which binaries are installed.
func (r *Recorder) Mention(command string) { r.commands = append(r.commands, command) }

// Outside returns the paths outside the tree at which a binary has ever been found.
func (r *Recorder) Outside() (paths []string) {
	_ = store{r.home}.readJSON(&paths, outsideName) // there is no list until one is found
	return paths
}

func (r *Recorder) rememberOutside(tree string, copies map[string][]string) error {
	known := r.Outside()
	paths := slices.Clone(known)
	for _, each := range copies {
		for _, path := range each {
			if !IsBelow(tree, path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	if len(paths) == len(known) {
		return nil
	}
	return store{r.home}.writeJSON(paths, outsideName)
}

// IsBelow reports whether an absolute path is in a directory, at any depth.
func IsBelow(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// namedFiles returns the files outside the tree that may be copies of the links' binaries.
func (r *Recorder) namedFiles(tree string, links map[string]link) []string {
	// A command names a prefix, and the others name the very directory or file.
	const prefixDepth = 8
	depths := map[string]int{}
	add := func(dir, text string, depth int) {
		for _, path := range pathsIn(text) {
			path = program.Within(dir, path)
			if !IsBelow(tree, path) {
				depths[path] = max(depths[path], depth)
			}
		}
	}
	for _, command := range r.commands {
		add(tree, os.ExpandEnv(strings.ReplaceAll(command, "~/", "$HOME/")), prefixDepth)
	}
	log, _ := os.ReadFile(r.store.path("log-build")) // Build has written it
	for line := range strings.Lines(string(log)) {
		add(tree, line, 1)
	}
	for _, record := range links {
		depths[filepath.Dir(record.Output)] = max(depths[filepath.Dir(record.Output)], 1)
		if dir := filepath.Dir(record.Output); filepath.Base(dir) == "deps" { // cargo links a program one level up
			depths[filepath.Dir(dir)] = max(depths[filepath.Dir(dir)], 1)
		}
		for _, arg := range record.Call.Args {
			if !strings.HasPrefix(arg, "-I") {
				add(record.Call.Dir, arg, 1)
			}
		}
	}
	files := r.Outside()
	for path, depth := range depths {
		files = append(files, filesBelow(path, depth)...)
	}
	return files
}

// pathsIn returns what may be a path in a line of text. One with spaces is quoted, or ends the line.
func pathsIn(line string) (paths []string) {
	line = strings.TrimSpace(line)
	quoted, _ := shellquote.Split(line) // this gives the words up to any error
	if start := strings.LastIndex(line, " /"); start >= 0 {
		quoted = append(quoted, line[start+1:])
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("=:,;'\"`()", r) }
	for _, word := range slices.Concat(quoted, strings.Fields(line)) {
		for part := range strings.FieldsFuncSeq(word, isSeparator) {
			if strings.HasPrefix(part, "/") || strings.HasPrefix(part, "../") {
				paths = append(paths, part)
			}
		}
	}
	return paths
}

// filesBelow lists a path's files, the nearest first, and stops early in a huge directory such as /usr.
func filesBelow(root string, depth int) (files []string) {
	const most = 20_000
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}
	}
	seen := 0
	for level := []string{root}; depth > 0; depth-- {
		var next []string
		for _, dir := range level {
			if seen > most || isSkipped(dir) || isSystemState(dir) {
				continue
			}
			entries, _ := os.ReadDir(dir) // what we cannot read, a test cannot run
			seen += len(entries)
			for _, entry := range entries {
				if entry.IsDir() {
					next = append(next, filepath.Join(dir, entry.Name()))
				} else if entry.Type().IsRegular() {
					files = append(files, filepath.Join(dir, entry.Name()))
				}
			}
		}
		level = next
	}
	return files
}

// isSystemState is true of the directories whose files a read can block on, or change.
func isSystemState(path string) bool { return IsBelow("/proc", path) || IsBelow("/sys", path) }
