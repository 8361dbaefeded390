package search

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/search/journal"
	"example.com/sz/internal/support/words"
)

// resume lets the journal's runs stand if they are of this very search.
func (d *driver) resume() error {
	if d.work.journal == nil {
		return nil
	}
	identity, err := d.identity()
	if err != nil {
		return err
	}
	if err := d.work.removeResults(); err != nil {
		return err
	}
	kept, changed, err := d.work.journal.Begin(identity, d.subject.testFiles)
	d.isResumed = kept > 0
	switch {
	case kept > 0:
		d.events.Notef("resuming: the journal holds %s", words.Count(kept, "run"))
	case len(changed) > 0:
		d.events.Notef("starting afresh, since these differ from the journal's: %s", strings.Join(changed, ", "))
	}
	return err
}

// identity holds all that identifies the search. The two executables stand for all that went into
// them: headers, compilers and libraries.
func (d *driver) identity() (map[string]string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	o := d.subject.options
	var sums []string
	for _, input := range o.Build.Inputs.Files {
		sums = append(sums, journal.Sum(input))
	}
	identity := map[string]string{
		"directory":   dir,
		"good build":  sumOfBuild(d.work.path("good")),
		"bad build":   sumOfBuild(d.work.path("bad")),
		"input files": cache.Key(sums...),
	}
	for name, value := range journalledSettings(o) {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		// A setting that a later release adds then changes nothing until it is used.
		if !slices.Contains([]string{`""`, "0", "false", "null", "[]"}, string(text)) {
			identity[name] = string(text)
		}
	}
	if d.subject.testIdentity != "" {
		identity["test"] = d.subject.testIdentity
	}
	return identity, nil
}

// sumOfBuild hashes an executable, or all the binaries of a bundle.
func sumOfBuild(path string) string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return journal.Sum(path)
	}
	var sums []string
	for _, entry := range entries {
		sums = append(sums, entry.Name(), journal.Sum(filepath.Join(path, entry.Name())))
	}
	return cache.Key(sums...)
}

// journalledSettings returns the settings that can change a verdict or the order of the probes.
// Journals store these names, so they must never change.
func journalledSettings(o Options) map[string]any {
	b := o.Build
	return map[string]any{
		"inputs":        b.Inputs.Files,
		"build":         b.Inputs.Build,
		"compdb":        b.Inputs.CompDB,
		"goodobjects":   b.Inputs.GoodObjects,
		"badobjects":    b.Inputs.BadObjects,
		"main":          b.Inputs.Main,
		"good":          b.Good,
		"bad":           b.Bad,
		"cflags":        b.CFlags,
		"ldflags":       b.Link.Flags,
		"goodldflags":   b.Link.GoodFlags,
		"badldflags":    b.Link.BadFlags,
		"link":          b.Link.Command,
		"target":        b.Target,
		"split":         b.Split,
		"fillskipped":   b.FillSkipped,
		"sandbox":       b.Sandbox,
		"llvm":          b.Tools.LLVM,
		"plugin":        b.Tools.Plugin,
		"plugintimeout": b.Tools.PluginTimeout,
		"bazel":         o.Bazel.Label,
		"bazelcommand":  o.Bazel.Command,
		"manifest":      o.Bazel.Manifest,
		"include":       o.Patterns.Include,
		"exclude":       o.Patterns.Exclude,
		"includedata":   o.Patterns.IncludeData,
		"test":          o.Test.Command,
		"args":          o.Test.Args,
		"runner":        o.Test.Runner,
		"stdin":         o.Test.Stdin,
		"install":       o.Test.Install,
		"timeout":       o.Test.Timeout,
		"all":           o.Strategy.All,
		"flaky":         o.Strategy.Flaky,
		"notrace":       o.Strategy.NoTrace,
		"jobs":          o.Strategy.Jobs,
		"jit":           o.JIT,
		"explain":       o.Explain,
		"metric":        o.Metric.Name,
		"metricruns":    o.Metric.Runs,
		// Every journal of version 1 has these two, with these values.
		"output": "a.out",
		"repeat": 3,
	}
}
