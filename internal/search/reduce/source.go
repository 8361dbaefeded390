package reduce

// This file finds the declarations and the branches of preprocessed C and C++, by its brackets alone. It need not
// always be right, since every cut is checked.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	tokenPattern = regexp.MustCompile(`(?m)^[ \t]*#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d[\w.']*|[\w$]+|::|\S`)
	identifier   = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	// keywords are those that can stand beside the name in a declaration. The rest are reserved in effect.
	keywords = strings.Fields(`
		void char short int long float double signed unsigned _Bool bool _Complex __int128 struct union enum class
		typedef extern static inline const volatile register restrict auto template typename using namespace operator
		constexpr noexcept throw decltype sizeof asm typeof _Noreturn _Thread_local __thread __attribute__ __extension__
		__asm__ __inline __inline__ __restrict __const __signed__ __typeof__`)
)

type token struct {
	text     string
	from, to int
	// partner is the index of the matching bracket, or the token's own.
	partner int
}

type source []token

func parseSource(text []byte) (s source) {
	var open []int
	for _, at := range tokenPattern.FindAllIndex(text, -1) {
		t := token{text: string(text[at[0]:at[1]]), from: at[0], to: at[1], partner: len(s)}
		switch {
		case strings.HasPrefix(strings.TrimSpace(t.text), "#"):
			continue
		case t.text == "(" || t.text == "[" || t.text == "{":
			open = append(open, len(s))
		case (t.text == ")" || t.text == "]" || t.text == "}") && len(open) > 0:
			t.partner = open[len(open)-1]
			open = open[:len(open)-1]
			s[t.partner].partner = len(s)
		}
		s = append(s, t)
	}
	return s
}

// at returns a token's text, which is empty beyond either end.
func (s source) at(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return s[i].text
}

// after returns the index that follows a token, and all that is in it if it opens a bracket.
func (s source) after(i int) int { return max(i, s[i].partner) + 1 }

func (s source) isName(i int) bool {
	return identifier.MatchString(s.at(i)) && !slices.Contains(keywords, s.at(i))
}

// A declaration is one at file or namespace scope.
type declaration struct {
	// from and to are offsets. So is body, for a function's definition, and otherwise it is 0.
	from, body, to int
	// function is the name before its first parameter list.
	function           string
	isStatic, isMember bool
	declares, uses     []string
}

func (s source) declarations() (all []declaration) {
	for i := 0; i < len(s); {
		if inside, ok := s.entersScope(i); ok {
			i = inside
			continue
		}
		d, end := s.declaration(i)
		for j := i; j < end; j++ {
			if s.isName(j) {
				d.uses = append(d.uses, s.at(j))
			}
		}
		all = append(all, d)
		i = end
	}
	return all
}

// entersScope steps over the start or the end of a namespace, or of extern "C" {}.
func (s source) entersScope(i int) (next int, ok bool) {
	switch {
	case s.at(i) == "}":
		return i + 1, true
	case s.at(i) == "extern" && strings.HasPrefix(s.at(i+1), `"`) && s.at(i+2) == "{":
		return i + 3, true
	case s.at(i) == "namespace", s.at(i) == "inline" && s.at(i+1) == "namespace":
		for i < len(s) && s.at(i) != "{" && s.at(i) != ";" {
			i++
		}
		return i + 1, true
	}
	return i, false
}

// declaration reads the one that starts at a token, and returns the index after it.
func (s source) declaration(start int) (d declaration, end int) {
	d.from = s[start].from
	var isEnum, isInitialiser bool
	for i := start; i < len(s) && end == 0; i = s.after(i) {
		switch text := s.at(i); {
		case text == ";":
			end = i + 1
		case text == "=" || text == ",":
			isInitialiser = text == "="
		case isInitialiser:
		case text == "{" && d.function != "":
			d.body = s[i].from
			end = s.after(i)
		case text == "{" && isEnum:
			d.declares = append(d.declares, s.enumerators(i)...)
		case text == "(" && s.at(i+1) == "*" && s.isName(i+2): // a pointer to a function
			d.declares = append(d.declares, s.at(i+2))
		case text == "static":
			d.isStatic = true
		case text == "enum":
			isEnum = true
		case s.isName(i) && s.endsDeclarator(i+1):
			d.declares = append(d.declares, text)
			if s.at(i+1) == "(" && d.function == "" {
				d.function = text
				d.isMember = s.at(i-1) == "::"
			}
		}
	}
	if end == 0 {
		end = len(s)
	}
	d.to = s[end-1].to
	return d, end
}

// endsDeclarator reports whether the name before a token is being declared, rather than used as a type.
func (s source) endsDeclarator(i int) bool {
	if s.at(i) == "(" {
		return s.at(i+1) != "*"
	}
	return slices.Contains([]string{";", ",", "=", "[", "{", ":", "__attribute__", "__asm__", "asm"}, s.at(i))
}

func (s source) enumerators(brace int) (names []string) {
	for i := brace + 1; i < s[brace].partner; i = s.after(i) {
		if s.at(i-1) == "{" || s.at(i-1) == "," {
			names = append(names, s.at(i))
		}
	}
	return names
}

// A region is statements that are entered at the top: those in the braces of a branch or loop, or a case with its
// label. All three are offsets, and entry is that of its first statement.
type region struct{ from, entry, to int }

// regions lists them in the order of their entries.
func (s source) regions() (all []region) {
	for i, t := range s {
		if t.text != "{" || t.partner < i {
			continue
		}
		keyword := s.at(i - 1)
		if keyword == ")" {
			keyword = s.at(s[i-1].partner - 1)
		}
		switch keyword {
		case "if", "else", "while", "for":
			all = append(all, region{t.to, t.to, s[t.partner].from})
		case "switch":
			all = append(all, s.cases(i)...)
		}
	}
	slices.SortFunc(all, func(a, b region) int { return a.entry - b.entry })
	return all
}

func (s source) cases(brace int) (cases []region) {
	end := s[brace].partner
	for i := brace + 1; i < end; i = s.after(i) {
		if s.at(i) != "case" && s.at(i) != "default" {
			continue
		}
		from := s[i].from
		for i < end-1 && s.at(i) != ":" {
			i++
		}
		if len(cases) > 0 {
			cases[len(cases)-1].to = from
		}
		cases = append(cases, region{from, s[i].to, s[end].from})
	}
	return cases
}
