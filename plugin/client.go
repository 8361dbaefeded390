package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/sz/internal/build/toolpath"
	"example.com/sz/plugin/internal/wire"
)

const (
	startTimeout = 15 * time.Second
	// exitGrace is how long a plugin may take to end once it has been asked to, or has hung up.
	exitGrace = time.Second
)

// Options says how to run a plugin. The zero value suits most.
type Options struct {
	// Timeout is how long the plugin may take to start or to answer a call, before it counts as
	// hung and is killed. Zero means 15 seconds to start, and for a call a minute and another for
	// each MiB of the module.
	Timeout time.Duration
	// Output receives what the plugin prints. If it is nil, the end of that goes into the error
	// when the plugin fails.
	Output io.Writer
}

// Client is a running plugin, as a [Backend]. Once the plugin has crashed or hung, all calls fail.
type Client struct {
	process     *process
	host        *goplugin.Client
	remote      wire.BackendClient
	timeout     time.Duration
	fingerprint func() (string, error)
	closed      atomic.Bool
}

// Start starts a plugin. A name with a slash is a path; any other, such as "szplugin", is looked for
// beside the running executable and then on PATH. The context covers only the start: the plugin runs
// until [Client.Close], or until this process ends in whatever way.
func Start(ctx context.Context, name string, opts Options) (*Client, error) {
	path, err := toolpath.Plugin(name)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(opts.Timeout, startTimeout)
	c := &Client{
		process:     newProcess(path, opts.Output),
		timeout:     opts.Timeout,
		fingerprint: sync.OnceValues(func() (string, error) { return fingerprint(path) }),
	}
	c.host = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          goplugin.PluginSet{serviceName: service{}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		RunnerFunc:       c.process.prepare,
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: socketRoot()},
		StartTimeout:     limit + time.Minute, // ours comes first, and also covers connecting
		SyncStdout:       c.process.output,
		SyncStderr:       c.process.output,
		Logger:           hclog.NewNullLogger(),
	})

	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("hung: no handshake within %v (if it is only slow, raise -plugin-timeout)", limit))
	defer cancel()
	keep := context.AfterFunc(ctx, func() { c.process.kill(context.Cause(ctx)) })
	err = c.connect()
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("plugin %s did not start: %w%s", path, c.process.startError(err), c.process.output.tail())
	}
	return c, nil
}

func (c *Client) connect() error {
	protocol, err := c.host.Client()
	if err != nil {
		return err
	}
	// gRPC dials lazily. Any answer will do, since a plugin need not have the health service.
	if err := protocol.Ping(); status.Code(err) == codes.Unavailable {
		return fmt.Errorf("it does not answer at the address that it gave: %w", err)
	}
	remote, err := protocol.Dispense(serviceName)
	if err != nil {
		return err
	}
	c.remote = remote.(wire.BackendClient)
	return nil
}

// Close ends the plugin with all that it started, and removes its temporary files.
func (c *Client) Close() {
	c.closed.Store(true)
	// go-plugin would wait for ever on a plugin that does not answer the request to shut down.
	timer := time.AfterFunc(exitGrace, func() { c.process.kill(errClosed) })
	defer timer.Stop()
	c.host.Kill()
	c.process.kill(errClosed)
}

// endedError is that of a call to a plugin that has crashed, hung or been closed.
type endedError struct {
	error
	client *Client
}

func (e endedError) Unwrap() error { return e.error }

// EndedClient tells Bazel's worker which of its plugins to replace.
func (e endedError) EndedClient() *Client { return e.client }

// Identity implements [Backend]. It covers the plugin's file as well as the plugin's own answer.
func (c *Client) Identity(ctx context.Context, args []string) (string, error) {
	var response *wire.IdentifyResponse
	err := c.call(ctx, 0, func(ctx context.Context) (err error) {
		response, err = c.remote.Identify(ctx, &wire.IdentifyRequest{Args: encodeArgs(args)})
		return err
	})
	if err != nil {
		return "", err
	}
	if len(response.Error) > 0 {
		return "", fmt.Errorf("plugin %s: %s", c.process.path, response.Error)
	}
	program, err := c.fingerprint()
	if err != nil {
		return "", err
	}
	return program + "\n" + string(response.Identity), nil
}

// Compile implements [Backend].
func (c *Client) Compile(ctx context.Context, req *Request) (*Result, error) {
	var parts []*wire.CompileResponse
	err := c.call(ctx, len(req.Module), func(ctx context.Context) error {
		stream, err := c.remote.Compile(ctx)
		if err != nil {
			return err
		}
		// EOF means that the plugin has ended the call, and Recv tells why.
		if err := sendAll(stream.Send, requestParts(req)); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := stream.CloseSend(); err != nil {
			return err
		}
		parts, err = receiveAll(stream.Recv)
		return err
	})
	if err != nil {
		return nil, err
	}
	result, err := joinResponse(parts)
	if err == nil && len(result.Object) == 0 {
		return nil, fmt.Errorf("plugin %s answered with neither an object nor an error", c.process.path)
	}
	return result, err
}

// call runs one exchange under the time limit.
func (c *Client) call(ctx context.Context, moduleSize int, exchange func(context.Context) error) error {
	limit := cmp.Or(c.timeout, time.Minute*time.Duration(1+moduleSize>>20))
	timer := time.AfterFunc(limit, func() {
		c.process.kill(fmt.Errorf("hung: no answer within %v (if it is only slow, raise -plugin-timeout)", limit))
	})
	defer timer.Stop()

	callCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.process.ended, cancel)()
	err := exchange(callCtx)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err = c.explain(err)
	if c.process.killed.Err() != nil {
		return endedError{err, c}
	}
	return err
}

// explain turns gRPC's account of a failure into its cause.
func (c *Client) explain(err error) error {
	if c.closed.Load() {
		return fmt.Errorf("plugin %s %w", c.process.path, errClosed)
	}
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		select {
		case <-c.process.ended.Done():
			return fmt.Errorf("plugin %s %w%s", c.process.path, context.Cause(c.process.ended), c.process.output.tail())
		case <-time.After(exitGrace):
		}
	}
	return fmt.Errorf("plugin %s: %w%s", c.process.path, err, c.process.output.tail())
}
