package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// stdio is the standard streams of a test.
type stdio struct{ in, out, err *os.File }

// supervise starts the test, waits for it within the time limit, and kills all that it leaves running.
func (r request) supervise(ctx context.Context, files stdio, started func(group int)) (*Run, error) {
	launcher, err := r.launcher(r.Executable, filepath.Dir(r.Tmp))
	if err != nil {
		return nil, err
	}
	path, args := r.command(launcher)
	own := []string{"TMPDIR=" + r.Tmp, pathVariable + "=" + launcher}
	cmd := exec.Cmd{
		Path:        path,
		Args:        args,
		Env:         slices.Concat(os.Environ(), r.Variables, r.Env, own),
		Stdin:       files.in,
		Stdout:      files.out,
		Stderr:      files.err,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	}
	start := time.Now()
	err = cmd.Start()
	if errors.Is(err, syscall.ENOEXEC) {
		return nil, NoEmulator(r.Executable)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run the test: %w", err)
	}
	defer func() { _ = cmd.Process.Release() }()
	pid := cmd.Process.Pid
	defer killDescendants(pid)
	started(pid)
	limited := ctx
	if r.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, r.Limit)
		defer cancel()
	}
	cancelKill := context.AfterFunc(limited, func() {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
		_ = syscall.Kill(pid, syscall.SIGKILL) // in case it has left its group
	})
	status, err := waitFor(pid)
	if err != nil {
		return nil, err
	}
	run := &Run{Duration: time.Since(start)}
	inTime := cancelKill()
	run.TimedOut = !inTime
	if status.Signaled() {
		run.Signal = status.Signal()
	} else {
		run.Status = status.ExitStatus()
	}
	return run, ctx.Err()
}

// waitFor waits for one child to exit, and reaps any orphans that exit before it.
func waitFor(pid int) (syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		reaped, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 0, err
		}
		if reaped == pid {
			return status, nil
		}
	}
}

// killDescendants kills children until there are none, since their orphans become our children.
// After ten seconds it gives up on what it cannot kill, such as another user's processes.
func killDescendants(group int) {
	_ = syscall.Kill(-group, syscall.SIGKILL)
	deadline := time.Now().Add(10 * time.Second)
	for time.Now().Before(deadline) {
		reaped, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if reaped == 0 {
			killChildren()
			time.Sleep(time.Millisecond)
		}
	}
}

// killChildren also kills each child's process group, so that a fork loop cannot keep ahead.
func killChildren() {
	for _, child := range children() {
		if group, err := syscall.Getpgid(child); err == nil && group != syscall.Getpgrp() {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
		_ = syscall.Kill(child, syscall.SIGKILL)
	}
}

func children() []int {
	var pids []int
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the name, which is in parentheses and may hold anything.
		stat, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "stat"))
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) > 1 && string(fields[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
