package bisect

// MetricTime is the name of the metric that is processor time.
const MetricTime = "time"

// Metric describes the gap in a number between the two builds, and how much of it the culprits make.
// A share is a fraction of that gap. Each error is half of a 95% confidence interval, and is 0 unless
// the metric is noisy.
type Metric struct {
	// Name is [MetricTime], or the command.
	Name string `json:"name"`
	// Noisy means that the same executable gives different numbers.
	Noisy bool `json:"noisy"`
	// Good and Bad are the builds' numbers, which for time are seconds. Gap is Bad less Good, and keeps
	// the digits that they have lost.
	Good     float64 `json:"good"`
	Bad      float64 `json:"bad"`
	Gap      float64 `json:"gap"`
	GapError float64 `json:"gap_error"`
	// Explained is the share that the culprits make together, and Left is the remainder. They have one error.
	Explained      float64 `json:"explained"`
	Left           float64 `json:"left"`
	ExplainedError float64 `json:"explained_error"`
	// Notes say what else is known of the gap, and what is not.
	Notes []string `json:"notes,omitempty"`
}
