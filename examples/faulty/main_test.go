package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/plugin"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_FAULTY") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) *plugin.Client {
	t.Setenv("BE_FAULTY", "1")
	client := must(plugin.Start(context.Background(), must(os.Executable()), plugin.Options{}))
	t.Cleanup(client.Close)
	return client
}

func TestOnlyTheNamedFunctionTraps(t *testing.T) {
	client := start(t)
	modules := map[string][]byte{}
	for _, name := range []string{"shapes", "other"} {
		modules[name] = must(exec.Command("clang-19", "-O2", "-fno-plt", "-emit-llvm", "-c", "-o-", "testdata/"+name+".c").Output())
	}
	functions := []string{"one_byte", "shapes.c:twin", "reads_tls", "reads_got", "jumps_through_got"}
	for i, victim := range functions {
		// By turns: llc with a section for each function, and another plugin with one for all.
		args := []string{"-in", "absent," + victim, "llc-19", "-O2"}
		if i%2 == 1 {
			args = []string{"-in", victim, "plugin:" + must(os.Executable()), "llc-19", "-O2"}
		}
		dir := t.TempDir()
		link := exec.Command("clang-19", "-o", "program")
		link.Dir = dir
		for name, module := range modules {
			result := must(client.Compile(t.Context(), &plugin.Request{Module: module, Args: args, Sections: i%2 == 0}))
			if err := os.WriteFile(filepath.Join(dir, name+".o"), result.Object, 0o600); err != nil {
				t.Fatal(err)
			}
			link.Args = append(link.Args, name+".o")
		}
		if output, err := link.CombinedOutput(); err != nil {
			t.Fatalf("linking with a fault in %s: %v\n%s", victim, err, output)
		}
		for _, called := range functions {
			program := exec.Command("./program", called)
			program.Dir = dir
			err := program.Run()
			if trapped := err != nil && strings.Contains(err.Error(), "trap"); trapped != (called == victim) || err != nil && !trapped {
				t.Errorf("with a fault in %s, calling %s gave %v", victim, called, err)
			}
		}
	}
}

func TestIdentityIsThatOfTheWrappedBackend(t *testing.T) {
	client := start(t)
	wrapped := must(plugin.LLC("llc-19").Identity(t.Context(), nil))
	if got := must(client.Identity(t.Context(), []string{"-in", "f", "llc-19"})); !strings.Contains(got, wrapped) {
		t.Errorf("identity %q lacks %q", got, wrapped)
	}
	if _, err := client.Identity(t.Context(), []string{"-O2"}); err == nil || !strings.Contains(err.Error(), "[-in FUNCTION]") {
		t.Errorf("got %v, want the usage", err)
	}
}
