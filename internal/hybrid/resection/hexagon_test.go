package resection_test

import (
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHexagon(t *testing.T) {
	objects := resectioned(t, compile(t, "clang-19 --target=hexagon", "testdata/hexagon.S"))
	var groups []string
	for _, names := range sectionMates(t, objects, elf.STT_FUNC) {
		if len(names) > 1 {
			groups = append(groups, strings.Join(names, " "))
		}
	}
	if want := []string{"tests_sign out_of_reach", "falls increment"}; !slices.Equal(groups, want) {
		t.Errorf("got %q, want %q", groups, want)
	}
	want := string(binary.LittleEndian.AppendUint32(nil, ((7+1000+2)*2+1)*2+1))
	for _, order := range []string{"-1", "7"} {
		exe := filepath.Join(t.TempDir(), "exe")
		output(t, "ld.lld-19", "--shuffle-sections=*="+order, "-o", exe, write(t, "in.o", objects[0]))
		checkSame(t, "in order "+order, string(output(t, "qemu-hexagon", exe)), want)
	}
}
