package main

import (
	"testing"

	"example.com/sz/internal/testutil/cmdtest"
)

func TestScripts(t *testing.T) { cmdtest.RunScripts(t, "./cmd/szcheck") }
