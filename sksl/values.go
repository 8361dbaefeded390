package sksl

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"reflect"
	"strconv"
	"time"

	"example.com/sz/sksl/internal/types"
)

// This file converts between Go's values and SkSL's. Both are flattened to scalars, so their shapes need not agree.

// flatten returns the scalars in a value, which must be as many as t has.
func flatten(value any, t *types.Type) ([]reflect.Value, error) {
	scalars, err := appendScalars(make([]reflect.Value, 0, t.Slots), reflect.ValueOf(value), 0)
	if err == nil && len(scalars) != t.Slots {
		return nil, fmt.Errorf("a %s needs %d values, not %d", t, t.Slots, len(scalars))
	}
	return scalars, err
}

func appendScalars(list []reflect.Value, v reflect.Value, depth int) ([]reflect.Value, error) {
	const maxDepth = 100
	var count int
	var part func(int) reflect.Value
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return nil, errors.New("a value is nil")
	case depth > maxDepth:
		return nil, fmt.Errorf("a %s contains itself", v.Type())
	case v.Type() == reflect.TypeFor[time.Duration]():
		return nil, errors.New("a time.Duration counts nanoseconds: give its Seconds()")
	case kind == reflect.Bool || v.CanFloat() || v.CanInt() || v.CanUint():
		return append(list, v), nil
	case kind == reflect.Pointer || kind == reflect.Interface:
		return appendScalars(list, v.Elem(), depth+1)
	case kind == reflect.Array || kind == reflect.Slice:
		count, part = v.Len(), v.Index
	case kind == reflect.Struct && v.Type().Implements(reflect.TypeFor[color.Color]()):
		return nil, fmt.Errorf("a %s is not in SkSL's range: give its channels from 0 to 1", v.Type())
	case kind == reflect.Struct:
		count, part = v.NumField(), v.Field
	default:
		return nil, fmt.Errorf("a %s is not made of numbers", v.Type())
	}
	for i := range count {
		var err error
		list, err = appendScalars(list, part(i), depth+1)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// numberOf returns the kind of number that is nearest to a scalar's type.
func numberOf(v reflect.Value) types.Number {
	switch {
	case v.CanFloat():
		return types.FloatNumber
	case v.CanInt():
		return types.IntNumber
	case v.CanUint():
		return types.UintNumber
	}
	return types.BoolNumber
}

var numberNames = map[types.Number]string{
	types.FloatNumber: "a float", types.IntNumber: "an int", types.UintNumber: "a uint", types.BoolNumber: "a bool",
}

// encode returns the slots of a value of type t. Any number that fits can be a float, and a whole one an integer.
func encode(scalars []reflect.Value, t *types.Type) ([]uint32, error) {
	words := make([]uint32, len(scalars))
	for i, v := range scalars {
		var x float64
		switch {
		case v.CanFloat():
			x = v.Float()
		case v.CanInt():
			x = float64(v.Int())
		case v.CanUint():
			x = float64(v.Uint())
		case v.Bool():
			x = 1
		}
		number := t.SlotNumber(i)
		fits := (number == types.BoolNumber) == (v.Kind() == reflect.Bool)
		words[i] = uint32(int64(x))
		switch number {
		case types.FloatNumber:
			words[i] = math.Float32bits(float32(x))
			if math.IsInf(float64(float32(x)), 0) && !math.IsInf(x, 0) {
				return nil, fmt.Errorf("%v is too large for a float", v)
			}
		case types.IntNumber:
			fits = fits && float64(int32(words[i])) == x
		case types.UintNumber:
			fits = fits && float64(words[i]) == x
		}
		if !fits {
			return nil, fmt.Errorf("%v is not %s", v, numberNames[number])
		}
	}
	return words, nil
}

// checkReceives reports why scalars cannot be set to every value of type t.
func checkReceives(scalars []reflect.Value, t *types.Type) error {
	for i, v := range scalars {
		number, own := t.SlotNumber(i), numberOf(v)
		isWider := own == types.IntNumber && number == types.UintNumber && v.Type().Bits() == 64
		isNarrow := (v.CanInt() || v.CanUint()) && v.Type().Bits() < 32
		switch {
		case !v.CanSet():
			return errors.New("it cannot be set: pass a pointer, and export any fields")
		case own != number && !isWider || isNarrow:
			return fmt.Errorf("%s cannot hold %s", v.Type(), numberNames[number])
		}
	}
	return nil
}

// decode sets scalars that have passed checkReceives.
func decode(scalars []reflect.Value, t *types.Type, words []uint32) {
	for i, v := range scalars {
		switch {
		case v.CanFloat():
			v.SetFloat(float64(math.Float32frombits(words[i])))
		case v.CanUint():
			v.SetUint(uint64(words[i]))
		case v.CanInt() && t.SlotNumber(i) == types.UintNumber:
			v.SetInt(int64(words[i]))
		case v.CanInt():
			v.SetInt(int64(int32(words[i])))
		default:
			v.SetBool(words[i] != 0)
		}
	}
}

// appendValue writes a value as SkSL would construct it.
func appendValue(text []byte, t *types.Type, words []uint32) []byte {
	var parts []*types.Type
	switch t.Kind {
	case types.KindScalar:
		return appendScalar(text, t.Number, words[0])
	case types.KindStruct:
		for _, field := range t.Fields {
			parts = append(parts, field.Type)
		}
	default:
		for range t.Len {
			parts = append(parts, t.Elem)
		}
	}
	text = append(text, t.Name+"("...)
	for i, part := range parts {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = appendValue(text, part, words)
		words = words[part.Slots:]
	}
	return append(text, ')')
}

func appendScalar(text []byte, number types.Number, word uint32) []byte {
	switch number {
	case types.FloatNumber:
		return fmt.Append(text, math.Float32frombits(word))
	case types.IntNumber:
		return strconv.AppendInt(text, int64(int32(word)), 10)
	case types.UintNumber:
		return strconv.AppendUint(text, uint64(word), 10)
	}
	return strconv.AppendBool(text, word != 0)
}
