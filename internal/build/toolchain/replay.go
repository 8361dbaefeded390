package toolchain

// A crate of the user's build is compiled again into a directory that stays, since the crates that use it read
// its library there. The directory is its cache too: a file in it says what the result was made from.

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
)

// A Replay is a compilation of one of the build's crates.
type Replay struct {
	RustCompilation
	Crate *program.Crate
	// Dir gets the outputs, under the names that the build gave them.
	Dir string
	// Key stands for all that the result depends on, but for the compilation and the files that it reads.
	Key string
	// Links is set if its executable or shared library is wanted, and not only the objects and the command.
	Links bool
	// Prepare, if set, returns the added flags. It is not called if the result is there.
	Prepare func(context.Context) ([]string, error)
}

// Replayed is the result.
type Replayed struct {
	Dir string
	// Key is new whenever the crate has been compiled again.
	Key string
	// Link is the command that links it, if it is an executable or a shared library.
	Link []string
	// Inputs is the hash of all that it was made from.
	Inputs string
}

const (
	resultName = "result.json"
	ruleName   = "rule.d"
)

// Run compiles the crate, unless the directory has the result.
func (r Replay) Run(ctx context.Context) (done Replayed, err error) {
	key := cache.Key(r.Key, r.Compiler.Key, r.Crate.Finished.String(), cache.Key(r.Flags...))
	inputsSince := func(start time.Time) string {
		rule, _ := os.ReadFile(filepath.Join(r.Dir, ruleName)) // without it, the hash is not the stored one
		inputs, _ := withCrateInputs(key, r.Crate.Dir, rule, start)
		return inputs
	}
	start := time.Now()
	stored, _ := os.ReadFile(filepath.Join(r.Dir, resultName))
	isStored := json.Unmarshal(stored, &done) == nil && done.Inputs != ""
	if isStored && r.Tweak == nil && done.Inputs == inputsSince(start) {
		return done, nil
	}
	done = Replayed{Dir: r.Dir, Key: cache.Key(key, start.String())}
	done.Link, err = r.compile(ctx)
	if err != nil {
		return done, err
	}
	done.Inputs = inputsSince(start)
	stored, err = json.Marshal(done)
	if err != nil {
		return done, err
	}
	return done, os.WriteFile(filepath.Join(r.Dir, resultName), stored, 0o600)
}

func (r Replay) compile(ctx context.Context) (link []string, err error) {
	if err := os.RemoveAll(r.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return nil, err
	}
	if r.Prepare != nil {
		r.Added, err = r.Prepare(ctx)
		if err != nil {
			return nil, err
		}
	}
	r.Added = slices.Concat(r.Added, r.Tweak.flags())
	printed, err := r.invoke(ctx, r.Dir, r.action())
	if err != nil {
		return nil, err
	}
	return printedLink(string(printed)), r.removeUnwanted()
}

func (r Replay) action() []string {
	options := r.Crate.Options
	action := []string{"--emit=link,dep-info=" + filepath.Join(r.Dir, ruleName)}
	if metadata := r.Crate.Metadata(); metadata != "" && slices.Contains(options.List("--emit"), "metadata") {
		action = append(action, "--emit=metadata="+filepath.Join(r.Dir, filepath.Base(metadata)))
	}
	if (options.Has("-o") || options.NamedOutput() != "") && len(r.Crate.Outputs) == 1 {
		action = append(action, "-o", filepath.Join(r.Dir, filepath.Base(r.Crate.Outputs[0])))
	} else {
		action = append(action, "--out-dir", r.Dir)
	}
	if len(r.Crate.Outputs) > 1 || r.Crate.Output(".rlib") == "" {
		action = append(action, "-Csave-temps", "--print=link-args")
	}
	if !r.Links {
		action = append(action, "-Clink-arg="+inertLinkFlag)
	}
	return action
}

// removeUnwanted removes the bitcode of each stage, which comes with the objects and is far larger.
func (r Replay) removeUnwanted() error {
	entries, err := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if err == nil && (filepath.Ext(entry.Name()) == ".bc" || entry.Name() == IncrementalName) {
			err = os.RemoveAll(filepath.Join(r.Dir, entry.Name()))
		}
	}
	return err
}

// IncrementalName is the directory for -Cincremental within a replay's.
const IncrementalName = "incremental.state"

// printedLink returns the command on the last line that rustc has printed. Macros may have printed others.
func printedLink(printed string) []string {
	printed = strings.TrimSpace(printed)
	return printedCommand(printed[strings.LastIndex(printed, "\n")+1:])
}

// Path returns where one of the build's outputs is in this replay.
func (r Replayed) Path(output string) string { return filepath.Join(r.Dir, filepath.Base(output)) }

const unitSuffix = ".rcgu.o"

// Units returns the crate's own objects, by name. Under link-time optimisation, a library's are IR.
func (r Replayed) Units(crate *program.Crate) (map[string][]byte, error) {
	units := map[string][]byte{}
	if library := crate.Output(".rlib"); library != "" {
		members, err := program.ArchiveMembers(r.Path(library))
		for _, member := range members {
			if strings.HasSuffix(member.Name, unitSuffix) {
				units[member.Name] = member.Data
			}
		}
		return units, err
	}
	entries, err := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if err == nil && strings.HasSuffix(entry.Name(), unitSuffix) {
			units[entry.Name()], err = os.ReadFile(r.Path(entry.Name()))
		}
	}
	return units, err
}

// Object returns the crate's machine code as one object.
func (r Replayed) Object(ctx context.Context, crate *program.Crate) ([]byte, error) {
	units, err := r.Units(crate)
	if err != nil {
		return nil, err
	}
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var paths []string
	for name, data := range units {
		if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
			continue
		}
		if len(units) == 1 {
			return data, nil
		}
		paths = append(paths, filepath.Join(scratch, name))
		if err := os.WriteFile(filepath.Join(scratch, name), data, 0o600); err != nil {
			return nil, err
		}
	}
	slices.Sort(paths)
	if paths == nil {
		paths = []string{"-xassembler", os.DevNull}
	}
	return combineObjects(ctx, Crate{Linker: "cc"}, paths, filepath.Join(scratch, "combined.o"))
}
