package hybrid

// A Split says how finely the two sides' objects are mixed. A finer one has to change more of how
// the sides compile, and so is more likely to hide a fault.
type Split string

// The splits, finest first.
const (
	// Functions mixes single functions, each compiled as if the others were in other files.
	Functions Split = "functions"
	// Inlined mixes functions with what the bad side has inlined into them.
	Inlined Split = "inlined"
	// AsIs mixes the functions of objects that were compiled as the user asked.
	AsIs Split = "as-is"
	// Calls is as AsIs, but moves together the functions of a file that call each other or share a
	// static variable.
	Calls Split = "calls"
	// Files mixes whole objects, compiled as the user asked.
	Files Split = "files"
)

// IsPrepared reports whether the split needs objects that were compiled for it.
func (s Split) IsPrepared() bool { return s == Functions || s == Inlined }

// Describe says in words what a hybrid is made of.
func (s Split) Describe() string {
	return map[Split]string{
		Functions: "single functions",
		Inlined:   "functions with what the bad side inlines into them",
		AsIs:      "functions as they were compiled",
		Calls:     "groups of functions that call each other",
		Files:     "whole files, compiled as they were given",
	}[s]
}
