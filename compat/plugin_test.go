// A plugin that knows only the released protocol, as one in another language would. It has none of
// go-plugin's optional services, and no call that a later release adds. It is this test's own executable,
// started under another name.

package compat_test

import (
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	releasedPluginName = "released-plugin"
	descriptorVariable = "RELEASED_DESCRIPTOR"
)

func checkReleasedPlugin(t *testing.T, r release, p product) {
	self, err := os.Executable()
	must(t, err)
	plugin := filepath.Join(t.TempDir(), releasedPluginName)
	must(t, os.Symlink(self, plugin))
	params := scriptParams(t, p, "PLUGIN="+plugin, descriptorVariable+"="+r.path(descriptorFile))
	params.Files = []string{"testdata/plugin.txtar"}
	testscript.Run(t, params)
}

// releasedPluginMain serves until the host kills it.
func releasedPluginMain() { log.Fatal(serveReleasedPlugin()) }

func serveReleasedPlugin() error {
	versions := strings.Split(os.Getenv("PLUGIN_PROTOCOL_VERSIONS"), ",")
	dir := os.Getenv("PLUGIN_UNIX_SOCKET_DIR")
	if os.Getenv(cookieName) != cookieValue || !slices.Contains(versions, protocolVersion) || dir == "" {
		return errors.New("the host did not set the released handshake's variables")
	}
	file, err := loadDescriptor(os.Getenv(descriptorVariable))
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		return err
	}
	methods := file.Services().ByName(serviceName.Name()).Methods()
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		called, _ := grpc.MethodFromServerStream(stream)
		method := methods.ByName(protoreflect.Name(path.Base(called)))
		if method == nil || path.Dir(called) != "/"+string(serviceName) {
			return status.Error(codes.Unimplemented, called)
		}
		return serveCall(stream, method)
	}))
	if _, err := fmt.Fprintf(os.Stdout, "%s%s|grpc\n", greetingStart, listener.Addr()); err != nil {
		return err
	}
	return server.Serve(listener)
}

func serveCall(stream grpc.ServerStream, method protoreflect.MethodDescriptor) error {
	request, err := receive(stream.RecvMsg, method.Input())
	if err != nil {
		return err
	}
	var response []fields
	switch {
	case method.Name() == "Compile":
		response = compileWithLLC(request)
	case slices.Contains(request.texts("args"), "-refuse-arguments"):
		response = []fields{{"error": "these arguments are refused"}}
	default:
		response = []fields{{"identity": "released"}}
	}
	for _, part := range response {
		if err := stream.SendMsg(part.message(method.Output())); err != nil {
			return err
		}
	}
	return nil
}

// compileWithLLC answers in several parts, and gives what it was asked as its diagnostics.
func compileWithLLC(request parts) []fields {
	args := request.texts("args")
	if slices.Contains(args, "-refuse-module") {
		return []fields{{"error": "this module "}, {"error": "is refused"}}
	}
	sections := slices.ContainsFunc(request.values("sections"), protoreflect.Value.Bool)
	cmd := exec.Command("llc-19", "-filetype=obj", "-relocation-model=pic",
		fmt.Sprint("-function-sections=", sections), fmt.Sprint("-data-sections=", sections))
	cmd.Stdin = strings.NewReader(request.text("module"))
	object, err := cmd.Output()
	if err != nil {
		return []fields{{"error": "llc-19: " + err.Error()}}
	}
	asked := fmt.Sprintf("asked for %s with %q, sections %t\n", request.text("name"), args, sections)
	response := []fields{{"object": string(object[:100]), "diagnostics": asked}, {"object": string(object[100:])}}
	if slices.Contains(args, "-skip") {
		response = append(response, fields{"skipped": []fields{{"symbol": "answer", "reason": "told to skip"}}})
	}
	return response
}
