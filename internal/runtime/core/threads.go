package core

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Threads says what may call the library while one call waits.
type Threads int32

// A Go program's goroutines can be counted. One in another language has to say.
const (
	Goroutines Threads = iota
	OneThread
	ManyThreads
)

var threads atomic.Int32

// SetThreads is for an interface to another language.
func SetThreads(t Threads) { threads.Store(int32(t)) }

// programIsAlone reports that while one call waits, the program can make no other:
// it can neither cancel a request nor send itself a message.
func programIsAlone() bool {
	if t := Threads(threads.Load()); t != Goroutines {
		return t == OneThread
	}
	return inquiry.ProgramGoroutines() == 1
}
