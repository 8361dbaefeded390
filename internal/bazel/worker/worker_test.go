package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"testing"
)

func TestMultiplexing(t *testing.T) {
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	done := make(chan error)
	go func() {
		done <- Serve(t.Context(), in, out, func(ctx context.Context, dir string, args []string) (string, error) {
			switch args[0] {
			case "wait":
				<-ctx.Done()
				return "", ctx.Err()
			case "fail":
				return "a warning\n", errors.New("an error")
			}
			return dir, nil
		})
	}()
	decoder := json.NewDecoder(answers)
	for _, c := range []struct {
		requests string
		want     response
	}{
		{`{"arguments": ["wait"], "requestId": 1} {"arguments": ["x"], "requestId": 2, "sandboxDir": "box", "inputs": []}`, response{RequestID: 2, Output: "box"}},
		{`{"cancel": true, "requestId": 2} {"arguments": ["fail"]}`, response{ExitCode: 1, Output: "a warning\nan error\n"}},
		{`{"cancel": true, "requestId": 1}`, response{RequestID: 1, ExitCode: 1, WasCancelled: true}},
	} {
		var got response
		_, err := io.WriteString(requests, c.requests)
		if err := errors.Join(err, decoder.Decode(&got)); err != nil || got != c.want {
			t.Fatalf("%s: got %+v, %v; want %+v", c.requests, got, err, c.want)
		}
	}
	if err := errors.Join(requests.Close(), <-done); err != nil {
		t.Fatal(err)
	}
}
