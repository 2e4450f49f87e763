//go:build libmpi

package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstGCPercent puts Go's first collection at 16 MB of heap, in place of 4.
const firstGCPercent = 400

// Starting a rank takes nearly 4 MB, so the first collection would fall in the program's
// first steps, and stop a crowded job for milliseconds. At 16 MB most programs see none.
func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstGCPercent)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
