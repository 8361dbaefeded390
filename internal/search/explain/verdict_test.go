package explain

import (
	"testing"

	"example.com/sz/bisect"
)

func TestWeigh(t *testing.T) {
	curedBy := func(o offence) pardonResults { return pardonResults{curing: []pardon{{flag: "-f", offence: o}}} }
	found := func(text string) []finding { return []finding{{by: ubsan, text: "a.c:1:1: runtime error: " + text}} }
	overflows := found("signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'")
	misaligned := found("load of misaligned address 0x1 for type 'int'")
	nullThis := found("member call on null pointer of type 'T'")
	for fault, cases := range map[bisect.Fault]map[string]evidence{
		bisect.FaultCompiler: {
			"all checks are clean":          {},
			"-fwrapv cures with no finding": {pardons: curedBy(overflow), seesAllOverflow: true},
			"a fill cures by luck":          {pardons: curedBy(uninitialised)},
		},
		bisect.FaultProgram: {
			"an overflow that its pardon cures": {own: overflows, pardons: curedBy(overflow)},
			"two offences at once":              {own: overflows, pardons: pardonResults{cureTogether: true}},
			"what no flag pardons":              {own: found("shift exponent 64 is too large")},
			"a misaligned load that traps":      {own: misaligned, crashes: true},
			"a null pointer from the caller":    {others: nullThis, pardons: curedBy(nullPointer)},
			"aliasing that TySan sees":          {pardons: curedBy(aliasing), mistyped: true},
			"two compilers agree":               {rival: "gcc"},
			"the fill matters":                  {fill: "-f"},
		},
		bisect.FaultAllowed: {
			"a licence": {pardons: curedBy(licence), others: overflows},
		},
		bisect.FaultUndecided: {
			"an overflow that -fwrapv does not cure": {own: overflows, seesAllOverflow: true},
			"an overflow elsewhere, and a cure": {
				others: overflows, pardons: curedBy(overflow), seesAllOverflow: true,
			},
			"only gcc's UBSan has looked":    {pardons: curedBy(overflow)},
			"aliasing that nothing confirms": {pardons: curedBy(aliasing), seesAllOverflow: true},
			"a misaligned load that works":   {own: misaligned},
			"a shift into the sign":          {own: found("left shift of 1 by 31 places")},
			"MSan alone":                     {unset: true},
			"a sanitizer did not run":        {gaps: []string{"ASan could not check the program"}},
		},
	} {
		for name, e := range cases {
			e.isLocated = true
			if got, grounds := e.weigh(); got != fault {
				t.Errorf("%s: got %s (%s), want %s", name, got, grounds, fault)
			}
		}
	}
	if got, _ := new(evidence).weigh(); got != bisect.FaultUndecided {
		t.Errorf("with no pass at fault, got %s", got)
	}
}

func TestFindingIsIn(t *testing.T) {
	for _, c := range []struct {
		frame, name string
		want        bool
	}{
		{"grows /src/a.c:1:55", "grows", true},
		{"grows.isra.0 /src/a.c:1", "grows", true},
		{"outgrows /src/grows.c:1", "grows", false},
		{"int ns::Ring<int, 4ul>::at<long>(long) const /src/a.h:9", "ns::Ring<int, 4>::at<long>(long) const", true},
		{"(anonymous namespace)::mix(int) /src/a.cpp:3", "(anonymous namespace)::mix(int)", true},
		{"main /src/a.c:2", "mix(int)", false},
	} {
		f := finding{frames: []string{"__interceptor_memcpy x.inc:1", c.frame, c.name + " /src/caller.c:1"}}
		if got := f.isIn([]bisect.Function{{Symbol: "_Zunused", Name: c.name}}, 1); got != c.want {
			t.Errorf("%s in %q: got %t", c.name, c.frame, got)
		}
	}
}
