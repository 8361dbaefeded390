package optimise_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file runs IR, for the property tests. It shares no arithmetic with package fold: integers are computed exactly
// and then wrapped.

// A machine runs one call of a function. The first bytes of its memory belong to the caller, and the slots follow.
type machine struct {
	f      *ir.Func
	values []uint64
	// vectors has the bytes of those, with one for each lane of i1.
	vectors map[ir.Value][]byte
	memory  []byte
	slots   []uint64
	// kept is the address that the last call of keep was given.
	kept uint64
	// trace is what the function has shown to the outside.
	trace []uint64
	// sawPoison is set if an instruction had no defined result.
	sawPoison bool
}

// The functions that a random one calls, as indices in the module's globals.
const (
	// show(i64) adds its argument to the trace, and touches no memory.
	show ir.GlobalID = 1 + iota
	// keep(ptr) remembers an address. scramble() changes the eight bytes there, and some of the caller's memory.
	keep
	scramble
)

const (
	memoryStart = 4096
	sharedBytes = 96
)

// execute returns the trace of a call, which ends with the caller's memory. It panics on a trap.
func execute(f *ir.Func, args []uint64) (trace []uint64, sawPoison bool) {
	m := &machine{f: f, values: make([]uint64, len(f.Insts)), vectors: map[ir.Value][]byte{}, kept: memoryStart}
	for i := range sharedBytes {
		m.memory = append(m.memory, byte(i*i*37))
	}
	for _, slot := range f.Slots {
		m.slots = append(m.slots, memoryStart+uint64(len(m.memory)))
		m.memory = append(m.memory, make([]byte, slot.Size)...)
	}
	const maxBlocks = 100_000
	var from, b ir.Block
	for range maxBlocks {
		m.runBlock(from, b, args)
		end := f.Terminator(b)
		if end.Op == ir.Return {
			return append(m.trace, m.checksum()), m.sawPoison
		}
		from, b = b, m.successor(end)
	}
	panic("the function does not end")
}

func (m *machine) checksum() (sum uint64) {
	for _, b := range m.memory[:sharedBytes] {
		sum = sum*131 + uint64(b)
	}
	return sum
}

func (m *machine) successor(end *ir.Inst) ir.Block {
	successors := m.f.Successors(end, new([2]ir.Block))
	if end.Op == ir.Branch {
		return successors[1-m.value(end.A)]
	}
	if end.Op == ir.Switch {
		for i, n := range m.f.List(end) {
			if m.value(n) == m.value(end.A) {
				return successors[i]
			}
		}
	}
	return successors[len(successors)-1]
}

func (m *machine) runBlock(from, b ir.Block, args []uint64) {
	f := m.f
	inputs, vectorInputs := map[ir.Value]uint64{}, map[ir.Value][]byte{}
	for _, v := range f.BlockCode(b) {
		if phi := &f.Insts[v]; phi.Op == ir.Phi {
			for i, pred := range f.Extras(phi) {
				if pred == from {
					inputs[v], vectorInputs[v] = m.value(f.List(phi)[i]), m.vector(f.List(phi)[i])
				}
			}
		}
	}
	for _, v := range f.BlockCode(b) {
		in := &f.Insts[v]
		switch {
		case in.Op == ir.Phi:
			m.values[v], m.vectors[v] = inputs[v], vectorInputs[v]
		case in.Type.IsVector():
			m.vectors[v] = m.runVector(in)
		case in.Op == ir.Store && f.TypeOf(in.A).IsVector():
			copy(m.bytes(m.value(in.B), uint64(f.TypeOf(in.A).Bytes())), m.vector(in.A))
		case in.Op == ir.ExtractLane:
			m.values[v] = m.lane(in.A, int(m.value(in.B)))
		case in.Op == ir.Param:
			m.values[v] = args[in.Position()]
		case !in.Op.IsTerminator():
			m.values[v] = m.run(in) & ir.LowBits(in.Type.Bits())
		}
	}
}

func (m *machine) value(v ir.Value) uint64 {
	switch in := &m.f.Insts[v]; in.Op {
	case ir.Const:
		return in.Bits()
	case ir.Slot:
		return m.slots[in.SlotIndex()]
	}
	return m.values[v]
}

func (m *machine) vector(v ir.Value) []byte {
	switch in := &m.f.Insts[v]; in.Op {
	case ir.Zero:
		return make([]byte, in.Type.Lanes()*in.Type.Element().Bytes())
	case ir.Data:
		return m.f.Image(in)
	}
	return m.vectors[v]
}

func (m *machine) runVector(in *ir.Inst) []byte {
	switch in.Op {
	case ir.Load:
		return slices.Clone(m.bytes(m.value(in.A), uint64(in.Type.Bytes())))
	case ir.Bitcast:
		return m.vector(in.A)
	}
	var image []byte
	for i := range in.Type.Lanes() {
		lane := m.runLane(in, i) & ir.LowBits(in.Type.Bits())
		image = append(image, binary.LittleEndian.AppendUint64(nil, lane)[:in.Type.Element().Bytes()]...)
	}
	return image
}

// lane is the value itself for a scalar.
func (m *machine) lane(v ir.Value, i int) uint64 {
	t := m.f.TypeOf(v)
	if !t.IsVector() {
		return m.value(v)
	}
	var word [8]byte
	copy(word[:t.Element().Bytes()], m.vector(v)[i*t.Element().Bytes():])
	return binary.LittleEndian.Uint64(word[:])
}

func (m *machine) runLane(in *ir.Inst, i int) uint64 {
	switch in.Op {
	case ir.InsertLane:
		if int(m.value(in.C)) == i {
			return m.value(in.B)
		}
		return m.lane(in.A, i)
	case ir.Shuffle:
		from, lanes := int(m.f.Mask(in)[i]), m.f.TypeOf(in.A).Lanes()
		return m.lane([...]ir.Value{in.A, in.B}[from/lanes], from%lanes)
	}
	scalar, one := *in, machine{f: new(ir.Func), values: []uint64{0}}
	one.f.Reset(m.f.Module, 0)
	scalar.Type = in.Type.Element()
	for _, operand := range [...]*ir.Value{&scalar.A, &scalar.B, &scalar.C} {
		if *operand != 0 {
			*operand = one.f.NewConst(m.f.TypeOf(*operand).Element(), m.lane(*operand, i))
		}
	}
	return one.run(&scalar)
}

func (m *machine) bytes(address, size uint64) []byte { return m.memory[address-memoryStart:][:size] }

func (m *machine) run(in *ir.Inst) uint64 {
	f := m.f
	var word [8]byte
	switch in.Op {
	case ir.Load:
		copy(word[:], m.bytes(m.value(in.A), uint64(in.Type.Bytes())))
		if in.Flags&ir.Volatile != 0 {
			m.trace = append(m.trace, binary.LittleEndian.Uint64(word[:]))
		}
		return binary.LittleEndian.Uint64(word[:])
	case ir.Store:
		binary.LittleEndian.PutUint64(word[:], m.value(in.A))
		copy(m.bytes(m.value(in.B), uint64(f.TypeOf(in.A).Bytes())), word[:])
		if in.Flags&ir.Volatile != 0 {
			m.trace = append(m.trace, m.value(in.A))
		}
		return 0
	case ir.Call, ir.Intrinsic:
		m.call(in)
		return 0
	case ir.Offset:
		return m.value(in.A) + m.value(in.B)<<in.Scale() + uint64(in.Disp())
	case ir.Select:
		return [...]uint64{m.value(in.C), m.value(in.B)}[m.value(in.A)]
	case ir.Bitcast:
		return m.value(in.A)
	}
	if f.TypeOf(in.A).IsFloat() || in.Type.IsFloat() {
		return m.float(in)
	}
	return m.integer(in)
}

func (m *machine) call(in *ir.Inst) {
	var args []uint64
	for _, v := range m.f.List(in) {
		args = append(args, m.value(v))
	}
	switch callee := m.f.Insts[in.A].Global(); {
	case in.Op == ir.Intrinsic && in.IntrinsicID() == ir.MemSet:
		for i := range args[2] {
			m.bytes(args[0]+i, 1)[0] = byte(args[1])
		}
	case in.Op == ir.Intrinsic:
		copy(m.bytes(args[0], args[2]), m.bytes(args[1], args[2]))
	case callee == show:
		m.trace = append(m.trace, args[0])
	case callee == keep:
		m.kept = args[0]
	default:
		for i, b := range m.bytes(m.kept, 8) {
			m.memory[i*5] += b
			m.bytes(m.kept, 8)[i] = b*3 + 1
		}
		m.trace = append(m.trace, m.checksum())
	}
}

// number is the integer that some bits stand for.
func (m *machine) number(v ir.Value, isSigned bool) *big.Int {
	n := new(big.Int).SetUint64(m.value(v))
	if width := m.f.TypeOf(v).Bits(); isSigned && v != 0 && n.Bit(width-1) != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	return n
}

func truth(b bool) uint64 { return map[bool]uint64{true: 1}[b] }

func (m *machine) integer(in *ir.Inst) uint64 {
	width := m.f.TypeOf(in.A).Bits()
	isSigned := map[ir.Op]bool{
		ir.Add: true, ir.Sub: true, ir.Mul: true, ir.Shl: true, ir.SDiv: true, ir.SRem: true, ir.AShr: true,
		ir.SMin: true, ir.SMax: true, ir.SAddSat: true, ir.SSubSat: true, ir.SExt: true, ir.Abs: true,
		ir.ICmp: in.Pred().IsSigned(),
	}[in.Op]
	a, b := m.number(in.A, isSigned), m.number(in.B, isSigned)
	if in.Op == ir.ICmp {
		order := a.Cmp(b)
		holds := [...]bool{order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0}
		return truth(holds[in.Pred().Unsigned()-ir.EQ])
	}
	by := uint(min(m.value(in.B), 64))
	if in.Op >= ir.Shl && in.Op <= ir.AShr && by >= uint(width) {
		m.sawPoison = true
	}
	exact := m.exactly(in, width, a, b, by)
	least := new(big.Int).Lsh(big.NewInt(-int64(truth(isSigned))), uint(width-1))
	greatest := new(big.Int).Add(least, new(big.Int).SetUint64(ir.LowBits(width)))
	isBelow, isAbove := exact.Cmp(least) < 0, exact.Cmp(greatest) > 0
	switch isSaturating := in.Op >= ir.UAddSat && in.Op <= ir.SSubSat; {
	case isSaturating && isBelow:
		exact = least
	case isSaturating && isAbove:
		exact = greatest
	case (isBelow || isAbove) && in.HasNoSignedWrap():
		// The passes may count on nothing of such a result.
		m.sawPoison = true
		return 0x5a5a5a5a5a5a5a5a
	}
	return exact.And(exact, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

func (m *machine) exactly(in *ir.Inst, width int, a, b *big.Int, by uint) *big.Int {
	result := new(big.Int)
	binaries := map[ir.Op]func(x, y *big.Int) *big.Int{
		ir.Add: result.Add, ir.UAddSat: result.Add, ir.SAddSat: result.Add, ir.Mul: result.Mul,
		ir.Sub: result.Sub, ir.USubSat: result.Sub, ir.SSubSat: result.Sub,
		ir.UDiv: result.Quo, ir.SDiv: result.Quo, ir.URem: result.Rem, ir.SRem: result.Rem,
		ir.And: result.And, ir.Or: result.Or, ir.Xor: result.Xor,
	}
	if in.IsExact() && in.Op == ir.SDiv && result.Rem(a, b).Sign() != 0 {
		m.sawPoison = true
	}
	if operation := binaries[in.Op]; operation != nil {
		return operation(a, b)
	}
	switch in.Op {
	case ir.Trunc, ir.ZExt, ir.SExt:
		return a
	case ir.Shl:
		return result.Lsh(a, by)
	case ir.LShr, ir.AShr:
		return result.Rsh(a, by)
	case ir.Abs:
		return result.Abs(a)
	case ir.SMin, ir.UMin:
		return [...]*big.Int{a, b}[truth(b.Cmp(a) < 0)]
	case ir.SMax, ir.UMax:
		return [...]*big.Int{a, b}[truth(b.Cmp(a) > 0)]
	}
	return result.SetUint64(onBits(in.Op, width, a.Uint64(), int(b.Uint64()%uint64(width))))
}

// onBits counts or moves the bits of x, one at a time.
func onBits(op ir.Op, width int, x uint64, by int) (result uint64) {
	for i := range width {
		bit := x >> i & 1
		switch op {
		case ir.RotateLeft:
			result |= bit << ((i + by) % width)
		case ir.RotateRight:
			result |= bit << ((i + width - by) % width)
		case ir.ByteSwap:
			result |= bit << (width - 8 - i/8*8 + i%8)
		case ir.BitReverse:
			result |= bit << (width - 1 - i)
		case ir.PopCount:
			result += bit
		case ir.LeadingZeros:
			result += truth(i >= bits.Len64(x))
		case ir.TrailingZeros:
			result += truth(x&ir.LowBits(i+1) == 0)
		default:
			panic(fmt.Sprint("cannot evaluate ", op))
		}
	}
	return result
}

func (m *machine) float(in *ir.Inst) uint64 {
	a, b := m.value(in.A), m.value(in.B)
	switch m.f.TypeOf(in.A) {
	case ir.F32:
		return onFloats(in, math.Float32frombits(uint32(a)), math.Float32frombits(uint32(b)))
	case ir.F64:
		return onFloats(in, math.Float64frombits(a), math.Float64frombits(b))
	}
	exact := new(big.Float).SetInt(m.number(in.A, in.Op == ir.SIToFP))
	if in.Type == ir.F32 {
		rounded, _ := exact.Float32()
		return uint64(math.Float32bits(rounded))
	}
	rounded, _ := exact.Float64()
	return math.Float64bits(rounded)
}

func onFloats[F float32 | float64](in *ir.Inst, x, y F) uint64 {
	if in.Op == ir.FCmp {
		isUnordered := math.IsNaN(float64(x)) || math.IsNaN(float64(y))
		relation := truth(x == y) | truth(x > y)<<1 | truth(x < y)<<2 | truth(isUnordered)<<3
		return truth(uint64(in.Pred())&relation != 0)
	}
	result := map[ir.Op]F{
		ir.FAdd: x + y, ir.FSub: x - y, ir.FMul: x * y, ir.FDiv: x / y, ir.FNeg: -x, ir.FPExt: x, ir.FPTrunc: x,
		ir.FAbs: F(math.Abs(float64(x))),
	}[in.Op]
	if math.IsNaN(float64(result)) {
		result = F(math.NaN())
	}
	if in.Type == ir.F32 {
		return uint64(math.Float32bits(float32(result)))
	}
	return math.Float64bits(float64(result))
}
