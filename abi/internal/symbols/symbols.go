// Package symbols finds the source of an address in this process, from the files that it has mapped.
package symbols

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"
)

var (
	mu       sync.Mutex // guards these, and the caches within each dwarf.Data
	mappings []mapping
	objects  = map[string]*object{}
)

// Place words a return address: as "solver.c:81" if its file has debugging information, or else as
// "solve+0x1c", or else as "a.out+0x11a9", which addr2line takes. It is empty if the address is in no file.
func Place(returnAddress uintptr) string {
	mu.Lock()
	defer mu.Unlock()
	call := uint64(returnAddress) - 1
	m, found := findMapping(call)
	if !found {
		return ""
	}
	if objects[m.path] == nil {
		objects[m.path] = read(m.path)
	}
	o := objects[m.path]
	address := o.address(m.offset + call - m.begin)
	if line, found := o.line(address); found {
		return fmt.Sprintf("%s:%d", filepath.Base(line.File.Name), line.Line)
	}
	for _, s := range o.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size {
			return fmt.Sprintf("%s+%#x", demangle.Filter(s.Name, demangle.NoParams, demangle.NoTemplateParams), address-s.Value)
		}
	}
	return fmt.Sprintf("%s+%#x", filepath.Base(m.path), address)
}

// mapping is code of a file, in this process's memory.
type mapping struct {
	begin, end, offset uint64
	path               string
}

// findMapping reads the mappings again only for an address that is in none of them.
func findMapping(address uint64) (m mapping, found bool) {
	holds := func(m mapping) bool { return m.begin <= address && address < m.end }
	if !slices.ContainsFunc(mappings, holds) {
		mappings = readMappings()
	}
	if i := slices.IndexFunc(mappings, holds); i >= 0 {
		return mappings[i], true
	}
	return m, false
}

func readMappings() (all []mapping) {
	maps, _ := os.ReadFile("/proc/self/maps") // without it no address is in a file
	for line := range strings.Lines(string(maps)) {
		slash := strings.IndexByte(line, '/')
		if slash < 0 || !strings.Contains(line[:slash], "xp ") {
			continue
		}
		m, permissions := mapping{path: strings.TrimSuffix(line[slash:], "\n")}, ""
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &m.begin, &m.end, &permissions, &m.offset); err == nil {
			all = append(all, m)
		}
	}
	return all
}

// object is what could be read of an executable or a library.
type object struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	debug    *dwarf.Data // or nil
}

// read ignores errors, since each part has a fallback.
func read(path string) *object {
	o := new(object)
	file, err := elf.Open(path)
	if err != nil {
		return o
	}
	defer file.Close()
	for _, segment := range file.Progs {
		o.segments = append(o.segments, segment.ProgHeader)
	}
	o.symbols, _ = file.Symbols()
	if o.symbols == nil {
		o.symbols, _ = file.DynamicSymbols()
	}
	o.debug, _ = file.DWARF()
	return o
}

// address turns an offset in the file into the address that the linker gave it.
func (o *object) address(offset uint64) uint64 {
	for _, s := range o.segments {
		if s.Type == elf.PT_LOAD && offset-s.Off < s.Filesz {
			return s.Vaddr + offset - s.Off
		}
	}
	return offset
}

func (o *object) line(address uint64) (line dwarf.LineEntry, found bool) {
	if o.debug == nil {
		return line, false
	}
	unit, err := o.debug.Reader().SeekPC(address)
	if err != nil {
		return line, false
	}
	lines, err := o.debug.LineReader(unit)
	if err != nil || lines == nil {
		return line, false
	}
	// The reader's own SeekPC gives up at the first sequence that lies above the
	// address, and optimizing compilers do not write them in order.
	for next := line; lines.Next(&next) == nil; line = next {
		if line.File != nil && !line.EndSequence && line.Address <= address && address < next.Address {
			return line, true
		}
	}
	return line, false
}
