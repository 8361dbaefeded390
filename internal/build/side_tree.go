package build

import (
	"context"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// treeKind is a finished build tree. It has no SPEC: the inputs bring it.
var treeKind = &sideKind{
	isPremade:   true,
	splits:      []hybrid.Split{hybrid.Functions, hybrid.Calls, hybrid.Files},
	newProducer: func(_ *environment, s spec) producer { return treeSide{s.role} },
}

type treeSide struct{ role program.Role }

func (treeSide) open(context.Context) (traits, error) { return traits{}, nil }

func (s treeSide) compile(_ context.Context, m *program.Module, _ hybrid.Split) (object, error) {
	return object{data: m.Premade[s.role].Plain}, nil
}
