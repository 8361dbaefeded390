package explain

import (
	"bytes"
	"context"
	"regexp"
)

// A back end may make anything of poison or undef, so `ret i64 poison` returns whatever a register holds, and
// that is often the right answer. But correct IR stays correct when they are replaced by any constant. So they are
// replaced by 0, and then by 1, and if the test fails with either, the IR is wrong.

// dependsOnPoison reports whether the optimised IR fails, with its poison replaced, by a back end that it passes by.
func (d *diagnosis) dependsOnPoison(ctx context.Context, spec []string) (bool, error) {
	text, err := d.runLLVM(ctx, "llvm-dis", d.before)
	if err != nil {
		return false, onlyFatal(ctx, err)
	}
	for _, value := range []string{"0", "1"} {
		replaced := replacePoison(text, value == "1")
		if bytes.Equal(replaced, text) {
			break
		}
		bitcode, err := d.runLLVM(ctx, "llvm-as", replaced)
		if err != nil {
			continue
		}
		fails, err := d.fails(ctx, "the optimised IR with "+value+" for poison", spec, bitcode)
		if err := onlyFatal(ctx, err); fails || err != nil {
			return fails, err
		}
	}
	return false, ctx.Err()
}

const poisonOperand = ` (?:poison|undef)\b`

var (
	anyPoison = regexp.MustCompile(poisonOperand)
	// typedPoison matches a type, any attributes, and the operand. Its groups are for integers, floats and pointers.
	typedPoison = regexp.MustCompile(`\b(?:(i\d+)|(float|double)|(ptr))(?: [a-z]+)*?` + poisonOperand)
	// integerOperation matches an instruction that gives the type of its operands only once.
	integerOperation = regexp.MustCompile(`= (?:phi|icmp|add|sub|mul|and|or|xor|[us]div|[us]rem)(?: [a-z]+)* i\d+ `)
)

// replacePoison gives each poison and undef in the functions' bodies the value zero, or else one if it is a scalar.
func replacePoison(module []byte, withOnes bool) []byte {
	return definition.ReplaceAllFunc(module, func(body []byte) (replaced []byte) {
		for line := range bytes.Lines(body) {
			rest := " zeroinitializer"
			if withOnes {
				line = typedPoison.ReplaceAllFunc(line, typedOne)
			}
			if withOnes && integerOperation.Match(line) {
				rest = " 1"
			}
			replaced = append(replaced, anyPoison.ReplaceAll(line, []byte(rest))...)
		}
		return replaced
	})
}

func typedOne(operand []byte) []byte {
	one := " 1"
	if groups := typedPoison.FindSubmatch(operand); groups[2] != nil {
		one = " 1.0"
	} else if groups[3] != nil {
		one = " inttoptr (i32 1 to ptr)"
	}
	return anyPoison.ReplaceAll(operand, []byte(one))
}
