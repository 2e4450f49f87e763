package cabi

import (
	"sync"

	"github.com/gomca/gomca/abi/internal/direct"
	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/progress"
)

var (
	// directEngine is set once, before the first direct call.
	directEngine *progress.Engine
	directOnce   sync.Once
)

func allowDirectCalls(p *core.Process) {
	directOnce.Do(func() {
		if observe.On {
			observeCalls()
		} else if mpiparams.DirectCalls(p.Settings) {
			directEngine = p.Engine
			facts.directEntry.Store(direct.Enable(p.Engine, enterDirectly))
		}
	})
}

// enterDirectly makes the Try of a function of the table, with the engine locked.
// The functions named tryXxx are those. They leave every error for Enter to find.
func enterDirectly(id int, arguments uintptr) (done bool) {
	var wait progress.DirectWait
	for locked := directEngine.LockDirect(); locked; locked = directEngine.PauseDirect(&wait) {
		switch {
		case !direct.Open():
		case !threaded:
			done = try(id, at[Arguments](arguments))
		case requestsLocked.CompareAndSwap(false, true):
			done = try(id, at[Arguments](arguments))
			requestsLocked.Store(false)
		}
		if done {
			directEngine.UnlockDirect()
			return true
		}
	}
	return false
}
