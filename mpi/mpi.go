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
// the death of a rank or a plugin ends the job, unless it runs under --with-ft ulfm.
package mpi

import (
	"fmt"
	"sync"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
)

// Main joins the job, runs f, and leaves the job. An error from f aborts the
// job. Main takes each "--mca name value" out of os.Args.
func Main(f func(world *Comm) error) {
	world, err := Init()
	if err != nil {
		core.Exit(1, mca.Stack(err))
	}
	err = f(world)
	if err == nil {
		err = Finalize()
	}
	if err != nil {
		world.Abort(1, err.Error())
	}
}

var session struct {
	sync.Mutex
	world *Comm
	users int
}

// Init joins the job and returns the communicator of all its ranks, for a
// program that does not use [Main]. It takes each "--mca name value" out of
// os.Args. A library may call it too: a later call returns the same world, and
// each needs its own [Finalize]. After the last of those it gives [ErrFinalized].
func Init() (world *Comm, err error) {
	session.Lock()
	defer session.Unlock()
	commandLine, err := core.TakeArgs()
	if err != nil {
		return nil, err
	}
	p, err := core.Join(commandLine)
	if err != nil {
		return nil, err
	}
	session.users++
	if session.world == nil {
		session.world = newComm(comm.World.Of(p))
	}
	return session.world, nil
}

// Finalize undoes one [Init]. The last waits until every rank has called it,
// and leaves the job. A rank that exits without doing so fails the job.
// In a deferred function that a panic runs, and that does not recover, it waits
// for nobody and does nothing.
func Finalize() error {
	defer observe.Begin().End()
	if core.Panicking() {
		return nil
	}
	session.Lock()
	defer session.Unlock()
	p, err := sessionProcess()
	if err != nil {
		return err
	}
	session.users--
	return p.Leave()
}

func joined() (*core.Process, error) {
	session.Lock()
	defer session.Unlock()
	return sessionProcess()
}

func sessionProcess() (*core.Process, error) {
	switch {
	case session.world == nil:
		return nil, fmt.Errorf("%w: Init has not been called", ErrComm)
	case session.users == 0:
		return nil, ErrFinalized
	}
	return session.world.comm.Process(), nil
}

// Abort ends every rank of the job, whichever communicator it is called on. The
// launcher prints the reason, and exits with code. Abort does not return.
func (c *Comm) Abort(code int, reason string) {
	if c.inner() != nil {
		c.comm.Process().Abort(code, reason)
	}
	core.Exit(code, reason)
}
