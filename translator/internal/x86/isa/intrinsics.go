package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func intrinsics(rows []*row) string {
	var entries []string
	for _, r := range rows {
		for _, intrinsic := range r.intrinsics {
			entries = append(entries, r.intrinsicLiteral(intrinsic))
		}
	}
	// The closing quote sorts before any character of a name.
	slices.Sort(entries)
	return importCPU + "// intrinsics is sorted by name.\nvar intrinsics = [...]intrinsic{\n" +
		strings.Join(entries, ",\n") + ",\n}\n"
}

func (r *row) intrinsicLiteral(intrinsic string) string {
	var l literal
	name, shape, _ := strings.Cut(intrinsic, "=")
	l.set("name", fmt.Sprintf("%q", name))
	l.set("op", r.constant)
	l.set("shape", shape)
	if shape == "" {
		l.set("signature", fmt.Sprintf("%q", r.signature()))
	}
	l.set("needs", featureConstant(cmp.Or(r.features[:]...)))
	l.set("wideNeeds", featureConstant(r.features[2]))
	return "{" + strings.Join(l, ", ") + "}"
}

func featureConstant(feature string) string {
	if feature == "" || feature == "base" {
		return ""
	}
	return "cpu." + strings.ToUpper(strings.ReplaceAll(feature, ".", ""))
}

// signature is the x86.signature of an intrinsic whose arguments are the operands that the instruction reads.
func (r *row) signature() string {
	var letters string
	for _, o := range r.operands {
		if o.isIn(vectorRegs) {
			letters += "x"
		} else {
			letters += "r"
		}
	}
	switch {
	case letters == "" || r.operands[0].field == 'M':
		return "-" + letters
	case r.has("tied"):
		return letters[:1] + letters
	}
	return letters
}
