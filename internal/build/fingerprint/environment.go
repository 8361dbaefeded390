package fingerprint

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"example.com/sz/internal/support/words"
)

// compilerVariables are read by gcc, clang, their assemblers or the loader, as are all with one of compilerPrefixes.
var (
	compilerVariables = strings.Fields(`
		CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH OBJCPLUS_INCLUDE_PATH COMPILER_PATH
		SOURCE_DATE_EPOCH SDKROOT LANG LC_ALL LC_CTYPE RC_DEBUG_OPTIONS RC_DEBUG_PREFIX_MAP GNUTARGET
		LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT GCC_EXEC_PREFIX CCC_OVERRIDE_OPTIONS`)
	compilerPrefixes = []string{"GCC_", "CCC_", "CLANG_", "LLVM_", "AFL_"}
)

// ToolVariables returns the values that decide which compilers run and how, for a script that runs them later.
// It has only those known by name, since users pass such scripts on and another variable may be a secret.
func ToolVariables() map[string]string {
	values := map[string]string{}
	for _, name := range append([]string{"PATH"}, compilerVariables...) {
		if value, isSet := os.LookupEnv(name); isSet {
			values[name] = value
		}
	}
	return values
}

func isReadByCompilers(name string) bool {
	return slices.Contains(compilerVariables, name) || words.HasAnyPrefix(name, compilerPrefixes...)
}

// isIncidental reports whether a variable differs from run to run, or has a name that any file may hold by chance.
func isIncidental(name string) bool {
	changing := []string{"TMPDIR", "PWD", "OLDPWD", "SHLVL", "PLUGIN_UNIX_SOCKET_DIR"}
	return len(name) < 2 || slices.Contains(changing, name)
}

func (s *Set) addVariables(wanted func(name string) bool) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); wanted(name) {
			s.facts["$"+name] = value
		}
	}
}

// hasWord reports whether a script or a binary holds a name other than as part of a longer one.
func hasWord(contents []byte, name string) bool {
	continuesName := func(i int) bool {
		return i >= 0 && i < len(contents) && (contents[i] == '_' || contents[i] >= 'A' && contents[i] <= 'Z')
	}
	for start := 0; ; start += len(name) {
		offset := bytes.Index(contents[start:], []byte(name))
		if offset < 0 {
			return false
		}
		start += offset
		if !continuesName(start-1) && !continuesName(start+len(name)) {
			return true
		}
	}
}
