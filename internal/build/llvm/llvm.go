// Package llvm finds the tools of one LLVM version.
package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// complete lists the tools without which a version is not chosen by default.
var complete = []string{"clang", "clang++", "llc", "llvm-as", "llvm-dis"}

// debianDirs holds each version's tools under their bare names.
var debianDirs = "/usr/lib/llvm-%s/bin"

// Tools is one version's tools. It looks for them only when asked.
type Tools struct {
	dir     string
	version func() int // 0 if there is none
	bare    func(tool string) int

	mu sync.Mutex
	// limits each return the newest version that some side can read, or 0.
	limits []func(context.Context) int
}

// Choose picks the version: the one asked for, else the oldest that the words of the SPECs name,
// else the newest that is complete. The last two give way to [Tools.Limit].
// A request with a slash is a directory of tools.
func Choose(ctx context.Context, request string, specWords []string) (*Tools, error) {
	var versions sync.Map
	t := &Tools{bare: func(tool string) int {
		if _, known := versions.Load(tool); !known {
			banner, _ := exec.CommandContext(ctx, tool, "--version").Output() // no tool, no version
			versions.Store(tool, VersionIn(string(banner)))
		}
		version, _ := versions.Load(tool)
		return version.(int)
	}}
	var named []int
	for _, word := range specWords {
		if version := numberIn(namedTool, word); version != 0 {
			named = append(named, version)
		}
	}
	switch version, err := strconv.Atoi(request); {
	case strings.Contains(request, "/"):
		t.dir = request
	case request != "" && (err != nil || version <= 0):
		return nil, fmt.Errorf("-llvm %s: need a major version such as 19, or the path of a directory of tools",
			request)
	case request != "":
		t.version = func() int { return version }
		if !slices.ContainsFunc(complete, func(tool string) bool { return t.lookUp(tool, version) != "" }) {
			return nil, fmt.Errorf("-llvm %d: that version is not installed "+
				"(on Debian: apt install clang-%[1]d llvm-%[1]d)", version)
		}
	case len(named) > 0:
		t.version = sync.OnceValue(func() int { return t.withinLimits(ctx, slices.Min(named)) })
	default:
		t.version = sync.OnceValue(func() int { return t.withinLimits(ctx, t.newest(math.MaxInt)) })
	}
	return t, nil
}

// Limit registers a side that can read the modules of no LLVM newer than the function returns, unless that
// is 0. The function is called when a version is first needed, and not at all if the user has asked for one.
func (t *Tools) Limit(newestRead func(context.Context) int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.limits = append(t.limits, newestRead)
}

// withinLimits lowers a version to one that every side reads, if such a one is installed.
func (t *Tools) withinLimits(ctx context.Context, version int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, newestRead := range t.limits {
		if limit := newestRead(ctx); limit != 0 && limit < version {
			version = cmp.Or(t.newest(limit), version)
		}
	}
	return version
}

var (
	namedTool     = regexp.MustCompile(`(?:^|/)(?:llc|clang|clang\+\+|llvm)-(\d+)(?:$|/bin/)`)
	versionBanner = regexp.MustCompile(`(?:LLVM|clang) version (\d+)`)
)

func numberIn(pattern *regexp.Regexp, text string) int {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1])
	return n
}

// VersionIn returns the major version in a tool's banner or a module's text, or 0.
func VersionIn(text string) int { return numberIn(versionBanner, text) }

// Name is a value for -llvm that chooses these tools again, or empty if there are none.
func (t *Tools) Name() string {
	if t.dir != "" || t.version() == 0 {
		return t.dir
	}
	return strconv.Itoa(t.version())
}

// Find returns the path of a tool, given its bare name.
func (t *Tools) Find(tool string) (string, error) {
	if t.dir != "" {
		path, err := exec.LookPath(strings.TrimSuffix(t.dir, "/") + "/" + tool)
		if err != nil {
			return "", fmt.Errorf("-llvm %s: there is no %s in that directory", t.dir, tool)
		}
		return path, nil
	}
	version := t.version()
	if version == 0 {
		return "", errors.New("found no complete LLVM (" + strings.Join(complete, ", ") +
			"): install one (on Debian: apt install clang-19 llvm-19), or choose one with -llvm")
	}
	if path := t.lookUp(tool, version); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("found no %s of LLVM %d: install it (on Debian: apt install clang-%[2]d llvm-%[2]d), "+
		"or choose another with -llvm", tool, version)
}

// FindNewest is Find for the newest complete version, whichever is in use. A directory of tools has only one.
func (t *Tools) FindNewest(tool string) (string, error) {
	if t.dir == "" {
		if path := t.lookUp(tool, t.newest(math.MaxInt)); path != "" {
			return path, nil
		}
	}
	return t.Find(tool)
}

func (t *Tools) lookUp(tool string, version int) string {
	n := strconv.Itoa(version)
	for _, name := range []string{tool + "-" + n, filepath.Join(fmt.Sprintf(debianDirs, n), tool)} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if path, err := exec.LookPath(tool); err == nil && t.bare(path) == version {
		return path
	}
	return ""
}

// newest returns the newest complete version up to a limit, or 0.
func (t *Tools) newest(limit int) int {
	versions := []int{t.bare("llc")}
	patterns := []string{filepath.Join(fmt.Sprintf(debianDirs, "*"), "llc")}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		patterns = append(patterns, filepath.Join(dir, "llc-*"))
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			versions = append(versions, numberIn(namedTool, path))
		}
	}
	slices.SortFunc(versions, func(a, b int) int { return cmp.Compare(b, a) })
	for _, version := range slices.Compact(versions) {
		isMissing := func(tool string) bool { return t.lookUp(tool, version) == "" }
		if version != 0 && version <= limit && !slices.ContainsFunc(complete, isMissing) {
			return version
		}
	}
	return 0
}
