package llvm

import "strings"

// LLCArguments returns those with which llc makes an object on standard output of a module on standard input.
// The triple is for a module that names none, and sections gives each function and datum its own. own come last.
func LLCArguments(own []string, triple string, sections bool) []string {
	args := []string{"-filetype=obj", "-o", "-"}
	// Old versions of llc refuse an option that is given twice.
	addDefault := func(name, value string) {
		if !HasOption(own, name) {
			args = append(args, "-"+name+value)
		}
	}
	addDefault("relocation-model", "=pic")
	if triple != "" {
		addDefault("mtriple", "="+triple)
	}
	if sections {
		addDefault("function-sections", "")
		addDefault("data-sections", "")
	}
	return append(args, own...)
}

// HasOption reports whether a tool's arguments have an option, with one dash or two, and with a value or none.
func HasOption(args []string, name string) bool {
	for _, arg := range args {
		option, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if option == name {
			return true
		}
	}
	return false
}
