package pexe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// function prints p.f, which is ordered and verified.
func (p *printer) function() {
	f := &p.f
	g := f.Global()
	p.predecessors = make([][]ir.Block, len(f.Blocks))
	p.temporaries = 0
	var buffer [2]ir.Block
	for _, b := range f.Order {
		for _, to := range f.Successors(f.Terminator(b), &buffer) {
			p.predecessors[to] = append(p.predecessors[to], b)
		}
	}
	count := len(p.functions[f.ID].signature.parameters())
	parameters := list(f.BlockCode(0)[:count], p.typed)
	p.printf("\ndefine %s%s %s(%s) #0 {\n", linkageOf(g), typeName(g.Type), p.symbol(f.ID), parameters)
	for _, b := range f.Order {
		p.printf("b%d:\n", b)
		if b == 0 {
			p.slots()
		}
		for _, v := range f.BlockCode(b) {
			switch in := &f.Insts[v]; {
			case in.Op == ir.Param:
			case in.Type == ir.Void:
				p.printf("  %s\n", p.operation(in, b))
			default:
				p.printf("  %%v%d = %s\n", v, p.operation(in, b))
			}
		}
	}
	p.printf("}\n")
}

func (p *printer) slots() {
	for _, slot := range p.f.Slots {
		p.printf("  %%v%d = %s\n", slot.Address, p.alloca(fmt.Sprint("i32 ", slot.Size), slot.Align))
	}
}

func (p *printer) value(v ir.Value) string {
	switch in := &p.f.Insts[v]; {
	case in.Op == ir.Zero:
		return "zeroinitializer"
	case in.Op == ir.Address:
		return p.addressOf(in.Global(), 0)
	case in.Op != ir.Const:
		return "%v" + strconv.Itoa(int(v))
	case in.Type == ir.F32:
		// A literal would be a double, and the round trip can change a NaN.
		return fmt.Sprintf("bitcast (i32 %d to float)", int32(in.Bits32()))
	case in.Type == ir.F64:
		return fmt.Sprintf("0x%016X", in.Bits())
	case in.Type == ir.I1:
		return strconv.FormatBool(in.Bits() != 0)
	default:
		return strconv.FormatInt(in.Signed(), 10)
	}
}

func (p *printer) typed(v ir.Value) string { return typeName(p.f.TypeOf(v)) + " " + p.value(v) }

func (p *printer) operands(values ...ir.Value) string { return list(values, p.typed) }

// temporary prints an instruction that the next one needs, and returns its name.
func (p *printer) temporary(format string, args ...any) string {
	p.temporaries++
	p.printf("  %%p%d = %s\n", p.temporaries, fmt.Sprintf(format, args...))
	return "%p" + strconv.Itoa(p.temporaries)
}

// pointer turns an address into a pointer to a type.
func (p *printer) pointer(address ir.Value, to string) string {
	if in := &p.f.Insts[address]; in.Op == ir.Address {
		return fmt.Sprintf("bitcast (%s to %s*)", p.pointerTo(in.Global()), to)
	}
	return p.temporary("inttoptr %s to %s*", p.typed(address), to)
}

func (p *printer) typedPointer(address ir.Value, to ir.Type) string {
	return typeName(to) + "* " + p.pointer(address, typeName(to))
}

func (p *printer) alloca(size string, align uint64) string {
	return "ptrtoint i8* " + p.temporary("alloca i8, %s, align %d", size, align) + " to i32"
}

// operation formats an instruction of block b, after printing the conversions that it needs.
func (p *printer) operation(in *ir.Inst, b ir.Block) string {
	f := &p.f
	switch op := in.Op; {
	case op.IsBinary():
		return fmt.Sprintf("%v %s, %s", op, p.typed(in.A), p.value(in.B))
	case op.IsUnary():
		return p.unary(in)
	case op.IsConversion():
		return fmt.Sprintf("%v %s to %s", op, p.typed(in.A), typeName(in.Type))
	}
	switch in.Op {
	case ir.ICmp, ir.FCmp:
		return fmt.Sprintf("%v %v %s, %s", in.Op, in.Pred(), p.typed(in.A), p.value(in.B))
	case ir.Select, ir.InsertLane:
		return in.Op.String() + " " + p.operands(in.A, in.B, in.C)
	case ir.ExtractLane:
		return "extractelement " + p.operands(in.A, in.B)
	case ir.Phi:
		return p.phi(in, b)
	case ir.Alloca:
		return p.alloca(p.typed(in.A), in.Align())
	case ir.Call:
		return p.call(in)
	case ir.Intrinsic:
		return p.intrinsic(in)
	case ir.Jump:
		return fmt.Sprintf("br label %%b%d", in.Target())
	case ir.Branch:
		return fmt.Sprintf("br %s, label %%b%d, label %%b%d", p.typed(in.A), in.Then(), in.Else())
	case ir.Switch:
		return p.switchOn(in)
	case ir.Return:
		if in.ListLen() == 0 {
			return "ret void"
		}
		return "ret " + p.typed(f.List(in)[0])
	case ir.Unreachable:
		return "unreachable"
	}
	return p.memoryAccess(in)
}

// unary formats the intrinsic call for a unary operation.
func (p *printer) unary(in *ir.Inst) string {
	parameters := typeName(in.Type)
	arguments := p.typed(in.A)
	if in.Op == ir.LeadingZeros || in.Op == ir.TrailingZeros {
		parameters += ", i1"
		arguments += ", i1 " + strconv.FormatBool(in.Flags&ir.ZeroIsPoison != 0)
	}
	return p.callIntrinsic(typeName(in.Type), in.Op.String()+typeSuffix(in.Type), parameters, arguments)
}

var rmwNames = [...]string{
	ir.RMWExchange: "xchg",
	ir.RMWAdd:      "add",
	ir.RMWSub:      "sub",
	ir.RMWAnd:      "and",
	ir.RMWOr:       "or",
	ir.RMWXor:      "xor",
}

// memoryAccess formats a memory operation. Only an atomic one is said to be aligned.
func (p *printer) memoryAccess(in *ir.Inst) string {
	t := in.Type
	atomic := in.Flags.IsAtomic()
	switch in.Op {
	case ir.Load:
		if atomic {
			return fmt.Sprintf("load atomic volatile %v, %s seq_cst, align %d", t, p.typedPointer(in.A, t), t.Bytes())
		}
		return fmt.Sprintf("load %s, %s, align 1", typeName(t), p.typedPointer(in.A, t))
	case ir.Store:
		t = p.f.TypeOf(in.A)
		operands := p.typed(in.A) + ", " + p.typedPointer(in.B, t)
		if !atomic {
			return "store " + operands + ", align 1"
		}
		return fmt.Sprintf("store atomic volatile %s %v, align %d", operands, in.Flags.Ordering(), t.Bytes())
	case ir.AtomicRMW:
		pointer := p.typedPointer(in.A, t)
		name := rmwNames[in.RMW()]
		return fmt.Sprintf("atomicrmw %s %s, %s seq_cst, align %d", name, pointer, p.typed(in.B), t.Bytes())
	case ir.CompareSwap:
		pointer := p.typedPointer(in.A, t)
		pair := p.temporary("cmpxchg %s, %s seq_cst seq_cst, align %d", pointer, p.operands(in.B, in.C), t.Bytes())
		return fmt.Sprintf("extractvalue { %v, i1 } %s, 0", t, pair)
	case ir.Fence:
		return "fence seq_cst"
	}
	ir.FailInternal("no text for %v", in.Op)
	return ""
}

// phi formats a phi with exactly one entry for each edge from a reachable block, as LLVM demands.
func (p *printer) phi(in *ir.Inst, b ir.Block) string {
	incoming := make(map[ir.Block]ir.Value, in.ListLen())
	for i, from := range slices.Backward(p.f.Extras(in)) {
		incoming[from] = p.f.List(in)[i]
	}
	return "phi " + typeName(in.Type) + " " + list(p.predecessors[b], func(from ir.Block) string {
		return fmt.Sprintf("[ %s, %%b%d ]", p.value(incoming[from]), from)
	})
}

func (p *printer) switchOn(in *ir.Inst) string {
	var cases strings.Builder
	targets := p.f.Successors(in, nil)
	for i, value := range p.f.List(in) {
		fmt.Fprintf(&cases, "    %s, label %%b%d\n", p.typed(value), targets[i])
	}
	return fmt.Sprintf("switch %s, label %%b%d [\n%s  ]", p.typed(in.A), targets[in.ListLen()], cases.String())
}

func (p *printer) call(in *ir.Inst) string {
	f := &p.f
	sig := signature{in.Type}
	for _, v := range f.List(in) {
		sig = append(sig, f.TypeOf(v))
	}
	var callee string
	to := &f.Insts[in.A]
	isFunction := to.Op == ir.Address && int(to.Global()) < len(p.functions)
	if isFunction && slices.Equal(p.functions[to.Global()].signature, sig) {
		callee = p.symbol(to.Global())
	} else {
		callee = p.pointer(in.A, sig.String())
	}
	return fmt.Sprintf("call %s %s(%s)", typeName(in.Type), callee, p.operands(f.List(in)...))
}

func (p *printer) callIntrinsic(result, name, parameters, arguments string) string {
	p.declarations[fmt.Sprintf("%s @llvm.%s(%s)", result, name, parameters)] = true
	return fmt.Sprintf("call %s @llvm.%s(%s)", result, name, arguments)
}

func (p *printer) intrinsic(in *ir.Inst) string {
	declaration := &p.Module.Globals[p.f.Insts[in.A].Global()]
	name := strings.TrimPrefix(declaration.Name, "llvm.")
	args := p.f.List(in)
	switch in.IntrinsicID() {
	case ir.MemCopy, ir.MemMove:
		to := p.typedPointer(args[0], ir.I8)
		from := p.typedPointer(args[1], ir.I8)
		return p.callIntrinsic("void", name, "i8*, i8*, i32, i1", to+", "+from+", "+p.operands(args[2:]...))
	case ir.MemSet:
		to := p.typedPointer(args[0], ir.I8)
		return p.callIntrinsic("void", name, "i8*, i8, i32, i1", to+", "+p.operands(args[1:]...))
	case ir.StackSave:
		return "ptrtoint i8* " + p.temporary("%s", p.callIntrinsic("i8*", name, "", "")) + " to i32"
	case ir.StackRestore:
		return p.callIntrinsic("void", name, "i8*", p.typedPointer(args[0], ir.I8))
	}
	return p.callIntrinsic("void", name, "", "")
}
