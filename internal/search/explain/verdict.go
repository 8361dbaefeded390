package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/bisect"
)

// Whose fault is it? No one sign decides. A pardon changes the code, and so may cure a real miscompile by luck:
// -fwrapv often does. A sanitizer's finding may be harmless, and much undefined behaviour has no sanitizer.
//
// So the program is blamed only on a sign that points at the culprit itself, and where there is a flag that would
// pardon it, only if that cures. The compiler is blamed only if every check has run, and none has left a suspicion.

// evidence is all that bears on the verdict.
type evidence struct {
	pardons pardonResults
	// own are the findings of UBSan and ASan in the culprit, and others are the rest.
	own, others []finding
	// mistyped and unset say that TySan and MSan have a finding in the culprit.
	mistyped, unset bool
	// fill is the flag with which the good side fails, if it matters what unset variables hold.
	fill string
	// rival is another compiler whose optimiser also breaks the culprit.
	rival string
	// crashes is set if the failure is a signal.
	crashes bool
	// seesAllOverflow is set if clang's UBSan has run. gcc's misses some.
	seesAllOverflow bool
	// isLocated is set if the failure has been traced to a pass, an option or a back end.
	isLocated bool
	// gaps each say why undefined behaviour may have gone unseen.
	gaps []string
}

// weigh returns the verdict, and the grounds for it.
func (e *evidence) weigh() (bisect.Fault, string) {
	if grounds := e.againstProgram(); grounds != "" {
		return bisect.FaultProgram, grounds
	}
	if flag := e.pardons.cure(licence); flag != "" {
		const format = "The bad side is free to give another result here, and %s takes that freedom back."
		return bisect.FaultAllowed, fmt.Sprintf(format, flag)
	}
	if p, ok := e.pardons.soleOffence(); ok && e.rival != "" {
		const format = "It seems that it %s: %s cures it, and the optimiser of %s breaks it too."
		return bisect.FaultProgram, fmt.Sprintf(format, p.offence, p.flag, e.rival)
	}
	if e.rival != "" {
		const format = "The optimiser of %s breaks it too, and unrelated compilers seldom share a fault."
		return bisect.FaultProgram, fmt.Sprintf(format, e.rival)
	}
	if grounds := e.suspicion(); grounds != "" {
		return bisect.FaultUndecided, grounds
	}
	grounds := "No check finds undefined behaviour, and no flag that pardons a program cures it."
	if len(e.pardons.curing) > 0 {
		const format = "No check finds undefined behaviour, so %s probably cures it by luck."
		grounds = fmt.Sprintf(format, e.pardons.curing[0].flag)
	}
	return bisect.FaultCompiler, grounds
}

// harmless matches what the languages forbid, but what neither gcc nor clang draws conclusions from.
var harmless = regexp.MustCompile(`left shift of|applying zero offset|pointer to incorrect function type`)

// againstProgram returns the grounds for blaming the program for some undefined behaviour, or "".
func (e *evidence) againstProgram() string {
	for _, f := range e.own {
		offences := f.offences()
		// A misaligned access works or traps.
		isHarmless := harmless.MatchString(f.text) || strings.Contains(f.text, "misaligned") && !e.crashes
		switch flag := e.pardons.cure(offences...); {
		case flag != "":
			return fmt.Sprintf("%s finds that it %s, and %s cures it.", f.by.name, offences[0], flag)
		case offences != nil && e.pardons.cureTogether && len(e.pardons.curing) == 0:
			return fmt.Sprintf("%s finds that it %s, and the pardoning flags together cure it.", f.by.name, offences[0])
		case offences == nil && !isHarmless:
			return f.by.name + " finds undefined behaviour in it."
		}
	}
	// A null pointer is reported where it is passed, and the callee is what loses its check.
	isNull := func(f finding) bool {
		return slices.Contains(f.offences(), nullPointer) && !harmless.MatchString(f.text)
	}
	if flag := e.pardons.cure(nullPointer); flag != "" && slices.ContainsFunc(e.others, isNull) {
		return fmt.Sprintf("UBSan finds that the program %s, and %s cures it.", nullPointer, flag)
	}
	if flag := e.pardons.cure(aliasing); flag != "" && e.mistyped {
		return fmt.Sprintf("TySan finds that it %s, and %s cures it.", aliasing, flag)
	}
	if flag := e.pardons.cure(uninitialised); flag != "" && e.unset {
		return fmt.Sprintf("MSan finds that it %s, and %s cures it.", uninitialised, flag)
	}
	if e.fill != "" {
		return fmt.Sprintf("It %s: even the good side fails with %s.", uninitialised, e.fill)
	}
	return ""
}

// suspicion returns a reason not to blame the compiler, or "".
func (e *evidence) suspicion() string {
	for _, p := range e.pardons.curing {
		if !e.wouldHaveSeen(p.offence) {
			const format = "%s cures it, which suggests that the program %s. Nothing confirms that, and it may be luck."
			return fmt.Sprintf(format, p.flag, p.offence)
		}
	}
	switch {
	case len(e.own) > 0:
		return e.own[0].by.name + " finds undefined behaviour in it, but that may not be the cause."
	case len(e.others) > 0:
		return e.others[0].by.name + " finds undefined behaviour in the program, but not in the culprit."
	case e.unset:
		return "MSan finds that it uses a value that was never set, but MSan has false alarms."
	case e.pardons.cureTogether && len(e.pardons.curing) == 0:
		return "The pardoning flags cure it together, but none does alone."
	case len(e.gaps) > 0:
		return "The program cannot be ruled out: " + e.gaps[0] + "."
	case !e.isLocated:
		return "No check finds undefined behaviour, but no pass is at fault either. " +
			"The program may count on what the language leaves unspecified."
	}
	return ""
}

// wouldHaveSeen reports whether the checks would have found an offence, had the program committed it.
func (e *evidence) wouldHaveSeen(o offence) bool {
	seenByUBSan := []offence{overflow, pointerOverflow, nullPointer, floatCast, missingReturn}
	isChecked := o == uninitialised || e.seesAllOverflow && slices.Contains(seenByUBSan, o)
	return o == disproved || isChecked && len(e.gaps) == 0
}

// ForLink explains a culprit that is the link's flags.
func ForLink(c bisect.Culprit) *bisect.Explanation {
	e := &bisect.Explanation{
		Summary: "No pass is named: the fault is in the link.",
		Fault:   bisect.FaultUndecided,
		Grounds: "No function is at fault, so no compiler's code is.",
		Notes:   []string{"There is no reproducer, and so nothing for a reducer: the flags are all that is wrong."},
	}
	for _, flag := range c.Flags {
		if linkLicence.MatchString(flag) && !slices.Contains(c.AbsentFlags, flag) {
			e.Fault = bisect.FaultAllowed
			e.Grounds = "The link has " + flag + ", which is meant to change what a program does."
		}
	}
	return e
}

// linkLicence matches the flags that flush subnormal numbers to zero, or give distinct functions one address.
var linkLicence = regexp.MustCompile(`^-(Ofast|ffast-math|funsafe-math-optimizations|mdaz-ftz)$|icf=all`)
