package build

import (
	"context"
	"errors"
	"strings"
	"sync"

	"example.com/sz/internal/support/progress"
	"example.com/sz/plugin"
)

// Plugins starts each plugin once, however many sides or builds use it. It is safe for concurrent use.
type Plugins struct {
	mu      sync.Mutex
	running map[string]*plugin.Client
	// events are those of the build that last asked for a plugin. They get what is printed after the last call.
	events progress.Sink
}

func (p *Plugins) start(
	ctx context.Context, name string, options plugin.Options, events progress.Sink,
) (plugin.Backend, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = events
	if client := p.running[name]; client != nil {
		return client, nil
	}
	client, err := plugin.Start(ctx, name, options)
	if err != nil {
		return nil, err
	}
	if p.running == nil {
		p.running = map[string]*plugin.Client{}
	}
	p.running[name] = client
	return client, nil
}

// Close stops them all. They start again if they are needed.
func (p *Plugins) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, client := range p.running {
		client.Close()
		noteOutput(p.events, name, client)
	}
	clear(p.running)
}

// noteOutput passes on what a backend has printed, if it is a plugin.
func noteOutput(events progress.Sink, name string, backend plugin.Backend) {
	if client, ok := backend.(*plugin.Client); ok {
		if text := strings.TrimSpace(client.TakeOutput()); text != "" {
			events.Notef("plugin %s printed:\n%s", strings.TrimPrefix(name, pluginPrefix), text)
		}
	}
}

// DropEnded reports whether an error is that of a plugin that has ended, and if so forgets the plugin.
func (p *Plugins) DropEnded(err error) bool {
	var ended interface{ EndedClient() *plugin.Client }
	if !errors.As(err, &ended) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, client := range p.running {
		if client == ended.EndedClient() {
			client.Close()
			delete(p.running, name)
		}
	}
	return true
}
