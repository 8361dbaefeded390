package search

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/build/toolpath"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/hybrid/selection"
)

// members lists the items of groups. Tables that only follow a function are left out.
func (h *hunt) members(groups []int) []int {
	var members []int
	for i, item := range h.items {
		if slices.Contains(groups, item.Group) && item.Data == h.items[item.Group].Data {
			members = append(members, i)
		}
	}
	return members
}

func (h *hunt) describe(found culprit) bisect.Culprit {
	groups := found.groups
	c := bisect.Culprit{Confirmed: true, Hang: found.run.TimedOut, Confidence: found.confidence, Reproduce: h.reproduction(groups)}
	allData := true
	for _, i := range h.members(groups) {
		item := h.items[i]
		good, bad := h.program.Definitions(i)
		c.Functions = append(c.Functions, bisect.Function{
			Symbol: item.Symbol, Name: selection.Name(item), File: item.File, GoodSize: good.Size, BadSize: bad.Size,
		})
		allData = allData && item.Data
	}
	switch {
	case allData:
		c.Kind = bisect.KindData
	case len(groups) > 1:
		c.Kind = bisect.KindSet
	case h.items[groups[0]].WholeFile:
		c.Kind = bisect.KindFile
	case len(c.Functions) > 1:
		c.Kind = bisect.KindGroup
	default:
		c.Kind = bisect.KindFunction
	}
	return c
}

// szbuild returns a name that runs it: its path, if it is beside this command and not on PATH.
func szbuild() string {
	const name = "szbuild"
	if _, err := exec.LookPath(name); err != nil {
		if path, err := toolpath.Plugin(name); err == nil {
			return path
		}
	}
	return name
}

// reproduction spells out every setting that shapes the hybrid, wherever it came from.
func (h *hunt) reproduction(groups []int) string {
	s := h.settings
	var words []string
	if !slices.ContainsFunc(groups, func(i int) bool { return !h.items[i].Data }) {
		words = append(words, "-include", "0:0") // no function at all
	}
	for _, i := range groups {
		flag := "-include"
		if h.items[i].Data {
			flag = "-include-data"
		}
		words = append(words, flag, selection.Pattern(h.items, i))
	}
	if h.target != nil {
		if split := string(h.build.Split()); split != cmp.Or(s.Split, string(build.Functions)) {
			words = append(words, "-split", split)
		}
		return h.target.Reproduction(words)
	}
	words = slices.Concat([]string{szbuild()}, h.build.Settings(), words, []string{"-o", "hybrid"})
	if slices.ContainsFunc(s.Inputs, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		words = append(words, "--")
	}
	return cli.Join(append(words, s.Inputs...)...)
}
