package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
)

// fakeHandler behaves as its first argument says. By default its output is its directory.
func fakeHandler(ctx context.Context, dir string, args []string) (string, error) {
	switch args[0] {
	case "wait":
		<-ctx.Done()
		return "", ctx.Err()
	case "fail":
		return "a warning\n", errors.New("an error")
	}
	return dir, nil
}

func TestMultiplexing(t *testing.T) {
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	done := make(chan error)
	go func() { done <- Serve(t.Context(), in, out, fakeHandler) }()

	steps := []struct {
		requests []string
		want     response
	}{
		{
			requests: []string{
				`{"arguments": ["wait"], "requestId": 1}`,
				`{"arguments": ["x"], "requestId": 2, "sandboxDir": "box", "inputs": []}`,
			},
			want: response{RequestID: 2, Output: "box"},
		},
		{
			requests: []string{`{"cancel": true, "requestId": 2}`, `{"arguments": ["fail"]}`},
			want:     response{ExitCode: 1, Output: "a warning\nan error\n"},
		},
		{
			requests: []string{`{"cancel": true, "requestId": 1}`},
			want:     response{RequestID: 1, ExitCode: 1, WasCancelled: true},
		},
	}
	decoder := json.NewDecoder(answers)
	for _, step := range steps {
		if _, err := io.WriteString(requests, strings.Join(step.requests, " ")); err != nil {
			t.Fatal(err)
		}
		var got response
		if err := decoder.Decode(&got); err != nil || got != step.want {
			t.Fatalf("%s: got %+v, %v; want %+v", step.requests, got, err, step.want)
		}
	}
	if err := requests.Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
}
