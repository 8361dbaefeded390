package explain

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// A limit at which the compiler crashes is stepped over, unless the answer depends on it.
func TestFirstFailingWithCrashes(t *testing.T) {
	const passes = 12
	for guilty := range passes + 1 {
		for crash := range passes {
			got, err := firstFailing(passes, func(limit int) (bool, error) {
				if limit == crash {
					return false, errors.New("internal compiler error")
				}
				return limit >= guilty, nil
			})
			isHidden := crash == guilty || crash == guilty-1
			if isHidden != (err != nil) || err == nil && got != guilty {
				t.Errorf("pass %d is guilty and limit %d crashes: got %d, %v", guilty, crash, got, err)
			}
		}
	}
}

func TestMinimalCure(t *testing.T) {
	flags := strings.Split("abcdefg", "")
	for mask := 1; mask < 1<<len(flags); mask++ {
		var needed []string
		for i, flag := range flags {
			if mask&(1<<i) != 0 {
				needed = append(needed, flag)
			}
		}
		got, err := minimalCure(nil, flags, func(given []string) (bool, error) {
			return !slices.ContainsFunc(needed, func(flag string) bool { return !slices.Contains(given, flag) }), nil
		})
		if err != nil || !slices.Equal(got, needed) {
			t.Errorf("got %v, %v; want %v", got, err, needed)
		}
	}
}
