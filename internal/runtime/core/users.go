package core

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gomca/gomca/params"
)

// shared is the one Process that the interfaces of a program use together.
var shared struct {
	sync.Mutex
	process  *Process
	users    int
	previous *Process // the last to have been finalized
	joined   bool     // Join has been called, and not only Attach
	ended    bool     // the process that Join returned has been finalized
	err      error    // why nobody can join any more
}

// restarters are the functions given to OnRestart.
var restarters []func()

// OnRestart has forget called before a new Process follows one that has been finalized.
// It is for the init function of a package whose variables belong to the Process.
func OnRestart(forget func()) { restarters = append(restarters, forget) }

// Join returns the program's Process, which its first user starts with these
// parameters. Once that has been finalized, only Attach can make another.
func Join(commandLine []params.Setting) (*Process, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.ended {
		return nil, ErrFinalized
	}
	p, err := attachShared(commandLine)
	if err != nil {
		return nil, err
	}
	shared.joined = true
	if err := p.Start(); err != nil {
		shared.err = err
		return nil, err
	}
	return p, nil
}

// Attach is a Join that waits for no other rank, and may follow Finalize, as a session's
// start does. Until Start has returned, the Process can only tell its place, abort and leave.
func Attach(commandLine []params.Setting) (*Process, error) {
	shared.Lock()
	defer shared.Unlock()
	return attachShared(commandLine)
}

func attachShared(commandLine []params.Setting) (*Process, error) {
	if shared.process == nil && shared.err == nil {
		shared.process, shared.err = succeed(shared.previous, commandLine)
	}
	if shared.err != nil {
		return nil, shared.err
	}
	shared.users++
	return shared.process, nil
}

// succeed makes the Process that follows previous, which is nil for the first.
func succeed(previous *Process, commandLine []params.Setting) (*Process, error) {
	if previous == nil {
		return attach(commandLine)
	}
	if !previous.CanRestart() {
		return nil, fmt.Errorf("%w, and this launcher does not take a rank back: start a session first and keep it open, or use mcarun", ErrFinalized)
	}
	for _, forget := range restarters {
		forget()
	}
	p, err := attach(commandLine)
	if err == nil && p.launcher.place != previous.launcher.place {
		return nil, errors.Join(fmt.Errorf("%w, and the launcher no longer knows this rank", ErrFinalized), p.launcher.Close())
	}
	return p, err
}

// CanRestart reports whether Attach can follow the end of this Process. Launchers other
// than mcarun hang up on a rank that has finalized.
func (p *Process) CanRestart() bool { return p.launcher.place.Supervised }

// Start waits until every rank has called it, and selects the components. Later calls
// repeat its outcome.
func (p *Process) Start() error {
	p.starting.Store(true)
	return p.startOnce()
}

// StartSoon begins Start, and does not wait for it.
func (p *Process) StartSoon() {
	if !p.starting.Swap(true) {
		go p.startOnce() //nolint:errcheck // whoever needs the outcome calls Start
	}
}

// Leave undoes one Join or Attach. The last user's finalizes the process.
func (p *Process) Leave() error {
	shared.Lock()
	defer shared.Unlock()
	shared.users--
	if shared.users > 0 {
		return nil
	}
	shared.process, shared.previous, shared.ended = nil, p, shared.joined
	if !p.starting.Load() {
		return p.launcher.Close() // no other rank has heard of this one
	}
	if err := p.Start(); err != nil {
		return err
	}
	return p.Finalize()
}

// LeaveAfter is Leave for an interface whose own finalization, last, waits for
// every rank. Those that wait for this rank elsewhere meanwhile learn that it
// will not come.
func (p *Process) LeaveAfter(last func() error) error {
	shared.Lock()
	only := shared.users == 1
	shared.Unlock()
	p.monitor.setLeaving(true, only)
	err := last()
	p.monitor.setLeaving(only, only)
	if err != nil {
		return err
	}
	return p.Leave()
}
