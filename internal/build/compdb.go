package build

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// entry is one command of a compile database.
type entry struct {
	Directory, File, Command, Output string
	Arguments                        []string
}

// readDatabase returns the modules of a compile_commands.json that the inputs pick.
func (b *Build) readDatabase() ([]*module, error) {
	path := b.settings.CompDB
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "compile_commands.json")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("-compdb %s: %w", path, errors.Unwrap(err))
	}
	var entries []entry
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &entries); err != nil {
		return nil, fmt.Errorf("%s is not a compile database, which is a JSON list of commands: %w", path, err)
	}
	base, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var modules []*module
	var foreign []string
	headers := map[string]string{} // that are precompiled, by base name
	for i, e := range entries {
		m, kind, err := e.module(base)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: entry %d: %w", path, i+1, err)
		case kind == sourceEntry:
			modules = append(modules, m)
		case kind == headerEntry:
			headers[filepath.Base(m.path)] = within(m.dir, m.path)
		case kind == foreignEntry:
			foreign = append(foreign, m.name)
		}
	}
	if len(modules) == 0 {
		return nil, fmt.Errorf("%s lists no C, C++ or assembly file", path)
	}
	if len(foreign) > 0 && len(b.settings.Inputs) == 0 {
		b.note("%s: leaving out what is neither C nor C++; give its objects in -ldflags: %s", path, some(foreign))
	}
	modules, err = pick(modules, b.settings.Inputs, path)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(modules, func(m *module) bool {
		m.flags = includeHeaders(m.flags, headers)
		key := fmt.Sprintf("%q", append([]string{m.name}, m.flags...))
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), nil
}

type entryKind uint8

const (
	sourceEntry   entryKind = iota
	headerEntry             // precompiles a header
	foreignEntry            // in another language
	internalEntry           // a compiler's call of itself, which Bear may record
)

func (e entry) module(base string) (*module, entryKind, error) {
	m := &module{dir: within(base, e.Directory), path: e.File, output: e.Output}
	words, err := e.Arguments, error(nil)
	if len(words) == 0 {
		words, err = shellquote.Split(e.Command)
	}
	if err == nil && (e.File == "" || len(words) == 0) {
		err = errors.New(`it needs a "file", and a "command" or "arguments"`)
	}
	if err == nil {
		words, err = expandResponseFiles(words, m.dir, 0)
	}
	if err != nil {
		return nil, 0, err
	}
	m.name = shortest(within(m.dir, e.File))
	n := commandLength(words)
	forced := m.takeFlags(words[n:])
	extension := filepath.Ext(e.File)
	language, known := languages[extension]
	isCXXDriver := slices.ContainsFunc(words[:n], func(word string) bool {
		return driverName.MatchString(word) && strings.Contains(filepath.Base(word), "++")
	})
	switch {
	case slices.Contains(words, "-cc1"):
		return m, internalEntry, nil
	case strings.HasSuffix(forced, "-header") || slices.Contains(words, "-emit-pch") || slices.Contains([]string{".h", ".hh", ".hpp", ".hxx"}, extension) && forced == "":
		return m, headerEntry, nil
	case forced == "c++" || forced == "" && extension == ".c" && isCXXDriver:
		m.language, m.flags = cxx, append(m.flags, "-x", "c++")
	case forced == "c":
		m.language, m.flags = c, append(m.flags, "-x", "c")
	case strings.HasPrefix(forced, "assembler"):
		m.language, m.flags = assembly, append(m.flags, "-x", forced)
	case !known || language >= textIR:
		return m, foreignEntry, nil
	default:
		m.language = language
	}
	m.dropForeignStandard()
	return m, sourceEntry, nil
}

// dropForeignStandard drops a -std for C++ from a C file's flags, and the reverse. A build can give
// all its files the same flags, since gcc only warns of that, but clang stops.
func (m *module) dropForeignStandard() {
	m.flags = slices.DeleteFunc(m.flags, func(flag string) bool {
		return hasAnyPrefix(flag, "-std=", "--std=") && strings.Contains(flag, "++") != (m.language == cxx)
	})
}

// shortest returns an absolute path relative to the working directory, if it is inside.
func shortest(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// withValue lists the flags whose value may be the next word.
var withValue = strings.Fields(`-o -x -MF -MT -MQ -MJ -I -D -U -B -F -L -l -u -z -include -include-pch -imacros -isystem -iquote
	-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -ivfsoverlay -cxx-isystem --sysroot -target -arch -mllvm --param
	-Xclang -Xassembler -Xpreprocessor -Xlinker -resource-dir -gcc-toolchain --serialize-diagnostics -dumpdir -dumpbase -dumpbase-ext`)

// takeFlags keeps the flags that say how to compile. It drops those that name the files to read and
// write, and the warnings, which another compiler may not know or may turn into errors. It returns
// the language that -x gave.
func (m *module) takeFlags(words []string) (language string) {
	for i := 0; i < len(words); i++ {
		flag := words[i : i+1]
		if slices.Contains(withValue, words[i]) && i+1 < len(words) {
			flag, i = words[i:i+2], i+1
		}
		switch word, value := flag[0], flag[len(flag)-1]; {
		case strings.HasPrefix(word, "-o") && !strings.HasPrefix(word, "-obj"):
			m.output = cmp.Or(m.output, strings.TrimPrefix(value, "-o"))
		case strings.HasPrefix(word, "-x"):
			language = strings.TrimPrefix(value, "-x")
		case strings.HasPrefix(word, "-Wno-error="):
			m.flags = append(m.flags, "-Wno-"+strings.TrimPrefix(word, "-Wno-error="))
		case !strings.HasPrefix(word, "-"), word == "-c", word == "--", word == "-Xlinker", word == "-l", word == "-L":
		case hasAnyPrefix(word, "-M", "-Wp,-M", "-pedantic", "-save-temps", "-dump", "--serialize-diagnostics", "-fpch-", "-fdeps-",
			"-fcolor-diagnostics", "-fdiagnostics-"):
		case strings.HasPrefix(word, "-W") && !hasAnyPrefix(word, "-Wno-", "-Wp,", "-Wa,", "-Wwrite-strings"):
		default:
			m.flags = append(m.flags, flag...)
		}
	}
	if m.output != "" {
		m.output = within(m.dir, m.output)
	}
	m.flags = append(m.flags, "-w")
	return strings.TrimPrefix(language, "none")
}

// includeHeaders replaces precompiled headers, which fit one compiler and its flags, with their text.
func includeHeaders(flags []string, precompiled map[string]string) []string {
	var kept, headers []string
	for i := 0; i < len(flags); i++ {
		var flag, value string
		switch rest := flags[i:]; {
		case len(rest) >= 4 && rest[0] == "-Xclang" && rest[2] == "-Xclang" && strings.HasPrefix(rest[1], "-include"):
			flag, value, i = rest[1], rest[3], i+3
		case len(rest) >= 2 && (rest[0] == "-include" || rest[0] == "-include-pch"):
			flag, value, i = rest[0], rest[1], i+1
		default:
			kept = append(kept, rest[0])
			continue
		}
		if flag == "-include-pch" {
			value = strings.TrimSuffix(strings.TrimSuffix(value, ".pch"), ".gch")
		}
		// Meson names a header where only its precompiled form is.
		if _, err := os.Stat(value); err != nil {
			value = cmp.Or(precompiled[filepath.Base(value)], value)
		}
		if !slices.Contains(headers, value) {
			headers = append(headers, value)
		}
	}
	for i, header := range headers {
		if i == 0 {
			kept = append(kept, "-include", os.DevNull) // only the first header is looked for in precompiled form
		}
		kept = append(kept, "-include", header)
	}
	return kept
}
