package main

import (
	"testing"

	"example.com/sz/internal/testutil/cmdtest"
)

func TestScripts(t *testing.T) { cmdtest.RunScripts(t, "./internal/testutil/jitapp", "./cmd/szcheck") }
