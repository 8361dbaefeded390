package translator

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/compile"
)

func seedModules(t testing.TB) (modules [][]byte) {
	paths, err := filepath.Glob("testdata/run/*.ll")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		modules = append(modules, assemble(t, 22, readText(t, path)))
	}
	everyday := readText(t, "testdata/everyday.ll")
	const c = `struct s { int a; long double b; }; int g(struct s, ...); static const char *names[] = {"a", "bc"};
int f(int n) { struct s v = {n, 2}; int t[n]; while (n--) if (__builtin_expect(n != 9, 1)) t[n] = g(v, names[n & 1], n * 1.5); return t[0]; }`
	return append(modules,
		assemble(t, 19, everyday), assemble(t, 22, everyday),
		assemble(t, 19, expecting(1, 2000)),
		command(t, []byte(c), "clang-14", "-xc", "-g", "-O1", "-c", "-emit-llvm", "-o", "-", "-"),
		command(t, []byte(c), "clang-19", "--target="+triples["x8632"], "-xc", "-O1", "-c", "-emit-llvm", "-o", "-", "-"))
}

// survive translates any bytes that start like bitcode. They may be refused, but only for a stated cause.
func survive(t *testing.T, input []byte, options Options) error {
	if !bitcode.IsBitcode(input) {
		return errors.New("not bitcode")
	}
	resolved, err := options.resolve()
	if err != nil {
		t.Fatal(err)
	}
	resolved.Assemble = func([]byte, string, int) ([]byte, error) { return nil, errors.New("no assembler") }
	_, _, err = compile.Run(context.Background(), input, resolved)
	if err != nil && strings.Contains(err.Error(), "internal error") {
		t.Fatalf("%v\nfor %x", err, input)
	}
	return err
}

func FuzzBitcode(f *testing.F) {
	for i, module := range seedModules(f) {
		for _, options := range waysToTranslate(module) {
			f.Add(module, i%2 == 0, uint8(slices.Index(levelsAndTargets, options)))
		}
	}
	f.Fuzz(func(t *testing.T, input []byte, verify bool, way uint8) {
		options := levelsAndTargets[int(way)%len(levelsAndTargets)]
		options.Threads, options.Verify, options.SkipUnimplemented = 1, verify, true
		_ = survive(t, input, options) // any refusal will do
	})
}

func TestEveryTruncationIsAnError(t *testing.T) {
	module := assemble(t, 19, readText(t, "testdata/everyday.ll"))
	// llvm-as may pad the file with zeros, which can go unnoticed.
	for n := range len(strings.TrimRight(string(module), "\x00")) {
		if err := survive(t, module[:n], Options{Threads: 1}); err == nil || n >= 4 && !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut to %d of %d bytes: %v", n, len(module), err)
		}
	}
}

func TestDamageIsNeverAnInternalError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, module := range seedModules(t) {
		refused, ways := 0, waysToTranslate(module)
		for i := range 2000 {
			damaged := slices.Clone(module)
			for range 1 + i%3 {
				damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			}
			options := ways[random.IntN(len(ways))]
			options.Threads, options.Verify, options.FileType = 1, i%2 == 0, FileType(i%7/6)
			if survive(t, damaged, options) != nil {
				refused++
			}
		}
		if refused == 0 {
			t.Error("no damage was noticed")
		}
	}
}

func TestRefusals(t *testing.T) {
	nested := strings.Repeat("[1 x ", bitcode.MaxNesting+1) + "i8" + strings.Repeat("]", bitcode.MaxNesting+1)
	for want, text := range map[string]string{
		`the target "aarch64-linux-gnu"`:                  `target triple = "aarch64-linux-gnu"`,
		`the target "x86_64-pc-windows-msvc"`:             `target triple = "x86_64-pc-windows-msvc"`,
		"nested more than 10000 deep":                     "@g = global " + nested + " zeroinitializer",
		"an object file of more than 2 GiB":               "@g = constant { i8, [100000000000 x i8] } { i8 1, [100000000000 x i8] zeroinitializer }",
		"function f: unsupported: a stack frame of more":  "define void @f() { alloca [3000000000 x i8]\n ret void }",
		"function f: unsupported: its wide values expand": "define void @f(ptr %p) { %x = load [4000000000 x i8], ptr %p\n ret void }",
		"f: unsupported: a value of type ppc_fp128":       "define void @f(ppc_fp128 %x) { ret void }",
		"f: unsupported: a value of type a scalable":      "define void @f(<vscale x 2 x i8> %x) { ret void }",
		"f: unsupported: a value of type ptr addrspace":   "define i8 @f() { %x = load i8, ptr addrspace(256) null\n ret i8 %x }",
		"f: unsupported: the calling convention win64cc":  "define win64cc void @f() { ret void }",
		"f: unsupported: passing <8 x f32> in a function": `define void @f(<8 x float> %x) "target-features"="+avx2" { ret void }`,
		"f: unsupported: the intrinsic llvm.x86.sse42":    "define i32 @f() { %x = call i32 @llvm.x86.sse42.crc32.32.32(i32 1, i32 2)\n ret i32 %x }",
		"f: unsupported: instrumentation":                 `define void @f() "instrument-function-entry-inlined"="mcount" { ret void }`,
		"function f:1:1: error: invalid instruction":      `define void @f() { call void asm "nonsense", ""()` + "\n ret void }",
		"global g: unsupported: an initializer that no":   "@g = global i64 xor (i64 ptrtoint (ptr @g to i64), i64 1)",
	} {
		if _, err := Translate(t.Context(), assemble(t, 19, text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNewerBitcodeIsRefused(t *testing.T) {
	// The identification spells "LLVM22" in six-bit characters. Find the bit that makes it "LLVM23".
	module := assemble(t, 22, "")
	for bit := 32; bit < 48*8; bit++ {
		changed := slices.Clone(module)
		changed[bit/8] ^= 1 << (bit % 8)
		if err := survive(t, changed, Options{}); err != nil && strings.Contains(err.Error(), "LLVM 23 is newer") {
			return
		}
	}
	t.Error("no version above 22 was refused as newer")
}
