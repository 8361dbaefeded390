package plugin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"

	"example.com/sz/plugin/internal/wire"
)

// The test binary plays the plugin, and for the tests that kill one, the host too.
func TestMain(m *testing.M) {
	role := os.Getenv("PLUGIN_TEST_ROLE")
	if role != "" {
		signal.Reset(syscall.SIGTERM) // which the main function of rules_go catches
	}
	switch role {
	case "plugin":
		Serve(&fake{met: make(chan struct{})})
	case "future plugin":
		handshake.ProtocolVersion++
		Serve(&fake{})
	case "bare plugin":
		err := serveBare()
		fmt.Fprintln(os.Stderr, err)
	case "host":
		err := playHost(os.Args[1], os.Args[2:])
		fmt.Println(err)
	default:
		os.Exit(m.Run())
	}
}

// serveBare does only what docs/reference/plugin-protocol.md asks of a plugin in another language.
func serveBare() error {
	socket := filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	rpc := grpc.NewServer()
	wire.RegisterBackendServer(rpc, &server{backend: &fake{}})
	fmt.Printf("1|1|unix|%s|grpc\n", socket)
	return rpc.Serve(listener)
}

// playHost starts a plugin, and has it compile once with the given arguments.
func playHost(path string, args []string) error {
	client, err := Start(context.Background(), path, Options{Timeout: time.Hour})
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Compile(context.Background(), &Request{Args: args})
	return err
}

// fake is a backend that behaves as its first argument says. By default its object is its process id.
type fake struct{ met chan struct{} }

func (*fake) Identity(_ context.Context, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	wrapped, err := os.ReadFile(args[0])
	return string(wrapped), err
}

func (*fake) LLVMVersion(context.Context, []string) (int, error) { return 17, nil }

func (f *fake) Compile(ctx context.Context, req *Request) (*Result, error) {
	switch req.Args[0] {
	case "echo":
		return &Result{
			Object:      req.Module,
			Diagnostics: fmt.Sprintln(req.Name, req.Args, req.Sections),
			Skipped:     []Skipped{{"f\xff", "inline asm"}, {"g", "too wide"}},
		}, nil
	case "refuse":
		return nil, errors.New(string(req.Module))
	case "nothing":
		return &Result{}, nil
	case "nil":
		return nil, nil
	case "shout": // past any redirection, as a library in C would
		for _, descriptor := range []int{syscall.Stdout, syscall.Stderr} {
			_, _ = syscall.Write(descriptor, []byte(strings.Repeat("x", 200<<10)+"\n"))
		}
		fmt.Println("last words")
	case "meet": // returns only when a second call is under way
		select {
		case f.met <- struct{}{}:
		case <-f.met:
		}
	case "panic":
		panic("out of registers")
	case "die":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "freeze":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		time.Sleep(time.Hour)
	case "wait":
		<-ctx.Done()
	case "llc":
		return LLC(req.Args[1]).Compile(ctx, req)
	case "wrap":
		return nil, playHost(req.Args[1], req.Args[2:])
	}
	return &Result{Object: []byte(strconv.Itoa(os.Getpid()))}, nil
}
