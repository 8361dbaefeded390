package jit

import (
	"os"
	"sync"
	"sync/atomic"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/bisecting"
	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/plan"
)

// AllowBisection lets "szbisect -jit" find the routine of this program that is compiled wrongly. Call it at the start
// of main, or of TestMain. It covers all modules that are compiled after that, also by libraries.
//
// It does nothing unless the environment variable SZJIT_PLAN is set, as the search does. That names a file which
// chooses how routines are compiled, and can have the program run any command and load what that prints. So a program
// must not call it if its environment is less trusted than it is.
func AllowBisection() { allowBisection.Do(followPlan) }

var allowBisection sync.Once

// compileByPlan is nil unless a search is running. Going through it keeps that code out of other programs.
var compileByPlan atomic.Pointer[func(*code.Module) (*backend.Image, error)]

func followPlan() {
	path := os.Getenv(plan.Variable)
	if path == "" {
		return
	}
	follower := bisecting.Follow(path)
	compile := func(m *code.Module) (*backend.Image, error) {
		call := callsite.Here().Entry()
		return follower.Compile(m, call.File, call.Line)
	}
	compileByPlan.Store(&compile)
}
