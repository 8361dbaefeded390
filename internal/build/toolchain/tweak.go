package toolchain

import "strings"

// A Tweak is a change to a compilation, made to learn about a fault. What the compiler prints then is not
// for the user.
type Tweak struct {
	// Flags follow all others, and are never dropped.
	Flags []string
	// Log, if set, receives what the compiler prints. The cache, which does not keep that, is then bypassed.
	Log *strings.Builder
	// Rustc is then set too, if that is the compiler.
	Rustc *RustcCall
}

// A RustcCall is how a crate has been compiled, less the flags that say what to write.
type RustcCall struct {
	// Command has the user's flags. Added are ours, which need the variables in Env.
	Command, Added, Env []string
	// Root is the crate's first file, from Dir.
	Root, Dir string
}

func (t *Tweak) flags() []string {
	if t == nil {
		return nil
	}
	return t.Flags
}

func (t *Tweak) logs() bool { return t != nil && t.Log != nil }

func (t *Tweak) record(diagnostics string) {
	if t.logs() {
		t.Log.WriteString(diagnostics)
	}
}
