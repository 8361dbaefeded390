package native

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Go and C both pass each scalar in the next register for integers or for floats. So a call only copies words, and
// needs no reflection, unless it has so many that Go puts some on the stack.
const (
	goInts, goFloats = 9, 8
	cFloats          = 8
	wordBytes        = 8
)

// A Signature says where the words of a function's arguments and result are.
type Signature struct {
	// Params has the type of each parameter that the machine code sees: a slice or a string is a pointer and an int.
	// Result is nil if there is none.
	Params []reflect.Type
	Result reflect.Type
	// HasError is set if the Go function's last result is an error.
	HasError bool

	goType reflect.Type
	params []param
	result param
	// ints and floats count Go's words, and stackBytes is C's room for arguments on the stack.
	ints, floats, stackBytes int
}

// A param is a scalar that both sides have.
type param struct {
	isFloat, isPointer, isSigned bool
	// unused counts the high bits of the word that are no part of the value.
	unused uint8
	// goIndex is its place among Go's words of its class, and cIndex among C's registers or else stack words.
	goIndex, cIndex int
	isOnStack       bool
}

// extend gives the unused bits their usual value. Go leaves them undefined, and C's compilers may rely on them.
func (p *param) extend(word uint64) uint64 {
	if p.isSigned {
		return uint64(int64(word<<(p.unused&63)) >> (p.unused & 63))
	}
	return word << (p.unused & 63) >> (p.unused & 63)
}

func (p *param) word(ints, floats []uint64) *uint64 {
	if p.isFloat {
		return &floats[p.goIndex]
	}
	return &ints[p.goIndex]
}

// argument is where C has p, if its stack arguments start at stack.
func (c *control) argument(p *param, stack unsafe.Pointer) *uint64 {
	if p.isOnStack {
		return (*uint64)(unsafe.Add(stack, p.cIndex*wordBytes))
	}
	if p.isFloat {
		return &c.floats[p.cIndex]
	}
	return &c.ints[p.cIndex]
}

func (c *control) result(p *param) *uint64 { return c.argument(p, nil) }

// NewSignature checks the type of a Go function.
func NewSignature(t reflect.Type) (*Signature, error) {
	if t == nil || t.Kind() != reflect.Func {
		return nil, fmt.Errorf("%v is not the type of a function", t)
	}
	if t.IsVariadic() {
		return nil, fmt.Errorf("%v is variadic", t)
	}
	s := &Signature{goType: t}
	for in := range t.Ins() {
		if err := s.addParam(in); err != nil {
			return nil, err
		}
	}
	s.assignC()
	results := t.NumOut()
	s.HasError = results > 0 && t.Out(results-1) == reflect.TypeFor[error]()
	if s.HasError {
		results--
	}
	if results > 1 {
		return nil, fmt.Errorf("%v has more than one result", t)
	}
	if results == 1 {
		var isScalar bool
		s.Result = t.Out(0)
		s.result, isScalar = scalar(s.Result)
		if !isScalar {
			return nil, fmt.Errorf("a result cannot have the type %v, only that of a number, bool or pointer", s.Result)
		}
	}
	return s, nil
}

func (s *Signature) addParam(t reflect.Type) error {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.String {
		s.addScalar(reflect.TypeFor[unsafe.Pointer]())
		s.addScalar(reflect.TypeFor[int]())
		if t.Kind() == reflect.Slice {
			s.ints++ // its capacity
		}
		return nil
	}
	if _, isScalar := scalar(t); !isScalar {
		const kinds = "a number, bool, pointer, slice or string"
		return fmt.Errorf("a parameter cannot have the type %v, only that of %s", t, kinds)
	}
	s.addScalar(t)
	return nil
}

func (s *Signature) addScalar(t reflect.Type) {
	p, _ := scalar(t)
	count := &s.ints
	if p.isFloat {
		count = &s.floats
	}
	p.goIndex = *count
	*count++
	s.params = append(s.params, p)
	s.Params = append(s.Params, t)
}

func (s *Signature) assignC() {
	var ints, floats, stackWords int
	for i := range s.params {
		p := &s.params[i]
		count := &stackWords
		switch {
		case p.isFloat && floats < cFloats:
			count = &floats
		case !p.isFloat && ints < cInts:
			count = &ints
		default:
			p.isOnStack = true
		}
		p.cIndex = *count
		*count++
	}
	s.stackBytes = (stackWords + stackWords%2) * wordBytes
}

func scalar(t reflect.Type) (p param, ok bool) {
	switch t.Kind() {
	case reflect.Bool:
		return param{unused: 63}, true
	case reflect.Pointer, reflect.UnsafePointer:
		return param{isPointer: true}, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		p.isSigned = true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
	case reflect.Float32, reflect.Float64:
		p.isFloat = true
	default:
		return p, false
	}
	p.unused = uint8(64 - t.Bits())
	return p, true
}

func (s *Signature) fitsRegisters() bool { return s.ints <= goInts && s.floats <= goFloats }

// registers holds Go's registers for arguments, in memory.
type registers struct {
	ints   [goInts]uint64
	floats [goFloats]uint64
}

// wordsOf returns the memory of a Go value, which is the bytes of its words.
func wordsOf(pointer reflect.Value) []byte {
	return unsafe.Slice((*byte)(pointer.UnsafePointer()), pointer.Type().Elem().Size())
}

// nextWords takes from ints or floats the words of an argument, as bytes.
func nextWords(t reflect.Type, ints, floats *[]uint64) []byte {
	words := ints
	if t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 {
		words = floats
	}
	count := (t.Size() + wordBytes - 1) / wordBytes
	taken := (*words)[:count]
	*words = (*words)[count:]
	return bytesOf(taken)
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(words)*wordBytes)
}

// valueOf makes a Go value from its words. Something else must keep alive what it points to.
func valueOf(t reflect.Type, words []byte) reflect.Value {
	value := reflect.New(t).Elem()
	value.Set(reflect.NewAt(t, unsafe.Pointer(&words[0])).Elem())
	return value
}

// storeValue is the inverse of valueOf.
func storeValue(words []byte, value reflect.Value) {
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	copy(words, wordsOf(pointer))
}
