package plugin

// A module or an object can exceed gRPC's limit on a message. So a request and its response each
// travel as a stream of parts, and the receiver joins the parts field by field.

import (
	"context"
	"errors"
	"io"
	"slices"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"example.com/sz/plugin/internal/wire"
)

var handshake = goplugin.HandshakeConfig{
	ProtocolVersion:  1,
	MagicCookieKey:   "SZPLUGIN_COOKIE",
	MagicCookieValue: "code-generator",
}

const (
	serviceName = "backend"
	// partSize keeps each message well under the 4 MiB that gRPC libraries accept by default.
	partSize = 1 << 20
)

// service describes the Backend service to go-plugin. The host leaves server nil.
type service struct {
	goplugin.NetRPCUnsupportedPlugin
	server wire.BackendServer
}

func (s service) GRPCServer(_ *goplugin.GRPCBroker, server *grpc.Server) error {
	wire.RegisterBackendServer(server, s.server)
	return nil
}

func (service) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return wire.NewBackendClient(conn), nil
}

func requestParts(req *Request) []*wire.CompileRequest {
	header := &wire.CompileRequest{
		Name:     []byte(req.Name),
		Args:     encodeArgs(req.Args),
		Sections: req.Sections,
		Triple:   []byte(req.Triple),
	}
	parts := []*wire.CompileRequest{header}
	for module := range slices.Chunk(req.Module, partSize) {
		parts = append(parts, &wire.CompileRequest{Module: module})
	}
	return parts
}

func joinRequest(parts []*wire.CompileRequest) *Request {
	var req Request
	for _, part := range parts {
		req.Name += string(part.Name)
		req.Triple += string(part.Triple)
		req.Module = append(req.Module, part.Module...)
		req.Args = append(req.Args, decodeArgs(part.Args)...)
		req.Sections = req.Sections || part.Sections
	}
	return &req
}

// responseParts encodes what a backend's Compile returned.
func responseParts(result *Result, backendErr error) []*wire.CompileResponse {
	var parts []*wire.CompileResponse
	if backendErr != nil {
		for text := range slices.Chunk([]byte(backendErr.Error()), partSize) {
			parts = append(parts, &wire.CompileResponse{Error: text})
		}
		return parts
	}
	if result == nil {
		return nil // the host reports an answer without an object
	}
	for object := range slices.Chunk(result.Object, partSize) {
		parts = append(parts, &wire.CompileResponse{Object: object})
	}
	for text := range slices.Chunk([]byte(result.Diagnostics), partSize) {
		parts = append(parts, &wire.CompileResponse{Diagnostics: text})
	}
	for _, s := range result.Skipped {
		skipped := &wire.Skipped{Symbol: []byte(s.Symbol), Reason: []byte(s.Reason)}
		parts = append(parts, &wire.CompileResponse{Skipped: []*wire.Skipped{skipped}})
	}
	return parts
}

// joinResponse is the inverse of responseParts, so its error is the backend's.
func joinResponse(parts []*wire.CompileResponse) (*Result, error) {
	var result Result
	var diagnostics, errorText []byte
	for _, part := range parts {
		result.Object = append(result.Object, part.Object...)
		diagnostics = append(diagnostics, part.Diagnostics...)
		errorText = append(errorText, part.Error...)
		for _, s := range part.Skipped {
			result.Skipped = append(result.Skipped, Skipped{Symbol: string(s.Symbol), Reason: string(s.Reason)})
		}
	}
	if len(errorText) > 0 {
		return nil, errors.New(string(errorText))
	}
	result.Diagnostics = string(diagnostics)
	return &result, nil
}

func sendAll[Part any](send func(Part) error, parts []Part) error {
	for _, part := range parts {
		if err := send(part); err != nil {
			return err
		}
	}
	return nil
}

func receiveAll[Part any](receive func() (Part, error)) ([]Part, error) {
	var parts []Part
	for {
		part, err := receive()
		if errors.Is(err, io.EOF) {
			return parts, nil
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
}

// encodeArgs converts to bytes, because a protobuf string must be UTF-8 and an argument need not be.
func encodeArgs(args []string) (encoded [][]byte) {
	for _, arg := range args {
		encoded = append(encoded, []byte(arg))
	}
	return encoded
}

func decodeArgs(encoded [][]byte) (args []string) {
	for _, arg := range encoded {
		args = append(args, string(arg))
	}
	return args
}
