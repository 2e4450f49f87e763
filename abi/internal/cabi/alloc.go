package cabi

import (
	"errors"
	"math"
	"os"
	"sync"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

var allocated = struct {
	sync.Mutex
	blocks   map[address][]byte // those of MPI_Alloc_mem
	unshared map[uintptr]bool   // the mappings given to UnshareAtFork, by their addresses
}{blocks: map[address][]byte{}, unshared: map[uintptr]bool{}}

// UnshareAtFork gives forked children their own copy of mem, which maps a file
// from offset on. Both must last as long as the process. Shared memory that the
// program takes for its own needs this, or a child's stores would reach the parent.
func UnshareAtFork(mem []byte, file *os.File, offset int) error {
	allocated.Lock()
	defer allocated.Unlock()
	if allocated.unshared[elem.Address(mem)] {
		return nil
	}
	err := host.UnshareAtFork(mem, file, offset)
	allocated.unshared[elem.Address(mem)] = err == nil
	return err
}

func allocMem(size int, out *address) error {
	if size < 0 {
		return badArgument("the size is %d", size)
	}
	block, err := core.Arena.Alloc(min(max(size, 1), math.MaxInt/2))
	if err != nil {
		return errclass.NoMem.Errorf("out of memory: %v", err)
	}
	mapping, offset := core.Arena.Mapping(block)
	if err := UnshareAtFork(mapping, core.Arena.File(), offset); err != nil {
		return errclass.NoMem.Errorf("out of memory: %v", errors.Join(err, core.Arena.Free(block)))
	}
	allocated.Lock()
	defer allocated.Unlock()
	*out = address(elem.Address(block))
	allocated.blocks[*out] = block
	return nil
}

func freeMem(base address) error {
	allocated.Lock()
	block, found := allocated.blocks[base]
	delete(allocated.blocks, base)
	allocated.Unlock()
	switch {
	case found:
		return core.Arena.Free(block)
	case base == 0:
		return nil
	}
	return errclass.Base.Errorf("invalid base: %#x did not come from MPI_Alloc_mem, or has been freed", uintptr(base))
}
