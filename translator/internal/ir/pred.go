package ir

// Pred is the predicate of a comparison, numbered as in LLVM.
// The bits of a floating-point one are, from the lowest: equal, greater, less, unordered.
type Pred uint8

// The floating-point predicates.
const (
	FFalse Pred = iota
	FOEQ
	FOGT
	FOGE
	FOLT
	FOLE
	FONE
	FORD
	FUNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
)

// The integer predicates.
const (
	EQ Pred = 32 + iota
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

var predicates = [...]struct {
	name             string
	swapped, inverse Pred
}{
	FFalse: {"false", FFalse, FTrue},
	FOEQ:   {"oeq", FOEQ, FUNE},
	FOGT:   {"ogt", FOLT, FULE},
	FOGE:   {"oge", FOLE, FULT},
	FOLT:   {"olt", FOGT, FUGE},
	FOLE:   {"ole", FOGE, FUGT},
	FONE:   {"one", FONE, FUEQ},
	FORD:   {"ord", FORD, FUNO},
	FUNO:   {"uno", FUNO, FORD},
	FUEQ:   {"ueq", FUEQ, FONE},
	FUGT:   {"ugt", FULT, FOLE},
	FUGE:   {"uge", FULE, FOLT},
	FULT:   {"ult", FUGT, FOGE},
	FULE:   {"ule", FUGE, FOGT},
	FUNE:   {"une", FUNE, FOEQ},
	FTrue:  {"true", FTrue, FFalse},
	EQ:     {"eq", EQ, NE},
	NE:     {"ne", NE, EQ},
	UGT:    {"ugt", ULT, ULE},
	UGE:    {"uge", ULE, ULT},
	ULT:    {"ult", UGT, UGE},
	ULE:    {"ule", UGE, UGT},
	SGT:    {"sgt", SLT, SLE},
	SGE:    {"sge", SLE, SLT},
	SLT:    {"slt", SGT, SGE},
	SLE:    {"sle", SGE, SGT},
}

func (p Pred) String() string { return predicates[p].name }

// Swapped is the predicate that gives the same answer with the operands exchanged.
func (p Pred) Swapped() Pred { return predicates[p].swapped }

// Inverse is the predicate that gives the opposite answer.
func (p Pred) Inverse() Pred { return predicates[p].inverse }

// IsSigned reports whether p orders signed integers.
func (p Pred) IsSigned() bool { return p >= SGT }

// Unsigned is the predicate that tests the same relation as p, on unsigned integers.
func (p Pred) Unsigned() Pred {
	if p.IsSigned() {
		return p - SGT + UGT
	}
	return p
}
