package config

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/viper"
)

// A source is a place that gives values. A later one overrides an earlier.
type source uint8

const (
	fromDefault source = iota
	fromFile
	fromVariable
	fromFlag
)

// An origin is where a value came from, and what a message calls that.
type origin struct {
	source source
	name   string
}

// Load merges a command's arguments with the environment and the configuration file, over the
// defaults that s holds. If the arguments ask for help, it returns [flag.ErrHelp].
func Load(s Settings, args []string) error {
	given := map[string]any{}
	rest, err := parseInterspersed(flagSet(s.table(), given), args)
	if err != nil {
		return err
	}
	v := viper.New()
	named, _ := given["config"].(string)
	file, err := readFile(v, s.Command(), cmp.Or(named, os.Getenv(variable("config"))))
	if err != nil {
		return err
	}
	origins := map[string]origin{}
	for _, setting := range s.table() {
		if setting.role == operands && len(rest) > 0 {
			given[setting.key] = rest
		}
		from := setting.layOver(v, given, file)
		origins[setting.key] = from
		if err := assign(setting.target, v.Get(setting.key)); err != nil {
			return fmt.Errorf("%s: %w", from.name, err)
		}
	}
	return s.finish(origins)
}

// layOver puts the setting's flag or variable over the file's value, and says which of them counts.
func (s setting) layOver(v *viper.Viper, given map[string]any, file string) origin {
	if value, ok := given[s.key]; ok {
		v.Set(s.key, value)
		return origin{fromFlag, "-" + s.key}
	}
	if text := os.Getenv(variable(s.key)); text != "" && s.role != internal {
		v.Set(s.key, text)
		if _, isList := s.target.(*[]string); isList && s.key != "peer" { // a SPEC has spaces
			v.Set(s.key, strings.Fields(text))
		}
		return origin{fromVariable, variable(s.key)}
	}
	if v.Get(s.key) != nil {
		return origin{fromFile, file + ": " + s.key}
	}
	return origin{}
}

func variable(key string) string { return "SZ_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_")) }

// Usage describes a command's flags.
func Usage(s Settings, w io.Writer) {
	var public []setting
	for _, setting := range s.table() {
		if setting.role != internal {
			public = append(public, setting)
		}
	}
	flags := flagSet(public, nil)
	flags.SetOutput(w)
	flags.PrintDefaults()
}

// flagSet returns flags that store their values in given. They are the standard library's, which
// takes one dash or two.
func flagSet(table []setting, given map[string]any) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	file := option("config", nil, "read settings from `FILE` (default sz.yaml, if there is one)")
	for _, s := range append(table, file) {
		if s.role == operands {
			continue
		}
		define := flags.Func
		set := func(value string) error {
			given[s.key] = value
			return nil
		}
		switch s.target.(type) {
		case *bool:
			define = flags.BoolFunc
		case *[]string:
			set = func(value string) error {
				values, _ := given[s.key].([]string)
				given[s.key] = append(values, value)
				return nil
			}
		}
		define(s.key, s.usage, set)
		if s.short != "" {
			placeholder, _ := flag.UnquoteUsage(flags.Lookup(s.key))
			define(s.short, fmt.Sprintf("short for -%s `%s`", s.key, placeholder), set)
		}
	}
	return flags
}

// parseInterspersed returns the arguments that are not flags, wherever they stand.
func parseInterspersed(flags *flag.FlagSet, args []string) ([]string, error) {
	var inputs []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(inputs, rest...), nil
		}
		inputs = append(inputs, rest[0])
		args = rest[1:]
	}
}
