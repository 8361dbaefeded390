package runner

import (
	"fmt"
	"io"
	"os"
	"time"
)

// drain copies from a pipe in the background. Unlike the pipes of os/exec, it lets us kill the
// test's leftover processes between the test's exit and the last read.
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

// finish waits for the end of the output, and closes the pipe.
func (d *drain) finish() {
	_ = d.in.Close()
	_ = d.out.SetReadDeadline(time.Now().Add(5 * time.Second)) // the pipe may have been passed to a server
	<-d.done
	_ = d.out.Close()
}

// HeadSize is how many bytes of the start of each stream every run keeps.
const HeadSize = 4 << 10

// excerpt keeps the start and the end of what is written to it.
type excerpt struct {
	head, tail           []byte
	headLimit, tailLimit int
	omitted              int64
}

func newExcerpt(verbose bool) *excerpt {
	if verbose {
		return &excerpt{headLimit: 1 << 20, tailLimit: 16 << 10}
	}
	return &excerpt{headLimit: HeadSize, tailLimit: 2 << 10}
}

func (e *excerpt) Write(data []byte) (int, error) {
	head := min(len(data), e.headLimit-len(e.head))
	e.head = append(e.head, data[:head]...)
	e.tail = append(e.tail, data[head:]...)
	extra := max(0, len(e.tail)-e.tailLimit)
	e.tail = append(e.tail[:0], e.tail[extra:]...)
	e.omitted += int64(extra)
	return len(data), nil
}

func (e *excerpt) bytes() []byte {
	if e.omitted == 0 {
		return append(e.head, e.tail...)
	}
	return fmt.Appendf(e.head, "\n[%d bytes left out]\n%s", e.omitted, e.tail)
}
