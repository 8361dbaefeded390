// Package search is szbisect's course of action: check both builds, search, and confirm.
package search

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/bazel"
	"example.com/sz/internal/build"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/runner"
)

// hunt is one search of one program.
type hunt struct {
	*tester
	maker
	settings *config.Settings
	build    *build.Build
	target   *bazel.Target // if the program is an sz_test
	items    []hybrid.Item
	dir      string
	// suspects and others are the groups of functions that differ, in and out of the selection.
	// data are the data that differ and move with no function. Each is known by its first item.
	suspects, others, data []int
	// selected are the functions that -include and -exclude pick.
	selected []int
}

// verdictError ends a hunt with an outcome other than a culprit.
type verdictError struct {
	outcome bisect.Outcome
	reason  string
}

func (e *verdictError) Error() string { return e.reason }

func inconclusive(format string, args ...any) error {
	return &verdictError{bisect.Inconclusive, fmt.Sprintf(format, args...)}
}

// Run searches a program, and logs its progress. The directory s.Out must exist, if it is set.
// An error means a wrong call or a failed build; every other end is an outcome of the report.
func Run(ctx context.Context, s *config.Settings) (*bisect.Report, error) {
	h, err := open(s)
	if err != nil {
		return nil, err
	}
	defer h.close()
	report, err := h.conduct(ctx)
	if err != nil && h.journal != nil && len(h.history) > 0 {
		log.Printf("the runs so far are in %s: the same command carries on from there", filepath.Join(s.Out, journalName))
	}
	return report, err
}

func (h *hunt) conduct(ctx context.Context) (*bisect.Report, error) {
	if err := h.prepare(ctx); err != nil {
		return nil, err
	}
	if err := h.resume(); err != nil {
		return nil, err
	}
	found, err := h.find(ctx)
	// Time-outs have misled the search. The limit is longer now, so this ends.
	for errors.Is(err, errOnlySlow) {
		found, err = h.find(ctx)
	}
	functions, _ := selection.Split(h.items)
	report := &bisect.Report{Version: bisect.ReportVersion, Outcome: bisect.Found, Functions: len(functions), Culprits: []bisect.Culprit{}}
	if verdict, ok := errors.AsType[*verdictError](err); ok {
		// The user will now mend something, perhaps out of our sight, and must not get this again.
		report.Outcome, report.Reason, err = verdict.outcome, verdict.reason, h.journal.Retire()
	}
	if err != nil {
		return nil, err
	}
	return report, h.conclude(ctx, found, report)
}

// prepare compiles both sides, picks the suspects and links the unmixed builds.
func (h *hunt) prepare(ctx context.Context) (err error) {
	if h.settings.Bazel+h.settings.Manifest == "" {
		h.build, err = build.New(ctx, h.settings)
	} else if err = h.useTarget(ctx); err == nil {
		h.build, err = h.target.Build(ctx, h.settings)
	}
	if err != nil {
		return err
	}
	defer h.build.Close()
	log.Printf("building with %s (good) and %s (bad)", h.build.Good, h.build.Bad)
	if err := h.build.LinkBoth(ctx, h.path("good"), h.path("bad")); err != nil {
		return err
	}
	return h.pair(ctx)
}

// pickSuspects sorts the groups whose code differs, given the selected functions.
func (h *hunt) pickSuspects(selected []int) {
	functions, _ := selection.Split(h.items)
	h.suspects, h.others, h.data = nil, nil, nil
	differs := make([]bool, len(h.items))
	for _, item := range h.items {
		differs[item.Group] = differs[item.Group] || !item.Same
	}
	for i, item := range h.items {
		switch _, isSelected := slices.BinarySearch(selected, i); {
		case !differs[i]:
		case item.Data:
			h.data = append(h.data, i)
		case isSelected:
			h.suspects = append(h.suspects, i)
		default:
			h.others = append(h.others, i)
		}
	}
	h.orderByLastMember(h.suspects)
	if h.build.Inherits() {
		h.suspects = calleesFirst(h.items, h.suspects)
	}
	log.Printf("%s, %d selected, %s whose code differs", count(len(functions), "function"), len(selected), count(len(h.suspects), "suspect"))
}

// orderByLastMember makes the first culprit the one whose last function is listed earliest.
func (h *hunt) orderByLastMember(groups []int) {
	last := make([]int, len(h.items))
	for i, item := range h.items {
		if !item.Data {
			last[item.Group] = i
		}
	}
	slices.SortFunc(groups, func(a, b int) int { return last[a] - last[b] })
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// find tries the cheapest way first, and falls back when one disagrees with the unmixed builds.
func (h *hunt) find(ctx context.Context) (answer, error) {
	if err := h.checkBuilds(ctx); err != nil {
		return answer{}, err
	}
	return h.searchEachSplit(ctx)
}

func (h *hunt) searchThisSplit(ctx context.Context) (answer, error) {
	if len(h.suspects) > 0 && !slices.ContainsFunc(h.suspects, func(i int) bool { return h.items[i].WholeFile }) {
		found, err := h.searchByPatching(ctx)
		if !errors.Is(err, errRelink) {
			return found, err
		}
		log.Print(err)
	}
	return h.searchByLinking(ctx)
}

// unmixed is the probe of the good or the bad build.
func (h *hunt) unmixed(side string) probe {
	return probe{what: "the " + side + " build", method: prebuilt, path: h.path(side)}
}

func (h *hunt) checkBuilds(ctx context.Context) error {
	if h.good == nil {
		result, err := h.once(ctx, h.unmixed("good"), h.limit())
		if err != nil {
			return err
		}
		if result.verdict == bisect.Skip {
			return inconclusive("the test cannot tell whether the good build works%s", result.output())
		}
		if result.verdict == bisect.Fail {
			reason := fmt.Sprintf("the good build fails (%s)%s", result.reason, result.output())
			if result.LacksEmulator() {
				reason += "\n" + runner.ErrNoEmulator.Error()
			}
			return &verdictError{bisect.GoodFails, reason}
		}
	}
	result, err := h.provoke(ctx, h.unmixed("bad"), h.limit())
	switch {
	case err != nil:
		return err
	case result.verdict == bisect.Skip:
		return inconclusive("the test cannot tell whether the bad build works%s", result.output())
	case result.verdict == bisect.Pass && h.good.NeverStarted(): // without -test, it passes by failing as the good build does
		return &verdictError{bisect.GoodFails, fmt.Sprintf("neither build starts (%s)%s", result.Ending(), result.output())}
	case result.verdict == bisect.Pass:
		return &verdictError{bisect.NoFailure, "the bad build passes, so there is nothing to search for" + h.flakyHint()}
	}
	return nil
}
