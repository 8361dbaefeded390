// Flags, keys and variables are found in a release's help, but checked by calling the commands. The help
// may therefore be reworded, and a flag may leave it and go on working.

package compat_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An option is a flag of a command, with the other ways to give it.
type option struct {
	// Flag is "bool" or "valued", or empty for the key that stands for the operands.
	Flag string `json:"flag,omitempty"`
	// Default is set if the help gives it as a literal.
	Default string `json:"default,omitempty"`
	// Key means that sz.yaml has it, both at the top and in the command's section.
	Key      bool   `json:"key,omitempty"`
	Variable string `json:"variable,omitempty"`
}

const (
	boolFlag   = "bool"
	valuedFlag = "valued"
)

// operandKeys lists the commands that have flags, each with the key for its operands if it reads sz.yaml.
var operandKeys = map[string]string{
	"szbisect": "inputs", "szbuild": "inputs", "szspec": "programs", "szc": "", "szcheck": "", "szsl": "",
}

// sampleValues are for the flags that refuse "1", which is a fine bool, number and name.
var sampleValues = map[string]string{
	"filetype": "obj", "split": "functions", "target": "x8664", "verbose": "none",
	// szc takes these as llc's.
	"debugger-tune": "gdb", "dwarf-version": "5", "exception-model": "default", "float-abi": "default",
	"fp-contract": "on", "march": "x86-64", "relocation-model": "pic", "thread-model": "posix",
	"x": "ir", "x86-asm-syntax": "att",
	// These are szsl's.
	"child": "a=b", "filter": "linear", "size": "1x1", "tile": "clamp", "timeout": "1s", "uniform": "a=1",
}

func sampleValue(name string) string { return cmp.Or(sampleValues[name], "1") }

func checkCommands(t *testing.T, r release, p product) {
	released := stored(t, r, "commands.json", func() map[string]map[string]option {
		commands := map[string]map[string]option{}
		for name := range operandKeys {
			commands[name] = newCommand(t, p, name).describe()
		}
		return commands
	})
	if len(released) == 0 {
		t.Fatal("commands.json has no commands")
	}
	for name := range released {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reportBreaks(t, newCommand(t, p, name).breaks(released[name]))
		})
	}
}

// A command runs in an empty directory with no PATH, so that no call gets as far as building anything.
type command struct {
	t               *testing.T
	name, path, dir string
}

func newCommand(t *testing.T, p product, name string) command {
	return command{t: t, name: name, path: filepath.Join(p.bin, name), dir: t.TempDir()}
}

// run calls the command with the given sz.yaml and variables, and returns all that it printed.
func (c command) run(config string, env []string, args ...string) (output string, succeeded bool) {
	if !strings.HasPrefix(config, "suite:") {
		config += "\nsuite: missing.yaml\n" // or szspec would fetch its built-in programs
	}
	must(c.t, os.WriteFile(filepath.Join(c.dir, "sz.yaml"), []byte(config), 0o666))
	cmd := exec.Command(c.path, args...)
	cmd.Dir = c.dir
	cmd.Env = append([]string{"HOME=" + c.dir, "TMPDIR=" + c.dir, "PATH="}, env...)
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		c.t.Fatal(err)
	}
	return string(printed), err == nil
}

// flagKind returns "" for a flag that the command does not have.
func (c command) flagKind(name string) string {
	if _, known := c.run("", nil, "--"+name+"="+sampleValue(name), "-help"); !known {
		return ""
	}
	if output, _ := c.run("", nil, "-"+name); strings.Contains(output, "needs an argument") {
		return valuedFlag
	}
	return boolFlag
}

// misfit is a value that no key takes. A command that reads the key must object to it.
const misfit = ": {not: valid}"

func (c command) readsKey(name string) bool {
	for _, config := range []string{name + misfit, c.name + ":\n  " + name + misfit} {
		output, _ := c.run(config, nil)
		if !strings.Contains(output, "sz.yaml") || strings.Contains(output, "unknown key") {
			return false
		}
	}
	return true
}

// readsVariable tells by whether the variable overrides a misfit in the file.
func (c command) readsVariable(key, variable string) bool {
	output, _ := c.run(key+misfit, []string{variable + "=" + sampleValue(key)})
	return !strings.Contains(output, "sz.yaml")
}

var (
	helpEntry      = regexp.MustCompile(`(?m)^  -(\S+).*(?:\n    .*)*`)
	literalDefault = regexp.MustCompile(`\(default (?:with \S+: )?('.*'|[^\s)]+)\)`)
	unquote        = strings.NewReplacer(`'`, "", `"`, "")
)

// helpEntries returns what the help says of each flag.
func (c command) helpEntries() map[string]string {
	help, _ := c.run("", nil, "-help")
	entries := map[string]string{}
	for _, match := range helpEntry.FindAllStringSubmatch(help, -1) {
		entries[match[1]] = match[0]
	}
	return entries
}

func (c command) describe() map[string]option {
	entries := c.helpEntries()
	if len(entries) == 0 {
		c.t.Fatalf("found no flags in the help of %s", c.name)
	}
	if key := operandKeys[c.name]; key != "" {
		entries[key] = ""
	}
	options := map[string]option{}
	for name, help := range entries {
		o := option{Flag: c.flagKind(name), Key: c.readsKey(name)}
		if o.Flag == "" && !o.Key {
			c.t.Errorf("%s refuses -%s=%s: add to sampleValues", c.name, name, sampleValue(name))
		}
		if match := literalDefault.FindStringSubmatch(help); match != nil {
			o.Default = unquote.Replace(match[1])
		}
		if o.Key {
			o.Variable = "SZ_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		}
		options[name] = o
	}
	return options
}

func (c command) breaks(released map[string]option) (breaks []string) {
	entries := c.helpEntries()
	for _, name := range slices.Sorted(maps.Keys(released)) {
		o := released[name]
		broken := func(format string, args ...any) {
			breaks = append(breaks, c.name+": "+fmt.Sprintf(format, args...))
		}
		if o.Flag != "" {
			if kind := c.flagKind(name); kind != o.Flag {
				broken("the flag -%s was %s, and is %s", name, o.Flag, cmp.Or(kind, "gone"))
			}
		}
		if match := literalDefault.FindStringSubmatch(entries[name]); match != nil && o.Default != "" {
			if stated := unquote.Replace(match[1]); stated != o.Default {
				broken("the default of -%s was %s, and is %s", name, o.Default, stated)
			}
		}
		if o.Key && !c.readsKey(name) {
			broken("the key %s of sz.yaml is not read", name)
		} else if o.Variable != "" && !c.readsVariable(name, o.Variable) {
			broken("%s does not override sz.yaml", o.Variable)
		}
	}
	return breaks
}
