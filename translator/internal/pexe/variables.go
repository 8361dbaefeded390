package pexe

import (
	"math"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of the block of variables.
const (
	codeVariable      = iota // [alignment, is constant]; its initializer follows
	codeCompound             // [n]; n elements follow
	codeZeros                // [size]
	codeData                 // [bytes...]
	codeRelocation           // [global, addend if any]
	codeVariableCount        // [count]
)

// A variable's initializer is the concatenation of File.elements[first:end].
type variable struct{ first, end int }

// An element is zeros, bytes or an address, by its record's code.
type element struct {
	code uint8
	size uint32
	// start is where the bytes are in File.data.
	start  int
	target ir.GlobalID
	addend int32
}

// A variableReader gives each initializer a type of its shape: a byte array, a word, or a packed
// struct of those.
type variableReader struct {
	*File
	*bitstream.Reader
	byteArrays map[uint32]ir.Type
}

func (f *File) readVariables(body bitstream.Cursor) {
	r := variableReader{f, f.reader(body, blockVariables), map[uint32]ir.Type{}}
	var declared uint64
	for r.NextRecord() {
		switch r.Code {
		case codeVariableCount:
			need(r.Operands, 1)
			declared = r.Operands[0]
		case codeVariable:
			r.variable()
		default:
			ir.FailMalformed("record %d stands where a variable should start", r.Code)
		}
	}
	if declared != uint64(len(f.variables)) {
		ir.FailMalformed("the module declares %d variables but holds %d", declared, len(f.variables))
	}
}

func (r variableReader) variable() {
	need(r.Operands, 2)
	g := ir.Global{
		Kind: ir.Variable, Align: alignment(r.Operands[0]), Constant: r.Operands[1] != 0,
		Linkage: ir.Internal, Defined: true, DSOLocal: true, Personality: ir.NoGlobal,
	}
	first := len(r.elements)
	r.advance()
	if r.Code == codeCompound {
		g.Type = r.compound()
	} else {
		g.Type = r.element()
	}
	if r.Module.SizeOf(g.Type) > math.MaxInt32 {
		ir.FailUnsupported("a variable of 2 GiB or more")
	}
	r.Module.Globals = append(r.Module.Globals, g)
	r.variables = append(r.variables, variable{first, len(r.elements)})
}

func (r variableReader) advance() {
	if !r.NextRecord() {
		ir.FailMalformed("the last variable lacks an initializer")
	}
}

func (r variableReader) compound() ir.Type {
	need(r.Operands, 1)
	if r.Operands[0] < 2 {
		ir.FailMalformed("a compound initializer of %d elements", r.Operands[0])
	}
	a := ir.Aggregate{Length: r.Operands[0], Align: 1}
	for range a.Length {
		r.advance()
		t := r.element()
		size := r.Module.SizeOf(t)
		a.Fields = append(a.Fields, t)
		a.Offsets = append(a.Offsets, a.Size)
		a.Size += size
		a.Nodes += 1 + size
	}
	return r.aggregate(a)
}

func (r variableReader) element() ir.Type {
	e := element{code: uint8(r.Code)}
	ops := r.Operands
	switch r.Code {
	case codeZeros:
		need(ops, 1)
		e.size = uint32(min(ops[0], math.MaxUint32))
	case codeData:
		e.size = uint32(min(uint64(len(ops)), math.MaxUint32))
		e.start = len(r.data)
		for _, b := range ops {
			r.data = append(r.data, byte(b))
		}
	case codeRelocation:
		need(ops, 1)
		e.target = ir.GlobalID(min(ops[0], math.MaxUint32))
		if len(ops) > 1 {
			e.addend = int32(ops[1])
		}
	default:
		ir.FailMalformed("record %d stands where an initializer should", r.Code)
	}
	r.elements = append(r.elements, e)
	if e.code == codeRelocation {
		return word
	}
	t, known := r.byteArrays[e.size]
	if !known {
		n := uint64(e.size)
		t = r.aggregate(ir.Aggregate{Element: ir.I8, Length: n, Size: n, Nodes: n, Align: 1})
		r.byteArrays[e.size] = t
	}
	return t
}

func (r variableReader) aggregate(a ir.Aggregate) ir.Type {
	r.Module.Aggregates = append(r.Module.Aggregates, a)
	return ir.Indexed(ir.KindAggregate, len(r.Module.Aggregates)-1)
}

// checkRelocations runs last, since a relocation may be a forward reference.
func (f *File) checkRelocations() {
	for i := range f.elements {
		if e := &f.elements[i]; e.code == codeRelocation {
			f.checkAddressable(e.target)
		}
	}
}

func (f *File) checkAddressable(id ir.GlobalID) {
	switch {
	case uint(id) >= uint(f.globalCount()):
		ir.FailMalformed("global %d does not exist", id)
	case uint(id) < uint(len(f.functions)) && f.functions[id].intrinsic != nil:
		ir.FailMalformed("the address of the intrinsic %s is taken", f.Module.Globals[id].Name)
	}
}

func (f *File) elementsOf(id ir.GlobalID) []element {
	v := f.variables[int(id)-len(f.functions)]
	return f.elements[v.first:v.end]
}

func (f *File) bytesOf(e *element) []byte { return f.data[e.start:][:e.size] }

// Initializer decodes into f the value of a variable.
func (d *Decoder) Initializer(id ir.GlobalID, f *ir.Func) ir.Value {
	d.start(id, f)
	t := f.Global().Type
	elements := d.elementsOf(id)
	if len(elements) == 1 {
		return d.element(&elements[0], t)
	}
	for i, member := range d.Module.Aggregate(t).Fields {
		f.Pool = append(f.Pool, d.element(&elements[i], member))
	}
	return f.New(ir.MakeWithList(ir.Members, t, 0, len(elements)))
}

func (d *Decoder) element(e *element, t ir.Type) ir.Value {
	f := d.f
	switch {
	case e.code == codeRelocation:
		return f.NewAddress(e.target, int64(e.addend))
	case e.code == codeZeros || e.size == 0:
		return f.NewZero(t)
	}
	start := len(f.Bytes)
	f.Bytes = append(f.Bytes, d.bytesOf(e)...)
	return f.NewData(t, start)
}
