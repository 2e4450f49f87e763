package reduce

import "runtime"

// Mode is a thread's floating-point mode: how it rounds, and whether it flushes
// tiny numbers to zero. A reduction has its caller's, whichever thread finishes it.
type Mode uint64

// CurrentMode returns the mode of the calling thread.
func CurrentMode() Mode { return Mode(readMode()) }

// Enter gives the calling goroutine the mode until it calls Leave with the result.
func (m Mode) Enter() (previous Mode) {
	// Unlocked, the goroutine could leave the mode behind on one thread and go on
	// without it on another.
	runtime.LockOSThread()
	previous = CurrentMode()
	if previous != m {
		writeMode(uint64(m))
	}
	return previous
}

// Leave undoes Enter.
func (m Mode) Leave(previous Mode) {
	if previous != m {
		writeMode(uint64(previous))
	}
	runtime.UnlockOSThread()
}

// readMode and writeMode touch only control bits, and none that record exceptions.
func readMode() uint64

func writeMode(mode uint64)
