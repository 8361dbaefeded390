package config

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/viper"
)

const maxCount = 1024

// Load merges a command's arguments with the environment and the configuration file.
// If they ask for help, it returns [flag.ErrHelp].
func Load(command Command, args []string) (*Settings, error) {
	s := defaults()
	given := map[string]any{}
	inputs, err := parseInterspersed(flagSet(command, given), args)
	if err != nil {
		return nil, err
	}
	if len(inputs) > 0 {
		given[command.operandsKey()] = inputs
	}
	v := viper.New()
	named, _ := given["config"].(string)
	file, err := readFile(v, command, cmp.Or(named, os.Getenv(variable("config"))))
	if err != nil {
		return nil, err
	}
	origins := map[string]origin{}
	for _, setting := range s.table() {
		if !setting.serves(command) {
			continue
		}
		from := origin{0, file + ": " + setting.key}
		v.MustBindEnv(setting.key, variable(setting.key))
		if value, ok := given[setting.key]; ok {
			from = origin{2, "-" + setting.key}
			v.Set(setting.key, value)
		} else if text := os.Getenv(variable(setting.key)); text != "" {
			from = origin{1, variable(setting.key)}
			if _, isList := setting.target.(*[]string); isList && setting.key != "peer" { // a SPEC has spaces
				v.Set(setting.key, strings.Fields(text))
			}
		}
		origins[setting.key] = from
		if err := assign(setting.target, v.Get(setting.key)); err != nil {
			return nil, fmt.Errorf("%s: %w", from.name, err)
		}
	}
	s.Manifest, _ = given[manifestFlag].(string)
	if s.Bazel+s.Manifest != "" {
		s.Good, s.Bad = v.GetString("good"), v.GetString("bad") // the target has the defaults
		return s, nil
	}
	if command != Spec && len(s.Inputs) == 0 && s.CompDB+s.GoodObjects+s.BadObjects == "" {
		return nil, errors.New("no inputs: name the program's .c, .cpp, .ll, .bc or .pexe files, or give -compdb")
	}
	return s, s.chooseTest(origins["test"], origins["args"])
}

// origin is where a value came from.
type origin struct {
	precedence int
	name       string
}

// chooseTest lets either way of testing override the other, as a value overrides a weaker one.
func (s *Settings) chooseTest(test, args origin) error {
	switch {
	case s.Test == "" || s.Args == "":
	case test.precedence > args.precedence:
		s.Args = ""
	case test.precedence < args.precedence:
		s.Test = ""
	default:
		return fmt.Errorf("%s and %s exclude each other: put the arguments in the test, after {}", test.name, args.name)
	}
	return nil
}

func variable(key string) string { return "SZ_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_")) }

// manifestFlag is how the Bazel rules hand over a target. It is neither a setting nor in the help.
const manifestFlag = "internal-manifest"

// Usage describes a command's flags.
func Usage(command Command, w io.Writer) {
	flags := flagSet(command, nil)
	flags.SetOutput(w)
	flags.PrintDefaults()
}

// flagSet returns flags that store their values in given. They are the standard library's, which
// takes one dash or two.
func flagSet(command Command, given map[string]any) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	config := setting{key: "config", commands: all, usage: "read settings from `FILE` (default sz.yaml, if there is one)"}
	settings := append(defaults().table(), config)
	if given != nil {
		settings = append(settings, setting{key: manifestFlag, commands: both})
	}
	for _, s := range settings {
		if s.commands&command == 0 {
			continue
		}
		define, set := flags.Func, func(value string) error {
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
		inputs, args = append(inputs, rest[0]), rest[1:]
	}
}

// assign stores a value from any source. Unlike viper's getters, it reports one that doesn't fit.
func assign(target, value any) error {
	if value == nil {
		return nil
	}
	if list, ok := target.(*[]string); ok {
		return assignList(list, value)
	}
	text, err := scalar(value)
	if err != nil {
		return err
	}
	switch target := target.(type) {
	case *string:
		*target = text
	case *bool:
		*target, err = strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case *int:
		*target, err = strconv.Atoi(text)
		if err != nil || *target < 1 || *target > maxCount {
			return fmt.Errorf("%q is not a whole number from 1 to %d", text, maxCount)
		}
	case *time.Duration:
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		*target, err = time.ParseDuration(text)
		if err != nil || *target < 0 {
			return fmt.Errorf("%q is not a duration such as 30s or 2m", text)
		}
	}
	return nil
}

func assignList(list *[]string, value any) error {
	if words, ok := value.([]string); ok {
		*list = words
		return nil
	}
	values, ok := value.([]any)
	if !ok {
		values = []any{value}
	}
	for _, value := range values {
		text, err := scalar(value)
		if err != nil {
			return err
		}
		*list = append(*list, text)
	}
	return nil
}

func scalar(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	return "", errors.New("need a single value; write it as one quoted string")
}
