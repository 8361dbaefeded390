package code

import (
	"fmt"
	"reflect"
)

// A Signature is the type of a function.
type Signature struct {
	Params   []Type
	Result   Type
	Variadic bool
}

// AppendParams appends the parameters that stand for one of Go: a scalar, or a pointer and a length for a slice or
// a string.
func AppendParams(params []Type, t reflect.Type) ([]Type, error) {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.String {
		return append(params, Pointer, Int64), nil
	}
	scalar, ok := TypeFor(t)
	if !ok {
		return nil, fmt.Errorf("the type %v is not a bool, number, pointer, slice or string", t)
	}
	return append(params, scalar), nil
}

// SignatureFor is the signature that stands for the type of a Go function.
func SignatureFor(t reflect.Type) (s Signature, err error) {
	if t.Kind() != reflect.Func || t.IsVariadic() || t.NumOut() > 1 {
		return s, fmt.Errorf("%v is not a function with fixed parameters and at most one result", t)
	}
	for param := range t.Ins() {
		s.Params, err = AppendParams(s.Params, param)
		if err != nil {
			return s, err
		}
	}
	for result := range t.Outs() {
		scalar, ok := TypeFor(result)
		if !ok {
			return s, fmt.Errorf("the result %v is not a bool, number or pointer", result)
		}
		s.Result = scalar
	}
	return s, nil
}
