package translator

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/compile"
)

// seedModules is the bitcode that the tests below damage.
func seedModules(t testing.TB) (modules [][]byte) {
	for _, path := range glob(t, "testdata/run/*.ll") {
		modules = append(modules, assemble(t, 22, readText(t, path)))
	}
	everyday := readText(t, "testdata/everyday.ll")
	c := []byte(readText(t, "testdata/seed.c"))
	return append(modules,
		command(t, c, "clang-19", "--target="+triples["aarch64"], "-xc", "-O1", "-c", "-emit-llvm", "-o", "-", "-"),
		assemble(t, 19, everyday),
		assemble(t, 22, everyday),
		assemble(t, 19, readText(t, "testdata/quality/first-path-cold.ll")),
		command(t, c, "clang-14", "-xc", "-g", "-O1", "-c", "-emit-llvm", "-o", "-", "-"),
		command(t, c, "clang-19", "--target="+triples["x8632"], "-xc", "-O1", "-c", "-emit-llvm", "-o", "-", "-"))
}

// flipBits returns a copy of input with n random bits flipped.
func flipBits(random *rand.Rand, input []byte, n int) []byte {
	damaged := slices.Clone(input)
	for range n {
		at := random.IntN(len(damaged))
		damaged[at] ^= 1 << random.IntN(8)
	}
	return damaged
}

// refusesTruncation reports whether err is right for an input that was cut to n bytes. Without its whole
// magic number, any error will do.
func refusesTruncation(err error, n int) bool {
	const magicSize = 4
	return err != nil && (n < magicSize || strings.Contains(err.Error(), "truncated"))
}

// translateDamaged translates any bytes that start like bitcode. It may refuse them, but never with
// an internal error.
func translateDamaged(t *testing.T, input []byte, options Options) error {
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
		options.Threads = 1
		options.Verify = verify
		options.SkipUnimplemented = true
		_ = translateDamaged(t, input, options) // any refusal will do
	})
}

func TestEveryTruncationIsAnError(t *testing.T) {
	module := assemble(t, 19, readText(t, "testdata/everyday.ll"))
	// llvm-as may pad the file with zeros, which can go unnoticed.
	for n := range len(strings.TrimRight(string(module), "\x00")) {
		if err := translateDamaged(t, module[:n], Options{Threads: 1}); !refusesTruncation(err, n) {
			t.Fatalf("cut to %d of %d bytes: %v", n, len(module), err)
		}
	}
}

func TestDamageIsNeverAnInternalError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, module := range seedModules(t) {
		ways := waysToTranslate(module)
		refused := 0
		for i := range 2000 {
			damaged := flipBits(random, module, 1+i%3)
			options := ways[random.IntN(len(ways))]
			options.Threads = 1
			options.Verify = i%2 == 0
			if i%7 == 6 {
				options.FileType = Assembly
			}
			if translateDamaged(t, damaged, options) != nil {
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
	modules := readArchive(t, "testdata/refusals.txtar")
	modules["nested more than 10000 deep"] = "@g = global " + nested + " zeroinitializer"
	for want, text := range modules {
		_, err := Translate(t.Context(), assemble(t, 19, text), Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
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
		err := translateDamaged(t, changed, Options{})
		if err != nil && strings.Contains(err.Error(), "LLVM 23 is newer") {
			return
		}
	}
	t.Error("no version above 22 was refused as newer")
}
