// A host that knows only the released protocol: the handshake of docs/reference/plugin-protocol.md
// and the stored descriptor.
// It shares no code with package plugin, so it notices what changes on both of that package's sides at once.

package compat_test

import (
	"bufio"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// The handshake. go-plugin's name for the service, "backend", is never sent.
const (
	cookieName      = "SZPLUGIN_COOKIE"
	cookieValue     = "code-generator"
	protocolVersion = "1"
	greetingStart   = "1|" + protocolVersion + "|unix|"

	serviceName protoreflect.FullName = "sz.plugin.v1.Backend"
)

type releasedHost struct {
	t          *testing.T
	connection *grpc.ClientConn
	service    protoreflect.ServiceDescriptor
}

func startPlugin(t *testing.T, path string) *releasedHost {
	dir, err := os.MkdirTemp("", "sz") // t.TempDir may be too long for a socket's name
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	cmd := exec.CommandContext(t.Context(), path)
	cmd.Env = append(os.Environ(), cookieName+"="+cookieValue, "PLUGIN_PROTOCOL_VERSIONS="+protocolVersion,
		"PLUGIN_UNIX_SOCKET_DIR="+dir, "TMPDIR="+dir)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	hung := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	greeting, _ := bufio.NewReader(output).ReadString('\n')
	hung.Stop()
	rest, started := strings.CutPrefix(greeting, greetingStart)
	socket, _, ended := strings.Cut(rest, "|grpc")
	if !started || !ended {
		t.Fatalf("the handshake is %q, want %sSOCKET|grpc", greeting, greetingStart)
	}
	connection, err := grpc.NewClient("unix:"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	return &releasedHost{t: t, connection: connection}
}

// servedDescriptor asks the plugin, since go-plugin serves gRPC's reflection.
func (h *releasedHost) servedDescriptor() protoreflect.FileDescriptor {
	stream, err := reflection.NewServerReflectionClient(h.connection).ServerReflectionInfo(h.t.Context())
	must(h.t, err)
	request := &reflection.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: string(serviceName)}
	must(h.t, stream.Send(&reflection.ServerReflectionRequest{MessageRequest: request}))
	response, err := stream.Recv()
	must(h.t, err)
	files := response.GetFileDescriptorResponse().GetFileDescriptorProto()
	if len(files) == 0 {
		h.t.Fatalf("the plugin does not serve %s", serviceName)
	}
	var file descriptorpb.FileDescriptorProto
	must(h.t, proto.Unmarshal(files[0], &file))
	descriptor, err := protodesc.FileOptions{AllowUnresolvable: true}.New(&file, nil)
	must(h.t, err)
	return descriptor
}

func (h *releasedHost) call(t *testing.T, name protoreflect.Name, request ...fields) parts {
	t.Helper()
	method := h.service.Methods().ByName(name)
	kind := &grpc.StreamDesc{ClientStreams: method.IsStreamingClient(), ServerStreams: method.IsStreamingServer()}
	stream, err := h.connection.NewStream(t.Context(), kind, fmt.Sprintf("/%s/%s", serviceName, name))
	must(t, err)
	for _, part := range request {
		must(t, stream.SendMsg(part.message(method.Input())))
	}
	must(t, stream.CloseSend())
	response, err := receive(stream.RecvMsg, method.Output())
	must(t, err)
	return response
}

// fields gives a message's values by name: a string for bytes, a bool, a []string or a []fields.
type fields map[protoreflect.Name]any

func (f fields) message(descriptor protoreflect.MessageDescriptor) *dynamicpb.Message {
	message := dynamicpb.NewMessage(descriptor)
	for name, value := range f {
		field := descriptor.Fields().ByName(name)
		switch value := value.(type) {
		case string:
			message.Set(field, protoreflect.ValueOfBytes([]byte(value)))
		case []string:
			for _, item := range value {
				message.Mutable(field).List().Append(protoreflect.ValueOfBytes([]byte(item)))
			}
		case []fields:
			for _, item := range value {
				message.Mutable(field).List().Append(protoreflect.ValueOfMessage(item.message(field.Message())))
			}
		default:
			message.Set(field, protoreflect.ValueOf(value))
		}
	}
	return message
}

// parts is one message as it was streamed. Its methods join a field over the parts.
type parts []protoreflect.Message

func receive(next func(any) error, descriptor protoreflect.MessageDescriptor) (received parts, err error) {
	for {
		part := dynamicpb.NewMessage(descriptor)
		if err := next(part); errors.Is(err, io.EOF) {
			return received, nil
		} else if err != nil {
			return nil, err
		}
		received = append(received, part)
	}
}

func (p parts) values(name protoreflect.Name) (values []protoreflect.Value) {
	for _, part := range p {
		field := part.Descriptor().Fields().ByName(name)
		if !field.IsList() {
			values = append(values, part.Get(field))
			continue
		}
		for i := range part.Get(field).List().Len() {
			values = append(values, part.Get(field).List().Get(i))
		}
	}
	return values
}

func (p parts) texts(name protoreflect.Name) (texts []string) {
	for _, value := range p.values(name) {
		texts = append(texts, string(value.Bytes()))
	}
	return texts
}

func (p parts) text(name protoreflect.Name) string { return strings.Join(p.texts(name), "") }

// checkCompile uses every field of the protocol on szplugin.
func checkCompile(t *testing.T, host *releasedHost) {
	if host.call(t, "Identify", fields{}).text("identity") == "" {
		t.Error("Identify gave no identity")
	}
	if host.call(t, "Compile", fields{"module": "not a module"}).text("error") == "" {
		t.Error("Compile gave no error for a damaged module")
	}
	module := string(read(t, "testdata/module.ll"))
	response := host.call(t, "Compile",
		fields{"name": "module.ll", "args": []string{"-skip-unimplemented"}, "module": module[:20], "sections": true},
		fields{"triple": "i686-unknown-linux-gnu", "args": []string{"-szstats"}, "module": module[20:]})
	object, err := elf.NewFile(bytes.NewReader([]byte(response.text("object"))))
	if err != nil {
		t.Fatalf("Compile gave no object: %v, and the error %q", err, response.text("error"))
	}
	if object.Machine != elf.EM_386 || object.Section(".text.answer") == nil {
		t.Errorf("Compile ignored triple or sections: the object is for %v", object.Machine)
	}
	if response.text("diagnostics") == "" {
		t.Error("Compile gave no diagnostics for -szstats")
	}
	var skipped parts
	for _, value := range response.values("skipped") {
		skipped = append(skipped, value.Message())
	}
	if !slices.Equal(skipped.texts("symbol"), []string{"refused"}) || skipped.text("reason") == "" {
		t.Errorf("Compile skipped %q because of %q, want refused", skipped.texts("symbol"), skipped.text("reason"))
	}
}
