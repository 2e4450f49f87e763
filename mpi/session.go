package mpi

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/comm"
	sessions "github.com/gomca/gomca/internal/objects/session"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// The process sets of a [Session].
const (
	WorldSet = sessions.World // every rank of the job
	SelfSet  = sessions.Self  // this process
)

// Session lets a package make communicators of its own, whether or not the program calls
// [Init], and also after [Finalize].
//
//	s, err := mpi.NewSession()
//	defer s.Close()
//	all, err := s.Group(mpi.WorldSet)
//	c, err := s.NewComm(all, "example.org/solver")
type Session struct{ process atomic.Pointer[core.Process] }

var errNoSession = fmt.Errorf("%w: the session is nil, or has been closed", ErrArg)

// NewSession waits for no other rank. It takes each "--mca name value" out of os.Args.
func NewSession() (*Session, error) {
	commandLine, err := core.TakeArgs()
	if err != nil {
		return nil, err
	}
	p, err := core.Attach(commandLine)
	if err != nil {
		return nil, err
	}
	s := new(Session)
	s.process.Store(p)
	return s, nil
}

func (s *Session) open() (*core.Process, error) {
	if s != nil {
		if p := s.process.Load(); p != nil {
			return p, nil
		}
	}
	return nil, errNoSession
}

// ProcessSets lists the names that [Session.Group] takes.
func (s *Session) ProcessSets() []string { return slices.Clone(sessions.ProcessSets) }

// Group returns the members of a process set, and waits for nobody. From here on the
// process takes part in the job, as it does after [Init], so every rank must do one or the other.
func (s *Session) Group(set string) (*Group, error) {
	p, err := s.open()
	if err != nil {
		return nil, err
	}
	g, err := sessions.Group(p, set)
	return newGroup(g), err
}

// NewComm makes a communicator of a group. Its members call it with the same tag, which tells
// apart calls that run at once. Any other process gets nil.
func (s *Session) NewComm(g *Group, tag string) (*Comm, error) {
	defer observe.Begin().End()
	p, err := s.open()
	if err != nil {
		return nil, err
	}
	if g.inner() == nil {
		return nil, comm.ErrNoGroup
	}
	return made(sessions.NewComm(p, g.inner(), tag))
}

// Close ends the session. If it has given out a group, and nothing else keeps the process
// in the job, it waits for the other ranks and leaves as [Finalize] does.
func (s *Session) Close() error {
	if core.Panicking() {
		return nil
	}
	p, err := s.open()
	if err != nil || !s.process.CompareAndSwap(p, nil) {
		return errNoSession
	}
	return p.Leave()
}
