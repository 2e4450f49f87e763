// Package shmem is OpenSHMEM 1.5 for Go: processing elements (PEs) that read,
// write and update each other's memory, with no call at the other end.
//
//	func main() { shmem.Main(count) }
//
//	func count(w *shmem.World) error {
//		counter, err := shmem.Alloc[int64](w, 1)
//		if err != nil {
//			return err
//		}
//		ticket, err := shmem.FetchAdd(counter, 0, 0, 1)
//		fmt.Printf("PE %d of %d drew ticket %d\n", w.PE(), w.NPEs(), ticket)
//		return err
//	}
//
// Only a [Symmetric] array can be reached from another PE. Offsets and strides
// count elements, whose type must hold no pointer.
//
// Start a program with mcarun; alone, it is a job of one PE. A program may use
// package mpi too, and a PE's number is then its rank. Every call is safe from
// any goroutine. The collectives of one team need the same order on every PE. A
// bad argument is a returned error that has touched no memory, and the job goes
// on; the death of a PE or a plugin ends the job.
package shmem

import (
	"github.com/gomca/gomca/internal/objects/oshmem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// The version of OpenSHMEM, and the name of this implementation.
const (
	MajorVersion = oshmem.MajorVersion
	MinorVersion = oshmem.MinorVersion
	Name         = oshmem.Name
)

// World is the job, as one PE sees it.
type World oshmem.World

func (w *World) core() *oshmem.World { return (*oshmem.World)(w) }

// Main joins the job, runs f, and leaves the job. An error from f aborts the
// job. Main takes each "--mca name value" out of os.Args.
func Main(f func(w *World) error) {
	w, err := Init()
	if err != nil {
		core.Exit(1, mca.Stack(err))
	}
	err = f(w)
	if err == nil {
		err = w.Finalize()
	}
	if err != nil {
		w.Abort(1, err.Error())
	}
}

// Init joins the job, together with every other PE, for a program that does not
// use [Main]. It takes each "--mca name value" out of os.Args. A later call
// returns the same world, and each needs its own [World.Finalize]. After the last
// of those it gives [ErrFinalized].
func Init() (*World, error) {
	commandLine, err := core.TakeArgs()
	if err != nil {
		return nil, err
	}
	w, err := oshmem.Init(oshmem.Options{CommandLine: commandLine})
	return (*World)(w), err
}

// Finalize undoes one [Init]. The last completes every operation, waits until
// every PE has called it, and leaves the job. A PE that exits without doing so
// fails the job. In a deferred function that a panic runs, and that does not
// recover, it waits for nobody and does nothing.
func (w *World) Finalize() error {
	if core.Panicking() {
		return nil
	}
	return w.core().Finalize()
}

// Abort ends every PE of the job, as shmem_global_exit does. The launcher prints
// the reason, and exits with code. Abort does not return.
func (w *World) Abort(code int, reason string) { w.core().Abort(code, reason) }

// PE is this process's number in the job, from 0.
func (w *World) PE() int { return w.core().PE() }

// NPEs is the number of PEs in the job.
func (w *World) NPEs() int { return w.core().NPEs() }

// Fence is [Context.Fence] on the default context.
func (w *World) Fence() error { return w.core().Context().Fence() }

// Quiet is [Context.Quiet] on the default context.
func (w *World) Quiet() error { return w.core().Context().Quiet() }

// Barrier is a Quiet, after which it waits until every PE has called it.
func (w *World) Barrier() error { return w.core().Team().Barrier() }

// Team is the team of all PEs.
func (w *World) Team() *Team { return (*Team)(w.core().Team()) }

// Shared is the team of the PEs for which [Symmetric.Pointer] works.
func (w *World) Shared() *Team { return (*Team)(w.core().Shared()) }
