package cabi

import (
	"sync"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// tools is the state of MPI_T. Each of its calls holds the lock.
var tools struct {
	sync.Mutex
	users      int
	lastHandle address
	controls   map[address]*controlHandle
	sessions   map[address]toolSession
}

// asTool makes a function one of MPI_T, whose errors are all its own return codes.
func asTool(run func(*Arguments, bool) error, initializes bool) func(*Arguments, bool) error {
	return func(a *Arguments, wide bool) error {
		tools.Lock()
		defer tools.Unlock()
		if tools.users == 0 && !initializes {
			return errclass.ToolNotInitialized.Errorf("MPI_T_init_thread has not been called")
		}
		err := run(a, wide)
		if err != nil && !errclass.Of(err).OfTools() {
			return errclass.ToolInvalid.Errorf("%v", err)
		}
		return err
	}
}

func toolInit(required int, provided *int32) error {
	if levelNames[required] == "" {
		return badArgument("%d is no level of thread support", required)
	}
	if tools.users == 0 {
		tools.controls, tools.sessions = map[address]*controlHandle{}, map[address]toolSession{}
		core.TrafficWanted.Store(true)
	}
	tools.users++
	*provided = int32(required)
	return nil
}

func toolFinalize() error {
	tools.users--
	core.TrafficWanted.Store(tools.users > 0)
	return nil
}

// newToolHandle gives a number that is never used again, and is no constant of any ABI.
func newToolHandle(out address) (address, error) {
	if out.null() {
		return 0, nullArgument("the handle")
	}
	tools.lastHandle = max(tools.lastHandle, 1<<16) + 1
	*at[address](uintptr(out)) = tools.lastHandle
	return tools.lastHandle, nil
}

// freeToolHandle takes the handle at ref out of a table, and sets it to null.
func freeToolHandle[T any](from map[address]T, ref address, class errclass.Code) error {
	if ref.null() {
		return nullArgument("the handle")
	}
	h := at[address](uintptr(ref))
	if _, err := findToolHandle(from, *h, class); err != nil {
		return err
	}
	delete(from, *h)
	*h = 0
	return nil
}

func findToolHandle[T any](in map[address]T, h address, class errclass.Code) (T, error) {
	found, ok := in[h]
	if !ok {
		return found, class.Errorf("%#x is no handle of that kind, or it has been freed", uintptr(h))
	}
	return found, nil
}

func checkIndex(what string, index, count int) error {
	if uint(index) >= uint(count) {
		return errclass.ToolInvalidIndex.Errorf("there is no %s %d among %d", what, index, count)
	}
	return nil
}

func noSuchName(what, name string) error {
	return errclass.ToolInvalidName.Errorf("there is no %s %q", what, name)
}

// tell stores a result that the program may have asked for.
func tell[T any](out *T, value T) {
	if out != nil {
		*out = value
	}
}

// toolText is room for a string. Either part may be null.
type toolText struct {
	at   address
	room *int32
}

// tell gives the whole length if there is no room, and otherwise the length of what fits.
func (t toolText) tell(text string) {
	switch {
	case t.room == nil:
	case t.at.null() || *t.room <= 0:
		*t.room = int32(len(text) + 1)
	default:
		*t.room = t.at.put(text, int(*t.room)) + 1
	}
}

// about is where a call describes a variable.
type about struct {
	name, description toolText
	verbosity, bind   *int32
	datatype          *handle
	enumeration       address
}

// verbosities is indexed by a parameter's level, less one.
var verbosities = [...]int32{
	mpiTVerbosityUserBasic, mpiTVerbosityUserDetail, mpiTVerbosityUserAll,
	mpiTVerbosityTunerBasic, mpiTVerbosityTunerDetail, mpiTVerbosityTunerAll,
	mpiTVerbosityMpidevBasic, mpiTVerbosityMpidevDetail, mpiTVerbosityMpidevAll,
}

func (a about) tell(name, help string, level int, datatype handle, enumeration address) {
	a.name.tell(name)
	a.description.tell(help)
	tell(a.verbosity, verbosities[level-1])
	tell(a.bind, mpiTBindNoObject)
	tell(a.datatype, datatype)
	tell(optional[address](uintptr(a.enumeration)), enumeration)
}

// There are no events and no sources of them, so no index, name or handle of one is valid.

func countEvents(n *int32) error {
	*n = 0
	return nil
}

func noEventHandle() error {
	return errclass.ToolInvalidHandle.Errorf("there are no events, and so no handles of them")
}
