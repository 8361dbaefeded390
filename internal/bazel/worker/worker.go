// Package worker speaks the JSON form of Bazel's persistent worker protocol, with multiplexing,
// sandboxes and cancellation.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Handler does one request, and returns what to show the user. Requests run concurrently.
// The request's inputs and outputs are relative to dir, and its tools to the working directory.
type Handler func(ctx context.Context, dir string, args []string) (output string, err error)

type request struct {
	Arguments  []string `json:"arguments"`
	RequestID  int      `json:"requestId"`
	Cancel     bool     `json:"cancel"`
	SandboxDir string   `json:"sandboxDir"`
}

type response struct {
	RequestID    int    `json:"requestId"`
	ExitCode     int    `json:"exitCode"`
	Output       string `json:"output"`
	WasCancelled bool   `json:"wasCancelled,omitempty"`
}

// Serve answers each request exactly once, until in ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	var (
		running sync.WaitGroup
		mu      sync.Mutex
		cancels = map[int]context.CancelFunc{}
	)
	defer running.Wait()
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading Bazel's request: %w", err)
		}
		mu.Lock()
		if !r.Cancel {
			ctx, cancel := context.WithCancel(ctx)
			cancels[r.RequestID] = cancel
			running.Go(func() {
				defer cancel()
				answer := r.answer(ctx, handle)
				mu.Lock()
				defer mu.Unlock()
				delete(cancels, r.RequestID)
				_ = responses.Encode(answer) // it fails only if Bazel has gone, and then in ends
			})
		} else if cancel := cancels[r.RequestID]; cancel != nil { // or else it has been answered
			cancel()
		}
		mu.Unlock()
	}
}

func (r request) answer(ctx context.Context, handle Handler) response {
	output, err := handle(ctx, r.SandboxDir, r.Arguments)
	switch {
	case err == nil:
		return response{RequestID: r.RequestID, Output: output}
	case ctx.Err() != nil:
		return response{RequestID: r.RequestID, ExitCode: 1, WasCancelled: true}
	}
	return response{RequestID: r.RequestID, ExitCode: 1, Output: output + err.Error() + "\n"}
}
