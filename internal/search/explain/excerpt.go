package explain

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/changes"
)

// recordLines sets the explanation's lines and excerpt. Code that is inlined from another file counts for the line
// that calls it, and the excerpt shows both.
func (d *diagnosis) recordLines(changed []changes.Origin, function changes.Listing) {
	own := d.ownFile(function)
	byFile := map[string][]int{}
	for _, origin := range changed {
		for i, place := range origin {
			file := d.sourcePath(place.File)
			if i == 0 || file == own {
				byFile[file] = append(byFile[file], place.Line)
			}
			if file == own {
				break
			}
		}
	}
	for file, lines := range byFile {
		slices.Sort(lines)
		byFile[file] = slices.Compact(lines)
	}
	d.result.Lines = byFile[own]
	d.result.Excerpt = excerpt(own, byFile[own])
	delete(byFile, own)
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		d.result.Excerpt = append(d.result.Excerpt, excerpt(file, byFile[file])...)
	}
	const maxExcerpt = 200
	d.result.Excerpt = d.result.Excerpt[:min(len(d.result.Excerpt), maxExcerpt)]
}

// ownFile returns the file that defines the culprit, or failing that the one that has most of its code.
func (d *diagnosis) ownFile(function changes.Listing) (most string) {
	source, _ := filepath.Abs(d.Functions[0].Source)
	counts := map[string]int{}
	for _, origin := range function.Origins() {
		file := d.sourcePath(origin[len(origin)-1].File)
		counts[file]++
		if counts[file] > counts[most] {
			most = file
		}
	}
	if counts[source] > 0 {
		return source
	}
	return most
}

// sourcePath makes absolute a path that the compiler has printed.
func (d *diagnosis) sourcePath(printed string) string {
	path, _ := filepath.Abs(program.Within(d.workbench.Dir(), strings.TrimPrefix(printed, "/proc/self/cwd/")))
	// clang leaves out of a path what it has in common with the working directory.
	for dir, _ := filepath.Abs(d.workbench.Dir()); !filepath.IsAbs(printed) && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, printed)); err == nil {
			return filepath.Join(dir, printed)
		}
	}
	return path
}

// excerpt returns some lines of a file with their neighbours, or nothing if it cannot be read.
func excerpt(path string, changed []int) (lines []bisect.SourceLine) {
	const context, maxLength = 2, 300
	text, _ := os.ReadFile(path)
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		number++
		next, _ := slices.BinarySearch(changed, number-context)
		if next == len(changed) || changed[next] > number+context {
			continue
		}
		line = bytes.TrimRight(line[:min(len(line), maxLength)], "\r\n")
		lines = append(lines, bisect.SourceLine{
			File:    program.Shorten(path),
			Line:    number,
			Text:    strings.ToValidUTF8(string(line), "\ufffd"),
			Changed: slices.Contains(changed, number),
		})
	}
	return lines
}
