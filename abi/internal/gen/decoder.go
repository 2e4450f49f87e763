package main

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"log"
	"strings"

	"github.com/gomca/gomca/abi/internal/spec"
)

// use is a place where a function's Go call may name a parameter.
type use struct {
	name     *ast.Ident
	inStruct bool
}

// decoder returns statements that check a function's arguments, which are in the
// array a, and make its Go call. It notes the packages that the call names.
func decoder(f spec.Function, packages map[string]bool) (statements string) {
	call, err := parser.ParseExpr(f.Go)
	if err != nil {
		log.Fatalf("MPI_%s: %v", f.Name, err)
	}
	uses := inspect(call, packages)
	for i, p := range f.Params {
		word := fmt.Sprintf("a[%d]", i)
		if mustNotBeNull(p) {
			statements += fmt.Sprintf("if address(%s).null() {\nreturn nullArgument(%q)\n}\n", word, p.Name)
		}
		for _, u := range uses[p.Name] {
			p.Unchecked = p.Unchecked || u.inStruct && p.Kind.Class == spec.HandleClass
		}
		value := decode(p, word)
		switch {
		case !needsFinding(p):
		case p.Kind.Find == "":
			log.Fatalf("MPI_%s: the kind of %s needs a Find", f.Name, p.Name)
		case uses[p.Name] == nil:
			statements += fmt.Sprintf("if _, err := %s(%s); err != nil {\nreturn err\n}\n", p.Kind.Find, value)
		default:
			statements += fmt.Sprintf("%sArg, err := %s(%s)\nif err != nil {\nreturn err\n}\n", p.Name, p.Kind.Find, value)
			value = p.Name + "Arg"
		}
		for _, u := range uses[p.Name] {
			u.name.Name = value
		}
	}
	return statements + "return " + source(call) + "\n"
}

// inspect finds, by name, the arguments and fields of a call that are a lone name.
func inspect(call ast.Expr, packages map[string]bool) map[string][]use {
	uses := map[string][]use{}
	note := func(list []ast.Expr, inStruct bool) {
		for _, e := range list {
			if name, ok := e.(*ast.Ident); ok {
				uses[name.Name] = append(uses[name.Name], use{name, inStruct})
			}
		}
	}
	for node := range ast.Preorder(call) {
		switch node := node.(type) {
		case *ast.CallExpr:
			note(node.Args, false)
		case *ast.CompositeLit:
			note(node.Elts, true)
		case *ast.SelectorExpr:
			if name, ok := node.X.(*ast.Ident); ok && node.Sel.IsExported() {
				packages[name.Name] = true
			}
		}
	}
	return uses
}

func source(call ast.Expr) string {
	var text strings.Builder
	if err := format.Node(&text, token.NewFileSet(), call); err != nil {
		log.Fatal(err)
	}
	return text.String()
}

func mustNotBeNull(p spec.Param) bool {
	switch p.Kind.Class {
	case spec.BufferClass, spec.CallbackClass, spec.OpaqueClass:
		return false
	case spec.StringClass, spec.StatusClass:
		return !p.Optional && !p.Array
	}
	return p.Direction != spec.In && !p.Optional && !p.Array
}

func needsFinding(p spec.Param) bool {
	byValue := p.Direction == spec.In && !p.Array
	return byValue && !p.Unchecked && (p.Kind.Class == spec.HandleClass || p.Kind.Find != "")
}

// decode gives the Go expression for a parameter whose value is in word.
func decode(p spec.Param, word string) string {
	var read, written, array string
	switch p.Kind.Class {
	case spec.NumberClass, spec.LogicalClass:
		read, written, array = numberFormats(p.Kind)
	case spec.HandleClass:
		read, written, array = "handle(%s)", "at[handle](%s)", "handleList(%s)"
	case spec.PointerClass:
		read, written = "address(%s)", "at[address](%s)"
	case spec.StringClass:
		read, written = "address(%s).string()", "address(%s)"
		if p.Unchecked {
			read = written
		}
	case spec.StatusClass:
		read, written, array = "at[status](%s)", "at[status](%s)", "statuses(%s)"
		if p.Optional {
			written = "optional[status](%s)"
		}
	default:
		read, written, array = "address(%s)", "address(%s)", "address(%s)"
	}
	switch {
	case p.Array:
		return fmt.Sprintf(array, word)
	case p.Direction == spec.In:
		return fmt.Sprintf(read, word)
	}
	return fmt.Sprintf(written, word)
}

func numberFormats(k *spec.Kind) (read, written, array string) {
	wide := "false"
	switch {
	case k.C != "int":
		wide = "true"
	case k.LargeC != "":
		wide = "wide"
	}
	read, written, array = "int(%s)", "number{address(%s), "+wide+"}", "list{address(%s), "+wide+"}"
	if wide == "false" {
		written = "at[int32](%s)"
	}
	if k.Class == spec.LogicalClass {
		read = "%s != 0"
	}
	return read, written, array
}
