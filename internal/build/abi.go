package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
)

// disputes is what a module holds on which LLVM versions disagree: how wide integers and half
// are passed.
type disputes struct {
	// Producer is the version of the clang that wrote the module, or 0.
	Producer int
	// Ties tags each function with the disputed functions that it is or calls.
	Ties map[string][]string
}

// ties returns the functions of a module that must move together because the sides' ABIs differ.
func (b *Build) ties(ctx context.Context, m *module) (map[string][]string, error) {
	// With no word from the module, the version in use is the best guess at who wrote it.
	inUse, _ := strconv.Atoi(b.LLVM.Name())
	agree := func(producer int) bool {
		return cmp.Or(b.Good.version, producer, inUse) == cmp.Or(b.Bad.version, producer, inUse)
	}
	if b.Good.version == b.Bad.version || m.language <= cxx && agree(inUse) {
		return nil, nil
	}
	ir, err := b.bitcode(ctx, m, asGiven)
	if err != nil {
		return nil, err
	}
	dis, err := b.compiler(ctx, []string{"llvm-dis"}, bitcode)
	if err != nil {
		return nil, err
	}
	encoded, err := b.cache.Do(cache.Key("disputes", dis.key, b.Target.Name, m.name, cache.Sum(ir.data)), func() ([]byte, error) {
		text, _, err := dis.run(ctx, "", ir.data, "-o", "-")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		return json.Marshal(findDisputes(m.name, string(text), b.Target.ArgumentRegisters))
	})
	if err != nil {
		return nil, err
	}
	var d disputes
	if err := json.Unmarshal(encoded, &d); err != nil {
		return nil, err
	}
	if agree(d.Producer) {
		return nil, nil
	}
	return d.Ties, nil
}

// compilerTies is ties for a clang against another compiler, or against another version.
func (b *Build) compilerTies(ctx context.Context, m *module) (map[string][]string, error) {
	versions := map[int]bool{}
	var witness *Side
	for _, side := range []*Side{b.Good, b.Bad} {
		switch side.kind {
		case compilerSide:
			versions[side.compiler.version] = true
			if side.compiler.family == clang {
				witness = side
			}
		case backend:
			inUse, _ := strconv.Atoi(b.LLVM.Name())
			versions[cmp.Or(side.version, inUse)] = true
		case tree:
		}
	}
	if witness == nil || len(versions) == 1 {
		return nil, nil
	}
	run, err := b.sourceCompilation(ctx, witness, m)
	if err != nil {
		return nil, err
	}
	text, err := b.unoptimisedIR(ctx, run)
	if err != nil {
		return nil, err
	}
	return findDisputes(m.name, string(text), b.Target.ArgumentRegisters).Ties, nil
}

var (
	// signature splits a definition or a call into result, callee and the rest.
	signature = regexp.MustCompile(`^(?:define|\s+(?:\S+ = )?(?:\w*tail )?(?:call|invoke)) (.*?) ?([@%])("[^"]*"|[-\w$.]+)\((.*)`)
	typeName  = regexp.MustCompile(`(?:^|[ ({<\[])(i\d+|half|bfloat|fp128|ptr|[\w.%]+\*)(?:$|[ ,)}>\]])`)
)

// findDisputes reads a module's text.
func findDisputes(file, text string, argumentRegisters int) disputes {
	d := disputes{Ties: map[string][]string{}}
	type use struct{ user, callee string }
	var uses []use
	var current string
	statics, possible := map[string]bool{}, mayHaveDisputes(text)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "!") {
			d.Producer = cmp.Or(d.Producer, llvm.VersionIn(line))
		}
		isDefinition := strings.HasPrefix(line, "define ")
		if !possible || !isDefinition && !strings.Contains(line, "call ") && !strings.Contains(line, "invoke ") {
			continue
		}
		match := signature.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		name := strings.Trim(match[3], `"`)
		if isDefinition {
			current = name
			statics[name] = strings.HasPrefix(match[1], "internal") || strings.HasPrefix(match[1], "private")
		}
		if match[2] == "%" {
			name = ""
		}
		if !strings.HasPrefix(name, "llvm.") && disputed(match[1], match[4], argumentRegisters) {
			uses = append(uses, use{current, name})
		}
	}
	const throughPointer = "*"
	for _, u := range uses {
		tags := []string{cmp.Or(u.callee, throughPointer)}
		if statics[u.callee] {
			tags[0] = file + ":" + u.callee
		}
		if u.user == u.callee && addressTaken(text, u.callee) {
			tags = append(tags, throughPointer)
		}
		d.Ties[u.user] = slices.Compact(append(d.Ties[u.user], tags...))
	}
	return d
}

// mayHaveDisputes is much quicker than matching every call, and most modules fail it.
func mayHaveDisputes(text string) bool {
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune("(){}<>[],", r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if word == "half" || word == "bfloat" || word == "fp128" {
			return true
		}
		if digits, ok := strings.CutPrefix(word, "i"); ok && digits != "" && digits[0] <= '9' {
			if bits, _ := strconv.Atoi(digits); bits > 64 {
				return true
			}
		}
	}
	return false
}

func addressTaken(text, function string) bool {
	return regexp.MustCompile(`@"?` + regexp.QuoteMeta(function) + `"?[ ,)\]}\n]`).MatchString(text)
}

// disputed reports whether versions may pass a function's result or arguments differently.
// They agree on an i128 as long as it fits in registers, and on an fp128 if the target has any.
func disputed(result, parameters string, argumentRegisters int) bool {
	for _, list := range []string{result, parameters} {
		registers := 0
		for _, match := range typeName.FindAllStringSubmatch(list, -1) {
			if match[1] == "fp128" {
				if argumentRegisters == 0 {
					return true
				}
				continue
			}
			bits, _ := strconv.Atoi(match[1][1:])
			registers += 1 + bits/128
			if match[1] == "half" || match[1] == "bfloat" || bits > 64 && (bits != 128 || registers > argumentRegisters) {
				return true
			}
		}
	}
	return false
}
