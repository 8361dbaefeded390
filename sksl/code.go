package sksl

import (
	"errors"
	"sync"

	"example.com/sz/jit"
	"example.com/sz/sksl/internal/codegen"
	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/spmd"
)

// maxCachedCode is how many variants of its code an Effect or a Pipeline keeps, apart from those that are running.
const maxCachedCode = 64

// code is a Unit as machine code.
type code struct {
	unit      *codegen.Unit
	signature codegen.Signature // for Call
	program   *jit.Program
	entries   []func(*raster.Frame) error
	users     int
}

func module(unit *codegen.Unit) *jit.Module {
	return spmd.Emit(unit.Name, unit.Entries, spmd.Options{Lanes: unit.Lanes, Host: serve})
}

func load(unit *codegen.Unit) (*code, error) {
	program, err := module(unit).Compile()
	if err != nil {
		return nil, err
	}
	c := &code{unit: unit, program: program}
	for _, f := range unit.Entries {
		entry, err := jit.Func[func(*raster.Frame) error](program, f.Name)
		if err != nil {
			return nil, errors.Join(err, program.Close())
		}
		c.entries = append(c.entries, entry)
	}
	return c, nil
}

// A codeCache holds code by the key of its scene. Its zero value is ready.
type codeCache struct {
	mu     sync.Mutex
	byKey  map[string]*code
	closed bool
}

// use calls run with the code for a key, which stays loaded until that returns.
func (c *codeCache) use(key []byte, compile func() (*code, error), run func(*code) error) (err error) {
	found, err := c.acquire(key, compile)
	if err != nil {
		return err
	}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		found.users--
		if failure := c.trim(); err == nil {
			err = failure
		}
	}()
	return run(found)
}

func (c *codeCache) acquire(key []byte, compile func() (*code, error)) (*code, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, ErrClosed
	}
	found, ok := c.byKey[string(key)]
	if !ok {
		var err error
		found, err = compile()
		if err != nil {
			return nil, err
		}
		if c.byKey == nil {
			c.byKey = map[string]*code{}
		}
		c.byKey[string(key)] = found
	}
	found.users++
	return found, nil
}

// trim frees idle code, chosen at random, until there is no more than may be kept.
func (c *codeCache) trim() (err error) {
	for key, idle := range c.byKey {
		if !c.closed && len(c.byKey) <= maxCachedCode {
			break
		}
		if idle.users == 0 {
			delete(c.byKey, key)
			err = errors.Join(err, idle.program.Close())
		}
	}
	return err
}

func (c *codeCache) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	return c.trim()
}
