package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"
)

const (
	defaultFile   = "sz.yaml"
	formatVersion = "1"
)

// readFile reads a command's settings from the named file, or else from sz.yaml if there is one.
// It returns the file's name.
func readFile(v *viper.Viper, command, named string) (string, error) {
	path := cmp.Or(named, defaultFile)
	text, err := os.ReadFile(path)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return path, nil
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	values, err := parseFile(text, command)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return path, v.MergeConfigMap(values)
}

// parseFile checks all of a file, and returns the shared values with the command's own laid over them.
func parseFile(text []byte, command string) (map[string]any, error) {
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal(text, &nodes); err != nil {
		return nil, err
	}
	if version := nodes["version"].Value; version != "" && version != formatVersion {
		return nil, fmt.Errorf("its format is version %s, and this release reads version %s", version, formatVersion)
	}
	sections := map[string]Settings{}
	for _, s := range allCommands() {
		sections[s.Command()] = s
	}
	names := slices.Sorted(maps.Keys(sections))
	values, err := valuesOf(nodes, append([]string{"version"}, keysOf(allCommands()...)...), names)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		own, err := sectionValues(nodes[name], sections[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if name != command {
			continue
		}
		if own["test"] != nil || own["args"] != nil { // either one overrides both
			values["test"] = nil
			values["args"] = nil
		}
		maps.Copy(values, own)
	}
	return values, nil
}

// sectionValues reads the settings that are for one command alone.
func sectionValues(section yaml.Node, command Settings) (map[string]any, error) {
	var nodes map[string]yaml.Node
	if err := section.Decode(&nodes); err != nil {
		return nil, err
	}
	return valuesOf(nodes, keysOf(command), nil)
}

func keysOf(commands ...Settings) (keys []string) {
	for _, command := range commands {
		for _, s := range command.table() {
			if s.role != internal && !slices.Contains(keys, s.key) {
				keys = append(keys, s.key)
			}
		}
	}
	return keys
}

// valuesOf takes keys in any case, and the names of sections only as they are spelt.
func valuesOf(nodes map[string]yaml.Node, keys, sections []string) (map[string]any, error) {
	values := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		lower := strings.ToLower(key)
		if !slices.Contains(keys, lower) && !slices.Contains(sections, key) {
			known := strings.Join(slices.Concat(keys, sections), ", ")
			return nil, fmt.Errorf("unknown key %q; the keys are %s", key, known)
		}
		node := nodes[key]
		values[lower] = asWritten(&node, true)
	}
	return values, nil
}

// asWritten keeps each value as text. YAML itself would read "args: 010" as 8, and 1.10 as 1.1.
func asWritten(node *yaml.Node, mayBeList bool) any {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch {
	case node.Tag == "!!null":
		return nil
	case node.Kind == yaml.ScalarNode:
		return node.Value
	case node.Kind == yaml.SequenceNode && mayBeList:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, asWritten(item, false))
		}
		return list
	}
	return node
}
