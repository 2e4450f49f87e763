//go:build race

package window

import "sync/atomic"

var guardEdge atomic.Uint32

// noteGuard shows the race detector the order that a guard gives. It ignores the atomics
// of memory that Go has not allocated.
func noteGuard() { guardEdge.Add(1) }
