//go:build bazel

package endtoend

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// proxy relays connections to a worker, and cuts the connection during every other upload of an executable.
type proxy struct {
	address       string
	uploads, cuts atomic.Int32
}

func startProxy(t *testing.T, worker string) *proxy {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream := must(net.Dial("tcp", worker))
			go p.relay(client, upstream)
		}
	}()
	return p
}

func (p *proxy) relay(client, worker net.Conn) {
	defer client.Close()
	defer worker.Close()
	go func() { _, _ = io.Copy(client, worker) }()
	const magic = "\x7fELF"
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := client.Read(buffer)
		data := buffer[:n]
		if start := bytes.Index(data, []byte(magic)); start >= 0 {
			upload := p.uploads.Add(1)
			if upload%2 == 1 {
				p.cuts.Add(1)
				_, _ = worker.Write(data[:start+len(magic)])
				return
			}
		}
		_, writeErr := worker.Write(data)
		if readErr != nil || writeErr != nil {
			return
		}
	}
}
