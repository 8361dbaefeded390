package bazel

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// writePackage writes the probes' package, with a test for each, and returns their tokens.
func (c *Cluster) writePackage(probes map[int]Probe) (map[int]string, error) {
	var text strings.Builder
	rules := "@@" + c.target.Rules + "//" + cmp.Or(c.target.RulesPackage, "plugin/rules") + ":internal_probe.bzl"
	fmt.Fprintf(&text, "load(%s, \"internal_probe_test\")\n", literal(rules))
	tokens := map[int]string{}
	for _, i := range slices.Sorted(maps.Keys(probes)) {
		tokens[i] = "sz-" + rand.Text()
		data, err := c.writeInputs(probeName(i), probes[i], tokens[i])
		if err != nil {
			return nil, err
		}
		text.WriteString(probeRule(probeName(i), data, c.target.Test))
	}
	return tokens, os.WriteFile(c.path("BUILD.bazel"), []byte(text.String()), 0o666)
}

// writeInputs writes a probe's request to NAME.json, and returns the other files that the probe needs.
func (c *Cluster) writeInputs(name string, p Probe, token string) (data []string, err error) {
	t := c.target
	request := probeRequest{
		Version: formatVersion,
		Token:   token,
		Label:   t.Label,
		Test:    *t.Test,
		Args:    t.args,
		Runner:  t.runner,
		Options: p.Options,
	}
	request.Test.Data = nil
	request.Test.Runfiles = nil
	if p.Executable == "" {
		data = []string{switchboardFile, patchesFile}
		request.Patches = probePackage + "/" + patchesFile
		request.Bad = spansOf(p.Bad)
	} else {
		data = []string{name + ".program"}
		if err := c.link(p.Executable, data[0]); err != nil {
			return nil, err
		}
	}
	request.Executable = probePackage + "/" + data[0]
	return data, writeJSON(c.path(name+".json"), request)
}

// probeRule declares a probe's test, which Bazel schedules as it would the user's.
func probeRule(name string, data []string, test *Test) string {
	attributes := []string{
		"name = " + literal(name),
		"order = " + literal(name+".json"),
		"data = " + listLiteral(data),
		"test = " + literal(test.Label),
		"size = " + literal(test.Size),
		"tags = " + listLiteral(test.Tags),
		"exec_properties = " + dictLiteral(test.ExecProperties),
		"exec_compatible_with = " + listLiteral(test.ExecCompatibleWith),
	}
	return "internal_probe_test(" + strings.Join(attributes, ", ") + ")\n"
}

// literal is a Starlark string. Bazel takes none of Go's escapes for other characters.
func literal(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}

func listLiteral(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func dictLiteral(dict map[string]string) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(dict)) {
		entries = append(entries, literal(key)+": "+literal(dict[key]))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
