package plugin

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/build/llvm"
)

// LLC returns the backend that runs the llc at path, or of that name on PATH, once for each module.
func LLC(path string) Backend { return llc(path) }

type llc string

// Identity covers all that is loaded when llc prints its version, and so sees through a wrapper script.
func (l llc) Identity(ctx context.Context, args []string) (string, error) {
	logDir, err := os.MkdirTemp("", "sz-identify-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(logDir) }()
	if !llvm.HasOption(args, "load") && !llvm.HasOption(args, "load-pass-plugin") {
		args = nil
	}
	version, _, err := l.run(ctx, fingerprint.LoaderVariables(logDir), nil, append(slices.Clip(args), "--version")...)
	if err != nil {
		return "", err
	}
	files := fingerprint.NewSet("")
	files.AddProgram(string(l))
	files.AddLoaded(logDir)
	return files.Sum() + "\n" + string(version), nil
}

func (l llc) Compile(ctx context.Context, req *Request) (*Result, error) {
	args := llvm.LLCArguments(req.Args, req.Triple, req.Sections)
	object, diagnostics, err := l.run(ctx, nil, req.Module, args...)
	if err != nil {
		return nil, err
	}
	return &Result{Object: object, Diagnostics: diagnostics}, nil
}

func (l llc) run(
	ctx context.Context, variables []string, stdin []byte, args ...string,
) (stdout []byte, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	cmd := exec.CommandContext(ctx, string(l), args...)
	cmd.Env = append(cmd.Environ(), variables...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stdout = &out
	cmd.Stderr = &diagnostics
	cmd.WaitDelay = time.Second // a wrapper script's children may hold the pipes open

	// The kernel sends Pdeathsig when the thread that forked ends, so that thread must outlive llc.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}

	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return nil, "", context.Cause(ctx)
		}
		return nil, "", fmt.Errorf("%s: %w%s", l, err, indented(diagnostics.String()))
	}
	return out.Bytes(), diagnostics.String(), nil
}
