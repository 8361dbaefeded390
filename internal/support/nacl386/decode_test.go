package nacl386

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var encodings = flag.Int("encodings", 15_000, "how many random encodings to compare with objdump")

// randomEncoding is a row's prefix and opcode, and random bytes for the rest.
func randomEncoding(random *rand.Rand, k key, r *row) []byte {
	var code, opcode []byte
	for n := k.opcode; n > 0 || opcode == nil; n >>= 8 {
		opcode = slices.Insert(opcode, 0, byte(n))
	}
	if random.IntN(4) == 0 {
		code = append(code, []byte{operandSize, addressSize, gs, lock, rep}[random.IntN(5)])
	}
	last := opcode[len(opcode)-1]
	switch {
	case k.hasVEX:
		fields := byte(random.Uint32())&^3 | byte(slices.Index([]byte{0, operandSize, rep, repne}, r.prefix)) | 0x40
		if random.IntN(4) > 0 {
			fields &^= 0x80 // W
		}
		if !r.has("HB") {
			fields |= 0x78
		}
		first, number := byte(longVEX), map[uint32]byte{escape: 1, escape38: 2, escape3A: 3}[k.opcode>>8]
		if number == 0 {
			first, number = escapeXOP, opcode[1]
		}
		opcode = []byte{first, 0xe0 | number, fields, last}
		if number == 1 && random.IntN(2) == 0 {
			opcode = []byte{shortVEX, fields | 0x80, last}
		}
	case r.prefix > anyPrefix:
		code = append(code, r.prefix)
	case k.opcode>>8 == escape3D:
		return append(code, escape, escape, 0x40|byte(random.IntN(4)), 8, last)
	}
	code = append(append(code, opcode...), byte(random.Uint32())&^r.modRMMask|r.modRMBits)
	for range maxLength {
		code = append(code, byte(random.Uint32()))
	}
	return code
}

var (
	listedLine = regexp.MustCompile(`(?m)^ *([0-9a-f]*[02468ace]0|0):\t([0-9a-f ]+)\t(.*)`)
	register   = regexp.MustCompile(`%[a-z]+\d?(\(\d)?`)
	// objdump spells these otherwise, or shows operands that are implied.
	respelled = regexp.MustCompile(`^(v?cmp[ps][sd]|f(u?)compi|movs|cmps|stos|scas|nop)$`)
)

func TestRandomEncodingsAgreeWithObjdump(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := slices.SortedFunc(maps.Keys(theTable()), func(a, b key) int { return order(a) - order(b) })
	var insts []Inst
	var image []byte
	seen := map[*row]bool{}
	for len(insts) < *encodings {
		for _, k := range keys {
			for _, r := range theTable()[k] {
				code := randomEncoding(random, k, r)
				in := Decode(code)
				if in.Status != Known || !isComparable(&in) {
					continue
				}
				if Decode(code[:in.Length-1]).Status == Known {
					t.Errorf("% x is known without its last byte", code[:in.Length])
				}
				seen[in.row] = true
				insts = append(insts, in)
				image = append(image, code[:in.Length]...)
				image = append(image, bytes.Repeat([]byte{0xcc}, BundleSize-in.Length)...)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, image, 0o666); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("objdump", "-D", "-z", "-bbinary", "-mi386", "--insn-width=15", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	compared, failures := 0, map[*row]bool{}
	for line := range bytes.Lines(listing) {
		if bytes.HasSuffix(line, []byte("int3\n")) && !bytes.Contains(line, []byte("0:")) {
			continue
		}
		match := listedLine.FindSubmatch(line)
		if match == nil {
			continue
		}
		address, _ := strconv.ParseInt(string(match[1]), 16, 64)
		in := &insts[address/BundleSize]
		compared++
		if !agrees(in, len(bytes.Fields(match[2])), string(match[3])) && !failures[in.row] {
			failures[in.row] = true
			t.Errorf("% x is %s, but objdump has %s", in.bytes[:in.Length], in.text("..."), line)
		}
	}
	t.Logf("%d encodings of %d forms", compared, len(seen))
	if compared != len(insts) {
		t.Errorf("objdump lists %d of %d", compared, len(insts))
	}
}

func order(k key) int {
	if k.hasVEX {
		return -int(k.opcode)
	}
	return int(k.opcode)
}

// isComparable leaves out what the processor refuses, or objdump lists apart from its prefix.
func isComparable(in *Inst) bool {
	u := Unit{Inst: *in}
	isRefused := in.vex.isPresent && in.prefixes > 0 || !in.matchesVEX(in.row) || in.row.has("X") ||
		in.Name() == "cmpxchg8b" && !in.isInMemory()
	isPlain := in.prefixes == 0 || in.row.prefix == anyPrefix && in.opcode <= 0xff || u.Violation().Rule == ""
	return !isRefused && isPlain && in.Name() != "salc" && (in.Name() != "fwait" || in.prefixes == 0)
}

// agrees compares the lengths, and of an instruction that is allowed the mnemonics and the registers too.
func agrees(in *Inst, length int, theirs string) bool {
	u := Unit{Inst: *in}
	if length != in.Length || strings.Contains(theirs, "(bad)") {
		return false
	}
	if u.Violation().Rule != "" || respelled.MatchString(in.Name()) {
		return true
	}
	theirs = strings.ReplaceAll(theirs, "%eiz", "")
	name := strings.TrimSuffix(in.Name(), "s") // objdump has fild for filds
	return strings.Contains(theirs, name) &&
		slices.Equal(register.FindAllString(theirs, -1), register.FindAllString(in.text(""), -1))
}
