package resection

// Data among x86 code may decode as instructions, and hide the real ones that follow. So a function
// counts as decoded only if its last instruction ends where it does, each relocation is an operand,
// each branch within it lands on an instruction, and it loads nothing from its own section.

import (
	"debug/elf"
	"slices"
)

// x86 is one of the two modes.
type x86 struct {
	is64Bit                 bool
	branchType, addressType uint32
}

var (
	x8664 = x86{is64Bit: true, branchType: uint32(elf.R_X86_64_PLT32), addressType: uint32(elf.R_X86_64_PC32)}
	x8632 = x86{branchType: uint32(elf.R_386_PC32)}
)

const (
	opMovToRM           = 0x89
	opLea               = 0x8d
	opNop, opLongNop    = 0x90, 0x11f
	opMovImmediate      = 0xb8 // plus the register
	opRetPop, opRet     = 0xc2, 0xc3
	opMovImmediateToRM  = 0xc7
	opPushByte          = 0x6a
	opUnary             = 0xf7       // also multiplication and division
	opSub, opXor        = 0x29, 0x31 // these three have a second form, with bit 1 set
	opMultiplyImmediate = 0x69
	opInt3, opHlt       = 0xcc, 0xf4
	opCall              = 0xe8
	opJmp, opShortJmp   = 0xe9, 0xeb
	opIndirect          = 0xff // call is /2 and jmp is /4
	opUd2, opUd1        = 0x10b, 0x1b9

	firstArgument = 7 // %rdi
)

func (in *instruction) flow() flow {
	switch in.opcode {
	case opCall:
		return calls
	case opRet, opRetPop, opInt3, opHlt, opJmp, opShortJmp, opUd2, opUd1:
		return stops
	case opIndirect:
		return [8]flow{2: calls, 3: calls, 4: stops, 5: stops}[in.reg&7]
	}
	return continues
}

// isNop also knows the moves of a register to itself that pad 32-bit code.
func (m x86) isNop(code []byte, in *instruction) bool {
	switch in.opcode {
	case opNop, opLongNop:
		return true
	case opLea:
		return !m.is64Bit && in.reg == in.base && in.index == noRegister && signed(code, in.displacement) == 0
	case opMovToRM:
		return !m.is64Bit && in.reg == in.rm
	}
	return false
}

func (m x86) isPadding(code []byte) bool {
	if isZero(code) {
		return true
	}
	for at := int64(0); at < int64(len(code)); {
		in, ok := decode(code, at, m.is64Bit)
		// GNU as jumps over long padding.
		skipsRest := ok && in.isBranch && in.flow() == stops && in.end+signed(code, in.immediate) == int64(len(code))
		if !ok || !m.isNop(code, &in) && in.opcode != opInt3 && !skipsRest {
			return false
		}
		at = in.end
	}
	return true
}

func (m x86) scan(l *layout, r *region) bool {
	code := l.Data[:r.end]
	isStart := make([]bool, r.size())
	var targets []int64
	var previous instruction
	gotRegister := noRegister
	reloc := l.firstRelocFrom(r.start)
	for at := r.start; at < r.end; {
		in, ok := decode(code, at, m.is64Bit)
		if !ok {
			return false
		}
		isStart[at-r.start] = true
		at = in.end
		field := in.relativeField()
		for ; reloc < len(l.Relocs) && int64(l.Relocs[reloc].Offset) < in.end; reloc++ {
			offset := int64(l.Relocs[reloc].Offset)
			l.operands[reloc], ok = m.operandAt(code, &in, offset)
			if !ok {
				return false
			}
			if offset == field.start {
				field = span{}
			}
			if !m.is64Bit {
				gotRegister = followGOT(&in, elf.R_386(l.Relocs[reloc].Type), gotRegister, &l.operands[reloc])
			}
		}
		m.note(code, &previous, &in, r)
		previous = in
		if field.size() == 0 {
			continue
		}
		k, ok := m.linkOf(code, &in, field)
		if !ok {
			return false
		}
		l.addLink(r, k)
		if in.isBranch && r.holds(k.target) {
			targets = append(targets, k.target)
		} else if in.opcode == opCall {
			r.lastCallee = k.target
		}
	}
	const lock = 0xf0 // a branch may skip this prefix
	return !slices.ContainsFunc(targets, func(t int64) bool { return !isStart[t-r.start] && code[t-1] != lock })
}

// note records what an instruction says about its function.
func (m x86) note(code []byte, previous, in *instruction, function *region) {
	if !m.isNop(code, in) {
		function.ending = in.flow()
		function.lastCallee = -1
	}
	const not, neg, maxNegatives = 2, 3, 16
	switch {
	case in.opcode == opRet, in.opcode == opRetPop:
		function.returns = true
	case in.opcode == opUnary && (in.reg&7 == not || in.reg&7 == neg),
		in.opcode&^2 == opSub && previous.opcode&^2 == opXor && previous.reg == previous.rm,
		in.opcode&^2 == opMultiplyImmediate && signed(code, in.immediate) < 0:
		function.negates = true
	case in.opcode&^7 == opMovImmediate, in.opcode == opMovImmediateToRM && !in.hasMemory, in.opcode == opPushByte:
		value := signed(code, in.immediate)
		isNegative := value < 0 && value > -maxSize
		function.negates = function.negates || isNegative
		if isNegative && len(function.negatives) < maxNegatives && !slices.Contains(function.negatives, value) {
			function.negatives = append(function.negatives, value)
		}
	}
}

// followGOT returns the register in which x86-32 code has computed the GOT's address. An offset from
// that alone is a constant address. One from another register may be too, since the code may have
// moved the address there, but it may also have added an index.
func followGOT(in *instruction, relocType elf.R_386, gotRegister int, op *operand) int {
	switch {
	case relocType == elf.R_386_GOTPC:
		return max(in.rm, 0) // an addition to %eax has no ModRM
	case relocType != elf.R_386_GOTOFF || op.use != indexed || in.index != noRegister:
	case in.base == gotRegister:
		op.use = accessed
	default:
		op.use = computed
		op.leadsForward = true
	}
	return gotRegister
}

// relativeField returns the operand that counts from the instruction's end, or an empty span.
func (in *instruction) relativeField() span {
	switch {
	case in.isBranch:
		return in.immediate
	case in.isRIPRelative:
		return in.displacement
	}
	return span{}
}

func (m x86) linkOf(code []byte, in *instruction, field span) (link, bool) {
	k := link{field: field.start, base: in.end, target: in.end + signed(code, field), relocType: m.branchType}
	switch {
	case in.isRIPRelative:
		k.relocType = m.addressType
		return k, in.opcode == opLea
	case field.size() == 1:
		k.kind = shortLink
	case field.size() == 2:
		k.kind = rigidLink
	}
	return k, true
}

// operandAt describes the operand that a relocation fills in.
func (m x86) operandAt(code []byte, in *instruction, offset int64) (operand, bool) {
	isDisplacement := in.displacement.size() > 0 && offset == in.displacement.start
	isImmediate := in.immediate.size() > 0 && offset == in.immediate.start
	if !isDisplacement && !isImmediate {
		return operand{}, offset == in.start // TLS descriptors mark a call so
	}
	op := operand{use: computed, scale: 1}
	if field := in.relativeField(); field.size() > 0 && offset == field.start {
		op.bias = in.end - offset
	}
	hasRegisters := in.base != noRegister || in.index != noRegister
	switch {
	case in.isBranch, isDisplacement && in.opcode != opLea && !hasRegisters:
		op.use = accessed
	case isDisplacement && (in.index != noRegister || hasRegisters && in.opcode != opLea):
		op.use = indexed
		op.scale = max(in.scale, 1)
		if in.base == in.index {
			op.scale++
		}
	case isDisplacement:
		m.follow(code, in.end, in.reg, &op)
	case in.opcode&^7 == opMovImmediate:
		register := in.opcode & 7
		if m.is64Bit && in.immediate.start-in.start > 1 && code[in.immediate.start-2]&rexB != 0 {
			register += 8
		}
		m.follow(code, in.end, register, &op)
	}
	return op, true
}

// follow looks at the first use of a register that has been given an address, within a few
// instructions that run in a line.
func (m x86) follow(code []byte, at int64, register int, op *operand) {
	const window = 12
	for range window {
		in, ok := decode(code, at, m.is64Bit)
		if !ok {
			return
		}
		at = in.end
		isAddress := in.base == register || in.index == register && in.scale == 1
		isVector := in.isVector || in.opcode >= 0x110 && in.opcode < 0x130 || in.opcode >= 0x150 && in.opcode < 0x180
		switch {
		case isAddress && in.opcode != opLea:
			op.leadsForward = signed(code, in.displacement) >= 0
			op.takesIndex = in.base != noRegister && in.index != noRegister
			op.scale = max(in.scale, 1)
			return
		case in.flow() == calls:
			op.leadsForward = m.is64Bit && register == firstArgument
			return
		case in.opcode == opMovToRM && in.reg == register && in.rm == firstArgument:
			register = firstArgument
		case in.flow() == stops, isAddress, in.names(register) && !isVector:
			return
		}
	}
}

// names reports whether the instruction may have a register as an operand, other than in an address.
func (in *instruction) names(register int) bool {
	const pop, accumulator, data = 0x58, 0, 2
	if in.opcode&^7 == opMovImmediate || in.opcode&^7 == pop {
		return in.opcode&7 == register&7
	}
	isImplicit := in.reg == noRegister && !in.isBranch || in.opcode == opUnary
	return in.reg == register || in.rm == register || isImplicit && (register == accumulator || register == data)
}
