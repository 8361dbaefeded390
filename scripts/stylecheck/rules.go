package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

type violation struct {
	line    int
	message string
}

// A checker collects the violations of one file.
type checker struct {
	positions  *token.FileSet
	isTest     bool
	violations []violation
}

// checkFile parses source, or the file at path if source is nil. Generated files are exempt.
func checkFile(path string, source any) ([]violation, error) {
	c := &checker{positions: token.NewFileSet(), isTest: strings.HasSuffix(path, "_test.go")}
	file, err := parser.ParseFile(c.positions, path, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil || ast.IsGenerated(file) {
		return nil, err
	}
	for node := range ast.Preorder(file) {
		c.check(node)
	}
	return c.violations, nil
}

func (c *checker) check(node ast.Node) {
	switch node := node.(type) {
	case *ast.IfStmt:
		c.checkHeader(node.Init)
	case *ast.SwitchStmt:
		c.checkHeader(node.Init)
	case *ast.TypeSwitchStmt:
		c.checkHeader(node.Init)
	case *ast.ForStmt:
		c.checkLoop(node)
	case *ast.BlockStmt:
		c.checkStatements(node.List)
	case *ast.AssignStmt:
		c.checkAssignment(node)
	case *ast.BasicLit:
		c.checkLiteral(node)
	case *ast.Ident:
		c.checkName(node)
	}
}

func (c *checker) line(position token.Pos) int { return c.positions.Position(position).Line }

func (c *checker) report(node ast.Node, message string) {
	c.violations = append(c.violations, violation{c.line(node.Pos()), message})
}

// checkHeader allows only a declaration before the condition of an if or a switch.
func (c *checker) checkHeader(init ast.Stmt) {
	if init == nil {
		return
	}
	assignment, ok := init.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE {
		c.report(init, "a header holds at most a declaration: give this statement its own line")
	}
}

func (c *checker) checkLoop(loop *ast.ForStmt) {
	if len(loop.Body.List) == 0 {
		c.report(loop, "this loop does its work in its header: move the work into its body")
	}
}

func (c *checker) checkStatements(statements []ast.Stmt) {
	for i := 1; i < len(statements); i++ {
		if c.line(statements[i].Pos()) == c.line(statements[i-1].End()) {
			c.report(statements[i], "one statement to a line")
		}
	}
}

// checkAssignment allows a pair, such as two operands, and any permutation, which cannot be taken apart.
func (c *checker) checkAssignment(assignment *ast.AssignStmt) {
	if len(assignment.Rhs) > 2 && !slices.Equal(sortedTexts(assignment.Lhs), sortedTexts(assignment.Rhs)) {
		c.report(assignment, "more than two assignments in one statement: give each its own line")
	}
}

func sortedTexts(expressions []ast.Expr) []string {
	var texts []string
	for _, expression := range expressions {
		texts = append(texts, types.ExprString(expression))
	}
	slices.Sort(texts)
	return texts
}

// irFunction matches a whole function definition of LLVM IR. A generator's pieces of one do not match.
var irFunction = regexp.MustCompile(`(?s)\bdefine [^{]*@[^{]*\{.*\b(ret|unreachable|br)\b.*\}`)

func (c *checker) checkLiteral(literal *ast.BasicLit) {
	if c.isTest && literal.Kind == token.STRING && irFunction.MatchString(literal.Value) {
		c.report(literal, "IR in a Go string: move it to testdata")
	}
}

// usualTerms gives the glossary's or the field's term for words that must not stand in for it.
var usualTerms = map[string]string{
	"hunt":    "search",
	"trial":   "probe or run",
	"heir":    "successor",
	"stretch": "range or interval",
	"provoke": "reproduce",
	"doubt":   "recheck",
	"rejoin":  "label or join",
}

// nameWord matches each word of a name in camel case.
var nameWord = regexp.MustCompile(`[A-Z]?[a-z]+`)

func (c *checker) checkName(name *ast.Ident) {
	for _, word := range nameWord.FindAllString(name.Name, -1) {
		word = strings.TrimSuffix(strings.ToLower(word), "s")
		if term, ok := usualTerms[word]; ok {
			c.report(name, name.Name+": say "+term+", not "+word)
		}
	}
}
