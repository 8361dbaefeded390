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
	s := &server{
		handle:    handle,
		responses: json.NewEncoder(out),
		cancels:   map[int]context.CancelFunc{},
	}
	defer s.running.Wait()
	requests := json.NewDecoder(in)
	for {
		var r request
		err := requests.Decode(&r)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("reading Bazel's request: %w", err)
		case r.Cancel:
			s.cancel(r.RequestID)
		default:
			s.start(ctx, r)
		}
	}
}

// server keeps track of the requests in progress.
type server struct {
	handle  Handler
	running sync.WaitGroup

	mu        sync.Mutex // guards the fields below
	responses *json.Encoder
	cancels   map[int]context.CancelFunc // by the id of each request that has no response yet
}

// start handles a request in the background, and then sends its response.
func (s *server) start(ctx context.Context, r request) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	s.cancels[r.RequestID] = cancel
	s.mu.Unlock()
	s.running.Go(func() {
		defer cancel()
		answer := r.answer(ctx, s.handle)
		s.send(answer)
	})
}

func (s *server) send(r response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.cancels, r.RequestID)
	_ = s.responses.Encode(r) // it fails only if Bazel has gone, and then the input ends too
}

// cancel cancels a request, unless it has been answered.
func (s *server) cancel(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancels[id]; cancel != nil {
		cancel()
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
