// Package plugin connects code generators to the commands and the Bazel rules.
//
// A code generator is a [Backend]. [LLC] wraps an llc as one. A plugin is a program that passes its
// backend to [Serve], and a host runs it as a subprocess with [Start]. Host and plugin talk by
// hashicorp/go-plugin over gRPC, so a plugin can be written in any language from
// plugin/proto/backend.proto.
package plugin

import (
	"context"

	"example.com/sz/internal/build/llvm"
)

// Backend turns LLVM modules into ELF objects. Its methods may be called concurrently.
//
// A backend keeps no settings: every call carries the SPEC's arguments, so that one process can
// serve both sides of a build, or a whole Bazel invocation.
type Backend interface {
	// Identity returns a text for cache keys, which changes whenever the code generator that args
	// select does, or anything that it wraps. It need not cover args themselves.
	Identity(ctx context.Context, args []string) (string, error)

	// Compile translates one module. An error holds the diagnostics that explain it, and leaves
	// naming the module to the caller.
	Compile(ctx context.Context, req *Request) (*Result, error)
}

// LLVMReader is a [Backend] that says which LLVM it reads. The host then makes its modules with no
// newer one, unless the user has chosen otherwise.
type LLVMReader interface {
	// LLVMVersion returns the major version of the newest LLVM whose modules the code generator that
	// args select can read, or 0 to say nothing.
	LLVMVersion(ctx context.Context, args []string) (int, error)
}

// LLVMVersion asks a backend which LLVM it reads. One that is no [LLVMReader] is judged by its
// identity, which has the version of any llc that it wraps. The answer is 0 if neither tells.
func LLVMVersion(ctx context.Context, backend Backend, args []string) (int, error) {
	if reader, ok := backend.(LLVMReader); ok {
		return reader.LLVMVersion(ctx, args)
	}
	identity, err := backend.Identity(ctx, args)
	return llvm.VersionIn(identity), err
}

// Request is one module to compile.
type Request struct {
	// Name is what messages call the module, usually its source file. It must not affect the object.
	Name string
	// Module is LLVM bitcode or text.
	Module []byte
	// Args are the words of the SPEC after the first.
	Args []string
	// Sections asks for a section for each function and each datum, which mixing needs.
	Sections bool
	// Triple is set if Module names no target triple, and the code is not for the host.
	Triple string
}

// Result is a compiled module.
type Result struct {
	// Object is a relocatable ELF file, position-independent unless the arguments say otherwise.
	Object []byte
	// Diagnostics are warnings and the like, ready to print.
	Diagnostics string
	// Skipped lists the functions that the module defines and Object does not.
	Skipped []Skipped
}

// Skipped is a function that a backend left out because its arguments allowed that.
type Skipped struct {
	Symbol, Reason string
}
