package nacl386

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// PlacesOf checks a fragment of an object's code that cannot be padded inside, such as inline asm. The result has a
// bit for each offset in a bundle at which it may start, given its alignment. A jump whose distance is -4 is
// taken to have a relocation.
func PlacesOf(code []byte, alignment uint64) (places uint32, err error) {
	for offset := uint64(0); offset < BundleSize; offset += max(alignment, 1) {
		places |= 1 << offset
	}
	isStart := map[int]bool{len(code): true}
	var targets []int
	for at := 0; at < len(code); {
		u := DecodeUnit(code[at:])
		if err := u.Err(code[at:]); err != nil {
			return 0, err
		}
		isStart[at] = true
		places &= bits.RotateLeft32(u.Places(), -at)
		at += u.Size()
		if u.IsDirect() && (u.Length < 5 || u.Distance() != -4) {
			targets = append(targets, at+int(u.Distance()))
		}
	}
	for _, target := range targets {
		if !isStart[target] {
			return 0, errors.New("a jump does not go to the start of an instruction")
		}
	}
	if places == 0 {
		return 0, errors.New("wherever it is put, an instruction crosses a bundle or a call does not end one")
	}
	return places, nil
}

// FillBundle extends code, which starts a bundle, to the end of one.
func FillBundle(code []byte) []byte {
	for len(code)%BundleSize != 0 {
		code = append(code, Halt)
	}
	return code
}

// Err says why the unit that code starts with is not allowed, or is nil.
func (u *Unit) Err(code []byte) error {
	if u.Status != Known {
		return fmt.Errorf("% x starts no instruction that is allowed", code[:min(len(code), 4)])
	}
	if v := u.Violation(); v.Rule != "" {
		return fmt.Errorf("%s: %s", strings.Join(u.Texts("..."), "; "), v.Message)
	}
	return nil
}
