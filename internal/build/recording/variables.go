package recording

// A build may give its compilers directories through the environment, which the sides do not inherit.

import (
	"cmp"
	"os"
	"path/filepath"

	"example.com/sz/internal/program"
)

// linkVariables are read by the compiler or the linker in a link.
var linkVariables = []string{"LIBRARY_PATH", "LD_RUN_PATH", "LD_LIBRARY_PATH"}

// linkEnvironment returns the settings of those that are set.
func linkEnvironment() (settings []string) {
	for _, name := range linkVariables {
		if value, ok := os.LookupEnv(name); ok {
			settings = append(settings, name+"="+value)
		}
	}
	return settings
}

// includeFlags returns what stands for the variables with directories of headers, at the end of a call.
func includeFlags(call program.Call) (flags []string) {
	add := func(flag, variable string) {
		for _, dir := range filepath.SplitList(os.Getenv(variable)) {
			flags = append(flags, flag, cmp.Or(dir, "."))
		}
	}
	switch call.Language() {
	case program.C:
		add("-I", "CPATH")
		add("-isystem", "C_INCLUDE_PATH")
	case program.CXX:
		add("-I", "CPATH")
		add("-isystem", "CPLUS_INCLUDE_PATH")
	}
	return flags
}
