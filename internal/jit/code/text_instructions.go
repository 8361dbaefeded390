package code

import (
	"fmt"
	"strings"
)

// A statement is an instruction while it is printed.
type statement struct {
	*printer
	*Inst
	v       Value
	a, b, c operand
	steps   int
}

var (
	no       = operand{"i1", "false"}
	anyAlign = operand{"i32", "1"}
)

func (p *printer) instruction(v Value) {
	s := statement{printer: p, Inst: &p.f.Insts[v], v: v}
	if s.Op == Param {
		return
	}
	operands := []*operand{&s.a, &s.b, &s.c}
	for i, value := range []Value{s.A, s.B, s.C}[:s.Op.Operands()] {
		*operands[i] = p.operand(value)
	}
	var text string
	switch {
	case s.Op >= Jump:
		text = s.terminator()
	case s.Op >= Load:
		text = s.access()
	default:
		text = s.computation()
	}
	if s.Type == Void {
		p.printf("  %s\n", text)
	} else {
		p.printf("  %%v%d = %s\n", v, text)
	}
}

// step prints one of the instructions that lead up to the statement's own, and returns its result.
func (s *statement) step(t, format string, args ...any) operand {
	s.steps++
	result := operand{t, fmt.Sprintf("%%v%d.%d", s.v, s.steps)}
	s.printf("  %s = %s\n", result.name, fmt.Sprintf(format, args...))
	return result
}

func (s *statement) computation() string {
	t := typeName(s.Type)
	switch op := s.Op; {
	case op.IsBinary():
		return fmt.Sprintf("%v %v, %s", op, s.a, s.b.name)
	case op == Abs || op == LeadingZeros || op == TrailingZeros:
		return s.intrinsic(s.Type, op.String()+"."+mangled(s.Type), s.a, no)
	case op.IsElementwise():
		return s.intrinsic(s.Type, op.String()+"."+mangled(s.Type), []operand{s.a, s.b, s.c}[:op.Operands()]...)
	case op == FPToSI || op == FPToUI:
		return fmt.Sprint("freeze ", s.step(t, "%v %v to %s", op, s.a, t))
	case op.IsConversion():
		return fmt.Sprintf("%v %v to %s", op, s.a, t)
	}
	switch s.Op {
	case FNeg:
		return fmt.Sprint("fneg ", s.a)
	case UMulHigh, SMulHigh:
		return s.mulHigh()
	case ICmp, FCmp:
		return fmt.Sprintf("%v %s %v, %s", s.Op, predicateNames[s.Pred()], s.a, s.b.name)
	case Select:
		return fmt.Sprintf("select %v, %v, %v", s.a, s.b, s.c)
	case Extract:
		return fmt.Sprintf("extractelement %v, i32 %d", s.a, s.Index())
	case Insert:
		return fmt.Sprintf("insertelement %v, %v, i32 %d", s.a, s.b, s.Index())
	case Splat:
		first := s.step(t, "insertelement %s poison, %v, i32 0", t, s.a)
		return fmt.Sprintf("shufflevector %v, %s poison, %s zeroinitializer", first, t, shaped(s.Type, "i32"))
	case Shuffle:
		mask := constant(s.Type, "i32", func(i int) string { return fmt.Sprint(s.f.Mask(s.Inst)[i]) })
		return fmt.Sprintf("shufflevector %v, %v, %s %s", s.a, s.b, shaped(s.Type, "i32"), mask)
	case MaskBits:
		bits := fmt.Sprint("i", s.f.Insts[s.A].Type.Lanes())
		if bits == t {
			return fmt.Sprintf("bitcast %v to %s", s.a, t)
		}
		return fmt.Sprintf("zext %v to %s", s.step(bits, "bitcast %v to %s", s.a, bits), t)
	}
	return fmt.Sprintf("getelementptr [%d x i8], %v, %v", s.Index(), s.a, s.b)
}

func (s *statement) mulHigh() string {
	extend := ZExt
	if s.Op == SMulHigh {
		extend = SExt
	}
	lane := fmt.Sprint("i", 2*s.Type.Bits())
	wide := shaped(s.Type, lane)
	a := s.step(wide, "%v %v to %s", extend, s.a, wide)
	b := s.step(wide, "%v %v to %s", extend, s.b, wide)
	product := s.step(wide, "mul %v, %s", a, b.name)
	count := constant(s.Type, lane, func(int) string { return fmt.Sprint(s.Type.Bits()) })
	return fmt.Sprintf("trunc %v to %s", s.step(wide, "lshr %v, %s", product, count), typeName(s.Type))
}

func (s *statement) access() string {
	switch s.Op {
	case Load, Store, Atomic, CompareSwap, Fence:
		return s.plainAccess()
	case Move:
		return s.intrinsic(Void, "memmove.p0.p0.i64", s.a, s.b, s.c, no)
	case Fill:
		return s.intrinsic(Void, "memset.p0.i64", s.a, s.b, s.c, no)
	case Call:
		return s.call()
	}
	return s.maskedAccess()
}

func (s *statement) plainAccess() string {
	access := s.Access()
	var qualifiers, ordering string
	if o := access.Ordering(); o != NotAtomic {
		qualifiers = " atomic"
		ordering = " " + orderingNames[o]
	}
	if access&Volatile != 0 {
		qualifiers += " volatile"
	}
	end := fmt.Sprintf("%s, align %d", ordering, access.Align())
	switch s.Op {
	case Load:
		return fmt.Sprintf("load%s %s, %v%s", qualifiers, typeName(s.Type), s.a, end)
	case Store:
		return fmt.Sprintf("store%s %v, %v%s", qualifiers, s.b, s.a, end)
	case Atomic:
		return fmt.Sprintf("atomicrmw %s %v, %v%s", atomicNames[s.Index()], s.a, s.b, end)
	case Fence:
		return "fence" + ordering
	}
	// A failure stores nothing, so it cannot release.
	onFailure := access.Ordering()
	switch onFailure {
	case Release:
		onFailure = Monotonic
	case AcquireRelease:
		onFailure = Acquire
	}
	pair := s.step("{ "+s.b.typ+", i1 }", "cmpxchg %v, %v, %v%s %s, align %d",
		s.a, s.b, s.c, ordering, orderingNames[onFailure], access.Align())
	return fmt.Sprintf("extractvalue %v, 0", pair)
}

// maskedAccess prints the intrinsics with an operand for the alignment, which LLVM 22 upgrades.
func (s *statement) maskedAccess() string {
	address := s.a
	mask, lanes := s.B, s.C
	if s.Op.hasList() {
		list := s.f.List(s.Inst)
		mask, lanes = list[0], list[1]
	}
	t := s.f.Insts[lanes].Type
	name := s.Op.String() + "." + mangled(t)
	switch s.Op {
	case CompressStore:
		return s.intrinsic(Void, name, s.operand(lanes), address, s.operand(mask))
	case Gather, Scatter:
		indices := s.operand(s.f.List(s.Inst)[2])
		address = s.step(shaped(t, "ptr"), "getelementptr %s, %v, %v", typeName(t.Element()), address, indices)
		name += fmt.Sprintf(".v%dp0", t.Lanes())
	default:
		name += ".p0"
	}
	if s.Type == Void {
		return s.intrinsic(Void, name, s.operand(lanes), address, anyAlign, s.operand(mask))
	}
	return s.intrinsic(t, name, address, anyAlign, s.operand(mask), s.operand(lanes))
}

func (s *statement) call() string {
	types := s.f.Extras(s.Inst)
	var args []string
	for i, v := range s.f.List(s.Inst) {
		arg := s.operand(v)
		switch t := Type(types[i]); {
		case t.Size() >= 4 || t.IsVector():
		case t.IsSigned():
			arg.typ += " signext"
		default:
			arg.typ += " zeroext"
		}
		args = append(args, arg.String())
	}
	result := typeName(s.Type)
	if n, isVariadic := s.FixedParams(); isVariadic {
		result += " (" + parameterTypes(types[:n], true) + ")"
	}
	return fmt.Sprintf("call %s %s(%s)", result, s.a.name, strings.Join(args, ", "))
}

func (s *statement) terminator() string {
	switch s.Op {
	case Jump:
		return fmt.Sprintf("br label %%b%d", s.Target())
	case Branch:
		return fmt.Sprintf("br %v, label %%b%d, label %%b%d", s.a, s.Then(), s.Else())
	case Switch:
		text := fmt.Appendf(nil, "switch %v, label %%b%d [\n", s.a, s.f.Default(s.Inst))
		for i, v := range s.f.List(s.Inst) {
			text = fmt.Appendf(text, "    %v, label %%b%d\n", s.operand(v), s.f.Extras(s.Inst)[i])
		}
		return string(text) + "  ]"
	case Return:
		if s.A == 0 {
			return "ret void"
		}
		return fmt.Sprint("ret ", s.a)
	case Trap:
		s.printf("  %s\n", s.intrinsic(Void, "trap"))
	}
	return "unreachable"
}
