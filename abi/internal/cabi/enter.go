// Package cabi is MPI for C programs: it decodes the arguments of a call, keeps
// the objects behind handles, and calls the packages that Go's mpi calls. It needs
// no cgo; abi/libmpi joins it to C.
//
// It takes handles, constants and statuses as the standard ABI encodes them:
// handles.go, gen_constants.go and status.go say how. The layer of another ABI
// translates to that. The files named gen_* come from package spec.
package cabi

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/gomca/gomca/abi/internal/direct"
	"github.com/gomca/gomca/internal/runtime/core"
)

// Host is the C side of the process.
type Host interface {
	Facts() *Facts
	// Call runs a callback of the program.
	Call(function uintptr, arguments [6]uintptr) int
	// HandleLater has C run an error handler of the program once this call has left Go.
	HandleLater(function, object uintptr, code int)
	// ReduceWide is a reduce.Kernel for a predefined operation and type.
	ReduceWide(op, datatype uintptr, dst, a, b []byte)
	// UnshareAtFork gives forked children their own copy of mem, which maps the file from offset on.
	UnshareAtFork(mem []byte, file *os.File, offset int) error
	Environ() []string
	FlushOutput()
}

// Facts lets C answer the cheapest calls itself. It is struct gomca_facts.
type Facts struct {
	directEntry            atomic.Uintptr
	initialized, finalized atomic.Int32
	sentRequest            handle
	plainSizes             [256]uint8
	places                 [1 << 15]place // by a communicator's handle, modulo their number
	flushable              [64]flushable  // by a window's, in the same way
}

type place struct {
	comm       handle
	rank, size int32
}

var (
	host  Host
	facts *Facts
	// running is the job's process, once it has been joined.
	running atomic.Pointer[core.Process]
)

// Start comes before any other call.
func Start(h Host) {
	core.SetThreads(core.OneThread)
	host, facts = h, h.Facts()
	facts.sentRequest, facts.plainSizes = sentRequest, plainSizes
}

// Join is core.Join for a C program.
func Join() (*core.Process, error) {
	copyEnvironment()
	p, err := core.Join(nil)
	if err == nil {
		adopt(p)
	}
	return p, err
}

// copyEnvironment gives Go the environment that the C program has now. Go took
// its copy at the first call of the library.
func copyEnvironment() {
	now := map[string]string{}
	for _, entry := range host.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		now[name] = value
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, kept := now[name]; !kept {
			os.Unsetenv(name)
		}
	}
	for name, value := range now {
		if old, set := os.LookupEnv(name); !set || old != value {
			os.Setenv(name, value)
		}
	}
}

// Abort ends the job, after what the program has printed. It does not return.
func Abort(status int, message string) {
	host.FlushOutput()
	if p := cmp.Or(sessionProcess.Load(), running.Load()); p != nil {
		p.Abort(status, message)
	}
	core.Exit(status, message)
}

// Arguments are those of a C call, each widened to a word. A call has only its own number of them.
type Arguments [16]uintptr

type call struct {
	name string
	run  func(a *Arguments, wide bool) error
	// subject, if set, finds the object whose handler takes the errors, from the argument at that position.
	subject  func(handle) *object
	position int
	// quiet says that no handler takes them, as in MPI_T.
	quiet bool
}

// Enter runs a function of the table, and returns its error code. The id is the
// function's spec.Function.ID, plus one for the large-count form.
func Enter(id int, arguments uintptr) int {
	c, a := &calls[id>>1], at[Arguments](arguments)
	direct.Reopen()
	returned := false
	defer func() {
		if !returned { // spares the user of a C program the stack trace of a panic
			Abort(mpiErrIntern, fmt.Sprintf("%s: MPI_ERR_INTERN: %v", c.name, recover()))
		}
	}()
	err := c.run(a, id&1 != 0)
	returned = true
	if err != nil {
		return c.raise(a, id&1 != 0, err)
	}
	return mpiSuccess
}
