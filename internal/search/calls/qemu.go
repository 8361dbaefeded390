package calls

// gdb cannot attach to a program under qemu. qemu has a stub for gdb's remote protocol, but only if it is told so at
// the start, and it then waits for a debugger. Nobody knows yet which of the test's processes will make the call. So
// each gets a stub, and we stand in for gdb: we let it run, and pass its signals on. The connection to the one that
// reaches the counter's trap is then relayed to gdb.

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

func isQEMU(word string) bool { return strings.HasPrefix(filepath.Base(word), "qemu-") }

// stubs are those of one run of the test. The nil value has none.
type stubs struct {
	// dir has a socket for each process, named by its id, and the one for gdb.
	dir      string
	debugger *net.UnixListener
	// sysroot is where qemu finds the target's libraries.
	sysroot string
	// isCounters reports whether a trap is now the counter's, and not the program's own.
	isCounters func() bool
	// traps holds, by process, the channel that gets its connection at that trap. It is closed if there is none.
	traps map[string]chan net.Conn
	held  net.Conn
}

func newStubs(isCounters func() bool) (*stubs, error) {
	dir, err := os.MkdirTemp("", "sz") // a socket's path must be short
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &stubs{dir: dir, isCounters: isCounters, traps: map[string]chan net.Conn{}}
	s.debugger, err = net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "gdb")})
	if err != nil {
		runner.RemoveTree(dir)
	}
	return s, err
}

// runner returns the user's, with a stub for each process.
func (s *stubs) runner(own []string) []string {
	s.sysroot = os.Getenv("QEMU_LD_PREFIX")
	options := own[slices.IndexFunc(own, isQEMU)+1:]
	if i := slices.Index(options, "-L"); i >= 0 && i+1 < len(options) {
		s.sysroot = options[i+1]
	}
	qemu := shell.Join(own[:len(own)-len(options)]...)
	start := fmt.Sprintf(`exec %s -g %s/$$ "$@"`, qemu, shell.Join(s.dir))
	return append([]string{"/bin/sh", "-c", start, "sh"}, options...)
}

// startWaiting lets the processes run that wait for a debugger.
func (s *stubs) startWaiting() {
	if s == nil {
		return
	}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		conn, err := net.Dial("unix", path)
		if err != nil { // it does not listen yet
			continue
		}
		_ = os.Remove(path)
		trap := make(chan net.Conn, 1)
		s.traps[entry.Name()] = trap
		go func() {
			if s.runToTrap(conn) {
				trap <- conn
			} else {
				_ = conn.Close()
			}
			close(trap)
		}()
	}
}

// runToTrap reports whether a process gets to the counter's. A packet reads $TEXT#SUM, and is answered with +.
func (s *stubs) runToTrap(conn net.Conn) bool {
	const sigtrap = "05"
	replies := bufio.NewReader(conn)
	command := "c"
	for {
		var sum byte
		for _, char := range []byte(command) {
			sum += char
		}
		_, sendErr := fmt.Fprintf(conn, "$%s#%02x", command, sum)
		_, startErr := replies.ReadString('$')
		reply, endErr := replies.ReadString('#')
		_, sumErr := replies.Discard(2)
		_, answerErr := io.WriteString(conn, "+")
		isStop := len(reply) > len("S05") && (reply[0] == 'S' || reply[0] == 'T')
		if errors.Join(sendErr, startErr, endErr, sumErr, answerErr) != nil || !isStop {
			return false
		}
		signal := reply[1:3]
		if signal == sigtrap && s.isCounters() {
			return true
		}
		command = "C" + signal
	}
}

// await waits until a process that has been released is at the trap.
func (s *stubs) await(process string) error {
	if trap, ok := s.traps[process]; ok {
		s.held = <-trap
	}
	if s.held == nil {
		return errors.New("the call is made in the child of a fork, for which qemu has no stub")
	}
	return nil
}

// attachment returns gdb's commands.
func (s *stubs) attachment(executable string) string {
	commands := fmt.Sprintf("file %s\ntarget remote %s", shell.Join(executable), s.debugger.Addr())
	if s.sysroot != "" {
		return "set sysroot " + s.sysroot + "\n" + commands
	}
	return commands
}

// relay joins gdb to the process that is held, until either goes.
func (s *stubs) relay() error {
	if err := s.debugger.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	gdb, err := s.debugger.Accept()
	if err != nil {
		return fmt.Errorf("gdb has not attached: %w", err)
	}
	go func() {
		_, _ = io.Copy(gdb, s.held)
		_ = gdb.Close()
	}()
	_, _ = io.Copy(s.held, gdb) // a hang-up is the ordinary end
	return nil
}

func (s *stubs) close() {
	if s != nil {
		_ = s.debugger.Close()
		runner.RemoveTree(s.dir)
	}
}
