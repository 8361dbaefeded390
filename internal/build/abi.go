package build

// LLVM's versions, and clang and gcc, disagree on how some types are passed: half, bfloat, and
// integers wider than a register pair. A function that passes one must come from the same side as its
// callers. Objects don't show signatures, so these functions are found in the module's IR, and each
// gets a tag that it shares with its callers. Package hybrid keeps functions with one tag together.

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
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// disputes is what a module holds on which the sides may disagree.
type disputes struct {
	// Producer is the version of the clang that wrote the module, or 0.
	Producer int
	// Ties tags each function with the disputed functions that it is or calls.
	Ties map[string][]string
}

// versionInUse is the best guess at who wrote a module that does not say.
func versionInUse(env *environment) int {
	version, _ := strconv.Atoi(env.tools.LLVM.Name())
	return version
}

// backendTies returns the tags of a module's functions, for two backends.
func backendTies(
	ctx context.Context, env *environment, m *program.Module, good, bad *Side,
) (map[string][]string, error) {
	if good.llvmVersion == bad.llvmVersion {
		return nil, nil
	}
	inUse := versionInUse(env)
	agree := func(producer int) bool {
		return cmp.Or(good.llvmVersion, producer, inUse) == cmp.Or(bad.llvmVersion, producer, inUse)
	}
	if m.Is(program.Source) && agree(inUse) {
		return nil, nil
	}
	d, err := readDisputes(ctx, env, m)
	if err != nil || agree(d.Producer) {
		return nil, err
	}
	return d.Ties, nil
}

func readDisputes(ctx context.Context, env *environment, m *program.Module) (d disputes, err error) {
	ir, err := env.frontEnd.bitcode(ctx, m, hybrid.Files)
	if err != nil {
		return d, err
	}
	dis, err := env.tools.Tool(ctx, "llvm-dis")
	if err != nil {
		return d, err
	}
	target := env.tools.Target
	key := cache.Key("disputes", dis.Key, target.Name, m.Name, cache.Sum(ir.data))
	encoded, err := env.tools.Cache.Do(key, func() ([]byte, error) {
		text, _, err := dis.Run(ctx, "", ir.data, "-o", "-")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
		return json.Marshal(findDisputes(m.Name, string(text), target.ArgumentRegisters))
	})
	if err != nil {
		return d, err
	}
	err = json.Unmarshal(encoded, &d)
	return d, err
}

// compilerTies returns the tags of a module's functions, for a clang against another compiler or version.
func compilerTies(
	ctx context.Context, env *environment, m *program.Module, good, bad *Side,
) (map[string][]string, error) {
	version := func(side *Side) int {
		if side.kind.takesIR && side.llvmVersion == 0 {
			return versionInUse(env)
		}
		return side.llvmVersion
	}
	clang := bad
	if bad.family != toolchain.Clang {
		clang = good
	}
	if clang.family != toolchain.Clang || version(good) == version(bad) {
		return nil, nil
	}
	c, err := env.frontEnd.compilation(ctx, clang.spec, m)
	if err != nil {
		return nil, err
	}
	text, err := unoptimisedIR(ctx, c)
	if err != nil {
		return nil, err
	}
	return findDisputes(m.Name, string(text), env.tools.Target.ArgumentRegisters).Ties, nil
}

var (
	// signature splits a definition or a call into result, callee and the rest.
	signature = regexp.MustCompile(
		`^(?:define|\s+(?:\S+ = )?(?:\w*tail )?(?:call|invoke)) (.*?) ?([@%])("[^"]*"|[-\w$.]+)\((.*)`)
	typeName = regexp.MustCompile(`(?:^|[ ({<\[])(i\d+|half|bfloat|fp128|ptr|[\w.%]+\*)(?:$|[ ,)}>\]])`)
)

// findDisputes reads a module's text.
func findDisputes(file, text string, argumentRegisters int) disputes {
	d := disputes{Ties: map[string][]string{}}
	type use struct{ user, callee string }
	var uses []use
	var current string
	statics := map[string]bool{}
	possible := mayHaveDisputes(text)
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
			isWideInteger := bits > 64 && (bits != 128 || registers > argumentRegisters)
			if isWideInteger || match[1] == "half" || match[1] == "bfloat" {
				return true
			}
		}
	}
	return false
}
