//go:build bazel

package endtoend

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// proxy stands before a worker, and cuts the connection during every other upload of an executable.
type proxy struct {
	address       string
	uploads, cuts atomic.Int32
}

func startProxy(t *testing.T, worker string) *proxy {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{address: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.relay(client, must(net.Dial("tcp", worker)))
		}
	}()
	return p
}

func (p *proxy) relay(client, worker net.Conn) {
	defer client.Close()
	defer worker.Close()
	go func() { _, _ = io.Copy(client, worker) }()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		start := bytes.Index(buffer[:n], []byte("\x7fELF"))
		if start >= 0 && p.uploads.Add(1)%2 == 1 {
			p.cuts.Add(1)
			n, err = start+4, io.ErrUnexpectedEOF
		}
		if _, lost := worker.Write(buffer[:n]); err != nil || lost != nil {
			return
		}
	}
}
