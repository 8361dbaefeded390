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

// sections are the keys that hold settings for one command alone.
var sections = map[string]Command{"szbuild": Build, "szbisect": Bisect, "szspec": Spec}

// readFile reads a command's settings from the named file, or else sz.yaml if there is one, and returns its name.
func readFile(v *viper.Viper, command Command, named string) (string, error) {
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
func parseFile(text []byte, command Command) (map[string]any, error) {
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal(text, &nodes); err != nil {
		return nil, err
	}
	if version := nodes["version"].Value; version != "" && version != formatVersion {
		return nil, fmt.Errorf("its format is version %s, and this release reads version %s", version, formatVersion)
	}
	names := slices.Sorted(maps.Keys(sections))
	values, err := valuesOf(nodes, slices.Concat([]string{"version"}, keysOf(all), names))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		node := nodes[name]
		var inner map[string]yaml.Node
		if err := node.Decode(&inner); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		own, err := valuesOf(inner, keysOf(sections[name]))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if sections[name] == command {
			if own["test"] != nil || own["args"] != nil { // either one overrides both
				values["test"], values["args"] = nil, nil
			}
			maps.Copy(values, own)
		}
	}
	return values, nil
}

func keysOf(commands Command) (keys []string) {
	for _, s := range defaults().table() {
		if s.serves(commands) && !slices.Contains(keys, s.key) {
			keys = append(keys, s.key)
		}
	}
	return keys
}

func valuesOf(nodes map[string]yaml.Node, known []string) (map[string]any, error) {
	values := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		node, lower := nodes[key], strings.ToLower(key)
		if _, isSection := sections[lower]; !slices.Contains(known, lower) || isSection && key != lower {
			return nil, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(known, ", "))
		}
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
