// Package symbols finds the source of an address in this process, from the files that it has mapped.
package symbols

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"
)

// Place words a return address: as "solver.c:81" if its file has debugging information, or else as
// "solve+0x1c", or else as "a.out+0x11a9", which addr2line takes. It is empty if the address is in no file.
func Place(returnAddress uintptr) string {
	path, offset, found := mapping(uint64(returnAddress) - 1) // which is inside the call
	if !found {
		return ""
	}
	o := open(path)
	address := o.address(offset)
	if line, found := o.line(address); found {
		return fmt.Sprintf("%s:%d", filepath.Base(line.File.Name), line.Line)
	}
	for _, s := range o.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size {
			return fmt.Sprintf("%s+%#x", demangle.Filter(s.Name, demangle.NoParams, demangle.NoTemplateParams), address-s.Value)
		}
	}
	return fmt.Sprintf("%s+%#x", filepath.Base(path), address)
}

// mapping returns the file that is mapped at an address, and the offset in that.
func mapping(address uint64) (path string, offset uint64, found bool) {
	maps, _ := os.ReadFile("/proc/self/maps") // without it no address is in a file
	for line := range strings.Lines(string(maps)) {
		var begin, end uint64
		var permissions string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &begin, &end, &permissions, &offset)
		if slash := strings.IndexByte(line, '/'); err == nil && slash >= 0 && begin <= address && address < end {
			return strings.TrimSuffix(line[slash:], "\n"), offset + address - begin, true
		}
	}
	return "", 0, false
}

// object is what could be read of an executable or a library.
type object struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	debug    *dwarf.Data // or nil
}

var (
	mu      sync.Mutex // guards objects, and the caches within each dwarf.Data
	objects = map[string]*object{}
)

func open(path string) *object {
	mu.Lock()
	defer mu.Unlock()
	if objects[path] == nil {
		objects[path] = read(path)
	}
	return objects[path]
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
	mu.Lock()
	defer mu.Unlock()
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
