package toolchain

// What a compiler really runs depends on its flags, its environment, its specs or configuration files
// and any script around it. Working that out here would always lag behind the compilers. So each
// set of flags is tried once, on an empty file with -v, while the dynamic loader logs what it loads.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/program"
)

// A setup is what a rehearsal has shown of a compiler with some flags.
type setup struct {
	// key covers the programs that ran, their files and their commands. It is empty if the rehearsal
	// failed, or there is no cache.
	key string
	// refused are the dispensable flags with which the compiler does not work.
	refused []option
	// failure is the compiler's error without any dispensable flag, if dropping them all does not help.
	failure error
	// words are those of the commands that the driver ran, so they include the flags from elsewhere.
	words []string
	// searchPath lists the directories of headers. It is nil if the compiler does not tell.
	searchPath []string
}

// A setupSlot lets one goroutine rehearse while the others wait. Unlike sync.Once, it forgets a cancelled run.
type setupSlot struct {
	mu    sync.Mutex
	setup *setup
}

// SetupKey changes whenever a program, library or configuration that the compilation would use does,
// gcc's lto1 included. It is empty if that cannot be told, and then nothing may be cached.
func (c Compilation) SetupKey(ctx context.Context) (string, error) {
	s, err := c.findSetup(ctx)
	if err != nil {
		return "", err
	}
	return s.key, nil
}

func (c Compilation) findSetup(ctx context.Context) (*setup, error) {
	// Macros and forced headers often differ from file to file, and do not change what runs.
	r := rehearsal{Compilation: c, options: slices.DeleteFunc(c.options(), option.isSourceText)}
	key := fmt.Sprintf("%q %s %#v", c.Module.Dir, r.language(), r.options)
	stored, _ := c.Compiler.setups.LoadOrStore(key, &setupSlot{})
	slot := stored.(*setupSlot)
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.setup == nil {
		s := r.findWorkingSetup(ctx)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		slot.setup = s
	}
	for _, o := range slot.setup.refused {
		c.noteRefusal(o)
	}
	return slot.setup, nil
}

// A rehearsal compiles an empty file with a compilation's options.
type rehearsal struct {
	Compilation
	options []option
}

func (r rehearsal) language() string {
	switch {
	case r.Module.Language == program.CXX:
		return "c++"
	case r.Module.Language == program.Fortran:
		return "f95"
	case r.Module.Is(program.Assembly):
		return "assembler-with-cpp"
	}
	return "c"
}

func (r rehearsal) arguments(dropped []option, scratch string) []string {
	return append(flatten(r.options, dropped), "-w", "-c", "-x", r.language(), os.DevNull, "-o", scratch+"/rehearsal.o")
}

// explain returns the error of a rehearsal without -v, whose log would bury it.
func (r rehearsal) explain(ctx context.Context, dropped []option) error {
	scratch, err := newScratch()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	_, _, err = r.Compiler.Run(ctx, r.Module.Dir, nil, r.arguments(dropped, scratch)...)
	return err
}

// run tries all the options but some, and returns nil if the compiler fails.
func (r rehearsal) run(ctx context.Context, dropped []option) *setup {
	scratch, err := newScratch()
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	args := r.arguments(dropped, scratch)
	if r.Compiler.Family != Other {
		args = append(args, "-v")
	}
	variables := append(fingerprint.LoaderVariables(scratch), "TMPDIR="+scratch)
	_, log, err := r.Compiler.runWith(ctx, variables, r.Module.Dir, nil, args)
	if err != nil {
		return nil
	}
	// The names of temporary files differ from run to run. gcc may mangle them, with # for each slash.
	log = regexp.MustCompile(regexp.QuoteMeta(filepath.Base(scratch))+`[^\s"']*`).ReplaceAllString(log, "")

	dir, err := filepath.Abs(r.Module.Dir)
	if err != nil {
		return nil
	}
	s := &setup{refused: dropped, words: commandWords(log), searchPath: searchPath(dir, log)}
	if r.Toolchain.Cache != nil {
		files := fingerprint.NewSet(dir)
		files.AddLoaded(scratch)
		addLoggedFiles(files, log, s.words)
		s.key = cache.Key(r.Compiler.Key, log, files.Sum())
	}
	return s
}

var (
	loggedCommand    = regexp.MustCompile(`(?m)^(?: (\S.* -.*)|COLLECT_GCC_OPTIONS=(.*))$`)
	loggedSettings   = regexp.MustCompile(`(?m)^(?:Reading specs from|Configuration file:) (.*)$`)
	loggedToolPath   = regexp.MustCompile(`(?m)^COMPILER_PATH=(.*)$`)
	loggedSearchPath = regexp.MustCompile(`(?s)#include "\.\.\." search starts here:\n(.*?)End of search list`)
)

func commandWords(log string) (words []string) {
	for _, match := range loggedCommand.FindAllStringSubmatch(log, -1) {
		line := match[1] + match[2]
		split, err := shellquote.Split(line)
		if err != nil { // gcc does not quote
			split = strings.Fields(line)
		}
		words = append(words, split...)
	}
	return words
}

func searchPath(dir, log string) []string {
	match := loggedSearchPath.FindStringSubmatch(log)
	if match == nil || strings.Contains(match[1], " (headermap)") || strings.Contains(log, "vfsoverlay") {
		return nil
	}
	dirs := []string{}
	for line := range strings.Lines(match[1]) {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), " "); ok {
			dirs = append(dirs, within(dir, name))
		}
	}
	return dirs
}

// gccPrograms are looked for in gcc's own directories and those of -B. The last two run only in a link.
var gccPrograms = []string{"cc1", "cc1plus", "f951", "as", "lto1", "lto-wrapper"}

// addLoggedFiles adds what the loader does not see: scripts, static programs and files of data.
func addLoggedFiles(files *fingerprint.Set, log string, words []string) {
	for _, match := range loggedSettings.FindAllStringSubmatch(log, -1) {
		files.AddFile(match[1])
	}
	for _, match := range loggedCommand.FindAllStringSubmatch(log, -1) {
		name, _, _ := strings.Cut(match[1], " -")
		files.AddProgram(strings.Trim(name, `"`))
	}
	for _, match := range loggedToolPath.FindAllStringSubmatch(log, 1) {
		for _, dir := range filepath.SplitList(match[1]) {
			for _, name := range gccPrograms {
				files.AddFile(dir + name)
			}
		}
	}
	for _, word := range words {
		for _, path := range namedPaths(word) {
			if strings.ContainsAny(path, "./") { // a bare word, such as pic, may be a file's name by chance
				files.AddFile(path)
			}
		}
	}
}
