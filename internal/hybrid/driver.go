package hybrid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/shell"
)

// Driver says how to call the system's linker.
type Driver struct {
	// C and CXX are compiler drivers. CXX is used where the objects need the C++ library.
	C, CXX string
	// Fortran, if there is one, is used where they need libgfortran.
	Fortran string
	// Launcher precedes the compiler, if that needs one.
	Launcher []string
	// Flags follow the objects, and CXXFlags follow those where CXX is used.
	Flags, CXXFlags []string
	// Command, if set, is run by sh in place of a compiler, with {objects}, {output} and {flags} replaced.
	Command string
	// Objects belong to neither side, and are linked as they are after the others.
	Objects []Object
	// IsSandboxed says that the program is, and that the first of Objects is its runtime, which is not.
	IsSandboxed bool
	// Log, if set, receives what a link prints.
	Log *strings.Builder
}

// Object is the contents of an object file, and what messages call it.
type Object struct {
	Name string
	Data []byte
	// Native, if Data is IR for link-time optimisation, is machine code that shows what it needs of a link.
	Native []byte
}

// A linkInput is an object of a hybrid: a file that has been edited, or data that the file describes.
type linkInput struct {
	file *elfedit.File
	data []byte
	// isWhole says that the file was not taken apart, and so has no list of its bodies.
	isWhole bool
}

// Link links objects as they are.
func (d Driver) Link(ctx context.Context, objects []Object, output string) error {
	job, err := newLinkJob(output)
	if err != nil {
		return err
	}
	defer job.cleanUp()
	return d.linkUnedited(ctx, job, objects)
}

func (d Driver) linkUnedited(ctx context.Context, job *linkJob, objects []Object) error {
	n, err := needsOf(objects)
	if err != nil {
		return err
	}
	if d.IsSandboxed {
		objects, err = listObjects(objects)
		if err != nil {
			return err
		}
	}
	if err := job.addObjects(objects...); err != nil {
		return err
	}
	return d.run(ctx, job, n)
}

func needsOf(objects []Object) (n needs, _ error) {
	for _, o := range objects {
		code := o.Data
		if o.Native != nil {
			code = o.Native
		}
		f, _, err := readObject(code)
		if err != nil {
			return n, fmt.Errorf("%s: %w", o.Name, err)
		}
		n.add(f)
	}
	return n, nil
}

// Script returns the shell command that links objects, whose names are their paths. They must include the
// driver's own.
func (d Driver) Script(objects []Object, output string) (string, error) {
	var paths []string
	for _, o := range objects {
		paths = append(paths, o.Name)
	}
	if d.Command != "" {
		return d.expandCommand(paths, output), nil
	}
	n, err := needsOf(objects)
	return shell.Join(d.arguments(paths, output, n)...), err
}

// linkFiles links a hybrid's objects. It holds only one in memory at a time.
func (d Driver) linkFiles(ctx context.Context, inputs iter.Seq[linkInput], output string) error {
	job, err := newLinkJob(output)
	if err != nil {
		return err
	}
	defer job.cleanUp()
	var n needs
	for in := range inputs {
		n.add(in.file)
		if d.IsSandboxed && in.isWhole {
			in.data = withAllListed(in.file).Bytes()
		} else if in.data == nil {
			in.data = in.file.Bytes()
		}
		if err := job.addObjects(Object{Name: in.file.Name, Data: in.data}); err != nil {
			return err
		}
	}
	return d.run(ctx, job, n)
}

// WithFlags returns a driver that also gives the link those flags, even if it has a command of the user's.
func (d Driver) WithFlags(flags ...string) Driver {
	if d.Command == "" || len(flags) == 0 {
		d.Flags = slices.Concat(d.Flags, flags)
	} else {
		d.Command = strings.Replace(d.Command, "{objects}", "{objects} "+shellQuote(flags...), 1)
	}
	return d
}

// A linkJob is the temporary directory of one link. The linker writes there, beside the output, and
// the result is renamed, so that a failure leaves an older output alone.
type linkJob struct {
	dir    string
	output string
	// isSpecial is set for an output such as /dev/null, which must not be replaced.
	isSpecial bool
	objects   []string
	// displayNames holds pairs: the path of a file in dir, then what messages call it.
	displayNames []string
}

func newLinkJob(output string) (*linkJob, error) {
	job := &linkJob{output: output}
	parent := filepath.Dir(output)
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		job.isSpecial = true
		parent = os.TempDir()
	}
	dir, err := os.MkdirTemp(parent, ".sz-link-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", output, errors.Unwrap(err))
	}
	job.dir, err = filepath.Abs(dir)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return job, nil
}

func (j *linkJob) cleanUp() { _ = os.RemoveAll(j.dir) }

// linked is the file that the linker writes.
func (j *linkJob) linked() string { return filepath.Join(j.dir, "output") }

// write makes a file in the job's directory, and returns its path.
func (j *linkJob) write(name, displayName string, data []byte) (string, error) {
	path := filepath.Join(j.dir, name)
	j.displayNames = append(j.displayNames, path, displayName)
	return path, os.WriteFile(path, data, 0o666)
}

func (j *linkJob) addObjects(objects ...Object) error {
	for _, o := range objects {
		path, err := j.write(fmt.Sprintf("%d.o", len(j.objects)), o.Name, o.Data)
		if err != nil {
			return err
		}
		j.objects = append(j.objects, path)
	}
	return nil
}

// noRoom matches what linkers say on a full disk. lld and mold write through a mapping, and so get SIGBUS.
var noRoom = regexp.MustCompile(`(?i)no space left|disk full|quota exceeded|file too large|file size limit|bus error`)

// run links the job's objects and the driver's own, and delivers the result.
func (d Driver) run(ctx context.Context, job *linkJob, n needs) error {
	if d.IsSandboxed {
		marked, err := markRuntime(d.Objects[0])
		if err != nil {
			return err
		}
		d.Objects = slices.Concat([]Object{marked}, d.Objects[1:])
	}
	if err := job.addObjects(d.Objects...); err != nil {
		return err
	}
	args, err := d.commandLine(job, n)
	if err != nil {
		return err
	}
	program := cmp.Or(d.Command, args[0])
	messages, err := runProcessGroup(ctx, args)
	if d.Log != nil {
		d.Log.Write(messages)
	}
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		readable := strings.NewReplacer(job.displayNames...).Replace(string(messages))
		if noRoom.MatchString(readable) {
			err = syscall.ENOSPC
		}
		return fmt.Errorf("linking with %s: %w\n%s", program, err, abridge(readable))
	}
	if _, err := os.Stat(job.linked()); err != nil {
		return fmt.Errorf("linking with %s: it wrote nothing to {output}", program)
	}
	if job.isSpecial {
		return copyFile(job.linked(), job.output)
	}
	return os.Rename(job.linked(), job.output)
}

func (d Driver) commandLine(job *linkJob, n needs) ([]string, error) {
	if d.Command == "" {
		return d.arguments(job.objects, job.linked(), n), nil
	}
	// A file holds the command, since one argument could not hold thousands of paths.
	script, err := job.write("link", "sh", []byte(d.expandCommand(job.objects, job.linked())))
	return []string{"sh", script}, err
}

func (d Driver) expandCommand(objects []string, output string) string {
	return strings.NewReplacer(
		"{objects}", shellQuote(objects...),
		"{output}", shellQuote(output),
		"{flags}", shellQuote(d.Flags...)).Replace(d.Command)
}

func (d Driver) arguments(objects []string, output string, n needs) []string {
	compiler, libraries := d.compilerFor(n)
	args := slices.Concat(d.Launcher, []string{compiler, "-o", output}, objects)
	if n.fixedAddress {
		args = append(args, "-no-pie")
	}
	if n.noLibraries {
		return append(args, d.Flags...)
	}
	args = slices.Concat(args, d.Flags, libraries, []string{"-lm"})
	if n.atomics {
		args = append(args, "-latomic")
	}
	return args
}

// runProcessGroup runs a command and returns all that it prints. Cancelling kills its whole process
// group, since the linker is a child of the compiler driver.
func runProcessGroup(ctx context.Context, args []string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(cmd.Environ(), "LANGUAGE=C") // we read some of its messages
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd.CombinedOutput()
}

// abridge keeps the first messages. One missing library can cause thousands.
func abridge(messages string) string {
	const most = 30
	lines := strings.Split(strings.TrimSpace(messages), "\n")
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more lines", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

// shellQuote joins words so that sh reads them back as they are.
func shellQuote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o777)
}
