package manifest

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/support/progress"
)

// Store is the directory that keeps Debian's packages, the modules and the built-in programs' files.
// Unlike the cache's entries they have lasting paths, since printed commands name them.
type Store struct {
	dir    string
	events progress.Sink
}

// OpenStore opens the store in dir. The empty name means the user's own.
func OpenStore(dir string, events progress.Sink) (Store, error) {
	if dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return Store{}, fmt.Errorf("%w; give -store DIR", err)
		}
		dir = filepath.Join(home, "sz-suite")
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return Store{}, fmt.Errorf("cannot use the store: %w; choose another with -store DIR", err)
	}
	return Store{dir: dir, events: events}, nil
}

// write returns the path of a file that holds data. Other processes may be reading it.
func (s Store) write(name string, data []byte) (string, error) {
	path := filepath.Join(s.dir, name)
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, data, 0o666)
}

// Keep stores data under a directory that is named after its hash, and returns the file's path.
func (s Store) Keep(name string, data []byte) (string, error) {
	return s.write(filepath.Join("made", cache.Sum(data)[:12], name), data)
}

//go:embed debian.sh
var debianScript string

// unpack returns the tree of a package, which it downloads if the store lacks it.
func (s Store) unpack(ctx context.Context, d Debian) (string, error) {
	kind, name := "source", d.Source
	if name == "" {
		kind, name = "binary", d.Binary
	}
	// Programs that take one package in different ways must not share its tree.
	dir := filepath.Join(s.dir, "sources")
	tree := strings.ReplaceAll(name, "/", "-") + "-" + cache.Key(kind, d.Prepare)[:8]
	path := filepath.Join(dir, tree)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	s.events.Notef("taking %s from Debian", name)
	cmd := exec.CommandContext(ctx, "bash", "-c", debianScript, "debian.sh", dir, kind, name, tree, d.Prepare)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if messages, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot take %s from Debian, which needs apt with current lists, and dpkg-dev: %w\n%s",
			name, err, bytes.TrimSpace(messages))
	}
	return path, nil
}
