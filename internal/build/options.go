package build

import (
	"time"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// Options say what to build, and how. Command lines in them are not yet split into words.
type Options struct {
	Inputs program.Options
	// Good and Bad are the sides' SPECs.
	Good, Bad string
	CFlags    string
	Link      LinkOptions
	// Target is a name from package platform. If it is empty, the inputs or else the host decide.
	Target string
	// Split is the finest one to use. If it is empty, that is the finest that the sides allow.
	Split hybrid.Split
	// FillSkipped takes the functions that the bad side leaves out from the good side.
	FillSkipped bool
	// Sandbox has both sides make code for Native Client's sandbox. RunsInvalid makes it a note, and no error, if the
	// bad side's breaks the rules.
	Sandbox, RunsInvalid bool
	Tools                ToolOptions
}

// LinkOptions say how objects become an executable.
type LinkOptions struct {
	// Flags follow the objects. GoodFlags and BadFlags follow those, for one side each.
	Flags, GoodFlags, BadFlags string
	// Command replaces the whole link line.
	Command string
}

// ToolOptions say where the tools are.
type ToolOptions struct {
	// LLVM is a version or a directory. Plugin is the path of szplugin. Cache is a directory, or "off".
	LLVM, Plugin, Cache string
	PluginTimeout       time.Duration
	// CacheSize caps the cache, as in 500M.
	CacheSize string
}

// spec returns the SPEC of a side.
func (o Options) spec(role program.Role) string {
	return [...]string{program.Good: o.Good, program.Bad: o.Bad}[role]
}

// Flags returns the flags, but for the input files, with which szbuild makes the same objects for a split.
func (b *Build) Flags(split hybrid.Split) []string {
	o := b.options
	var flags []string
	add := func(flag, value string) {
		if value != "" {
			flags = append(flags, flag, value)
		}
	}
	if o.Inputs.BadObjects == "" {
		add("-good", o.Good)
		add("-bad", o.Bad)
		add("-llvm", b.LLVM().Name())
	}
	add("-good-objects", o.Inputs.GoodObjects)
	add("-bad-objects", o.Inputs.BadObjects)
	add("-target", o.Target)
	add("-szplugin", o.Tools.Plugin)
	add("-build", o.Inputs.Build)
	add("-compdb", o.Inputs.CompDB)
	add("-main", o.Inputs.Main)
	add("-cflags", o.CFlags)
	add("-ldflags", o.Link.Flags)
	add("-good-ldflags", o.Link.GoodFlags)
	add("-bad-ldflags", o.Link.BadFlags)
	add("-link", o.Link.Command)
	if split != hybrid.Functions {
		add("-split", string(split))
	}
	if o.Sandbox {
		flags = append(flags, sandboxFlag)
	}
	if o.FillSkipped {
		flags = append(flags, "-fill-skipped")
	}
	return flags
}
