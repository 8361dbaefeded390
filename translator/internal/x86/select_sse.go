package x86

import (
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A signature says how an intrinsic's operands and result map to its instruction. It has a letter for the
// result and one for each argument: x for a vector, m for x86_mmx, r for an integer, - for void.
type signature string

const (
	twoVectors    signature = "xxx"
	oneVector     signature = "xx"
	withPredicate signature = "xxxr"
	shiftByScalar signature = "xxr"
	toInteger     signature = "rx"
	scalarCompare signature = "rxx"
	ofAddress     signature = "-r"
	ofNothing     signature = "-"
	maskedStore   signature = "-xxr"
	ofControlReg  signature = "rr"
	ofCounter     signature = "r"
)

type x86Intrinsic struct {
	name      string
	op        mir.Op
	signature signature
}

// sseIntrinsics are those behind xmmintrin.h and emmintrin.h that clang does not turn into plain IR,
// and a few that any x86 program may use. Their names follow "llvm.x86.".
var sseIntrinsics = [...]x86Intrinsic{
	{"sse.min.ss", opMinss, twoVectors}, {"sse2.min.sd", opMinsd, twoVectors},
	{"sse.min.ps", opMinps, twoVectors}, {"sse2.min.pd", opMinpd, twoVectors},
	{"sse.max.ss", opMaxss, twoVectors}, {"sse2.max.sd", opMaxsd, twoVectors},
	{"sse.max.ps", opMaxps, twoVectors}, {"sse2.max.pd", opMaxpd, twoVectors},
	{"sse.cmp.ss", opCmpss, withPredicate}, {"sse2.cmp.sd", opCmpsd, withPredicate},
	{"sse.cmp.ps", opCmpps, withPredicate}, {"sse2.cmp.pd", opCmppd, withPredicate},
	{"sse.rcp.ss", opRcpss, oneVector}, {"sse.rcp.ps", opRcpps, oneVector},
	{"sse.rsqrt.ss", opRsqrtss, oneVector}, {"sse.rsqrt.ps", opRsqrtps, oneVector},
	{"sse.comi", opComiss, scalarCompare}, {"sse2.comi", opComisd, scalarCompare},
	{"sse.ucomi", opUcomiss, scalarCompare}, {"sse2.ucomi", opUcomisd, scalarCompare},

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
	{"sse2.pslli.w", opPsllw, shiftByScalar},
	{"sse2.pslli.d", opPslld, shiftByScalar},
	{"sse2.pslli.q", opPsllq, shiftByScalar},
	{"sse2.psrli.w", opPsrlw, shiftByScalar},
	{"sse2.psrli.d", opPsrld, shiftByScalar},
	{"sse2.psrli.q", opPsrlq, shiftByScalar},
	{"sse2.psrai.w", opPsraw, shiftByScalar}, {"sse2.psrai.d", opPsrad, shiftByScalar},

	{"sse.ldmxcsr", opLdmxcsr, ofAddress},
	{"sse.stmxcsr", opStmxcsr, ofAddress},
	{"sse2.clflush", opClflush, ofAddress},
	{"sse.sfence", opSfence, ofNothing}, {"sse2.lfence", opLfence, ofNothing}, {"sse2.mfence", opMfence, ofNothing},
	{"sse2.pause", opPause, ofNothing}, {"sse2.maskmov.dqu", opMaskmov, maskedStore},
	{"mmx.emms", opEmms, ofNothing}, {"rdtsc", opRdtsc, ofCounter}, {"xgetbv", opXgetbv, ofControlReg},
}

// appendSignature appends the letters of an intrinsic call's signature to buffer.
func (s *selector) appendSignature(buffer []byte, in *ir.Inst) []byte {
	result := signatureLetter(in.Type)
	if s.F.Insts[s.Rest[0]].Op == ir.Result {
		result = 'r' // an integer in two words
	}
	buffer = append(buffer, result)
	for _, v := range s.F.List(in) {
		buffer = append(buffer, signatureLetter(s.F.TypeOf(v)))
	}
	return buffer
}

func signatureLetter(t ir.Type) byte {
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

// targetIntrinsic looks up an llvm.x86 intrinsic by its name and signature.
func (s *selector) targetIntrinsic(in *ir.Inst) mir.Reg {
	fullName := s.F.GlobalAt(s.F.Insts[in.A].Global()).Name
	name := strings.TrimPrefix(fullName, "llvm.x86.")
	var buffer [8]byte
	letters := s.appendSignature(buffer[:0], in)
	for _, known := range &sseIntrinsics {
		suffix, hasPrefix := strings.CutPrefix(name, known.name)
		if !hasPrefix || string(letters) != string(known.signature) {
			continue
		}
		// The suffix may be a width, or the predicate of a comparison.
		if suffix == "" || suffix == "64" && !s.is32 || known.signature == scalarCompare {
			return s.sseIntrinsic(known.op, known.signature, suffix, in)
		}
	}
	for _, known := range &mmxIntrinsics {
		if name == known.name && string(letters) == string(known.signature) {
			return s.mmxIntrinsic(known.op, known.signature, s.F.List(in))
		}
	}
	ir.FailUnsupported("the intrinsic %s", fullName)
	return 0
}

func (s *selector) sseIntrinsic(op mir.Op, sig signature, suffix string, in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch sig {
	case twoVectors:
		return s.sse(op, s.Reg(args[0]), s.Reg(args[1]))
	case oneVector:
		a := s.Reg(args[0])
		if encodings[op].traits&mir.Tied != 0 {
			return s.sse(op, a, a)
		}
		return s.sse(op, 0, a)
	case withPredicate:
		a, b := s.Reg(args[0]), s.Reg(args[1])
		predicate := s.ConstantArgument(args[2], int32(len(ssePredicates)-1))
		return s.sseImm(op, a, b, predicate)
	case shiftByScalar:
		return s.shiftLanes(op, args[0], args[1])
	case toInteger:
		return s.alu(op, lower.ALUSize(in.Type), 0, s.Reg(args[0]))
	case scalarCompare:
		holds := s.compareLowLanes(op, suffix, s.Reg(args[0]), s.Reg(args[1]))
		return s.alu(opMovzx8, 4, 0, holds)
	case ofAddress:
		s.Emit(s.Address(args[0]).Into(op, 0))
	case ofNothing:
		s.Emit(mir.Inst{Op: op})
	case maskedStore:
		bytes, mask := s.Reg(args[0]), s.Reg(args[1])
		s.CopyTo(rdi, s.Reg(args[2]))
		s.EmitConstrained(mir.Inst{Op: op, Use: [3]mir.Reg{bytes, mask}}, rdi.Bit(), 0, 0)
	case ofControlReg:
		s.CopyTo(rcx, s.Reg(args[0]))
		return s.readCounter(op, rcx.Bit())
	case ofCounter:
		return s.readCounter(op, 0)
	}
	return 0
}

// compareLowLanes is comi or ucomi, with the predicate in suffix. Its result is a byte, which for unordered
// operands is 0, except with "neq".
func (s *selector) compareLowLanes(op mir.Op, suffix string, a, b mir.Reg) mir.Reg {
	relation, _, _ := strings.Cut(suffix, ".")
	if strings.HasPrefix(relation, "l") {
		a, b = b, a
	}
	s.setFlags(op, 0, a, b)
	switch relation {
	case "lt", "gt":
		return s.setcc(ifAbove)
	case "le", "ge":
		return s.setcc(ifAboveOrEqual)
	}
	return s.floatEquality(relation == "eq")
}
