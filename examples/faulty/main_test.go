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
		clang := exec.Command("clang-19", "-O2", "-fno-plt", "-emit-llvm", "-c", "-o-", "testdata/"+name+".c")
		modules[name] = must(clang.Output())
	}
	functions := []string{"one_byte", "shapes.c:twin", "reads_tls", "reads_got", "jumps_through_got"}
	for i, faulty := range functions {
		// By turns: llc with a section for each function, and another plugin with one for all.
		args := []string{"-in", "absent," + faulty, "llc-19", "-O2"}
		sections := i%2 == 0
		if !sections {
			args = []string{"-in", faulty, "plugin:" + must(os.Executable()), "llc-19", "-O2"}
		}
		dir := t.TempDir()
		link := exec.Command("clang-19", "-o", "program")
		link.Dir = dir
		for name, module := range modules {
			req := &plugin.Request{Module: module, Args: args, Sections: sections}
			result := must(client.Compile(t.Context(), req))
			if err := os.WriteFile(filepath.Join(dir, name+".o"), result.Object, 0o600); err != nil {
				t.Fatal(err)
			}
			link.Args = append(link.Args, name+".o")
		}
		if output, err := link.CombinedOutput(); err != nil {
			t.Fatalf("linking with a fault in %s: %v\n%s", faulty, err, output)
		}
		for _, called := range functions {
			program := exec.Command("./program", called)
			program.Dir = dir
			err := program.Run()
			asExpected := err == nil
			if called == faulty {
				asExpected = err != nil && strings.Contains(err.Error(), "trap")
			}
			if !asExpected {
				t.Errorf("with a fault in %s, calling %s gave %v", faulty, called, err)
			}
		}
	}
}

func TestIdentityIsThatOfTheWrappedBackend(t *testing.T) {
	client := start(t)
	wrapped := must(plugin.LLC("llc-19").Identity(t.Context(), nil))
	got := must(client.Identity(t.Context(), []string{"-in", "f", "llc-19"}))
	if !strings.Contains(got, wrapped) {
		t.Errorf("identity %q lacks %q", got, wrapped)
	}
	_, err := client.Identity(t.Context(), []string{"-O2"})
	if err == nil || !strings.Contains(err.Error(), "[-in FUNCTION]") {
		t.Errorf("got %v, want the usage", err)
	}
}

func TestAWrappedPluginStartsAgainAfterACrash(t *testing.T) {
	t.Setenv("BE_FAULTY", "1")
	b := &backend{plugins: map[string]*plugin.Client{}}
	self := must(os.Executable())
	args := []string{"plugin:" + self, "llc-19"}
	must(b.Identity(t.Context(), args))
	b.plugins[self].Close()
	if version, err := b.LLVMVersion(t.Context(), args); version != 19 || err != nil {
		t.Errorf("got LLVM %d, %v; want 19", version, err)
	}
	b.plugins[self].Close()
}
