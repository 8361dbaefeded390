package toolchain

// A compilation's result depends on headers that are known only once it has run. So a source has two
// entries in the cache, as in ccache's direct mode. The first, under a key of the compiler's setup, the
// flags and the source, lists the headers that the last compilation read. The second holds the result,
// under that key extended by those headers' contents and by what the search for them finds (headers.go).

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/program"
)

// Run compiles the module's file, and returns the file that the compiler writes.
func (c Compilation) Run(ctx context.Context, action ...string) ([]byte, error) {
	if c.Source != nil {
		return c.runFortran(ctx, action)
	}
	if c.Module.Language.Foreign != nil {
		text, err := c.Module.ForeignText()
		if err != nil {
			return nil, err
		}
		return c.RunOn(ctx, text, slices.Concat(action, []string{"-x", "ir"})...)
	}
	text, err := os.ReadFile(c.Module.Location())
	if err != nil {
		return nil, err
	}
	j, err := c.newJob(ctx)
	if err != nil {
		return nil, err
	}
	store := j.cacheFor(text)
	key := cache.Key("source", j.key(text, action), c.Module.Path)
	if rule, ok := store.Get(key); ok {
		if fullKey, ok := j.withHeaders(ctx, key, rule, time.Now()); ok {
			if entry, ok := store.Get(fullKey); ok {
				return j.deliver(entry)
			}
		}
	}

	start := time.Now()
	entry, rule, err := j.invoke(ctx, nil, append(slices.Clone(action), c.operand())...)
	if err != nil {
		return nil, err
	}
	// A preprocessed file gives no rule, and then nothing is cached.
	if store != nil && rule != nil {
		fullKey, ok := j.withHeaders(ctx, key, rule, start)
		if now, _ := os.ReadFile(c.Module.Location()); ok && bytes.Equal(now, text) {
			store.Put(fullKey, entry)
			store.Put(key, rule)
		}
	}
	return j.deliver(entry)
}

// RunOn compiles text that includes nothing, in place of the module's file.
func (c Compilation) RunOn(ctx context.Context, text []byte, action ...string) ([]byte, error) {
	j, err := c.newJob(ctx)
	if err != nil {
		return nil, err
	}
	entry, err := j.cacheFor(text).Do(cache.Key("text", j.key(text, action)), func() ([]byte, error) {
		entry, _, err := j.invoke(ctx, text, append(slices.Clone(action), "-")...)
		return entry, err
	})
	if err != nil {
		return nil, err
	}
	return j.deliver(entry)
}

// A job is a compilation with all that has been worked out for it.
type job struct {
	Compilation
	// dir is the module's, made absolute.
	dir   string
	setup *setup
	// flags are those that the compiler takes, ours too.
	flags   []string
	profile profiling
}

func (c Compilation) newJob(ctx context.Context) (*job, error) {
	dir, err := filepath.Abs(c.Module.Dir)
	if err != nil {
		return nil, err
	}
	s, err := c.findSetup(ctx)
	if err != nil {
		return nil, err
	}
	j := &job{Compilation: c, dir: dir, setup: s, flags: append(c.without(s.refused), c.Tweak.flags()...)}
	j.profile = newProfiling(j)
	return j, nil
}

// cacheFor returns no cache if a key could not cover all that the result depends on.
func (j *job) cacheFor(text []byte) *cache.Cache {
	if j.setup.key == "" || j.Tweak.logs() || hasAssemblerInputs([]byte(strings.Join(j.flags, " "))) {
		return nil
	}
	return j.Toolchain.CacheFor(text)
}

func (j *job) key(text []byte, action []string) string {
	flags := slices.Concat(j.flags, action)
	if j.Dump != nil {
		flags = append(flags, j.Dump.Flag)
	}
	return cache.Key(j.Compiler.Key, j.setup.key, j.dir, cache.Sum(text), FlagsKey(j.dir, flags), j.profile.key())
}

// newEntry puts a line before an output, with the notes that are due whenever it is used.
func newEntry(notes []string, output []byte) []byte {
	line, _ := json.Marshal(notes) // strings always can be
	return slices.Concat(line, []byte("\n"), output)
}

// deliver sends an entry's notes, and returns its output.
func (j *job) deliver(entry []byte) ([]byte, error) {
	line, output, _ := bytes.Cut(entry, []byte("\n"))
	var notes []string
	err := json.Unmarshal(line, &notes)
	for _, note := range notes {
		j.Toolchain.Events.Notef("%s: %s", j.Module.Name, note)
	}
	return output, err
}

// Assemble turns LLVM's text into bitcode.
func (t *Toolchain) Assemble(ctx context.Context, text []byte) ([]byte, error) {
	as, err := t.Tool(ctx, "llvm-as")
	if err != nil {
		return nil, err
	}
	return t.Cache.Do(cache.Key("assemble", as.Key, cache.Sum(text)), func() ([]byte, error) {
		bitcode, _, err := as.Run(ctx, "", bytes.TrimPrefix(text, []byte("\ufeff")), "-o", "-")
		return bitcode, err
	})
}

// FlagsKey covers flags and the files that they name from dir: FILE, @FILE, -flag=FILE or -Wa,FILE.
func FlagsKey(dir string, flags []string) string {
	parts := slices.Clone(flags)
	for _, flag := range flags {
		for _, path := range namedPaths(flag) {
			parts = append(parts, fingerprint.File(program.Within(dir, path)))
		}
	}
	return cache.Key(parts...)
}

// namedPaths returns the parts of a flag that may be paths.
func namedPaths(flag string) []string {
	isSeparator := func(char rune) bool { return char == '=' || char == '@' || char == ',' }
	paths := append(strings.FieldsFunc(flag, isSeparator), flag[strings.IndexAny(flag, "=@")+1:])
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" || path[0] == '-' })
}
