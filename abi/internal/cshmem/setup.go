package cshmem

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/gomca/gomca/abi/internal/cabi"
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Glue is what only C can do. Package main sets it before the first call.
var Glue struct {
	Direct *Direct
	// Variables and Remap are those of [oshmem.Options].
	Variables func() []byte
	Remap     func(file *os.File, offset int) error
}

// One thread starts and ends OpenSHMEM, while no other is in a call.
var (
	world *oshmem.World
	users int
)

// Init joins the job. Calls nest.
func (r *Routine) Init() {
	if bytes.HasPrefix(r.name[:], []byte("shmem_init_thread")) {
		core.SetThreads(core.ManyThreads)
	}
	process, err := cabi.Join()
	r.must(err)
	w, err := oshmem.Init(oshmem.Options{Variables: Glue.Variables(), Remap: Glue.Remap, Mapped: unshareHeapAtFork})
	r.must(err)
	r.must(process.Leave())
	users++
	if users > 1 {
		return
	}
	world = w
	worldTeam, sharedTeam = team{Team: w.Team()}, team{Team: w.Shared()}
	defaultContext = context{Context: w.Context(), team: TeamWorld}
	Glue.Direct.open(ContextDefault, &defaultContext)
}

func unshareHeapAtFork(file *os.File, heap []byte) error { return cabi.UnshareAtFork(heap, file, 0) }

// Finalize undoes one Init, if one is left.
func (r *Routine) Finalize() {
	r.started()
	if users == 0 {
		return
	}
	users--
	if users == 0 {
		Glue.Direct.closeAll()
	}
	r.must(world.Finalize())
}

// FinalizeAll is the implicit finalization at a program's successful exit.
func (r *Routine) FinalizeAll() {
	for users > 0 {
		r.Finalize()
	}
}

// GlobalExit ends every PE.
func (r *Routine) GlobalExit(status int) {
	cabi.Abort(status, r.describe(fmt.Errorf("the program ends with status %d", status)))
}

// PE is this PE's number, also after Finalize.
func (r *Routine) PE() int { return r.started().PE() }

// NPEs is the number of PEs, also after Finalize.
func (r *Routine) NPEs() int { return r.started().NPEs() }

// Accessible reports whether a PE has a copy of what is at an address.
func (r *Routine) Accessible(address unsafe.Pointer, pe int) bool {
	b, _ := r.running().Locate(uintptr(address))
	return b != nil && uint(pe) < uint(world.NPEs())
}

// Pointer returns the address of a copy on a PE of a team, or nil.
func (r *Routine) Pointer(t Handle, address unsafe.Pointer, pe int) unsafe.Pointer {
	pe = r.Translate(t, pe, TeamWorld)
	if pe < 0 {
		return nil
	}
	b, offset := world.Locate(uintptr(address))
	if b == nil {
		return nil
	}
	theirs, err := world.Context().Pointer(pe, b)
	r.must(err)
	if theirs == nil {
		return nil
	}
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(theirs)), offset)
}

// Alloc returns zeroed symmetric memory, or nil.
func (r *Routine) Alloc(count, size, align uint) unsafe.Pointer {
	w, length := r.running(), product(count, size)
	if length == 0 {
		return nil
	}
	return r.allocated(w.Alloc(length, 1, int(align), nil))
}

// AllocForAtomics is Alloc under the hint SHMEM_MALLOC_ATOMICS_REMOTE.
func (r *Routine) AllocForAtomics(size uint) unsafe.Pointer {
	w, length := r.running(), product(size, 1)
	if length == 0 {
		return nil
	}
	return r.allocated(w.AllocForAtomics(length))
}

// Realloc is C's realloc for the symmetric heap, and frees at a size of 0.
func (r *Routine) Realloc(address unsafe.Pointer, size uint) unsafe.Pointer {
	if address == nil {
		return r.Alloc(size, 1, 0)
	}
	b, offset := r.symmetric("ptr", address)
	if offset != 0 {
		r.must(fmt.Errorf("%w: ptr (%p) is not what shmem_malloc returned", oshmem.ErrArg, address))
	}
	defer Glue.Direct.era.Add(1)
	if size == 0 {
		r.must(b.Free())
		return nil
	}
	return r.allocated(b.Realloc(product(size, 1)))
}

// warned is set once a full heap has been reported.
var warned bool

func (r *Routine) allocated(b *oshmem.Block, err error) unsafe.Pointer {
	if !errors.Is(err, oshmem.ErrNoMemory) {
		r.must(err)
		return unsafe.Pointer(unsafe.SliceData(b.Local()))
	}
	if !warned && world.PE() == 0 { // NULL alone would not say what to raise
		warned = true
		fmt.Fprintln(os.Stderr, "gomca:", r.describe(err))
	}
	return nil
}

// RefuseNull ends the job of a routine that C does by itself.
func (r *Routine) RefuseNull() { r.local("the place for a result", nil, 1) }
