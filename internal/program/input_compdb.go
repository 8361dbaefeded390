package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/progress"
	"example.com/sz/internal/support/words"
)

// databaseInput is a compile_commands.json.
var databaseInput = inputKind{
	isGiven: func(o Options) bool { return o.CompDB != "" },
	read:    readDatabase,
	flag:    "-compdb",
	files:   databaseFiles,
}

// An entry is one command of a compile database.
type entry struct {
	Directory, File, Command, Output string
	Arguments                        []string
}

type entryKind uint8

const (
	sourceEntry   entryKind = iota
	headerEntry             // precompiles a header
	foreignEntry            // is in another language
	internalEntry           // is a compiler's call of itself, which Bear may record
)

func readDatabase(o Options, events progress.Sink) (*Program, error) {
	path := o.CompDB
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "compile_commands.json")
	}
	entries, err := readEntries(path)
	if err != nil {
		return nil, err
	}
	base, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var modules []*Module
	var foreign []string
	precompiled := map[string]string{} // the headers' paths, by base name
	for i, e := range entries {
		m, kind, err := e.module(base)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: entry %d: %w", path, i+1, err)
		case kind == sourceEntry:
			modules = append(modules, m)
		case kind == headerEntry:
			precompiled[filepath.Base(m.Path)] = m.Location()
		case kind == foreignEntry:
			foreign = append(foreign, m.Name)
		}
	}
	if len(modules) == 0 {
		return nil, fmt.Errorf("%s lists no C, C++, Fortran or assembly file", path)
	}
	if len(foreign) > 0 && len(o.Files) == 0 {
		events.Notef("%s: leaving out what is not C, C++ or Fortran; give its objects in -ldflags: %s",
			path, words.FirstFew(foreign))
	}
	modules, err = pick(modules, o.Files, path)
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		m.Flags = includeHeaders(m.Flags, precompiled)
	}
	return &Program{Modules: withoutRepeats(modules), HasExtras: true}, nil
}

func readEntries(path string) ([]entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("-compdb %s: %w", path, errors.Unwrap(err))
	}
	var entries []entry
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &entries); err != nil {
		return nil, fmt.Errorf("%s is not a compile database, which is a JSON list of commands: %w", path, err)
	}
	return entries, nil
}

// withoutRepeats drops each module that has the source and the flags of an earlier one.
func withoutRepeats(modules []*Module) []*Module {
	var kept []*Module
	seen := map[string]*Module{}
	for _, m := range modules {
		key := fmt.Sprintf("%q %q", m.Name, m.Flags)
		if first := seen[key]; first != nil {
			first.otherOutputs = append(first.otherOutputs, m.Output)
		} else {
			seen[key] = m
			kept = append(kept, m)
		}
	}
	return kept
}

// commandLine returns the entry's words, with its response files expanded.
func (e entry) commandLine(dir string) ([]string, error) {
	line := e.Arguments
	if len(line) == 0 {
		var err error
		line, err = shellquote.Split(e.Command)
		if err != nil {
			return nil, err
		}
	}
	if e.File == "" || len(line) == 0 {
		return nil, errors.New(`it needs a "file", and a "command" or "arguments"`)
	}
	return driverargs.ExpandResponseFiles(line, dir)
}

var headerExtensions = []string{".h", ".hh", ".hpp", ".hxx"}

// module reads an entry of the database in the directory base.
func (e entry) module(base string) (*Module, entryKind, error) {
	m := &Module{Dir: Within(base, e.Directory), Path: e.File, Output: e.Output, Language: languageOf(e.File)}
	m.Name = Shorten(m.Location())
	line, err := e.commandLine(m.Dir)
	if err != nil {
		return nil, 0, err
	}
	command, args := SplitCommand(line)
	forced := m.takeFlags(args)
	extension := filepath.Ext(e.File)
	if forced == "" && extension == ".c" && slices.ContainsFunc(command, isCXXDriver) {
		forced = "c++"
	}
	isHeader := strings.HasSuffix(forced, "-header") || forced == "" && slices.Contains(headerExtensions, extension)
	switch {
	case slices.Contains(line, "-cc1"):
		return m, internalEntry, nil
	case isHeader || slices.Contains(line, "-emit-pch"):
		return m, headerEntry, nil
	case forcedLanguage(forced) != nil:
		m.Language = forcedLanguage(forced)
		m.Flags = append(m.Flags, "-x", forced)
	case m.Language == nil || m.Language == Rust || m.Is(IR):
		return m, foreignEntry, nil
	}
	m.dropForeignStandard()
	if m.Language == Fortran { // CMake has Ninja preprocess in a step that it does not list
		m.Flags = slices.DeleteFunc(m.Flags, func(flag string) bool { return flag == "-fpreprocessed" })
	}
	return m, sourceEntry, nil
}

// databaseFiles lists a compile database, and those of its sources and objects that output may be.
func databaseFiles(o Options, output string) []string {
	database := o.CompDB
	if info, err := os.Stat(database); err == nil && info.IsDir() {
		database = filepath.Join(database, "compile_commands.json")
	}
	if !isRegular(database) { // a pipe can be read only once, and the build needs it
		return nil
	}
	modules := modulesOf(readDatabase(Options{CompDB: database}, nil))
	// Entries that differ only in their objects are read as one module, unless the object picks its own.
	picking := Options{CompDB: database, Files: []string{followLinks(output)}}
	modules = append(modules, modulesOf(readDatabase(picking, nil))...)
	// An entry that also links has the executable as its output, and that may be replaced.
	mayBeObject := !isLinked(output)
	files := []string{database}
	for _, m := range modules {
		files = append(files, m.Location())
		if mayBeObject {
			files = append(files, objectOf(m))
		}
	}
	return files
}

// objectOf is where the user's own build puts a module's object. With no -o, the compiler chooses the name.
func objectOf(m *Module) string {
	if m.Output != "" {
		return m.Output
	}
	stem := strings.TrimSuffix(filepath.Base(m.Path), filepath.Ext(m.Path))
	return Within(m.Dir, stem+".o")
}
