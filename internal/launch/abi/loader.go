package abi

import (
	"context"
	"debug/elf"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// loadTimeout bounds the loader's work. A program that takes longer goes unchecked.
const loadTimeout = 10 * time.Second

// program is an executable that glibc's loader starts.
type program struct {
	cmd          *exec.Cmd
	path, loader string
	needed       []string // its own libraries, by soname
	imported     []string // symbols
}

// inspect reports false for a script, a static program and anything else that it cannot look into.
func inspect(cmd *exec.Cmd) (p program, dynamic bool) {
	path, err := filepath.EvalSymlinks(cmd.Path) // $ORIGIN is the real file's directory
	if err != nil {
		return p, false
	}
	file, err := elf.Open(path)
	if err != nil {
		return p, false
	}
	defer file.Close()
	p.cmd = cmd
	p.path, err = filepath.Abs(path)
	if err != nil {
		return p, false
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096)) // a damaged one names no loader
			p.loader = strings.TrimRight(string(name), "\x00")
		}
	}
	p.needed, _ = file.ImportedLibraries() // the loader still sees those of a file without sections
	symbols, _ := file.ImportedSymbols()
	for _, symbol := range symbols {
		p.imported = append(p.imported, symbol.Name)
	}

	// Any other loader would run the program when asked to describe it.
	return p, strings.HasPrefix(filepath.Base(p.loader), "ld-linux")
}

// isLayer reports whether a library is one of ours, as with a layer's directory in LD_LIBRARY_PATH.
func isLayer(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	needed, _ := file.ImportedLibraries()
	return slices.Contains(needed, standardLibrary)
}

// loaded is what the loader found.
type loaded struct {
	libraries map[string]string // the path of each by its soname, apart from preloaded ones
	undefined []string          // symbols, sorted
}

var (
	libraryLine   = regexp.MustCompile(`(?m)^\t(\S+) => (.*?)(?: \(0x\w+\))?$`)
	undefinedLine = regexp.MustCompile(`(?m)^undefined symbol: (\w+)`)
)

// load has the loader describe the program, as ldd does, in its ranks' environment. It does not run it.
func (p program) load(symbols bool) loaded {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	trace := exec.CommandContext(ctx, p.loader, p.path)
	trace.Dir, trace.Env = p.cmd.Dir, slices.Concat(p.cmd.Env, []string{"LD_TRACE_LOADED_OBJECTS=1"})
	if symbols {
		trace.Env = append(trace.Env, "LD_BIND_NOW=1", "LD_WARN=1")
	}
	output, _ := trace.CombinedOutput() // if the loader fails, it will tell the user when the rank starts

	found := loaded{libraries: map[string]string{}}
	for _, match := range libraryLine.FindAllStringSubmatch(string(output), -1) {
		found.libraries[match[1]] = match[2]
	}
	for _, match := range undefinedLine.FindAllStringSubmatch(string(output), -1) {
		found.undefined = append(found.undefined, match[1])
	}
	slices.Sort(found.undefined)
	found.undefined = slices.Compact(found.undefined)
	return found
}
