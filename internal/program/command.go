package program

// This file takes apart the commands with which the user's own build runs a compiler.

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
)

// DriverName matches the path of a C, C++ or Fortran compiler's driver. Its groups are the directory with
// any triple, the bare name, and any version suffix.
var DriverName = regexp.MustCompile(
	`^((?:.*[/-])?)(clang\+\+|clang|gcc|g\+\+|gfortran|szcc|szc\+\+|cc|c\+\+)((?:-[\d.]+)?)$`)

func isCXXDriver(word string) bool {
	return DriverName.MatchString(word) && strings.Contains(filepath.Base(word), "++")
}

// SplitCommand cuts a line before its first flag. What stands before is a compiler, perhaps after a
// launcher such as ccache.
func SplitCommand(line []string) (command, args []string) {
	n := 1
	for n < len(line) && !words.HasAnyPrefix(line[n], "-", "@") {
		n++
	}
	return line[:n:n], line[n:]
}

// takeFlags keeps the flags that say how to compile, and returns the language that -x gives, if any.
func (m *Module) takeFlags(args []string) (language string) {
	for _, flag := range driverargs.Split(args) {
		flag = driverargs.Respell(flag)
		name, value := flag[0], flag[len(flag)-1]
		switch {
		case driverargs.IsOutput(flag):
			m.OutputArgument = strings.TrimPrefix(value, "-o")
		case strings.HasPrefix(name, "-fsanitize="): // one by one, since another compiler may know only some
			for sanitizer := range strings.SplitSeq(strings.TrimPrefix(name, "-fsanitize="), ",") {
				m.Flags = append(m.Flags, "-fsanitize="+sanitizer)
			}
		case strings.HasPrefix(name, "-x"):
			language = strings.TrimPrefix(value, "-x")
		case strings.HasPrefix(name, "-Wno-error="):
			m.Flags = append(m.Flags, "-Wno-"+strings.TrimPrefix(name, "-Wno-error="))
		case !namesFiles(name) && !isDiagnostic(name):
			m.Flags = append(m.Flags, flag...)
		}
	}
	m.OutputArgument = cmp.Or(m.OutputArgument, m.Output)
	m.Output = cmp.Or(m.Output, m.OutputArgument)
	if m.Output != "" {
		m.Output = Within(m.Dir, m.Output)
	}
	m.Flags = append(m.Flags, "-w")
	return strings.TrimPrefix(language, "none")
}

// namesFiles reports whether a word is an operand, is for the link, or says which files to write.
func namesFiles(word string) bool {
	return !strings.HasPrefix(word, "-") ||
		slices.Contains([]string{"-c", "--", "-Xlinker", "-l", "-L"}, word) ||
		words.HasAnyPrefix(word, "-M", "-Wp,-M", "-save-temps", "--save-temps", "-dump", "--dump", "-fpch-", "-fdeps-",
			"--serialize-diagnostics", "-serialize-diagnostics", "--write-", "-dependency-", "-aux-info",
			"-gen-cdb-fragment-path")
}

// isDiagnostic reports whether a flag only asks for warnings, which another compiler may not know or
// may turn into errors.
func isDiagnostic(flag string) bool {
	if strings.HasPrefix(flag, "-W") {
		return !words.HasAnyPrefix(flag, "-Wno-", "-Wp,", "-Wa,", "-Wwrite-strings")
	}
	return words.HasAnyPrefix(flag, "-pedantic", "-fcolor-diagnostics", "-fdiagnostics-")
}

// forcedLanguage returns the language that a value of -x stands for, or nil.
func forcedLanguage(name string) *Language {
	for _, language := range languages {
		if slices.Contains(language.forcedBy, name) {
			return language
		}
	}
	return nil
}

// dropForeignStandard drops a -std for C++ from a C file's flags, and the reverse. A build can give
// all its files the same flags, since gcc only warns of that, but clang stops.
func (m *Module) dropForeignStandard() {
	m.Flags = slices.DeleteFunc(m.Flags, func(flag string) bool {
		return words.HasAnyPrefix(flag, "-std=", "--std=") && strings.Contains(flag, "++") != (m.Language == CXX)
	})
}

// includeHeaders replaces precompiled headers, which fit only one compiler and its flags, with their text.
func includeHeaders(flags []string, precompiled map[string]string) []string {
	var kept, headers []string
	for len(flags) > 0 {
		header, length := includedHeader(flags)
		if length == 0 {
			kept = append(kept, flags[0])
			flags = flags[1:]
			continue
		}
		flags = flags[length:]
		// Meson names a header in a place that has only its precompiled form.
		if _, err := os.Stat(header); err != nil {
			header = cmp.Or(precompiled[filepath.Base(header)], header)
		}
		if !slices.Contains(headers, header) {
			headers = append(headers, header)
		}
	}
	if len(headers) > 0 {
		kept = append(kept, "-include", os.DevNull) // only the first header is looked for in precompiled form
	}
	for _, header := range headers {
		kept = append(kept, "-include", header)
	}
	return kept
}

// includedHeader returns the header that the first flag includes and how many words say so, or 0.
func includedHeader(flags []string) (header string, length int) {
	var flag string
	switch {
	case len(flags) >= 4 && flags[0] == "-Xclang" && flags[2] == "-Xclang" && strings.HasPrefix(flags[1], "-include"):
		flag, length = flags[1], 4
	case len(flags) >= 2 && (flags[0] == "-include" || flags[0] == "-include-pch"):
		flag, length = flags[0], 2
	default:
		return "", 0
	}
	header = flags[length-1]
	if flag == "-include-pch" {
		header = strings.TrimSuffix(strings.TrimSuffix(header, ".pch"), ".gch")
	}
	return header, length
}
