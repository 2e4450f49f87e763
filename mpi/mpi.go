// Package mpi is the Message Passing Interface for Go.
//
// It keeps MPI's names and argument order, and lets a slice carry the type and
// the count. An element type must hold no pointer.
//
//	func main() { mpi.Main(ring) }
//
//	func ring(w *mpi.Comm) error {
//		next, prev := (w.Rank()+1)%w.Size(), (w.Rank()+w.Size()-1)%w.Size()
//		mine, theirs := []int{w.Rank()}, make([]int, 1)
//		return mpi.WaitAll(mpi.Irecv(w, theirs, prev, 0), mpi.Isend(w, mine, next, 0))
//	}
//
// Start a program with mcarun; alone, it is a job of one rank. Every call is
// safe from any goroutine. The collectives of one communicator need the same
// order on every rank. A bad argument is a returned error, and the job goes on;
// the death of a rank or a plugin ends the job.
package mpi

import (
	"fmt"
	"os"

	"github.com/gomca/gomca/internal/core"
	"github.com/gomca/gomca/params"
)

// Main joins the job, runs f, and leaves the job. An error from f aborts the
// job. Main takes each "--mca name value" out of os.Args.
func Main(f func(world *Comm) error) {
	commandLine, rest, err := params.ExtractArgs(os.Args[1:])
	if err != nil {
		exit(err)
	}
	os.Args = append(os.Args[:1], rest...)
	p, err := core.Init(commandLine)
	if err != nil {
		exit(err)
	}
	if err = f(newWorld(p)); err == nil {
		err = p.Finalize()
	}
	if err != nil {
		p.Abort(1, err.Error())
	}
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, "gomca:", err)
	os.Exit(1)
}
