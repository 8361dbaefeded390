package runner

// A hybrid that is installed in the user's tree keeps other runs out, and stays there if every process of
// ours is killed. So where the system allows, a keeper has a mount namespace of its own, and mounts the
// hybrids over the binaries. No other process sees them, and they end with the keeper.
//
// Tests such as `make check` also write files in the tree. For several of those to run at once, each
// keeper mounts an overlay on it, which takes the writes of one run.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// A View says how a run sees the tree of the user's own build. The zero value is the tree itself.
type View struct {
	// Mounts is set if the hybrids are mounted over the binaries, which the test then cannot replace.
	Mounts bool
	// Overlays are the directories in which what the test writes is private, and is dropped after the run.
	Overlays []string
	// Shared is a directory that must not be part of an overlay, though it may be in one of those.
	Shared string
}

func (v View) isPrivate() bool { return v.Mounts || v.Overlays != nil }

// Try fails if this system does not allow the view. Containers often don't.
func (v View) Try(ctx context.Context, scratch string) error {
	r, err := Start(Test{Command: "true", Places: Places{}, View: v}, scratch)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = r.Run(ctx, scratch, Options{})
	return err
}

// addNamespaces prepares the start of a keeper. Other users than root may mount only in a user namespace.
func addNamespaces(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags = syscall.CLONE_NEWNS
	user, group := os.Geteuid(), os.Getegid()
	if user == 0 {
		return
	}
	attributes.Cloneflags |= syscall.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}
}

// mounts are those of one run.
type mounts struct {
	// dir holds the overlay's writes, and the files that are mounted.
	dir     string
	tree    string
	targets []string
}

// enterTree gives the keeper a run's view of the tree, with the bundle in it. The caller must call leave, even
// after an error.
func (r request) enterTree() (leave func() error, err error) {
	if !r.View.isPrivate() {
		unlock := lock(".")
		return func() error {
			defer unlock()
			return r.Places.restore()
		}, r.Places.Install(r.Executable)
	}
	m := &mounts{dir: filepath.Join(filepath.Dir(r.Tmp), "view")}
	if err := m.begin(); err != nil {
		return m.undo, err
	}
	for _, dir := range r.View.Overlays {
		if err := m.overlay(dir, r.View.Shared); err != nil {
			return m.undo, err
		}
	}
	if r.View.Mounts {
		return m.undo, m.mountBundle(r.Executable, r.Places)
	}
	return m.undo, r.Places.Install(r.Executable)
}

func (m *mounts) begin() (err error) {
	m.tree, err = unix.Getwd()
	if err != nil {
		return err
	}
	// The test must not inherit the keeper's rights, nor the rest of the system its mounts.
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("cannot mount: %w", err)
	}
	return os.Mkdir(m.dir, 0o700)
}

func (m *mounts) add(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("cannot mount on %s: %w", target, err)
	}
	m.targets = append(m.targets, target)
	return nil
}

func (m *mounts) overlay(lower, shared string) error {
	own := filepath.Join(m.dir, fmt.Sprint(len(m.targets)))
	// Descriptors name the directories, since a path may hold a comma, and the overlay may hide it.
	var names []string
	for _, path := range []string{lower, filepath.Join(own, "upper"), filepath.Join(own, "work"), shared} {
		if err := os.MkdirAll(path, 0o777); err != nil {
			return err
		}
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = dir.Close() }()
		names = append(names, fmt.Sprint("/proc/self/fd/", dir.Fd()))
	}
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr", names[0], names[1], names[2])
	if err := m.add("overlay", lower, "overlay", 0, options); err != nil {
		return err
	}
	if err := m.add(names[3], shared, "", unix.MS_BIND, ""); err != nil {
		return err
	}
	return os.Chdir(m.tree)
}

func (m *mounts) mountBundle(bundle string, places Places) error {
	for file, paths := range places {
		standIns := standIns{binary: filepath.Join(bundle, file)}
		for _, path := range paths {
			original, err := os.Stat(path)
			if err != nil {
				return err
			}
			standIn := filepath.Join(m.dir, fmt.Sprint(len(m.targets)))
			if err := standIns.make(original, standIn); err != nil {
				return err
			}
			if err := m.add(standIn, path, "", unix.MS_BIND, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *mounts) undo() (err error) {
	for _, target := range slices.Backward(m.targets) {
		// A mount ends by itself if its target is removed outside the namespace.
		if problem := unix.Unmount(target, unix.MNT_DETACH); !okOrMissing(problem) && !errors.Is(problem, unix.EINVAL) {
			err = errors.Join(err, fmt.Errorf("cannot unmount %s: %w", target, problem))
		}
	}
	err = errors.Join(err, os.Chdir(m.tree))
	RemoveTree(m.dir)
	return err
}
