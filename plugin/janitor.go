package plugin

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// janitorScript ignores the signals that end the host. It reads the plugin's process group from its
// standard input, and waits for the end of that input. Then it kills the group, if it was given one,
// and removes the directory $1.
const janitorScript = `trap '' HUP INT TERM
read -r group && { read -r _; kill -s KILL -- "-$group"; }
command -p rm -rf -- "$1"`

// janitor is a shell that cleans up after a plugin, even if the host is killed. See process.go.
type janitor struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
	once  sync.Once
}

// startJanitor starts a janitor for a plugin's directory. It gets a process group of its own, so that
// a signal to the host's group does not reach it.
func startJanitor(dir string) (*janitor, error) {
	cmd := exec.Command("/bin/sh", "-c", janitorScript, "janitor", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &janitor{cmd: cmd, stdin: stdin}, nil
}

// watch tells the janitor which process group to kill.
func (j *janitor) watch(group int) {
	fmt.Fprintln(j.stdin, group)
}

// cleanUp has the janitor do its work, and waits until it has. It may be called more than once.
func (j *janitor) cleanUp() {
	j.once.Do(func() {
		_ = j.stdin.Close()
		_ = j.cmd.Wait()
	})
}
