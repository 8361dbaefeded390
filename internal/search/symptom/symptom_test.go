package symptom

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/runner"
)

func prints(text string) *runner.Run { return &runner.Run{Stdout: []byte(text), Sum: text} }

func exits(status int, stdout, stderr string) *runner.Run {
	run := prints(stdout)
	run.Status = status
	run.Stderr = []byte(stderr)
	return run
}

func TestLikeness(t *testing.T) {
	crash := &runner.Run{Signal: syscall.SIGSEGV}
	plain := Baseline{Good: prints("70 1\n5\n")}
	scripted := Baseline{Good: prints("1 test in 0.52 s: ok"), IsScripted: true}
	noisy := Baseline{Good: scripted.Good, IsScripted: true, IsNoisy: true}
	failsIn := func(seconds string) *runner.Run { return exits(1, "1 test in "+seconds+" s: no", "") }
	harness := Baseline{Good: prints("test t ... ok\n"), IsScripted: true}
	panics := func(thread, message, frames string) *runner.Run {
		return exits(101, "test t ... FAILED\nthread 't' ("+thread+") panicked at a.rs:2:1:\n"+message+
			"\nstack backtrace:\n"+frames+"\ntest result: FAILED. 0 passed\n", "")
	}
	suite := func(first, failed string) *runner.Run {
		cases := strings.Repeat("test "+first+" ... ok\n", runner.HeadSize)
		return exits(101, cases+"\nfailures:\n    "+failed+"\n\ntest result: FAILED. 9 passed\n", "")
	}
	inlined := panics("70", "left: 5", "   0: a::t\n")
	for name, c := range map[string]struct {
		baseline Baseline
		run, bad *runner.Run
		want     blame.Likeness
	}{
		"equal output":            {plain, prints("70 0\n5\n"), prints("70 0\n5\n"), blame.Same},
		"one of two wrong words":  {plain, prints("70 0\n5\n"), prints("70 0\n6\n"), blame.Similar},
		"other garbage":           {plain, prints("70 9\n5\n"), prints("70 0\n5\n"), blame.Similar},
		"an earlier word":         {plain, prints("0 1\n5\n"), prints("70 0\n5\n"), blame.Foreign},
		"a later word":            {plain, prints("70 0\n6\n"), prints("70 0\n5\n"), blame.Foreign},
		"past an extra word":      {plain, prints("70 1\n6\n"), prints("70 0 5\n5\n"), blame.Similar},
		"a crash of its own":      {plain, crash, prints("70 0\n5\n"), blame.Foreign},
		"hidden by a crash":       {plain, prints("0 1\n5\n"), crash, blame.Similar},
		"a crash under a shell":   {scripted, exits(139, "", ""), exits(1, "", ""), blame.Foreign},
		"another assertion":       {plain, exits(1, "", "a.c:3: x"), exits(1, "", "a.c:3: y"), blame.Similar},
		"another address":         {plain, exits(1, "", "at 0x12"), exits(1, "", "at 0x34"), blame.Same},
		"a time equal by chance":  {scripted, failsIn("0.6"), failsIn("0.52"), blame.Similar},
		"a time that is variable": {noisy, failsIn("0.6"), failsIn("0.7"), blame.Same},
		"a panic's other frames":  {harness, panics("81", "left: 5", "   0: a::f\n   1: a::t\n"), inlined, blame.Same},
		"a long suite's case":     {harness, suite("a", "x"), suite("b", "x"), blame.Same},
		"another case of it":      {harness, suite("a", "y"), suite("b", "x"), blame.Similar},
		"another panic":           {harness, panics("70", "left: 6", "   0: a::t\n"), inlined, blame.Similar},
	} {
		if got := c.baseline.Likeness(c.run, c.bad); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestCasesMayFinishInAnyOrder(t *testing.T) {
	b := Baseline{Good: prints("1/3 lex OK\n2/3 parse OK\n3/3 emit OK\n"), IsScripted: true}
	bad := exits(1, "1/3 lex OK\n2/3 parse OK\n3/3 emit FAIL\n", "")
	for text, want := range map[string]blame.Likeness{
		"1/3 parse OK\n2/3 emit FAIL\n3/3 lex OK\n":   blame.Same,
		"1/3 parse FAIL\n2/3 lex OK\n3/3 emit FAIL\n": blame.Similar,
		"1/3 lex FAIL\n2/3 parse OK\n3/3 emit FAIL\n": blame.Foreign,
	} {
		if got := b.Likeness(exits(1, text, ""), bad); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestPartsMustAddUpToTheBadBuild(t *testing.T) {
	b := Baseline{Good: prints("1 2 3")}
	for texts, want := range map[[3]string]bool{
		{"9 2 3", "1 2 8", "9 2 8"}: true,
		{"9 2 3", "9 2 8", "9 2 8"}: false,
		{"1 7 3", "1 7 8", "1 2 8"}: false,
		{"1 2 3", "9 2 8", "9 2 8"}: false,
	} {
		if got := b.AreParts(prints(texts[0]), prints(texts[1]), prints(texts[2])); got != want {
			t.Errorf("%q: got %v", texts, got)
		}
	}
}

func TestASuspectAccountsForWhatItsCureMends(t *testing.T) {
	b := Baseline{Good: prints("PASS: a\nPASS: b\nPASS: c\n0 failed\n"), IsScripted: true}
	cases := func(a, b, c string) *runner.Run {
		return exits(1, a+": a\n"+b+": b\n"+c+": c\n"+strconv.Itoa(strings.Count(a+b+c, "FAIL"))+" failed\n", "")
	}
	first, second := cases("FAIL", "PASS", "PASS"), cases("PASS", "FAIL", "PASS")
	both := cases("FAIL", "FAIL", "PASS")
	cut := exits(1, "PASS: c\nFA\n[900 bytes left out]\nss\nFAIL: b\n", "")
	asserts := func(place string) *runner.Run { return exits(134, "", place+": Assertion failed\nAborted\n") }
	crash, fails := exits(139, "", "Segmentation fault\n"), exits(1, "FAIL\n", "")
	for name, c := range map[string]struct {
		alone, cure, bad *runner.Run
		isPart, accounts bool
	}{
		"a case each":              {first, second, both, true, true},
		"a case that two break":    {both, second, both, true, true},
		"nothing is mended":        {first, both, both, true, false},
		"a case of its own":        {cases("FAIL", "PASS", "FAIL"), second, both, false, false},
		"a cure that breaks more":  {first, cases("PASS", "FAIL", "FAIL"), both, true, false},
		"a cure that is cut short": {first, cut, both, true, false},
		"no output":                {exits(1, "", ""), exits(1, "", ""), exits(1, "", ""), false, false},
		"one word for all":         {fails, fails, fails, false, false},
		"the same assertion":       {asserts("x.c:3: f"), first, asserts("x.c:3: int f()"), false, true},
		"another assertion":        {asserts("x.c:4: f"), first, asserts("x.c:3: f"), false, false},
		"a cure that crashes":      {asserts("x.c:3: f"), crash, asserts("x.c:3: f"), false, false},
		"a crash with no place":    {crash, first, crash, false, false},
	} {
		isPart, accounts := b.IsPart(c.alone, c.bad), b.Accounts(c.alone, c.cure, c.bad)
		if isPart != c.isPart || accounts != c.accounts {
			t.Errorf("%s: IsPart is %v, and Accounts %v", name, isPart, accounts)
		}
	}
}

func TestTimesOfCases(t *testing.T) {
	b := Baseline{Good: prints("[       OK ] A.b (0 ms)\n"), IsScripted: true}
	fails := func(value, time string) *runner.Run {
		return exits(1, "Which is: "+value+"\n[  FAILED  ] A.b ("+time+" ms)\n", "")
	}
	if got := b.Likeness(fails("5", "1"), fails("5", "0")); got != blame.Same {
		t.Errorf("with another time, the likeness is %v", got)
	}
	if b.Likeness(fails("6", "1"), fails("5", "0")) == blame.Same {
		t.Error("another value counts as the same symptom")
	}
}
