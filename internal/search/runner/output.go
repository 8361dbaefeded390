package runner

import (
	"fmt"
	"io"
	"os"
	"time"
)

// drain copies from a pipe. Unlike the pipes of os/exec, it lets the test's stragglers be
// killed between the test's end and the last read.
type drain struct {
	in, out *os.File
	done    chan struct{}
}

func newDrain(w io.Writer) (*drain, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	d := &drain{in: in, out: out, done: make(chan struct{})}
	go func() {
		defer close(d.done)
		_, _ = io.Copy(w, out)
	}()
	return d, nil
}

func (d *drain) finish() {
	_ = d.in.Close()
	_ = d.out.SetReadDeadline(time.Now().Add(5 * time.Second)) // the pipe may have been passed to a server
	<-d.done
	_ = d.out.Close()
}

// excerpt keeps the start and the end of what is written to it.
type excerpt struct {
	head, tail         []byte
	headRoom, tailRoom int
	omitted            int64
}

func newExcerpt(verbose bool) *excerpt {
	if verbose {
		return &excerpt{headRoom: 1 << 20, tailRoom: 16 << 10}
	}
	return &excerpt{tailRoom: 2 << 10}
}

func (e *excerpt) Write(data []byte) (int, error) {
	head := min(len(data), e.headRoom-len(e.head))
	e.head, e.tail = append(e.head, data[:head]...), append(e.tail, data[head:]...)
	extra := max(0, len(e.tail)-e.tailRoom)
	e.tail, e.omitted = append(e.tail[:0], e.tail[extra:]...), e.omitted+int64(extra)
	return len(data), nil
}

func (e *excerpt) bytes() []byte {
	if e.omitted == 0 {
		return append(e.head, e.tail...)
	}
	return fmt.Appendf(e.head, "\n[%d bytes left out]\n%s", e.omitted, e.tail)
}
