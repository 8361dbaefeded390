package bodylist

import (
	"reflect"
	"testing"
)

func TestRead(t *testing.T) {
	const bypass = 0x04030201
	good := Body{Header{Base: 8, ID: 0, Choice: IfJumpKept, Bypass: bypass}, nil, "f"}
	bad := Body{Header{Base: 16, ID: 1, Choice: IfJumpBypassed, Bypass: bypass}, []uint32{3}, "f"}
	clone := Body{Header{Base: 24, ID: 3}, []uint32{3, 5}, "f.part.0"}
	dropped := Body{Header{ID: 5}, nil, "g"}
	list := dropped.Append(clone.Append(bad.Append(good.Append(nil))))
	for slots, want := range map[string][2][]Body{
		"jump":             {{good}, {bad, clone}},
		"\x01\x02\x03\x04": {{bad, clone}, {good}},
	} {
		chosen, others, err := Read(list, []byte(slots))
		if got := [2][]Body{chosen, others}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with slots %q, got %v and %v, want %v", slots, got, err, want)
		}
	}
	if _, _, err := Read(list, nil); err == nil {
		t.Error("missing slots are no error")
	}
	if _, _, err := Read(list[:len(list)-1], []byte("jump")); err == nil {
		t.Error("a list that is cut short is no error")
	}
}

func FuzzRead(f *testing.F) {
	body := Body{Header{Base: 8, Choice: IfJumpKept}, []uint32{0, 1}, "f"}
	f.Add(body.Append(nil), []byte("jump"))
	f.Fuzz(func(t *testing.T, list, slots []byte) {
		chosen, others, err := Read(list, slots)
		if err != nil && len(chosen)+len(others) > 0 {
			t.Errorf("it gives both bodies and the error %v", err)
		}
	})
}
