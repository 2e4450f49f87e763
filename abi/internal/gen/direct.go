package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"log"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

// goDirect writes the function that makes each row's Try. It is a switch, so that the
// calls are in the library's call graph.
func goDirect() string {
	var cases string
	packages := map[string]bool{}
	for _, c := range spec.Chapters {
		for _, f := range c.All() {
			if f.Try != "" {
				cases += fmt.Sprintf("case %d: // MPI_%s\nreturn %s\n", f.ID/2, f.Name, attempt(f, packages))
			}
		}
	}
	return goFile("func try(id int, a *Arguments) bool {\nswitch id >> 1 {\n"+cases+"}\nreturn false\n}\n", packages)
}

// attempt returns the expression that makes a function's Try, unless a pointer is null.
func attempt(f spec.Function, packages map[string]bool) string {
	call, err := parser.ParseExpr(f.Try)
	if err != nil {
		log.Fatalf("MPI_%s: %v", f.Name, err)
	}
	uses := inspect(call, packages)
	addressed := map[string]*ast.Ident{}
	for node := range ast.Preorder(call) {
		if e, ok := node.(*ast.UnaryExpr); ok {
			if name, ok := e.X.(*ast.Ident); ok {
				addressed[name.Name] = name
			}
		}
	}
	var checks string
	for i, p := range f.Params {
		word := fmt.Sprintf("a[%d]", i)
		if mustNotBeNull(p) {
			checks += fmt.Sprintf("!address(%s).null() && ", word)
		}
		for _, u := range uses[p.Name] {
			u.name.Name = strings.ReplaceAll(decode(p, word), "wide", "id&1 != 0")
		}
		if name := addressed[p.Name]; name != nil {
			name.Name = word
		}
	}
	return checks + source(call)
}
