package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/driverargs"
)

// A Compiler is a program that has been found and identified.
type Compiler struct {
	// Command is its path, perhaps after a launcher such as ccache.
	Command []string
	Family  Family
	// Version is clang's major one, and 0 for the other families.
	Version int
	// Banner is its answer to --version.
	Banner string
	// Key changes whenever the program or one of its libraries does. See also [Compilation.SetupKey].
	Key string
	// setups holds a *setupSlot for each set of flags that has been tried.
	setups sync.Map
}

// A Family is the compilers that take the same flags.
type Family uint8

// The families.
const (
	Other Family = iota
	GCC
	Clang
)

// Find returns the program that a command stands for in a language.
func (t *Toolchain) Find(ctx context.Context, language *program.Language, command ...string) (*Compiler, error) {
	identify := sync.OnceValues(func() (*Compiler, error) { return t.identify(ctx, language, command) })
	once, _ := t.compilers.LoadOrStore(fmt.Sprint(gccDrivers.of(language), command), identify)
	return once.(func() (*Compiler, error))()
}

// Tool returns one of LLVM's tools.
func (t *Toolchain) Tool(ctx context.Context, name string) (*Compiler, error) {
	return t.Find(ctx, nil, name)
}

func (t *Toolchain) identify(ctx context.Context, language *program.Language, command []string) (*Compiler, error) {
	cc := &Compiler{Command: slices.Clone(command)}
	files := fingerprint.NewSet("")
	for i, word := range command {
		path, err := t.Path(word, language)
		if err != nil && i == 0 {
			return nil, err
		}
		if err == nil {
			cc.Command[i] = path
		}
		files.AddFile(cc.Command[i])
	}
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// A program without a banner is of no known family.
	banner, _, _ := cc.runWith(ctx, fingerprint.LoaderVariables(scratch), "", nil, []string{"--version"})
	files.AddLoaded(scratch)
	cc.Banner = string(banner)
	switch {
	case bytes.Contains(banner, []byte("clang version")):
		cc.Family = Clang
		cc.Version = llvm.VersionIn(string(banner))
	case bytes.Contains(banner, []byte("Free Software Foundation")):
		cc.Family = GCC
	}
	cc.Key = cache.Key(append([]string{files.Sum(), string(banner)}, cc.Command...)...)
	return cc, ctx.Err()
}

// IsSzcc reports whether a clang is ours, which has only its front end.
func (cc *Compiler) IsSzcc() bool { return strings.Contains(cc.Banner, driverargs.SzccBanner) }

// Path is that of the compiler itself, without a launcher.
func (cc *Compiler) Path() string { return cc.Command[len(cc.Command)-1] }

// Run returns what the program printed on standard output and error. If it fails, the error holds the latter too.
func (cc *Compiler) Run(ctx context.Context, dir string, stdin []byte, args ...string) ([]byte, string, error) {
	return cc.runWith(ctx, nil, dir, stdin, args)
}

// runWith is Run with more variables in the environment.
func (cc *Compiler) runWith(
	ctx context.Context, variables []string, dir string, stdin []byte, args []string,
) ([]byte, string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, cc.Command[0], slices.Concat(cc.Command[1:], args)...)
	cmd.Dir = dir
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &stderr
	cmd.Env = slices.Concat(cmd.Environ(), variables, []string{
		"LANGUAGE=C", // we read some of its messages
		fmt.Sprint("SOURCE_DATE_EPOCH=", sourceDate()),
		"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1", // a launcher's cache does not notice a new cc1
	})
	// gcc's driver would leave its children running. On SIGTERM, each removes its files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	stdout, err := cmd.Output()
	diagnostics := stderr.String()
	if err != nil {
		name := filepath.Base(cc.Command[0])
		return nil, diagnostics, fmt.Errorf("%s: %w\n%s", name, err, strings.TrimSpace(diagnostics))
	}
	return stdout, diagnostics, nil
}
