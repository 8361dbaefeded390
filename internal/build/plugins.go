package build

import (
	"context"
	"errors"
	"sync"

	"example.com/sz/plugin"
)

// Plugins starts each plugin once, however many sides or builds use it. It is safe for concurrent use.
type Plugins struct {
	mu      sync.Mutex
	running map[string]*plugin.Client
}

func (p *Plugins) start(ctx context.Context, name string, options plugin.Options) (plugin.Backend, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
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
	for _, client := range p.running {
		client.Close()
	}
	clear(p.running)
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
