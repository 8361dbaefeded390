package recording

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
)

// binary sorts a link's inputs into those that a side can compile again, and all the rest of its command.
func (r *Recorder) binary(record link, paths []string) (*program.Binary, error) {
	slices.Sort(paths)
	b := &program.Binary{Name: program.Shorten(paths[0]), Paths: paths, Link: record.Call}
	b.Unrecorded = record.Unrecorded
	if slices.Contains(paths, record.Output) {
		b.Name = program.Shorten(record.Output)
	}
	replaced := replacedInputs{dir: record.Call.Dir, objects: map[string]bool{}, archives: map[string]bool{}}
	if record.Crates != nil { // any C stays in the command
		b.Before, b.After = replaced.otherArguments(record.Call)
		return b, nil
	}
	for _, source := range record.Call.Sources() {
		b.Compiled = append(b.Compiled, program.Compiled{Call: record.Call, Source: source})
		replaced.objects[program.Within(record.Call.Dir, source)] = true
	}
	if !haveSources(b.Compiled...) { // as a probe of configure's
		return &program.Binary{}, nil
	}
	for _, in := range record.Inputs {
		if err := r.addInput(b, in, replaced); err != nil {
			return nil, err
		}
	}
	b.Before, b.After = replaced.otherArguments(record.Call)
	b.After = append(b.After, runPathFlags(record, paths)...)
	return b, nil
}

// haveSources is false if one has gone or been overwritten. A side would then compile another program.
func haveSources(all ...program.Compiled) bool {
	isGone := func(c program.Compiled) bool {
		now := sumOf(program.Within(c.Call.Dir, c.Source))
		return now == "" || c.Sum != "" && c.Sum != now
	}
	return !slices.ContainsFunc(all, isGone)
}

func (r *Recorder) addInput(b *program.Binary, in linkInput, replaced replacedInputs) error {
	compiled, err := r.store.compiled(in)
	switch {
	case err != nil:
		return err
	case compiled == nil && in.Member == "" && !exists(r.store.path("partial", in.Hash)): // it stays in the command
		return nil
	case in.Member == "":
		replaced.objects[in.Path] = true
	default:
		replaced.archives[in.Path] = true
	}
	return r.addObject(b, in)
}

// addObject adds an object that our link supplies, or those that a partial link has joined into it.
func (r *Recorder) addObject(b *program.Binary, in linkInput) error {
	compiled, err := r.store.compiled(in)
	if err != nil {
		return err
	}
	if compiled != nil && haveSources(*compiled) {
		b.Compiled = append(b.Compiled, *compiled)
		return nil
	}
	parts, err := r.store.partsOf(in)
	for _, part := range parts {
		err = errors.Join(err, r.addObject(b, part))
	}
	if err != nil || parts != nil {
		return err
	}
	object := hybrid.Object{Name: program.Shorten(in.Path)}
	if in.Member != "" {
		object.Name += "(" + in.Member + ")"
	}
	object.Data, err = os.ReadFile(r.store.path("objects", in.Hash))
	b.Fixed = append(b.Fixed, object)
	return err
}

// replacedInputs are the files of a link whose objects we supply, by absolute path.
type replacedInputs struct {
	dir               string
	objects, archives map[string]bool
}

// otherArguments returns the rest of a link's command, parted where its first replaced object stood.
//
// An archive stays in it, for any member that only the bad side needs, unless all its members would be linked.
func (r replacedInputs) otherArguments(call program.Call) (before, after []string) {
	isWhole, hasObjects := false, false
	for _, option := range splitLinkerOptions(call.Options()) {
		word := strings.TrimPrefix(option[len(option)-1], "-Wl,")
		if name := strings.TrimLeft(word, "-"); name == "whole-archive" || name == "no-whole-archive" {
			isWhole = name == "whole-archive"
		}
		path := program.Within(r.dir, word)
		switch {
		case r.objects[path]:
			if !hasObjects {
				before, after = after, nil
				hasObjects = true
			}
		case r.archives[path] && (isWhole || !exists(path)):
		case isWhole && r.namesArchive(option):
		case !writesFile(option) && !words.HasAnyPrefix(option[0], "-x", "-Werror"):
			after = append(after, option...)
		}
	}
	return before, after
}

// namesArchive reports whether an option is the -l for one of the archives.
func (r replacedInputs) namesArchive(option []string) bool {
	name, ok := strings.CutPrefix(strings.TrimPrefix(strings.Join(option, ""), "-Wl,"), "-l")
	for path := range r.archives {
		if base := filepath.Base(path); ok && (base == "lib"+name+".a" || ":"+base == name) {
			return true
		}
	}
	return false
}

// splitLinkerOptions gives each word for the linker a -Wl of its own, but keeps the names of its other
// outputs with their flags.
func splitLinkerOptions(options [][]string) (split [][]string) {
	for _, option := range options {
		list, isList := strings.CutPrefix(option[0], "-Wl,")
		if !isList {
			split = append(split, option)
			continue
		}
		for word := range strings.SplitSeq(list, ",") {
			if last := len(split) - 1; last >= 0 && slices.Contains(otherOutputs, split[last][0]) {
				split[last] = []string{split[last][0] + "=" + word}
			} else {
				split = append(split, []string{"-Wl," + word})
			}
		}
	}
	return split
}

var otherOutputs = []string{"-Wl,-Map", "-Wl,--Map", "-Wl,--dependency-file"}

// writesFile reports whether an option would have a hybrid's link write to the user's tree.
func writesFile(option []string) bool {
	isDependencyFile := option[0] == "-Xlinker" && strings.HasPrefix(option[len(option)-1], "--dependency-file=")
	return isDependencyFile || driverargs.IsOutput(option) || words.HasAnyPrefix(option[0], otherOutputs...) ||
		words.HasAnyPrefix(option[0], "-M", "-Wp,-M", "-save-temps", "--save-temps")
}
