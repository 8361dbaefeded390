package hybrid_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/hybrid"
)

func output(t *testing.T, stdin []byte, command ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return out
}

func driver(flags ...string) hybrid.Driver {
	return hybrid.Driver{C: "clang-19", CXX: "clang++-19", Flags: flags}
}

func pair(t *testing.T, units ...hybrid.Unit) *hybrid.Program {
	t.Helper()
	p, err := hybrid.Pair(units)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// model is a way to compile and link the programs in testdata.
type model struct {
	name, clang, llc, ld string
	// badEdits are pairs of old and new texts for the bad side's IR.
	badEdits []string
}

// run has an emulator run what this machine cannot.
func run(t *testing.T, exe string) []byte {
	t.Helper()
	f, err := elf.Open(exe)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	if f.Machine == elf.EM_AARCH64 {
		return output(t, nil, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", exe)
	}
	if f.Machine == elf.EM_386 && f.Section(".interp") != nil {
		return output(t, nil, "/usr/i686-linux-gnu/lib/ld-linux.so.2", "--library-path", "/usr/i686-linux-gnu/lib", exe)
	}
	return output(t, nil, exe)
}

var models = []model{
	{"pie-bfd", "-fPIE", "-relocation-model=pic", "-fuse-ld=bfd", nil},
	{"pic-debug-lld", "-fPIC -fno-semantic-interposition -g", "-relocation-model=pic", "-fuse-ld=lld -Wl,--gc-sections,-z,nostart-stop-gc -s", nil},
	{"fixed-mold", "-fno-pic", "-relocation-model=static", "-fuse-ld=mold", nil},
	// Another code generator may name and place its literals in its own way.
	{"other-literals-lld", "-fPIE", "-relocation-model=pic", "-fuse-ld=lld",
		[]string{"private unnamed_addr constant", "internal constant", "@.str", "@anonymous", "@0", "@zero", "@1", "@one"}},
	{"x8632-pic-lld", x8632 + " -fPIC -fno-semantic-interposition -g", "-relocation-model=pic -mtriple=i686-linux-gnu", x8632 + " -fuse-ld=lld", nil},
	{"x8632-fixed-bfd", x8632 + " -fno-pic", "-relocation-model=static -mtriple=i686-linux-gnu", x8632, nil},
	{"aarch64-pic-lld", aarch64 + " -fPIC -g", "-relocation-model=pic -mtriple=aarch64-linux-gnu", aarch64 + " -fuse-ld=lld -static", nil},
	{"aarch64-tiny-bfd", aarch64 + " -fPIE", "-relocation-model=pic -mtriple=aarch64-linux-gnu -code-model=tiny", aarch64, nil},
}

const x8632, aarch64 = "--target=i686-linux-gnu", "--target=aarch64-linux-gnu"

func (m model) compile(t *testing.T, path, side, level string) []byte {
	t.Helper()
	var module []byte
	if filepath.Ext(path) == ".ll" {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		module = bytes.ReplaceAll(text, []byte("SIDE"), fmt.Appendf(nil, "%-4s", side))
	} else {
		module = output(t, nil, append([]string{"clang-19", "-O2", `-DSIDE="` + side + `"`, "-emit-llvm", "-S", path, "-o", "-"},
			strings.Fields(m.clang)...)...)
	}
	if side == "bad" {
		module = []byte(strings.NewReplacer(m.badEdits...).Replace(string(module)))
	}
	return output(t, module, append([]string{"llc-19", level, "-function-sections", "-data-sections", "-filetype=obj"}, strings.Fields(m.llc)...)...)
}

// TestHybrids runs hybrids of each program in testdata, linked and patched. See testdata/check.h.
func TestHybrids(t *testing.T) {
	groups := map[string][]string{"state": nil, "labels": {"callee caller", "main publisher"}, "private": nil, "cxx": nil}
	for program, wantGroups := range groups {
		for _, m := range models {
			t.Run(program+"/"+m.name, func(t *testing.T) {
				t.Parallel()
				paths, _ := filepath.Glob(filepath.Join("testdata", program, "*.[cl]*"))
				var units []hybrid.Unit
				for _, path := range paths {
					units = append(units, hybrid.Unit{
						Name: filepath.Base(path), Good: m.compile(t, path, "good", "-O2"), Bad: m.compile(t, path, "bad", "-O0"),
					})
				}
				p := pair(t, units...)
				if got := groupsOf(p); program != "cxx" && !slices.Equal(got, wantGroups) {
					t.Errorf("groups are %q, want %q", got, wantGroups)
				}
				testSelections(t, p, driver(strings.Fields(m.ld)...), !strings.HasPrefix(m.ld, "--target="))
			})
		}
	}
}

// testSelections tries fewer if it is not thorough, since static links and an emulator are slow.
func testSelections(t *testing.T, p *hybrid.Program, d hybrid.Driver, thorough bool) {
	patched, linked := filepath.Join(t.TempDir(), "patched"), filepath.Join(t.TempDir(), "linked")
	board, err := p.LinkSwitchboard(t.Context(), d, patched)
	if err != nil {
		t.Fatal(err)
	}
	var all []int
	for i, item := range p.Items() {
		if !item.Data {
			all = append(all, i)
		}
	}
	selections := [][]int{nil, all}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		order := random.Perm(len(all))
		selections = append(selections, order[:len(all)/2], order[len(all)/2:])
	}
	for i, bad := range selections {
		if !thorough && i != 2 && i != 3 {
			continue
		}
		if err := p.Link(t.Context(), d, bad, linked); err != nil {
			t.Fatal(err)
		}
		checkSides(t, p, bad, linked)
	}
	for i := range all {
		if thorough {
			selections = append(selections, []int{i}, slices.Delete(slices.Clone(all), i, i+1))
		}
	}
	for _, bad := range selections {
		if err := board.Select(bad); err != nil {
			t.Fatal(err)
		}
		checkSides(t, p, bad, patched)
	}
}

func checkSides(t *testing.T, p *hybrid.Program, bad []int, exe string) {
	t.Helper()
	items := p.Items()
	lines := strings.Split(strings.TrimSpace(string(run(t, exe))), "\n")
	for _, line := range lines {
		report := strings.Fields(line)
		i := slices.IndexFunc(items, func(item hybrid.Item) bool {
			return len(report) == 3 && item.File == report[0] && item.Symbol == report[1]
		})
		if i < 0 {
			t.Fatalf("%q names no item of %v", line, items)
		}
		if want := slices.ContainsFunc(bad, func(b int) bool { return items[b].Group == items[i].Group }); want != (report[2] == "bad") {
			t.Errorf("%s with %v bad: item %d says %q", filepath.Base(exe), bad, i, line)
		}
	}
}

// groupsOf lists the groups of more than one function.
func groupsOf(p *hybrid.Program) (groups []string) {
	members := make([][]string, len(p.Items()))
	for _, item := range p.Items() {
		if !item.Data {
			members[item.Group] = append(members[item.Group], item.Symbol)
		}
	}
	for _, symbols := range members {
		if len(symbols) > 1 {
			groups = append(groups, strings.Join(symbols, " "))
		}
	}
	return groups
}

// unit compiles one C or C++ text with a macro X that is 1 on the good side and 2 on the bad.
func unit(t *testing.T, language, source string, flags ...string) hybrid.Unit {
	t.Helper()
	compile := func(x string) []byte {
		return output(t, []byte(source), append([]string{
			"clang-19", "-O1", "-DX=" + x, "-ffunction-sections", "-fdata-sections", "-x", language, "-c", "-", "-o", "-",
		}, flags...)...)
	}
	return hybrid.Unit{Name: "a", Good: compile("1"), Bad: compile("2")}
}

func indexOf(t *testing.T, p *hybrid.Program, symbol string) int {
	t.Helper()
	i := slices.IndexFunc(p.Items(), func(item hybrid.Item) bool { return item.Symbol == symbol })
	if i < 0 {
		t.Fatalf("no %s in %v", symbol, p.Items())
	}
	return i
}

func printed(t *testing.T, p *hybrid.Program, badSymbols ...string) string {
	t.Helper()
	var bad []int
	for _, symbol := range badSymbols {
		bad = append(bad, indexOf(t, p, symbol))
	}
	exe := filepath.Join(t.TempDir(), "exe")
	if err := p.Link(t.Context(), driver(), bad, exe); err != nil {
		t.Fatal(err)
	}
	return string(output(t, nil, exe))
}

func TestSameCoversAllThatAFunctionOwns(t *testing.T) {
	p := pair(t, unit(t, "c++", `
		template <int> struct E {};
		extern "C" {
		void f1(), f2(), use(const char *);
		void same_call() { f1(); }
		void same_string() { use("same"); }
		double same_constant(double d) { return d * 3.5; }
		void same_catch() { try { f1(); } catch (int) {} }
		int variable = X;
		int same_load() { return variable; }
		int code() { return X; }
		void callee() { X == 1 ? f1() : f2(); }
		void string() { use(X == 1 ? "one" : "two"); }
		double constant(double d) { return d * (X + 0.25); }
		void caught() { try { f1(); } catch (E<X> &) {} }
		int table(int i) { static const int t[] = {1, 5, 9, X}; return t[i]; }
		}`, "-fno-pic"))
	for _, item := range p.Items() {
		if want := strings.HasPrefix(item.Symbol, "same_") || item.Symbol == "table"; item.Same != want {
			t.Errorf("%s: Same is %v", item.Symbol, item.Same)
		}
	}
}

func TestDataComeFromTheGoodSideUnlessSelected(t *testing.T) {
	p := pair(t, unit(t, "c", `
		#include <stdio.h>
		static volatile int local = X;
		int global = X, started;
		_Alignas(X == 1 ? 1 : 4096) char aligned[3] = {1}, common[3] __attribute__((common));
		void start(void) { started++; }
		__attribute__((used, aligned(8), section(".init_array"))) static void (*const starts[])(void) = {[0 ... X - 1] = start};
		int main(void) {
			char *volatile p = aligned, *volatile q = common;
			printf("%d %d %d %d", local, global, started, (int)(((size_t)p | (size_t)q) % 4096));
		}`))
	for symbol, want := range map[string]string{"main": "1 1 1 0", "local": "2 1 1 0", "global": "1 2 1 0", ".init_array": "1 1 2 0"} {
		if got := printed(t, p, symbol); got != want {
			t.Errorf("with %s bad, got %q, want %q", symbol, got, want)
		}
	}
}

func TestVariablesWithOtherNamesPairByUse(t *testing.T) {
	p := pair(t, unit(t, "c", `
		#include <stdio.h>
		static volatile int n __asm__(X_NAME);
		__attribute__((noinline)) void bump(void) { n += X; }
		int main(void) { bump(); printf("%d", n); }`,
		"-DS2(x)=#x", "-DS(x)=S2(x)", `-DX_NAME="n." S(X)`))
	if groups := groupsOf(p); groups != nil {
		t.Errorf("groups: %q", groups)
	}
	if got := printed(t, p, "bump"); got != "2" {
		t.Errorf("got %q, want 2", got)
	}
}

func TestUsersOfDataThatCannotBePairedMoveTogether(t *testing.T) {
	p := pair(t, unit(t, "c", `
		#include <stdio.h>
		#if X == 1
		static volatile int a = 1, b = 2;
		#else
		static volatile int b = 2, a = 1;
		#endif
		__attribute__((used)) static volatile int *const order[] = {X == 1 ? &a : &b, X == 1 ? &b : &a};
		__attribute__((noinline)) void set(void) { a += 10 * X; }
		__attribute__((noinline)) int get(void) { return a + 100 * b; }
		int main(void) { set(); printf("%d", get()); }`, "-fno-data-sections"))
	if got, want := groupsOf(p), []string{"get set"}; !slices.Equal(got, want) {
		t.Errorf("groups are %q, want %q", got, want)
	}
	if got := printed(t, p, "get"); got != "221" {
		t.Errorf("got %q, want 221", got)
	}
}

func TestAWalkMeetsEachEntryOnceThoughTheyCannotBePaired(t *testing.T) {
	u := unit(t, "c", `
		#include <stdio.h>
		#define ENTRY __attribute__((used, section("entries"))) static volatile int
		#if X == 1
		ENTRY a = 1, b = 2;
		#else
		ENTRY b = 2, a = 1;
		#endif
		extern int __start_entries[], __stop_entries[];
		__attribute__((noinline)) void bump(void) { a += 10 * X; }
		int main(void) {
			int sum = 0;
			bump();
			for (int *entry = __start_entries; entry < __stop_entries; entry++) sum += *entry;
			printf("%d", sum);
		}`)
	u.Cut = hybrid.ByFunction
	p := pair(t, u)
	for symbol, want := range map[string]string{"main": "13", "bump": "23"} {
		if got := printed(t, p, symbol); got != want {
			t.Errorf("with %s bad, got %q, want %q", symbol, got, want)
		}
	}
	if _, err := p.LinkSwitchboard(t.Context(), driver(), filepath.Join(t.TempDir(), "exe")); !errors.Is(err, hybrid.ErrNoSwitchboard) {
		t.Errorf("got %v, want ErrNoSwitchboard", err)
	}
}

func TestGlobalLabelTableFollowsItsFunction(t *testing.T) {
	p := pair(t, unit(t, "assembler-with-cpp", `
		.section .text.main,"ax"
		.globl main
		.type main,@function
		main: jmp *table(%rip)
		.fill X, 1, 0xcc
		.Lend: xor %eax, %eax
		ret
		.section .data.table,"aw"
		.globl table
		table: .quad .Lend
		.section .note.GNU-stack`))
	printed(t, p)
	printed(t, p, "main")
	if _, err := p.LinkSwitchboard(t.Context(), driver(), filepath.Join(t.TempDir(), "exe")); !errors.Is(err, hybrid.ErrNoSwitchboard) {
		t.Errorf("got %v, want ErrNoSwitchboard", err)
	}
}

func TestTies(t *testing.T) {
	a, b := unit(t, "c", "void a(void) {} void b(void) {}"), unit(t, "c", "void c(void) {} void d(void) {}")
	a.Ties, b.Ties = map[string][]string{"b": {"tag"}}, map[string][]string{"d": {"tag"}, "c": {"another"}}
	if got, want := groupsOf(pair(t, a, b)), []string{"b d"}; !slices.Equal(got, want) {
		t.Errorf("groups are %q, want %q", got, want)
	}
}

func TestSelectWhileTheExecutableRuns(t *testing.T) {
	p := pair(t, unit(t, "c", "#include <stdio.h>\nint main(void) { getchar(); printf(\"%d\", X); }"))
	exe := filepath.Join(t.TempDir(), "exe")
	board, err := p.LinkSwitchboard(t.Context(), driver(), exe)
	if err != nil {
		t.Fatal(err)
	}
	straggler := exec.Command(exe)
	stdin, _ := straggler.StdinPipe()
	if err := straggler.Start(); err != nil {
		t.Fatal(err)
	}
	err = board.Select([]int{0})
	if err := errors.Join(err, stdin.Close(), straggler.Wait()); err != nil {
		t.Fatal(err)
	}
	if got := string(output(t, nil, exe)); got != "2" {
		t.Errorf("got %q, want 2", got)
	}
}

// Extended section numbers start at 65,280.
func TestManyFunctions(t *testing.T) {
	t.Parallel()
	const n = 70000
	var source strings.Builder
	for i := range n {
		fmt.Fprintf(&source, ".section .text.f%d,\"ax\"\n.type f%[1]d,@function\nf%[1]d: mov $ X, %%eax\nret\n", i)
	}
	fmt.Fprintf(&source, ".section .text.main,\"ax\"\n.globl main\n.type main,@function\n"+
		"main: call f%d\nsub $2, %%eax\nret\n.section .note.GNU-stack\n", n-1)
	p := pair(t, unit(t, "assembler-with-cpp", source.String()))
	exe := filepath.Join(t.TempDir(), "exe")
	board, err := p.LinkSwitchboard(t.Context(), driver("-fuse-ld=lld"), exe)
	if err == nil {
		err = board.Select([]int{indexOf(t, p, fmt.Sprint("f", n-1))})
	}
	if err != nil {
		t.Fatal(err)
	}
	output(t, nil, exe)
}

func TestDamagedObjectsGiveErrors(t *testing.T) {
	u := unit(t, "c++", `void f(); inline int g() { try { f(); } catch (int i) { return i; } return 0; } auto p = g; auto s = "s";`)
	if _, err := hybrid.Pair([]hybrid.Unit{{Name: "a.c", Good: u.Good, Bad: []byte("BC\xc0\xde")}}); err == nil ||
		!strings.Contains(err.Error(), "a.c: the bad side's object: it was compiled for link-time optimisation") {
		t.Errorf("got %v", err)
	}
	// Pair may accept a damaged object, but must not panic.
	for at := range u.Bad {
		for _, flip := range []byte{0x01, 0x88} {
			damaged := slices.Clone(u.Bad)
			damaged[at] ^= flip
			_, _ = hybrid.Pair([]hybrid.Unit{{Name: "a.c", Good: u.Good, Bad: damaged}})
		}
	}
}
