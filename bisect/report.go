package bisect

// ReportVersion is the version of the report's format. Later ones only add to it.
const ReportVersion = 1

// Report is the result of a search, as szbisect -json writes it.
type Report struct {
	Version int     `json:"version"`
	Outcome Outcome `json:"outcome"`
	// Functions counts the program's functions, and Runs every run of the test.
	Functions int       `json:"functions"`
	Runs      int       `json:"runs"`
	Culprits  []Culprit `json:"culprits"`
	// Resumed counts the runs, among Runs, that an earlier call had made and journalled.
	Resumed int `json:"resumed,omitempty"`
	// Trace is set if the search has seen which functions the test runs.
	Trace *Trace `json:"trace,omitempty"`
	// Rest is set by a search for all culprits.
	Rest *Rest `json:"rest,omitempty"`
	// Partners lists the sets of functions that fail only when they are parted, some bad and some good.
	// They are not at fault.
	Partners [][]Function `json:"partners,omitempty"`
	// Metric is set by a search for what moves a number.
	Metric *Metric `json:"metric,omitempty"`
	// Reason says in words why there is no culprit.
	Reason string `json:"reason,omitempty"`
}

// Trace counts the suspects among which the search ended, and those of them that the test runs.
type Trace struct {
	Suspects int `json:"suspects"`
	Ran      int `json:"ran"`
}

// Rest describes the suspects that are in no culprit.
type Rest struct {
	// Pass means that the test passes with all of them bad.
	Pass bool `json:"pass"`
	// Complete means that there is also no other culprit that overlaps the reported ones.
	Complete bool `json:"complete"`
}

// Outcome says how a search ended.
type Outcome string

// The outcomes.
const (
	Found        Outcome = "found"
	NoFailure    Outcome = "no-failure"
	GoodFails    Outcome = "good-fails"
	Inconclusive Outcome = "inconclusive"
)

// Culprit is a minimal set of functions that fails with all else good.
type Culprit struct {
	Kind Kind `json:"kind"`
	// Confirmed means that it also failed in an ordinary link.
	Confirmed bool `json:"confirmed"`
	// Hang means that it timed out, and timed out again with a longer limit.
	Hang      bool       `json:"hang,omitempty"`
	Functions []Function `json:"functions"`
	// Cures means that the bad build passes when the report's culprits come from the good side.
	Cures bool `json:"cures"`
	// SameSymptom means that it fails in the way that the bad build does.
	SameSymptom bool `json:"same_symptom"`
	// Flags are those of the link that are at fault, for [KindLink].
	Flags []string `json:"flags,omitempty"`
	// AbsentFlags are those of Flags that only the good link has, so that the fault is the lack of them.
	AbsentFlags []string `json:"absent_flags,omitempty"`
	// LTOFiles are the files that must go through link-time optimisation together for it to fail.
	LTOFiles []string `json:"lto_files,omitempty"`
	// Binaries are the executables and libraries that hold it, of those that the test of a -build uses.
	Binaries []string `json:"binaries,omitempty"`
	// Notes say what else is known of it, and what is not.
	Notes []string `json:"notes,omitempty"`
	// Confidence is set by a flaky search, as in [Set].
	Confidence float64 `json:"confidence,omitempty"`
	// Effect is its share of the [Metric]'s gap, where 1 is all, with all else good. It is negative if it
	// works against the gap. EffectError is half of its 95% confidence interval.
	Effect      float64 `json:"effect,omitempty"`
	EffectError float64 `json:"effect_error,omitempty"`
	// Reproduce is a shell command that builds the failing hybrid.
	Reproduce string `json:"reproduce,omitempty"`
	// Explanation is set if one was asked for.
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Explanation says what in the compiler, or in the program, is behind a culprit.
type Explanation struct {
	// Fault is the verdict on whose fault it is, and Grounds gives the reason for it in a sentence.
	Fault   Fault  `json:"fault,omitempty"`
	Grounds string `json:"grounds,omitempty"`
	// CuredBy lists flags that each make the failure go away: first those that pardon a program, and then those
	// that turn the guilty optimisation off.
	CuredBy []string `json:"cured_by,omitempty"`
	// Summary says it in a sentence, and Notes give the evidence and what could not be tried.
	Summary string   `json:"summary"`
	Notes   []string `json:"notes,omitempty"`
	// Stage is "optimiser", "back end" or "front end", if that is known.
	Stage string `json:"stage,omitempty"`
	// Pass is the first pass after which the failure shows, if there is one.
	Pass string `json:"pass,omitempty"`
	// Lines are those of the culprit's source whose code the pass changed, in order. Excerpt has their text, with
	// that of their neighbours and of any in other files. Diff is the change to the compiler's own form of the code.
	Lines   []int        `json:"lines,omitempty"`
	Excerpt []SourceLine `json:"excerpt,omitempty"`
	Diff    string       `json:"diff,omitempty"`
	// Call is the first call of the culprit that has to be bad for the test to fail, counting from 1. LastCall is
	// set if a later one has to be bad too. Debugger is a script for gdb that stops at Call.
	Call     uint64 `json:"call,omitempty"`
	LastCall uint64 `json:"last_call,omitempty"`
	Debugger string `json:"debugger,omitempty"`
	// Warnings are what sanitizers say of the good build. The fault may then be the program's own.
	Warnings []string `json:"warnings,omitempty"`
	// Reproducer is a directory of files for the compiler's tracker.
	Reproducer string `json:"reproducer,omitempty"`
	// Check is a script that tells a reducer whether a smaller input still shows the fault.
	Check string `json:"check,omitempty"`
	// Reduction is set if one was asked for, and could be made.
	Reduction *Reduction `json:"reduction,omitempty"`
}

// SourceLine is a line of an excerpt.
type SourceLine struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Changed means that the pass changed its code.
	Changed bool `json:"changed,omitempty"`
}

// Reduction describes the smallest input that was found to show the fault.
type Reduction struct {
	File string `json:"file"`
	// From and To count the lines that are not blank, before and after.
	From int `json:"from"`
	To   int `json:"to"`
	// Finished means that the reducer found no more to remove, within its time.
	Finished bool `json:"finished"`
}

// Fault says who is to blame for a culprit.
type Fault string

// The verdicts.
const (
	FaultProgram   Fault = "program"   // probably the program, whose behaviour is undefined
	FaultAllowed   Fault = "allowed"   // the bad side's flags allow the result to differ
	FaultUndecided Fault = "undecided" // the evidence is too little, or points both ways
	FaultCompiler  Fault = "compiler"  // probably the compiler
)

// Verdict puts it in words, to start a sentence.
func (f Fault) Verdict() string {
	switch f {
	case FaultProgram:
		return "Probably the program"
	case FaultAllowed:
		return "Allowed by the flags"
	case FaultCompiler:
		return "Probably the compiler"
	default:
		return "Undecided"
	}
}

// Kind says how a culprit's members are related.
type Kind string

// The kinds of culprit.
const (
	KindFunction Kind = "function"
	KindSet      Kind = "set"   // they fail only together
	KindGroup    Kind = "group" // they cannot be separated
	KindFile     Kind = "file"  // the members' file cannot be split
	KindData     Kind = "data"  // the members are data
	KindLink     Kind = "link"  // no function is at fault, and there are no members
)

// Function is a member of a culprit.
type Function struct {
	Symbol string `json:"symbol"`
	// Name is the demangled symbol.
	Name string `json:"name"`
	// File is the input that holds it.
	File string `json:"file"`
	// Source and Line say where it is defined, if that is known. Source may be a header.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	// GoodSize and BadSize are in bytes.
	GoodSize uint64 `json:"good_size"`
	BadSize  uint64 `json:"bad_size"`
}
