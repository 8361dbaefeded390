package plugin

import (
	"strings"
	"testing"
	"time"
)

func TestLongLinesNeitherBlockNorGetLost(t *testing.T) {
	f := newFixture(t)
	client := f.start(Options{Timeout: 20 * time.Second})
	_, err := client.Compile(t.Context(), &Request{Args: []string{"shout"}})
	f.must(err)
	client.Close()
	printed := client.TakeOutput()
	if n := strings.Count(printed, "x"); n != 400<<10 || !strings.Contains(printed, "last words") {
		t.Errorf("got %d bytes of the lines, and then %q", n, strings.ReplaceAll(printed, "x", ""))
	}
	if again := client.TakeOutput(); again != "" {
		t.Errorf("%d bytes come twice", len(again))
	}
}

func TestALongFirstLineIsNoHandshake(t *testing.T) {
	f := newFixture(t)
	_, err := Start(t.Context(), f.script("noisy", "printf %0200000d 0; "+serve), Options{})
	wantError(t, err, "must be go-plugin's handshake")
}

func TestANilResultIsAnErrorAndNoCrash(t *testing.T) {
	client := newFixture(t).start(Options{})
	_, err := client.Compile(t.Context(), &Request{Args: []string{"nil"}})
	wantError(t, err, "neither an object nor an error")
	if version, err := LLVMVersion(t.Context(), client, nil); version != 17 || err != nil {
		t.Errorf("got LLVM %d, %v; want 17", version, err)
	}
}
