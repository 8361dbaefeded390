package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/build/toolpath"
	"example.com/sz/plugin/internal/wire"
)

const (
	startTimeout = 15 * time.Second
	// exitGrace is how long a plugin may take to end once it has been asked to, or has disconnected.
	exitGrace = time.Second
)

// Options says how to run a plugin. The zero value suits most.
type Options struct {
	// Timeout is how long the plugin may take to start or to answer a call, before it counts as
	// hung and is killed. Zero means 15 seconds to start, and for a call a minute and another for
	// each MiB of the module.
	Timeout time.Duration
	// Output receives what the plugin prints. If it is nil, the last of the output goes into the
	// error when the plugin fails, and [Client.TakeOutput] returns the rest.
	Output io.Writer
}

// Client is a running plugin, as a [Backend]. Once the plugin has crashed or hung, all calls fail.
type Client struct {
	process *process
	host    *goplugin.Client
	remote  wire.BackendClient
	// timeout is that of the Options, so zero means the default.
	timeout time.Duration
	// fingerprint identifies the plugin's file and libraries, as they were when it started.
	fingerprint string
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
		process: newProcess(path, opts.Output),
		timeout: opts.Timeout,
	}
	c.host = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          goplugin.PluginSet{serviceName: service{}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		RunnerFunc:       c.process.prepare,
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: socketRoot()},
		StartTimeout:     limit + time.Minute, // connectWithin times out first, and also covers connecting
		SyncStdout:       c.process.output,
		SyncStderr:       c.process.output,
		Logger:           hclog.NewNullLogger(),
	})

	if err := c.connectWithin(ctx, limit); err != nil {
		c.Close()
		cause := c.process.explainStartError(err)
		return nil, fmt.Errorf("plugin %s did not start: %w%s", path, cause, c.process.output.tail())
	}
	files := fingerprint.NewSet("")
	files.AddFile(path)
	files.AddProcess(c.process.cmd.Process.Pid)
	c.fingerprint = files.Sum()
	return c, nil
}

// connectWithin runs connect under a time limit. go-plugin takes no context, so the way to interrupt
// it is to kill the plugin.
func (c *Client) connectWithin(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, hungError("handshake", limit))
	defer cancel()
	cancelKill := context.AfterFunc(ctx, func() { c.process.kill(context.Cause(ctx)) })
	err := c.connect()
	inTime := cancelKill()
	if !inTime {
		return context.Cause(ctx)
	}
	return err
}

func hungError(awaited string, limit time.Duration) error {
	return fmt.Errorf("hung: no %s within %v (if it is only slow, raise -plugin-timeout)", awaited, limit)
}

// connect starts the process, reads its handshake and dials it.
func (c *Client) connect() error {
	protocol, err := c.host.Client()
	if err != nil {
		return err
	}
	// gRPC dials lazily, so ping the plugin. Any answer will do, even an error, since a plugin need
	// not have the health service.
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

// endedError is the error of a call to a plugin that has crashed, hung or been closed.
type endedError struct {
	error
	client *Client
}

func (e endedError) Unwrap() error { return e.error }

// EndedClient tells Bazel's worker which of its plugins to replace.
func (e endedError) EndedClient() *Client { return e.client }

// Ended reports whether the plugin has crashed, hung or been closed, so that only a new one can serve.
func (c *Client) Ended() bool { return c.process.killed.Err() != nil }

// TakeOutput returns what the plugin has printed, up to a MiB, that has been in no error and no
// earlier answer. With [Options.Output] there is nothing.
func (c *Client) TakeOutput() string { return c.process.output.take() }

// Identity implements [Backend]. It covers the plugin's files as well as the plugin's own answer.
func (c *Client) Identity(ctx context.Context, args []string) (string, error) {
	response, err := c.identify(ctx, args)
	if err != nil {
		return "", err
	}
	return c.fingerprint + "\n" + string(response.Identity), nil
}

// LLVMVersion implements [LLVMReader].
func (c *Client) LLVMVersion(ctx context.Context, args []string) (int, error) {
	response, err := c.identify(ctx, args)
	if err != nil {
		return 0, err
	}
	return cmp.Or(int(response.LlvmVersion), llvm.VersionIn(string(response.Identity))), nil
}

func (c *Client) identify(ctx context.Context, args []string) (response *wire.IdentifyResponse, err error) {
	err = c.call(ctx, 0, func(ctx context.Context) (err error) {
		response, err = c.remote.Identify(ctx, &wire.IdentifyRequest{Args: encodeArgs(args)})
		return err
	})
	if err == nil && len(response.Error) > 0 {
		err = fmt.Errorf("plugin %s: %s", c.process.path, response.Error)
	}
	return response, err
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
		err = sendAll(stream.Send, requestParts(req))
		if err != nil && !errors.Is(err, io.EOF) {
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
	if err != nil {
		return nil, err
	}
	if len(result.Object) == 0 {
		return nil, fmt.Errorf("plugin %s answered with neither an object nor an error", c.process.path)
	}
	return result, nil
}

// call runs one exchange with the plugin, and kills the plugin if that exceeds the time limit.
func (c *Client) call(ctx context.Context, moduleSize int, exchange func(context.Context) error) error {
	mebibytes := moduleSize >> 20
	limit := cmp.Or(c.timeout, time.Duration(1+mebibytes)*time.Minute)
	timer := time.AfterFunc(limit, func() { c.process.kill(hungError("answer", limit)) })
	defer timer.Stop()

	callCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(c.process.ended, cancel)
	defer stopWatching()

	err := exchange(callCtx)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err = c.explainCallError(err)
	if c.Ended() {
		return endedError{error: err, client: c}
	}
	return err
}

// explainCallError replaces gRPC's error with its cause, such as a crash, if that is known.
func (c *Client) explainCallError(err error) error {
	p := c.process
	if c.closed.Load() {
		return fmt.Errorf("plugin %s %w", p.path, errClosed)
	}
	// A lost connection shows before the process has been reaped, so wait a little for the latter.
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		select {
		case <-p.ended.Done():
			return fmt.Errorf("plugin %s %w%s", p.path, context.Cause(p.ended), p.output.tail())
		case <-time.After(exitGrace):
		}
	}
	return fmt.Errorf("plugin %s: %w%s", p.path, err, p.output.tail())
}
