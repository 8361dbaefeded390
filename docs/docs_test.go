// Package docs tests the Markdown files: that their links lead somewhere, and that the map matches the tree.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const mapPage = "docs/internals/README.md"

var repository = os.DirFS("..")

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`([^`]+)`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// punctuation is what GitHub drops from a heading to make its anchor.
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
	// pathLike matches a word with a slash, or the name of a source file.
	pathLike = regexp.MustCompile(`^[\w.-]+(/[\w./-]*|\.(go|bzl|bazel|yml|md))$`)
	// placeholders turns a family of files, such as arch_NAME.go, into a pattern.
	placeholders = strings.NewReplacer("NAME", "*", "KIND", "*")
)

// filesUnder returns the files with an extension, outside hidden folders.
func filesUnder(t *testing.T, dir, extension string) []string {
	t.Helper()
	var files []string
	err := fs.WalkDir(repository, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != dir && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(name) == extension:
			files = append(files, name)
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d %s files under %s: %v", len(files), extension, dir, err)
	}
	return files
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// captures returns what a pattern's first group matches in a text.
func captures(pattern *regexp.Regexp, text string) []string {
	var all []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

// A destination is where a link leads. Its file is a path from the repository's root.
type destination struct{ file, anchor string }

func relativeLinks(t *testing.T, page string) []destination {
	t.Helper()
	var links []destination
	for _, address := range captures(link, codeSpan.ReplaceAllString(prose(t, page), "")) {
		if strings.Contains(address, "://") {
			continue
		}
		file, anchor, _ := strings.Cut(address, "#")
		if file == "" {
			file = path.Base(page)
		}
		links = append(links, destination{path.Join(path.Dir(page), file), anchor})
	}
	return links
}

func hasAnchor(t *testing.T, page, anchor string) bool {
	t.Helper()
	return slices.ContainsFunc(captures(heading, prose(t, page)), func(title string) bool {
		words := punctuation.ReplaceAllString(strings.ToLower(title), "")
		return strings.ReplaceAll(words, " ", "-") == anchor
	})
}

func TestLinksResolve(t *testing.T) {
	for _, page := range filesUnder(t, ".", ".md") {
		for _, to := range relativeLinks(t, page) {
			if _, err := fs.Stat(repository, to.file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, to.file)
			} else if to.anchor != "" && !hasAnchor(t, to.file, to.anchor) {
				t.Errorf("%s links to %s#%s, but there is no such heading", page, to.file, to.anchor)
			}
		}
	}
}

func TestReadmeLinksEveryPage(t *testing.T) {
	links := relativeLinks(t, "README.md")
	for _, page := range filesUnder(t, "docs", ".md") {
		if !slices.Contains(links, destination{file: page}) {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

// The tests of szbuild run examples/wrapper, and so the guide's plugin.
func TestTheGuideShowsTheExamplePlugin(t *testing.T) {
	source, err := fs.ReadFile(repository, "examples/wrapper/main.go")
	if err != nil {
		t.Fatal(err)
	}
	_, code, _ := strings.Cut(string(source), "\n") // after the package's comment
	if guide, _ := fs.ReadFile(repository, "docs/guide/plugins.md"); !strings.Contains(string(guide), code) {
		t.Error("docs/guide/plugins.md does not show examples/wrapper/main.go")
	}
}

func TestPathsOnTheMapExist(t *testing.T) {
	for _, span := range captures(codeSpan, prose(t, mapPage)) {
		if !pathLike.MatchString(span) {
			continue
		}
		matches, err := fs.Glob(repository, path.Clean(placeholders.Replace(span)))
		if err != nil || len(matches) == 0 {
			t.Errorf("%s names %s, which is no path from the repository's root", mapPage, span)
		}
	}
}

func TestEveryInternalPackageIsOnTheMap(t *testing.T) {
	named := captures(codeSpan, prose(t, mapPage))
	packages := map[string]bool{}
	for _, file := range slices.Concat(filesUnder(t, "internal", ".go"), filesUnder(t, "translator/internal", ".go")) {
		packages[path.Dir(file)] = true
	}
	for dir := range packages {
		if !strings.Contains(dir, "/testdata") && !slices.Contains(named, dir) {
			t.Errorf("%s does not list %s", mapPage, dir)
		}
	}
}
