package plugin

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/plugin/internal/wire"
)

// Serve makes this process a plugin, and returns when the host has no more use for it.
//
// It adds the running executable and its libraries to the backend's identity, so a backend that is
// all in one program can return an empty one.
func Serve(backend Backend) {
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		const hint = "%s is a plugin: name it to szbuild or szbisect, as in -bad 'plugin:%[1]s'\n"
		fmt.Fprintf(os.Stderr, hint, os.Args[0])
		os.Exit(2)
	}
	files := fingerprint.NewSet("")
	files.AddProcess(os.Getpid())
	stdout, stderr := os.Stdout, os.Stderr
	s := &server{backend: backend, fingerprint: files.Sum()}
	s.restoreStreams = func() { os.Stdout, os.Stderr = stdout, stderr }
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
	fingerprint string
	// restoreStreams, if set, undoes go-plugin's redirection of the standard streams through gRPC, which
	// loses what is printed just before the plugin ends.
	restoreStreams func()
	firstCall      sync.Once
}

func (s *server) beginCall() {
	if s.restoreStreams != nil {
		s.firstCall.Do(s.restoreStreams)
	}
}

func (s *server) Identify(ctx context.Context, req *wire.IdentifyRequest) (*wire.IdentifyResponse, error) {
	s.beginCall()
	args := decodeArgs(req.Args)
	identity, err := s.backend.Identity(ctx, args)
	version := 0
	if reader, ok := s.backend.(LLVMReader); ok && err == nil {
		version, err = reader.LLVMVersion(ctx, args)
	}
	if err != nil {
		response := &wire.IdentifyResponse{Error: []byte(err.Error())}
		return response, nil //nolint:nilerr // the backend's error is an answer, not a failure of the call
	}
	return &wire.IdentifyResponse{
		Identity:    []byte(s.fingerprint + "\n" + identity),
		LlvmVersion: uint32(max(version, 0)),
	}, nil
}

func (s *server) Compile(stream wire.Backend_CompileServer) error {
	s.beginCall()
	parts, err := receiveAll(stream.Recv)
	if err != nil {
		return err
	}
	result, backendErr := s.backend.Compile(stream.Context(), joinRequest(parts))
	return sendAll(stream.Send, responseParts(result, backendErr))
}
