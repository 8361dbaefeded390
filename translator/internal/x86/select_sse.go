package x86

import (
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// An sseShape is how an intrinsic's operands and result map to its instruction. Its value is the
// kinds of its result and arguments: x for a vector, m for x86_mmx, r for an integer, - for nothing.
type sseShape string

const (
	twoVectors    sseShape = "xxx"
	oneVector     sseShape = "xx"
	withPredicate sseShape = "xxxr"
	shiftByScalar sseShape = "xxr"
	toInteger     sseShape = "rx"
	toTruth       sseShape = "rxx"
	ofAddress     sseShape = "-r"
	ofNothing     sseShape = "-"
	maskedStore   sseShape = "-xxr"
	ofControlReg  sseShape = "rr"
	ofCounter     sseShape = "r"
)

type x86Intrinsic struct {
	name  string
	op    mir.Op
	shape sseShape
}

// sseIntrinsics are those behind xmmintrin.h and emmintrin.h that clang does not spell as plain
// IR, and a few that any x86 program may use. Names follow "llvm.x86.".
var sseIntrinsics = [...]x86Intrinsic{
	{"sse.min.ss", opMinss, twoVectors}, {"sse2.min.sd", opMinsd, twoVectors},
	{"sse.min.ps", opMinps, twoVectors}, {"sse2.min.pd", opMinpd, twoVectors},
	{"sse.max.ss", opMaxss, twoVectors}, {"sse2.max.sd", opMaxsd, twoVectors},
	{"sse.max.ps", opMaxps, twoVectors}, {"sse2.max.pd", opMaxpd, twoVectors},
	{"sse.cmp.ss", opCmpss, withPredicate}, {"sse2.cmp.sd", opCmpsd, withPredicate},
	{"sse.cmp.ps", opCmpps, withPredicate}, {"sse2.cmp.pd", opCmppd, withPredicate},
	{"sse.rcp.ss", opRcpss, oneVector}, {"sse.rcp.ps", opRcpps, oneVector},
	{"sse.rsqrt.ss", opRsqrtss, oneVector}, {"sse.rsqrt.ps", opRsqrtps, oneVector},
	{"sse.comi", opComiss, toTruth}, {"sse2.comi", opComisd, toTruth},
	{"sse.ucomi", opUcomiss, toTruth}, {"sse2.ucomi", opUcomisd, toTruth},

	{"sse.cvtss2si", opCvtss2si, toInteger}, {"sse.cvttss2si", opCvttss2si, toInteger},
	{"sse2.cvtsd2si", opCvtsd2si, toInteger}, {"sse2.cvttsd2si", opCvttsd2si, toInteger},
	{"sse2.cvtsd2ss", opCvtsd2ss, twoVectors}, {"sse2.cvtpd2ps", opCvtpd2ps, oneVector},
	{"sse2.cvtps2dq", opCvtps2dq, oneVector}, {"sse2.cvttps2dq", opCvttps2dq, oneVector},
	{"sse2.cvtpd2dq", opCvtpd2dq, oneVector}, {"sse2.cvttpd2dq", opCvttpd2dq, oneVector},
	{"sse.movmsk.ps", opMovmskps, toInteger}, {"sse2.movmsk.pd", opMovmskpd, toInteger},
	{"sse2.pmovmskb.128", opPmovmskb, toInteger},

	{"sse2.pavg.b", opPavgb, twoVectors}, {"sse2.pavg.w", opPavgw, twoVectors},
	{"sse2.pmulh.w", opPmulhw, twoVectors}, {"sse2.pmulhu.w", opPmulhuw, twoVectors},
	{"sse2.pmadd.wd", opPmaddwd, twoVectors}, {"sse2.psad.bw", opPsadbw, twoVectors},
	{"sse2.packsswb.128", opPacksswb, twoVectors}, {"sse2.packssdw.128", opPackssdw, twoVectors},
	{"sse2.packuswb.128", opPackuswb, twoVectors},
	{"sse2.psll.w", opPsllw, twoVectors}, {"sse2.psll.d", opPslld, twoVectors}, {"sse2.psll.q", opPsllq, twoVectors},
	{"sse2.psrl.w", opPsrlw, twoVectors}, {"sse2.psrl.d", opPsrld, twoVectors}, {"sse2.psrl.q", opPsrlq, twoVectors},
	{"sse2.psra.w", opPsraw, twoVectors}, {"sse2.psra.d", opPsrad, twoVectors},
	{"sse2.pslli.w", opPsllw, shiftByScalar}, {"sse2.pslli.d", opPslld, shiftByScalar}, {"sse2.pslli.q", opPsllq, shiftByScalar},
	{"sse2.psrli.w", opPsrlw, shiftByScalar}, {"sse2.psrli.d", opPsrld, shiftByScalar}, {"sse2.psrli.q", opPsrlq, shiftByScalar},
	{"sse2.psrai.w", opPsraw, shiftByScalar}, {"sse2.psrai.d", opPsrad, shiftByScalar},

	{"sse.ldmxcsr", opLdmxcsr, ofAddress}, {"sse.stmxcsr", opStmxcsr, ofAddress}, {"sse2.clflush", opClflush, ofAddress},
	{"sse.sfence", opSfence, ofNothing}, {"sse2.lfence", opLfence, ofNothing}, {"sse2.mfence", opMfence, ofNothing},
	{"sse2.pause", opPause, ofNothing}, {"sse2.maskmov.dqu", opMaskmov, maskedStore},
	{"mmx.emms", opEmms, ofNothing}, {"rdtsc", opRdtsc, ofCounter}, {"xgetbv", opXgetbv, ofControlReg},
}

func (s *selector) shapeOf(in *ir.Inst, buffer []byte) []byte {
	letter := func(t ir.Type) byte {
		switch {
		case t == ir.Void:
			return '-'
		case t.IsVector():
			return 'x'
		case t.IsInt():
			return 'r'
		case t == ir.F64:
			return 'm'
		}
		return '?'
	}
	buffer = append(buffer, letter(in.Type))
	if s.f.Insts[s.rest[0]].Op == ir.Result {
		buffer[0] = 'r' // in two words
	}
	for _, v := range s.f.List(in) {
		buffer = append(buffer, letter(s.f.TypeOf(v)))
	}
	return buffer
}

func (s *selector) targetIntrinsic(in *ir.Inst) mir.Reg {
	name := s.f.GlobalAt(s.f.Insts[in.A].Global()).Name
	var buffer [8]byte
	shape := s.shapeOf(in, buffer[:0])
	for _, known := range &sseIntrinsics {
		// What is left of the name is a predicate or a width.
		rest, matches := strings.CutPrefix(strings.TrimPrefix(name, "llvm.x86."), known.name)
		if matches && string(shape) == string(known.shape) && (rest == "" || rest == "64" && !s.is32 || known.shape == toTruth) {
			return s.sseIntrinsic(known.op, known.shape, rest, in)
		}
	}
	for _, known := range &mmxIntrinsics {
		if strings.TrimPrefix(name, "llvm.x86.") == known.name && string(shape) == string(known.shape) {
			return s.mmxIntrinsic(known.op, known.shape, s.f.List(in))
		}
	}
	ir.FailUnsupported("the intrinsic %s", name)
	return 0
}

func (s *selector) sseIntrinsic(op mir.Op, shape sseShape, suffix string, in *ir.Inst) mir.Reg {
	args := s.f.List(in)
	switch shape {
	case twoVectors:
		return s.sse(op, s.reg(args[0]), s.reg(args[1]))
	case oneVector:
		a := s.reg(args[0])
		if encodings[op].traits&mir.Tied != 0 {
			return s.sse(op, a, a)
		}
		return s.sse(op, 0, a)
	case withPredicate:
		return s.sseImm(op, s.reg(args[0]), s.reg(args[1]), s.constantArgument(args[2], int32(len(ssePredicates)-1)))
	case shiftByScalar:
		return s.shiftLanes(op-opPsllw, args[0], args[1])
	case toInteger:
		return s.apply(op, workSize(in.Type), 0, s.reg(args[0]))
	case toTruth:
		return s.apply(opMovzx8, 4, 0, s.compareLowLanes(op, suffix, s.reg(args[0]), s.reg(args[1])))
	case ofAddress:
		s.emit(s.address(args[0]).into(op, 0))
	case ofNothing:
		s.emit(mir.Inst{Op: op})
	case maskedStore:
		bytes, mask := s.reg(args[0]), s.reg(args[1])
		s.copyTo(rdi, s.reg(args[2]))
		s.constrained(mir.Inst{Op: op, Use: [3]mir.Reg{bytes, mask}}, rdi.Bit(), 0, 0)
	case ofControlReg:
		s.copyTo(rcx, s.reg(args[0]))
		return s.readCounter(op, rcx.Bit())
	case ofCounter:
		return s.readCounter(op, 0)
	}
	return 0
}

// compareLowLanes gives a byte that is 0 for unordered operands, except for "neq".
func (s *selector) compareLowLanes(op mir.Op, suffix string, a, b mir.Reg) mir.Reg {
	relation, _, _ := strings.Cut(suffix, ".")
	if strings.HasPrefix(relation, "l") {
		a, b = b, a
	}
	s.setFlags(op, 0, a, b)
	switch relation {
	case "lt", "gt":
		return s.setIf(ifAbove)
	case "le", "ge":
		return s.setIf(ifAboveOrEqual)
	}
	return s.floatEquality(relation == "eq")
}
