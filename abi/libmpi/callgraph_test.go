package main

import (
	"debug/elf"
	"debug/gosym"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// callGraph reads who calls whom from the machine code of a library for amd64.
type callGraph struct {
	t         *testing.T
	text      *elf.Section
	functions []elf.Symbol
	lines     *gosym.Table
	files     *token.FileSet
	packages  map[string]*types.Info // by directory
	// values says which functions a func value may hold, by the name that it is called by.
	values map[string]*regexp.Regexp
}

func readCallGraph(t *testing.T, library string, values map[string]*regexp.Regexp) *callGraph {
	t.Helper()
	file, err := elf.Open(library)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	symbols, err := file.Symbols()
	must(t, err)
	g := &callGraph{t: t, text: file.Section(".text"), files: token.NewFileSet(), packages: map[string]*types.Info{}, values: values}
	var start uint64
	for _, s := range symbols {
		if s.Name == "runtime.text" {
			start = s.Value
		} else if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 {
			g.functions = append(g.functions, s)
		}
	}
	table, err := file.Section(".gopclntab").Data()
	must(t, err)
	g.lines, err = gosym.NewTable(nil, gosym.NewLineTable(table, start))
	must(t, err)
	return g
}

func (g *callGraph) matching(pattern *regexp.Regexp) (found []elf.Symbol) {
	for _, f := range g.functions {
		if pattern.MatchString(f.Name) {
			found = append(found, f)
		}
	}
	return found
}

func holds(f elf.Symbol, address uint64) bool { return address-f.Value < f.Size }

// callees returns all that f may call or jump to, and the bytes of stack that it takes itself.
func (g *callGraph) callees(f elf.Symbol) (callees []elf.Symbol, frame int, err error) {
	frame = 8
	if file, _, _ := g.lines.PCToLine(f.Value); strings.HasPrefix(file, jobtest.Root()) && strings.HasSuffix(file, ".s") {
		return nil, frame, checkLeaves(file)
	}
	code := make([]byte, f.Size)
	if _, err := g.text.ReadAt(code, int64(f.Value-g.text.Addr)); err != nil {
		return nil, 0, err
	}
	for pc := f.Value; len(code) > 0; {
		inst, err := x86asm.Decode(code, 64)
		if err != nil || inst.Op == 0 {
			return nil, 0, fmt.Errorf("cannot decode the instruction at %#x", pc)
		}
		frame += stackTaken(inst)
		next := pc + uint64(inst.Len)
		offset, relative := inst.Args[0].(x86asm.Rel)
		table, _ := inst.Args[0].(x86asm.Mem)
		switch target := next + uint64(offset); {
		case relative && holds(f, target) && inst.Op != x86asm.CALL:
		case relative:
			i := slices.IndexFunc(g.functions, func(other elf.Symbol) bool { return holds(other, target) })
			if i < 0 {
				return nil, 0, fmt.Errorf("it calls %#x, which is no function", target)
			}
			callees = append(callees, g.functions[i])
		case inst.Op == x86asm.JMP && table.Scale == 8: // a switch
		case inst.Op == x86asm.JMP || inst.Op == x86asm.CALL:
			targets, err := g.dynamicTargets(pc)
			if err != nil {
				return nil, 0, err
			}
			callees = append(callees, targets...)
		}
		pc, code = next, code[inst.Len:]
	}
	return callees, frame, nil
}

func stackTaken(inst x86asm.Inst) int {
	size, _ := inst.Args[1].(x86asm.Imm)
	switch {
	case inst.Op == x86asm.PUSH:
		return 8
	case inst.Args[0] != x86asm.RSP:
	case inst.Op == x86asm.SUB && size > 0:
		return int(size)
	case inst.Op == x86asm.ADD && size < 0:
		return int(-size)
	}
	return 0
}

// checkLeaves reads our own assembly as text, since the decoder lacks vector instructions.
func checkLeaves(file string) error {
	text, err := os.ReadFile(file)
	if found := regexp.MustCompile(`\bCALL\b|\bJMP\s+(\S*\(|[A-Z0-9]{2,3}\b)|TEXT.*\$[1-9]`).Find(text); found != nil {
		return fmt.Errorf("%s has a call or a frame: %s", file, found)
	}
	return err
}

// dynamicTargets finds the source of an indirect call. A method of an interface
// counts as every method of that name in the library.
func (g *callGraph) dynamicTargets(pc uint64) (targets []elf.Symbol, err error) {
	file, line, _ := g.lines.PCToLine(pc)
	unknown := fmt.Errorf("%s:%d has an indirect call whose targets are unknown", file, line)
	if !strings.HasPrefix(file, jobtest.Root()) {
		return nil, unknown
	}
	info := g.check(filepath.Dir(file))
	for e := range info.Types {
		call, ok := e.(*ast.CallExpr)
		if !ok || !info.Types[call.Fun].IsValue() {
			continue
		}
		if at := g.files.Position(call.Lparen); at.Filename != file || at.Line != line {
			continue
		}
		var name *ast.Ident
		switch fun := call.Fun.(type) {
		case *ast.Ident:
			name = fun
		case *ast.SelectorExpr:
			name = fun.Sel
		default:
			return nil, unknown
		}
		function, declared := info.Uses[name].(*types.Func)
		switch {
		case !declared && g.values[types.ExprString(call.Fun)] == nil:
			return nil, unknown
		case !declared:
			targets = append(targets, g.matching(g.values[types.ExprString(call.Fun)])...)
		case function.Signature().Recv() != nil && types.IsInterface(function.Signature().Recv().Type()):
			targets = append(targets, g.matching(regexp.MustCompile(`\.`+name.Name+`$`))...)
		}
	}
	if targets == nil {
		return nil, unknown
	}
	return targets, nil
}

// check type-checks the package in a directory.
func (g *callGraph) check(dir string) *types.Info {
	if info := g.packages[dir]; info != nil {
		return info
	}
	list, err := exec.Command("go", "list", "-C", dir, "-deps", "-export", "-f", "{{.ImportPath}}={{.Export}}").Output()
	must(g.t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(list)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = export
	}
	pkg, err := build.ImportDir(dir, 0)
	must(g.t, err)
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(g.files, filepath.Join(dir, name), nil, 0)
		must(g.t, err)
		files = append(files, file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	config := types.Config{Importer: importer.ForCompiler(g.files, "gc", open)}
	_, err = config.Check(dir, g.files, files, info)
	must(g.t, err)
	g.packages[dir] = info
	return info
}
