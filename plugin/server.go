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
		const hint = "%s is a plugin: name it to szbuild or szbisect, as in -bad 'plugin:%[1]s'\n"
		fmt.Fprintf(os.Stderr, hint, os.Args[0])
		os.Exit(2)
	}
	ownFingerprint := sync.OnceValues(func() (string, error) {
		// This name still reaches the running code after the file has been rebuilt.
		return fingerprint(fmt.Sprintf("/proc/%d/exe", os.Getpid()))
	})
	s := &server{backend: backend, fingerprint: ownFingerprint}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         goplugin.PluginSet{serviceName: service{server: s}},
		GRPCServer:      goplugin.DefaultGRPCServer,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true}),
	})
}

// server offers a Backend over gRPC.
type server struct {
	wire.UnimplementedBackendServer
	backend Backend
	// fingerprint identifies the running executable.
	fingerprint func() (string, error)
}

func (s *server) Identify(ctx context.Context, req *wire.IdentifyRequest) (*wire.IdentifyResponse, error) {
	program, err := s.fingerprint()
	if err != nil {
		return nil, err
	}
	identity, err := s.backend.Identity(ctx, decodeArgs(req.Args))
	if err != nil {
		response := &wire.IdentifyResponse{Error: []byte(err.Error())}
		return response, nil //nolint:nilerr // the backend's error is an answer, not a failure of the call
	}
	return &wire.IdentifyResponse{Identity: []byte(program + "\n" + identity)}, nil
}

func (s *server) Compile(stream wire.Backend_CompileServer) error {
	parts, err := receiveAll(stream.Recv)
	if err != nil {
		return err
	}
	result, backendErr := s.backend.Compile(stream.Context(), joinRequest(parts))
	return sendAll(stream.Send, responseParts(result, backendErr))
}
