package plugin

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"example.com/sz/plugin/internal/wire"
)

// Serve makes this process a plugin, and returns when the host has no more use for it.
//
// It adds the content of the running executable to the backend's identity, so a backend that is
// all in one program can return an empty one.
func Serve(backend Backend) {
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "%s is a plugin: name it to szbuild or szbisect, as in -bad 'plugin:%[1]s'\n", os.Args[0])
		os.Exit(2)
	}
	self := sync.OnceValues(func() (string, error) {
		// This name still reaches the running code after the file has been rebuilt.
		return fingerprint(fmt.Sprintf("/proc/%d/exe", os.Getpid()))
	})
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         goplugin.PluginSet{serviceName: service{server: &server{backend: backend, self: self}}},
		GRPCServer:      goplugin.DefaultGRPCServer,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true}),
	})
}

type server struct {
	wire.UnimplementedBackendServer
	backend Backend
	self    func() (string, error)
}

func (s *server) Identify(ctx context.Context, req *wire.IdentifyRequest) (*wire.IdentifyResponse, error) {
	self, err := s.self()
	if err != nil {
		return nil, err
	}
	identity, refusal := s.backend.Identity(ctx, decodeArgs(req.Args))
	if refusal != nil {
		return &wire.IdentifyResponse{Error: []byte(refusal.Error())}, nil //nolint:nilerr // a refusal is an answer
	}
	return &wire.IdentifyResponse{Identity: []byte(self + "\n" + identity)}, nil
}

func (s *server) Compile(stream wire.Backend_CompileServer) error {
	parts, err := receiveAll(stream.Recv)
	if err != nil {
		return err
	}
	return sendAll(stream.Send, responseParts(s.backend.Compile(stream.Context(), joinRequest(parts))))
}
