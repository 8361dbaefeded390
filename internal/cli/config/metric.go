package config

import (
	"errors"
	"fmt"

	"example.com/sz/bisect"
)

// chooseMetric checks -metric against the other settings, and makes its command the test. It returns
// where the test has come from.
func (s *Bisect) chooseMetric(origins map[string]origin) (test origin, err error) {
	test = origins["test"]
	metric := origins["metric"]
	isCommand := s.Metric.Name != "" && s.Metric.Name != bisect.MetricTime
	if isCommand && s.Test.Command != "" && test.source == metric.source {
		return test, fmt.Errorf("%s and %s exclude each other: the metric's command takes the place of the test",
			metric.name, test.name)
	}
	isOverridden := s.Test.Command != "" && test.source > metric.source ||
		s.Test.Args != "" && origins["args"].source > metric.source
	if isCommand && isOverridden {
		s.Metric.Name = ""
	}
	switch {
	case s.Metric.Name == "" && origins["metric-runs"].source == fromFlag:
		return test, errors.New("-metric-runs needs -metric")
	case s.Metric.Name == "":
		return test, nil
	case s.Strategy.Flaky:
		return test, fmt.Errorf("%s and %s exclude each other: a metric is repeated as its noise requires",
			metric.name, origins["flaky"].name)
	case s.Explain && !isCommand:
		flag := map[bool]string{false: "-explain", true: "-reduce"}[s.Reduce]
		return test, fmt.Errorf("-metric time and %s exclude each other: turning passes off slows any code down", flag)
	case s.Bazel.Label != "":
		return test, errors.New("-metric and -bazel exclude each other: Bazel's executors give only a verdict")
	case isCommand && s.Bazel.IsGiven():
		return test, errors.New("a Bazel target says how it is tested, so its only -metric is time")
	case isCommand:
		s.Test.Command = s.Metric.Name
		return metric, nil
	}
	return test, nil
}
