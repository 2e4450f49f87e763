package cabi

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// world is the state from MPI_Init to MPI_Finalize.
var world struct {
	sync.Mutex
	level      int
	mainThread int
}

// threaded says that calls may come from several threads at once. It is set
// before any can.
var threaded bool

func allowThreads() {
	if !threaded {
		threaded = true
		core.SetThreads(core.ManyThreads)
	}
}

var levelNames = map[int]string{
	mpiThreadSingle: "MPI_THREAD_SINGLE", mpiThreadFunneled: "MPI_THREAD_FUNNELED",
	mpiThreadSerialized: "MPI_THREAD_SERIALIZED", mpiThreadMultiple: "MPI_THREAD_MULTIPLE",
}

func errNotRunning() error {
	if facts.finalized.Load() != 0 {
		return core.ErrFinalized
	}
	return errclass.Other.Errorf("MPI_Init has not been called")
}

// process returns the job's process. If only a session has asked for it, it waits until that has started.
func process() (*core.Process, error) {
	if p := sessionProcess.Load(); p != nil && p != running.Load() {
		if err := p.Start(); err != nil {
			return nil, err
		}
		adopt(p)
	}
	if p := running.Load(); p != nil {
		return p, nil
	}
	return nil, errNotRunning()
}

var adopting sync.Mutex

// adopt makes a process that has started the one that calls use.
func adopt(p *core.Process) {
	adopting.Lock()
	defer adopting.Unlock()
	switch running.Load() {
	case p:
		return
	case nil:
		allowDirectCalls(p)
	default: // direct calls and the buffer for buffered sends belonged to the one that has been finalized
		facts.directEntry.Store(0)
		processRoom = wholeProcess{}
	}
	running.Store(p)
}

func initSingle() error { return initThread(mpiThreadSingle, new(int32)) }

func initThread(required int, provided *int32) error {
	world.Lock()
	defer world.Unlock()
	switch {
	case facts.initialized.Load() != 0:
		return errclass.Other.Errorf("MPI_Init has been called already")
	case levelNames[required] == "":
		return badArgument("%d is no level of thread support", required)
	}
	p, err := Join()
	if err != nil {
		return err
	}
	if required == mpiThreadMultiple {
		allowThreads()
	}
	environmentInfo.Set("maxprocs", strconv.Itoa(p.Size()))
	environmentInfo.Set("thread_level", levelNames[required])
	world.level, world.mainThread, *provided = required, syscall.Gettid(), int32(required)
	definePredefined(mpiCommWorld, "MPI_COMM_WORLD", comm.World.Of(p))
	definePredefined(mpiCommSelf, "MPI_COMM_SELF", comm.Self.Of(p))
	setInitialHandler(p)
	facts.initialized.Store(1)
	return nil
}

func finalize() error {
	var ending []*communicator
	for _, h := range []handle{mpiCommSelf, mpiCommWorld} {
		c, err := comms.get(h)
		if err == nil {
			err = c.DeleteAttributes()
		}
		if err != nil {
			return err
		}
		ending = append(ending, c)
	}
	host.FlushOutput()
	if err := cmp.Or(releaseIdleSessions(), running.Load().Leave()); err != nil {
		return err
	}
	for _, c := range ending {
		comms.define(handleOf(c), nil)
		*c.place() = place{}
	}
	facts.finalized.Store(1)
	return nil
}

func abortJob(code int) error {
	Abort(code, fmt.Sprintf("MPI_Abort was called with the error code %d", code))
	return nil
}

func queryThread(provided *int32) error {
	*provided = int32(world.level)
	return nil
}

func isThreadMain(flag *int32) error {
	*flag = truth(syscall.Gettid() == world.mainThread)
	return nil
}

func getAddress(location address, out number) error {
	out.set(int(location))
	return nil
}

func readFlag(flag *atomic.Int32, out *int32) error {
	*out = flag.Load()
	return nil
}

func getVersion(version, subversion *int32) error {
	*version, *subversion = mpiVersion, mpiSubversion
	return nil
}

func abiGetVersion(major, minor *int32) error {
	*major, *minor = mpiAbiVersion, mpiAbiSubversion
	return nil
}

func getLibraryVersion(out address, length *int32) error {
	*length = out.put("gomca "+mca.Version, mpiMaxLibraryVersionString)
	return nil
}

func getProcessorName(out address, length *int32) error {
	name, err := os.Hostname()
	*length = out.put(name, mpiMaxProcessorName)
	return err
}
